"""A process that calls functions for the server, with a core and an interpreter lock of its own."""

import multiprocessing
import os
import shutil
import signal
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from threading import Lock, Thread
from time import process_time
from typing import Any, ParamSpec, TypeVar

from nn.lab.scratch import scratch_folder
from nn.speed.threads import tune_for_serving
from nn.text.errors import DigitlabError
from nn.text.messages import say

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SPAWN = multiprocessing.get_context("spawn")  # Forking is unsafe with threads, and not on Windows.


class WorkerDied(DigitlabError):
    def __init__(self) -> None:
        super().__init__(
            say(
                "The process that was training this ended unexpectedly, perhaps for lack of "
                "memory. Try again, with a smaller network or batch if it happens twice."
            )
        )


class Worker:
    """Its process starts with the first call. It remembers nothing, so a new one does as well."""

    def __init__(self) -> None:
        self.process: BaseProcess | None = None
        self.cpu_seconds = 0.0  # spent on calls
        self.is_closed = False
        self.lock, self.sending, self.receiving = Lock(), Lock(), Lock()

    def call(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        try:
            with ExitStack() as my_turn:
                with self.sending:  # The next call may be sent before this one is answered.
                    pipe = self.running_pipe()
                    pipe.send((work, args, kwargs))
                    my_turn.enter_context(self.receiving)
                result, cpu_seconds = pipe.recv()
        except (EOFError, OSError) as error:
            self.end()
            raise WorkerDied from error
        self.cpu_seconds += cpu_seconds
        if isinstance(result, Exception):
            raise result
        return result

    def running_pipe(self) -> "Connection[Any, Any]":
        with self.lock:
            if self.is_closed:
                raise WorkerDied
            if not (self.process and self.process.is_alive()):
                self.start()
            return self.pipe

    def start(self) -> None:
        self.pipe, theirs = SPAWN.Pipe()
        process = SPAWN.Process(target=serve, args=(theirs, scratch_folder()), daemon=True)
        with theirs:  # While the server holds that end too, it would not notice the worker go.
            process.start()
        self.process = process

    def end(self) -> None:
        with self.lock:
            if self.process:
                self.process.kill()
                self.process.join()
                self.process = None

    def close(self) -> None:
        self.is_closed = True
        self.end()


def serve(pipe: "Connection[Any, Any]", scratch: Path) -> None:
    """The worker's life. A terminal's Ctrl-C and hang-up reach it too, but are for the server."""
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGHUP"):
            signal.signal(number, signal.SIG_IGN)
    watch = Thread(target=end_with_the_server, args=[scratch], daemon=True)
    watch.start()
    tune_for_serving()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(timed(*pipe.recv()))
    watch.join()


def timed(work: Callable[..., Any], args: Any, kwargs: Any) -> tuple[Any, float]:
    start = process_time()
    try:
        result = work(*args, **kwargs)
    except Exception as error:
        error.add_note(traceback.format_exc())
        result = error.with_traceback(None)
    return result, process_time() - start


def end_with_the_server(scratch: Path) -> None:
    """A server that is killed can neither end its workers nor tidy up."""
    server = multiprocessing.parent_process()
    assert server
    server.join()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)
