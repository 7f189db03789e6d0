"""Call a student's function on one example, and say how its result differs from the right one."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nn.exercises.program import Detail, Mistake, Output, Program
from nn.text.messages import Message, say

Array = NDArray[Any]
Slips = Iterable[tuple[Any, Message]]  # what a known mistake would give, and what to say about it

PARAMETER_NAMES = ("W1", "b1", "W2", "b2")
GRADIENT_NAMES = ("dW1", "db1", "dW2", "db2")
# These tolerances let float32 pass, and still tell a division by 255 from one by 256.
RELATIVE_TOLERANCE = 3e-4
ABSOLUTE_TOLERANCE = 1e-5  # as a share of the largest expected number


def collect_parts(result: Any) -> Any:
    """Return a result as it is, or as a list if it is a generator."""
    return list(islice(result, 1000)) if isinstance(result, Iterator) else result


class Trial:
    """One exercise on one example. Its methods raise a Mistake when they find one."""

    def __init__(
        self, program: Program, name: str, solution: SimpleNamespace, arguments: Sequence[Any]
    ) -> None:
        self.program, self.name, self.solution = program, name, solution
        names = inspect.signature(getattr(solution, name)).parameters
        self.arguments = dict(zip(names, arguments, strict=True))
        self.remark: Message | None = None  # advice on an answer that is right

    def call(
        self,
        changes: str = "",
        collect: Callable[[Any], Any] = collect_parts,
        **replacements: Any,
    ) -> Any:
        """Call the student's function on a copy of the example, and return its result.

        A function that works in place `changes` one argument, which is then returned instead.
        `collect` uses up a generator, so that its code also runs against the clock.
        """
        function = self.program.function(self.name)
        given = deepcopy(self.arguments) | replacements
        try:
            with suppress(ValueError):  # A function written in C may have no signature.
                inspect.signature(function).bind(*given)
        except TypeError:
            signature = f"def {self.name}({', '.join(given)}):"
            raise Mistake(say("The function should begin `{line}`", line=signature)) from None
        self.program.output = Output()
        try:
            with self.program.running():
                result = function(*given.values())
                result = None if result is None else collect(result)
        except Mistake as mistake:
            if mistake.line:
                mistake.details.append((say("It was given"), self.describe_shapes()))
            raise
        for name, original in self.arguments.items():
            if name != changes and not is_unchanged(given[name], original):
                raise Mistake(
                    say(
                        "Your function changed its input `{name}`, which the caller still needs. "
                        "Operators such as `-=`, and `rng.shuffle`, change an array in place.",
                        name=name,
                    )
                )
        if result is None and not changes:
            raise Mistake(say("Your function returns nothing. Is a `return` missing?"))
        return given[changes] if changes else result

    def expected(self) -> Any:
        """Return what the solution gives for the example."""
        return getattr(self.solution, self.name)(*deepcopy(self.arguments).values())

    def compare(self, result: Any, expected: Any, slips: Slips = (), part: str = "") -> None:
        """Check that a result, or the named `part` of one, is the expected array."""
        actual, expected = to_array(result), np.asarray(expected)
        if actual.size == 1 and expected.ndim == 0:
            actual = actual.reshape(())
        if is_close(actual, expected):
            return
        known = (message for wrong, message in slips if is_close(actual, np.asarray(wrong)))
        message = next(known, None) or describe_difference(actual, expected)
        if part:
            message = say("Look at `{part}`. {message}", part=part, message=message)
        raise Mistake(message, self.describe_example(actual, expected, part))

    def describe_example(self, actual: Any, expected: Any, part: str = "") -> list[Detail]:
        """Return the example's input, the expected output and the student's, as text."""
        inputs = "\n".join(format_array(value, name) for name, value in self.named_inputs())
        return [
            (say("Expected"), format_array(expected, part)),
            (say("Yours"), format_array(actual, part)),
            (say("Input"), inputs),
        ]

    def describe_shapes(self) -> str:
        """Return the shapes of the example's inputs, as text."""
        return "\n".join(
            f"{name}.shape = {value.shape}" if np.ndim(value) else f"{name} = {value}"
            for name, value in self.named_inputs()
        )

    def named_inputs(self) -> list[tuple[str, Any]]:
        """Return the example's inputs by name, with each parameter by itself."""
        lists = {"parameters": PARAMETER_NAMES, "gradients": GRADIENT_NAMES}
        inputs: list[tuple[str, Any]] = []
        for name, value in self.arguments.items():
            inputs += zip(lists[name], value, strict=True) if name in lists else [(name, value)]
        return [(name, value) for name, value in inputs if name != "rng"]


def to_array(result: Any) -> Array:
    """Return a result as an array of floats. Lists and tuples of numbers are as good as arrays."""
    try:
        array = np.asarray(result)
        if array.dtype.kind in "biufO":
            return array.astype(float)
    except (TypeError, ValueError):  # Its parts differ in size, or are no numbers.
        pass
    raise Mistake(
        say(
            "An array of numbers is expected, but your function gave this `{kind}`.",
            kind=type(result).__name__,
        ),
        [(say("Yours"), repr(result)[:300])],
    )


def unpack(result: Any, names: Sequence[str]) -> list[Array]:
    """Return the arrays of a result that should hold one for each name."""
    if not isinstance(result, list | tuple) or len(result) != len(names):
        raise Mistake(
            say(
                "The result should be a list or tuple of {count} arrays: `{names}`.",
                count=len(names),
                names=", ".join(names),
            )
        )
    return [to_array(part) for part in result]


def is_close(actual: Array, expected: Array) -> bool:
    """Return whether two arrays have the same shape and, but for rounding, the same numbers."""
    if actual.shape != expected.shape or not np.isfinite(expected).all():
        return False
    tolerance = ABSOLUTE_TOLERANCE * np.abs(expected).max() + 1e-9
    return bool(np.allclose(actual, expected, RELATIVE_TOLERANCE, tolerance))


def is_unchanged(value: Any, original: Any) -> bool:
    """Return whether an argument still equals the original that it was copied from."""
    if isinstance(original, list):
        return len(value) == len(original) and all(map(is_unchanged, value, original))
    return not isinstance(original, np.ndarray) or np.array_equal(value, original)


def describe_difference(actual: Array, expected: Array) -> Message:
    """Say how an array is wrong, in the ways that any exercise can go wrong."""
    shapes = {"actual": str(actual.shape), "expected": str(expected.shape)}
    if is_close(actual.T, expected):
        return say("The numbers are right, but transposed: your rows should be columns.")
    if expected.ndim == 0 and actual.ndim:
        return say("It should be one number, but yours is an array of shape {actual}.", **shapes)
    if actual.shape != expected.shape:
        return say("The shape should be {expected}, but yours is {actual}.", **shapes)
    if not np.isfinite(actual).all():
        return say(
            "Yours holds `nan` or `inf`. They come from an overflow, a division by 0, or the "
            "logarithm of a number that is not positive."
        )
    if is_close(-actual, expected):
        return say("The size is right, but the sign is wrong.")
    factor = (actual * expected).sum() / (expected**2).sum()
    if expected.size > 1 and factor and is_close(actual, factor * expected):
        return say(
            "Each of your numbers is {factor} times what it should be. Check what you multiply or "
            "divide by, and take sizes from the arrays instead of writing them as numbers.",
            factor=float(f"{factor:.4g}"),
        )
    return say("Your numbers differ from the right ones. Try working this example by hand.")


def format_array(value: Any, name: str = "") -> str:
    """Return an array as Python would print it, shortened if it is large."""
    prefix = f"{name} = " if name else ""
    return prefix + np.array2string(
        np.asarray(value),
        max_line_width=88,
        precision=4,
        suppress_small=True,
        threshold=60,
        edgeitems=2,
        prefix=prefix,
    )


def random_array(rng: np.random.Generator, *shape: int) -> Array:
    """Return numbers between -1.5 and 1.5, none of them 0, with one decimal to be easy to read."""
    return rng.integers(1, 16, shape) * rng.choice([-1, 1], shape) / 10


def random_images(rng: np.random.Generator, *shape: int) -> Array:
    """Return made-up pixels between 0.1 and 0.9."""
    return rng.integers(1, 10, shape) / 10


def random_parameters(
    rng: np.random.Generator, inputs: int, hidden: int, outputs: int = 10
) -> list[Array]:
    """Return [W1, b1, W2, b2] for a small network. No bias is 0, so a forgotten one shows."""
    shapes = (hidden, inputs), (hidden,), (outputs, hidden), (outputs,)
    return [random_array(rng, *shape) for shape in shapes]
