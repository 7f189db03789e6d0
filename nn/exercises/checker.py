"""Check a student's thirteen functions. The page and the command line both use this module."""

from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np

from nn.exercises import forward_checks as forward
from nn.exercises import training_checks as training
from nn.exercises.program import EXERCISES, TOO_SLOW, Detail, Mistake, Output, Program
from nn.exercises.trial import Trial
from nn.text.messages import Message, say

CHECKS: dict[str, tuple[Any, Any]] = {  # for each exercise, its examples and the check of one
    "as_rows": (forward.as_rows_examples, forward.check_as_rows),
    "sigmoid": (forward.sigmoid_examples, forward.check_sigmoid),
    "neuron": (forward.neuron_examples, forward.check_neuron),
    "layer": (forward.layer_examples, forward.check_layer),
    "softmax": (forward.softmax_examples, forward.check_softmax),
    "forward": (forward.forward_examples, forward.check_forward),
    "cross_entropy": (forward.cross_entropy_examples, forward.check_cross_entropy),
    "initial_parameters": (training.initial_parameters_examples, training.check_initial_parameters),
    "gradients_of_one": (training.gradients_of_one_examples, training.check_gradients_of_one),
    "gradients_of_batch": (training.gradients_of_batch_examples, training.check_gradients),
    "step_downhill": (training.step_downhill_examples, training.check_step_downhill),
    "mini_batches": (training.mini_batches_examples, training.check_mini_batches),
    "train_one_epoch": (training.train_one_epoch_examples, training.check_train_one_epoch),
}


@dataclass
class Result:
    """The verdict on one exercise."""

    status: Literal["passed", "failed", "unwritten"]
    message: Message
    details: list[Detail] = field(default_factory=list)
    line: int | None = None  # where in the student's file an error was raised
    output: str = ""  # what the function printed for the example that is reported

    @property
    def passed(self) -> bool:
        """Whether the exercise is solved."""
        return self.status == "passed"


def load_solution(source: str) -> SimpleNamespace:
    """Return the functions of examples/from_scratch.py, given its text."""
    names: dict[str, Any] = {"__name__": "from_scratch"}
    exec(compile(source, "from_scratch.py", "exec"), names)
    return SimpleNamespace(**{name: names[name] for name in EXERCISES})


def earlier_functions(solution: SimpleNamespace, name: str) -> dict[str, Any]:
    """Return the right versions of the functions that come before an exercise."""
    return {other: getattr(solution, other) for other in EXERCISES[: EXERCISES.index(name)]}


class Checker:
    """Checks the exercises of one student's program."""

    def __init__(self, program: Program, solution: SimpleNamespace) -> None:
        self.program, self.solution = program, solution
        self.results: dict[str, Result] = {}

    def check(self, name: str) -> Result:
        """Check one exercise with the right versions of the earlier ones."""
        if name not in self.results:
            self.results[name] = self.check_afresh(name)
        return self.results[name]

    def check_afresh(self, name: str) -> Result:
        """Check an exercise that has no result yet."""
        right = earlier_functions(self.solution, name)
        result = self.try_examples(name, right)
        if result.line is None or result.message == TOO_SLOW:
            return result
        # The error may come from counting on something extra in one of the student's own earlier
        # functions, as in `softmax(Z, axis=1)`. Those that are right get their chance.
        needed = {other: right[other] for other in right if not self.check(other).passed}
        return self.try_examples(name, needed)

    def try_examples(self, name: str, replacements: dict[str, Any]) -> Result:
        """Try an exercise's examples in turn, up to the first that its function gets wrong."""
        examples, check = CHECKS[name]
        self.program.output = Output()
        outputs, remark = [], None
        try:
            with self.program.replacing(replacements), np.errstate(all="ignore"):
                for arguments in examples(np.random.default_rng(0)):
                    trial = Trial(self.program, name, self.solution, arguments)
                    check(trial, *arguments)
                    outputs.append(self.program.output.getvalue())
                    remark = remark or trial.remark
        except Mistake as mistake:
            output = self.program.output.getvalue()
            if self.program.is_unwritten(name):
                return Result("unwritten", mistake.message)
            return Result("failed", mistake.message, mistake.details, mistake.line, output)
        except Exception as error:  # A result can be odd in more ways than the checks foresee.
            message = say("The checker cannot make sense of your result: {error}", error=error)
            return Result("failed", message)
        return Result("passed", remark or say("That is right."), output=outputs[0])
