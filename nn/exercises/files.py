"""Check a student's file in a process of its own, which is ended if the file's code hangs."""

import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from nn.exercises.checker import Checker, Result, load_solution
from nn.exercises.program import EXERCISES, MAX_SECONDS, TOO_SLOW, Program
from nn.exercises.texts import SOLUTION
from nn.speed.workers import JobCancelled, WorkerPool, WorkerStopped
from nn.text.errors import DigitlabError
from nn.text.messages import say

Value = TypeVar("Value")

MAX_FILE_BYTES = 2**20
# The checker stops Python's own loops by itself. For anything else, such as `time.sleep`, the
# process is ended once it has had this many times as long.
PATIENCE = 5


def check_file(path: Path, seconds: float = MAX_SECONDS) -> tuple[dict[str, Result], str]:
    """Run a file, and return each exercise's result and what the file printed as it loaded."""
    pool, printed = WorkerPool(), ""
    results: dict[str, Result] = {}

    def call(function: Callable[..., Value], *arguments: Any) -> Value:
        deadline = monotonic() + PATIENCE * seconds
        try:
            return pool.call(function, *arguments, is_wanted=lambda: monotonic() < deadline)
        except JobCancelled:
            raise DigitlabError(TOO_SLOW) from None
        except WorkerStopped:
            crashed = say("Your code ended the Python process, or used up its memory.")
            raise DigitlabError(crashed) from None

    try:
        student = read_source(path), str(path.absolute()), seconds
        while len(results) < len(EXERCISES):  # A new process takes over from one that was ended.
            pool.call(detach_from_terminal)
            printed = call(load, *student)
            for name in EXERCISES[len(results) :]:
                try:
                    results[name] = call(check, name, results, *student)
                except DigitlabError as error:
                    results[name] = Result("failed", error.args[0])
                    break
    except DigitlabError as error:
        results = dict.fromkeys(EXERCISES, Result("failed", error.args[0])) | results
    finally:
        pool.stop()
    return results, printed


def read_source(path: Path) -> str:
    """Return a file's text. A comment in another encoding than UTF-8 does no harm."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DigitlabError(say("The file is larger than 1 MB."))
        source = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise DigitlabError(
            say("The file cannot be read: {cause}.", cause=error.strerror)
        ) from None
    if "\0" in source:
        raise DigitlabError(say("This is not Python as plain text. Save the file as UTF-8."))
    return source


def detach_from_terminal() -> None:
    """In the worker: keep `input()` from waiting, and stray writes out of the report."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in 0, 1, 2:
        os.dup2(nowhere, descriptor)
    sys.dont_write_bytecode = True


@cache
def checker_of(source: str, path: str, seconds: float) -> Checker:
    """In the worker: return the file's checker, which is made once."""
    sys.path.append(str(Path(path).parent))  # The file may import its neighbours.
    solution = load_solution(SOLUTION.read_text(encoding="utf-8"))
    return Checker(Program(source, path, seconds), solution)


def load(*student: Any) -> str:
    """In the worker: load the file, and return what it printed."""
    return checker_of(*student).program.output_of_loading


def check(name: str, earlier: dict[str, Result], *student: Any) -> Result:
    """In the worker: check one exercise. A new process is told the results found so far."""
    checker = checker_of(*student)
    checker.results.update(earlier)
    return checker.check(name)
