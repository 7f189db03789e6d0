"""Answer the Code view's requests. This module runs in the browser's Python, never on the server.

static/js/code/worker.js passes each request to `Session.handle`. Most hold the student's `source`.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from nn.exercises import figures, network
from nn.exercises.checker import Checker, earlier_functions, load_solution
from nn.exercises.figures import Sample, Scene, finite
from nn.exercises.network import Network
from nn.exercises.program import EXERCISES, Mistake, Output, Program
from nn.text.messages import Message, say

TRAINING_SECONDS = 20  # for a tenth of an epoch, which takes a slow computer well under one


class Session:
    """The page's Python. It keeps the program that was run last, and a training or race."""

    def __init__(self, folder: str, report: Callable[[str], None]) -> None:
        self.solution = load_solution(Path(folder, "from_scratch.py").read_text(encoding="utf-8"))
        self.sample = Sample(f"{folder}/starter.npz", self.solution)
        self.path = f"{folder}/mine.py"
        self.report = lambda progress: report(json.dumps(progress))
        self.source: str | None = None
        self.job: tuple[Program, Iterator[Any]]

    def handle(self, request: str) -> str:
        """Call the method that a request names. Return its `value`, or the student's `mistake`."""
        arguments = json.loads(request)
        try:
            reply = {"value": getattr(self, arguments.pop("action"))(**arguments)}
        except Mistake as mistake:
            reply = {"mistake": vars(mistake)}
        return json.dumps(to_json(reply))

    def checker_for(self, source: str) -> Checker:
        """Return a checker of this source, which is loaded again only if it has changed."""
        if source != self.source:
            self.source, self.checker = source, Checker(Program(source, self.path), self.solution)
        return self.checker

    def check(self, source: str, name: str) -> dict[str, Any]:
        """Check one exercise."""
        checker = self.checker_for(source)
        result = checker.check(name)
        return vars(result) | {"output": checker.program.output_of_loading + result.output}

    def figure(self, source: str, name: str, pixels: list[int], label: int) -> list[Any]:
        """Return an exercise's panels, or none if its function gives nothing that can be drawn."""
        program = self.checker_for(source).program
        with suppress(Mistake):
            scene = Scene(program.function(name), self.solution, self.sample, image(pixels), label)
            with program.replacing(earlier_functions(self.solution, name)), program.running():
                return getattr(figures, name)(scene)
        return []

    def start_training(self, source: str, **settings: Any) -> None:
        """Set up a training. Each `advance` is then one epoch."""
        program = self.complete_program(source)
        self.job = program, network.train(program, self.sample, self.report, **settings)

    def start_race(self, source: str, **settings: Any) -> None:
        """Set up a race. Each `advance` is then one turn for each racer."""
        program = self.complete_program(source)
        self.job = program, network.race(program, self.sample, **settings)

    def advance(self) -> dict[str, Any]:
        """Take the training or the race one stage further."""
        program, stages = self.job
        program.output = Output()
        with program.running():
            return {"stage": next(stages), "output": program.output.getvalue()}

    def read(self, source: str, weights: str, pixels: list[int]) -> list[float | None]:
        """Return the probabilities that a trained network gives a drawing."""
        program = self.checker_for(source).program
        with program.running():
            trained = Network.from_text(program, weights)
            return finite(trained.probabilities(trained.rows(image(pixels)[None])).reshape(10))

    def export(self, source: str, weights: str) -> str:
        """Return a trained network's numbers, for the server to make a model of."""
        program = self.checker_for(source).program
        with program.running():
            return Network.from_text(program, weights).for_engine(self.sample)

    def complete_program(self, source: str) -> Program:
        """Load a program for training, which has no use for one that lacks a function."""
        program = Program(source, self.path)
        program.seconds = TRAINING_SECONDS
        needed = [name for name in EXERCISES if name not in ("neuron", "gradients_of_one")]
        if missing := [name for name in needed if program.is_unwritten(name)]:
            raise Mistake(say("First write `{names}`.", names="`, `".join(missing)))
        if program.errors:
            raise next(iter(program.errors.values()))
        return program


def image(pixels: list[int]) -> Any:
    """Return the page's 784 pixels as an image."""
    return np.array(pixels, np.uint8).reshape(28, 28)


def to_json(value: Any) -> Any:
    """Return a reply as plain data. The page translates each message from its template."""
    if isinstance(value, Message):
        return {"template": value.template, "values": to_json(value.values)}
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    return value
