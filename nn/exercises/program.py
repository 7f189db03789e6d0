"""Run a student's file: load it, stop its endless loops, and report errors by their own lines.

This module and the checker also run in the browser, so they need only numpy and `nn.text.messages`.
"""

import __future__

import ast
import io
import re
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import ModuleType
from typing import Any

import numpy as np

from nn.text.messages import Message, say

EXERCISES = (
    "as_rows",
    "sigmoid",
    "neuron",
    "layer",
    "softmax",
    "forward",
    "cross_entropy",
    "initial_parameters",
    "gradients_of_one",
    "gradients_of_batch",
    "step_downhill",
    "mini_batches",
    "train_one_epoch",
)
MAX_SECONDS = 3.0  # of processor time, for one call of a student's function
MAX_OUTPUT = 4000  # characters that one call may print
MAX_FRAMES = 4
TOO_SLOW = say("Your code ran for too long, so it was stopped. Is there a loop that never ends?")

Detail = tuple[Message, str]  # a heading, and the code or numbers that go under it


class Mistake(Exception):
    """What is wrong with a student's code, in words for the student."""

    def __init__(
        self, message: Message, details: Sequence[Detail] = (), line: int | None = None
    ) -> None:
        super().__init__(message)
        self.message, self.details, self.line = message, list(details), line


class OutOfTime(BaseException):
    """Ends a loop. It is no Exception, so a student's `except Exception` does not catch it."""


class Output(io.StringIO):
    """Collects what is printed, up to a limit, since an endless loop may print."""

    def write(self, text: str) -> int:
        room = MAX_OUTPUT - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else text[:room] + "…\n")
        return len(text)


class AddClockChecks(ast.NodeTransformer):
    """Makes every loop call `__check_clock__()`. A browser has no signal to interrupt it with."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        call = ast.Call(ast.Name("__check_clock__", ast.Load()), [], [])
        if isinstance(node, ast.While | ast.For):
            node.body.insert(0, ast.Expr(call))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, call)
        return node


class Program:
    """A student's file, loaded one statement at a time so that an error spoils one exercise."""

    def __init__(self, source: str, path: str = "mine.py", seconds: float = MAX_SECONDS) -> None:
        self.path, self.seconds, self.deadline = path, seconds, float("inf")
        self.lines = source.split("\n")
        self.output = Output()
        self.errors: dict[str, Mistake] = {}  # by exercise: what went wrong while loading
        self.stubs: list[Callable[..., Any]] = []  # the functions that are still empty
        # The name is not "__main__", so the file's own main block does not run.
        module = sys.modules["__student__"] = ModuleType("__student__")
        self.names = vars(module)
        self.names.update(__file__=path, __check_clock__=self.check_clock)
        self.compiler_flags = 0
        self.load(source)
        self.output_of_loading = self.output.getvalue()

    def load(self, source: str) -> None:
        """Run the file's statements. An error counts against the exercise that it belongs to."""
        current = None
        for statement, name in self.parse(source):
            current = name if name in EXERCISES else current
            try:
                with self.running():
                    self.execute(statement)
            except Mistake as mistake:
                owner = self.exercise_in(statement, mistake) or current
                for exercise in [owner] if owner else EXERCISES:
                    self.errors.setdefault(exercise, mistake)

    def parse(self, source: str) -> Iterator[tuple[ast.stmt | SyntaxError, str | None]]:
        """Yield each statement, or the syntax error in its place, with the name that it defines."""
        with warnings.catch_warnings(action="ignore"):
            parts: list[tuple[Any, str | None]] = [(self.parse_part(source), None)]
            if isinstance(parts[0][0], SyntaxError):  # Save the functions that Python can read.
                found = re.finditer(r"^(?:@.*\n){0,9}def +(\w+)|\A", source, re.MULTILINE)
                starts = [(match.start(), match[1]) for match in found]
                ends = [start for start, _ in starts[1:]] + [len(source)]
                parts = [
                    (self.parse_part("\n" * source.count("\n", 0, start) + source[start:end]), name)
                    for (start, name), end in zip(starts, ends, strict=True)
                ]
        for part, name in parts:
            if isinstance(part, SyntaxError):
                yield part, name
            else:
                yield from ((statement, getattr(statement, "name", None)) for statement in part)

    def parse_part(self, source: str) -> list[ast.stmt] | SyntaxError:
        """Return the statements of some source, or its syntax error."""
        try:
            return ast.parse(source, self.path).body
        except SyntaxError as error:
            return error

    def execute(self, statement: ast.stmt | SyntaxError) -> None:
        """Run one of the file's top-level statements."""
        if isinstance(statement, SyntaxError):
            raise statement
        stub = stub_name(statement)
        if stub in EXERCISES and not self.is_unwritten(stub):
            twice = say(
                "`{name}` is defined twice. Python uses the last one, on line {line}, and that is "
                "empty. Delete it.",
                name=stub,
                line=statement.lineno,
            )
            raise Mistake(twice, line=statement.lineno)
        module = ast.fix_missing_locations(ast.Module([AddClockChecks().visit(statement)], []))
        code = compile(module, self.path, "exec", self.compiler_flags)
        self.compiler_flags |= code.co_flags & __future__.annotations.compiler_flag
        exec(code, self.names)
        if stub:
            self.stubs.append(self.names[stub])

    def exercise_in(self, statement: ast.stmt | SyntaxError, mistake: Mistake) -> str | None:
        """Return the exercise that a failed statement, such as a trial `print`, was using."""
        if isinstance(statement, SyntaxError | ast.FunctionDef):
            return None
        named = [node.id for node in ast.walk(statement) if isinstance(node, ast.Name)]
        running = [frame.name for frame in self.own_frames(mistake.__cause__)]
        return next((name for name in running[::-1] + named if name in EXERCISES), None)

    def function(self, name: str) -> Callable[..., Any]:
        """Return an exercise's function, or raise the Mistake that keeps it from being used."""
        if name in self.errors:
            error = self.errors[name]
            raise Mistake(error.message, error.details, error.line)
        if not callable(self.names.get(name)):
            raise Mistake(say("There is no function called `{name}`.", name=name))
        if self.is_unwritten(name):
            raise Mistake(say("`{name}` is not written yet.", name=name))
        return self.names[name]

    def is_unwritten(self, name: str) -> bool:
        """Return whether an exercise has not been attempted."""
        function = self.names.get(name)
        is_empty = function is None or any(function is stub for stub in self.stubs)
        return is_empty and name not in self.errors

    @contextmanager
    def replacing(self, functions: dict[str, Any]) -> Iterator[None]:
        """Make the student's code call these functions in place of its own of the same names."""
        own = {name: self.names[name] for name in functions if name in self.names}
        self.names.update(functions)
        try:
            yield
        finally:
            for name in functions:
                del self.names[name]
            self.names.update(own)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run student code against the clock, collect its prints, and turn errors into Mistakes."""
        self.restart_clock()
        try:
            with (
                redirect_stdout(self.output),
                redirect_stderr(self.output),
                warnings.catch_warnings(action="ignore"),
                np.errstate(all="ignore"),
            ):
                yield
        except Mistake:
            raise
        except BaseException as error:
            raise self.explain(error) from error

    def restart_clock(self) -> None:
        """Give the running code its full time again."""
        self.deadline = time.process_time() + self.seconds

    def check_clock(self) -> bool:
        """Stop the running code if its time is up. True lets a comprehension go on."""
        if time.process_time() > self.deadline:
            raise OutOfTime
        return True

    def own_frames(self, error: BaseException | None) -> list[traceback.FrameSummary]:
        """Return the frames of an error's traceback that are in the student's file."""
        frames = traceback.extract_tb(error.__traceback__) if error else []
        return [frame for frame in frames if frame.filename == self.path]

    def explain(self, error: BaseException) -> Mistake:
        """Describe an error with the student's own lines, and none of the checker's or numpy's."""
        numbers = [frame.lineno for frame in self.own_frames(error) if frame.lineno]
        if isinstance(error, SyntaxError) and error.filename == self.path:
            numbers = [min(error.lineno or 1, len(self.lines))]
            message = say("Python cannot read your code: {error}", error=error.msg)
        elif isinstance(error, OutOfTime):
            message = TOO_SLOW
        else:
            text = f"{type(error).__name__}: {error}".strip().removesuffix(":")[:MAX_OUTPUT]
            message = advice_for(text.replace("_UFuncOutputCastingError", "TypeError"))
        numbers = list(dict.fromkeys(numbers))[-MAX_FRAMES:]
        details = [(say("Line {line}", line=n), self.lines[n - 1].strip()) for n in numbers]
        return Mistake(message, details, numbers[-1] if numbers else None)


def advice_for(error: str) -> Message:
    """Return an error's message, with a word of advice if it is one that beginners often meet."""
    advice = {
        r"matmul|not aligned": say(
            "The shapes do not fit. In `A @ B`, A needs as many columns as B has rows. "
            "Is a matrix the wrong way round? Print each `.shape` to see."
        ),
        r"broadcast|reshape": say(
            "The shapes do not fit. Print each `.shape` to see, and take sizes from the arrays "
            "instead of writing them as numbers."
        ),
        r"^AxisError": say("One image has a single axis. `axis=-1` always means the last one."),
        r"name 'np' is not": say("The file needs `import numpy as np` at its top."),
        r"name '(e|exp|log|sqrt|mean|zeros)' is not": say(
            "numpy's functions begin with `np.`, as in `np.exp(a)` for e to the power of `a`."
        ),
        r"bitwise_xor|for \^": say("In Python a power is written `**`, not `^`."),
        r"Cannot cast ufunc": say(
            "An operator such as `/=` changes the array that you were given. Make a new array."
        ),
        r"^OverflowError": say("A power of e overflowed: it is too large for the computer."),
        r"arrays can be converted to Python scalars": say(
            "Functions from `math` take one number. Those from numpy take whole arrays."
        ),
        r"'NoneType'": say("Something is None. Does a function lack its `return`?"),
    }
    for pattern, words in advice.items():
        if re.search(pattern, error):
            # The tail of numpy's message about @ only confuses a beginner.
            error = re.sub(r": Input operand.*\((size .*)\)", r": \1", error)
            return say("{advice}\nPython says: {error}", advice=words, error=error)
    return say("Your code stopped with an error.\nPython says: {error}", error=error)


def stub_name(statement: ast.stmt) -> str:
    """Return the name of the empty function that a statement defines, or "" if it does not."""

    def does_nothing(line: ast.stmt) -> bool:
        return (
            isinstance(line, ast.Pass)
            or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            or ast.unparse(line).startswith("raise NotImplementedError")
        )

    if isinstance(statement, ast.FunctionDef) and all(map(does_nothing, statement.body)):
        return statement.name
    return ""
