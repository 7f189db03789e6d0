"""One person's runs, and how many they may have."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from nn.lab.record import Record
from nn.lab.run import Run, Wish
from nn.lab.scheduler import Scheduler
from nn.text.errors import DigitlabError, NotFound, TooLarge
from nn.text.messages import say

MAX_ACTIVE = 6
MAX_KEPT = 24
MAX_KEPT_PARAMETERS = 12_000_000

Command = Literal["pause", "resume", "stop"]
WISHES: dict[Command, Wish] = {"pause": "paused", "resume": "running", "stop": "stopped"}


class Runs:
    """Together they get one share of the workers' time, however many and large they are."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler, self.lock = scheduler, scheduler.lock
        self.by_id: dict[str, Run] = {}

    def all(self) -> list[Run]:
        return list(self.by_id.values())

    def get(self, run_id: str) -> Run:
        if (run := self.by_id.get(run_id)) is None:
            raise NotFound(say("There is no such run. Runs last until the server stops."))
        return run

    def describe(self, run: Run) -> dict[str, Any]:
        """The run, and what sharing the workers means for it."""
        described = run.as_dict() | {"waiting": self.scheduler.is_waiting(run)}
        if described["seconds_left"]:
            described["seconds_left"] *= self.scheduler.turns.crowding()
        return described

    def start(self, new: Sequence[Run]) -> None:
        """All of them or none. A new experiment takes the place of the last."""
        with self.lock:
            staying = [run for run in self.all() if not (run.race and new[0].race)]
            if sum(run.is_active for run in staying) + len(new) > MAX_ACTIVE:
                raise TooLarge(
                    say(
                        "At most {most} runs can be under way. Stop one under Train first.",
                        most=MAX_ACTIVE,
                    )
                )
            while is_too_much([*staying, *new]):
                staying.remove(first_expendable(staying))
            for run in set(self.all()) - set(staying):
                self.remove(run.id)
            for run in new:
                run.owner, self.by_id[run.id] = self, run
                self.scheduler.start(run)

    def command(self, run_id: str, command: Command) -> Run:
        with self.lock:
            run = self.get(run_id)
            if not run.is_active:
                raise DigitlabError(say("That run is over."))
            run.wish = WISHES[command]
            if command == "resume":
                self.scheduler.start(run)
            else:
                self.scheduler.halt(run)
            if command == "stop":
                run.record = replace(run.record, synthesised=None)
            return run

    def step(self, run_id: str) -> dict[str, Any]:
        """Make one update, and explain it."""
        run = self.get(run_id)
        with run.stepping:
            before = paused_record(run)
            after, explanation = self.scheduler.step(before, self)
            with self.lock:
                if paused_record(run) is before:  # It may have been resumed meanwhile.
                    run.record = after
        if explanation is None:
            raise DigitlabError(after.error)
        return explanation

    def remove(self, run_id: str) -> None:
        with self.lock:
            self.scheduler.halt(run := self.get(run_id))
            run.wish = "stopped"
            del self.by_id[run_id]

    def take_over(self, other: "Runs") -> None:
        """Even past the limits, which then only hold back the next run."""
        with self.lock:
            for run in other.all():
                run.owner, self.by_id[run.id] = self, other.by_id.pop(run.id)

    def close(self) -> None:
        with self.lock:
            for run in self.all():
                self.remove(run.id)


def paused_record(run: Run) -> Record:
    if run.state != "paused":
        raise DigitlabError(say("Only a paused run can be stepped."))
    return run.record


def is_too_much(runs: Sequence[Run]) -> bool:
    return len(runs) > MAX_KEPT or sum(run.parameters for run in runs) > MAX_KEPT_PARAMETERS


def first_expendable(runs: Sequence[Run]) -> Run:
    for run in runs:
        if run.is_expendable:
            return run
    raise TooLarge(
        say(
            "You can keep {most} runs, with {parameters:,} parameters in all. Under Train, save "
            "or remove a run that has ended.",
            most=MAX_KEPT,
            parameters=MAX_KEPT_PARAMETERS,
        )
    )
