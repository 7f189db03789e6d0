"""A second process to share some work with, which has an interpreter lock of its own.

A shard or a drawing is some hundred short numpy calls. Two threads would hand the lock back and
forth at each one, which can cost as much as the second core gives.
"""

import io
import mmap
import multiprocessing
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryFile
from time import perf_counter
from types import FunctionType
from typing import Any

from nn.speed.threads import tune_for_serving

PORTABLE = {"nn", "numpy", "msgspec", "functools", "builtins", "copyreg"}
CACHE_LINE = 64
PATIENCE = 0.001  # seconds of looking for a message before sleeping, as waking up is slow


class Channel:
    """A pipe for messages. Their arrays go through shared memory, where they stay till the next."""

    def __init__(self, pipe: "Connection[Any, Any]", file_number: int) -> None:
        self.pipe, self.memory = pipe, memoryview(mmap.mmap(file_number, 0))

    def send(self, message: object) -> None:
        spans = [(0, 0)]

        def stays_in_message(buffer: pickle.PickleBuffer) -> bool:
            data, start = buffer.raw(), spans[-1][1] + -spans[-1][1] % CACHE_LINE
            if start + len(data) > len(self.memory):
                return True
            self.memory[start : start + len(data)] = data
            spans.append((start, start + len(data)))
            return False

        self.pipe.send((pickle.dumps(message, 5, buffer_callback=stays_in_message), spans[1:]))

    def receive(self) -> Any:
        until = perf_counter() + PATIENCE
        while perf_counter() < until and not self.pipe.poll():
            os.sched_yield()
        message, spans = self.pipe.recv()
        return pickle.loads(message, buffers=[self.memory[start:end] for start, end in spans])


class OnlyOurCode(pickle.Pickler):
    """A user's own layer or loss stays at home, with its globals, prints and breakpoints."""

    def reducer_override(self, thing: Any) -> Any:
        is_code = isinstance(thing, type | FunctionType)
        if is_code and thing.__module__.partition(".")[0] not in PORTABLE:
            raise pickle.PicklingError
        return NotImplemented


class Partner:
    """Calls a copy of `job` on each message. `room` is the bytes that a message's arrays take."""

    def __init__(self, job: Callable[..., Any], room: int) -> None:
        OnlyOurCode(pickled := io.BytesIO()).dump(job)
        pipe, theirs = multiprocessing.Pipe()
        with theirs, TemporaryFile() as file:
            file.write(bytes(room) + pickled.getvalue())
            file.flush()
            self.channel, numbers = Channel(pipe, file.fileno()), (theirs.fileno(), file.fileno())
            paths = os.pathsep.join([str(Path(__file__).parents[2]), *map(str, sys.path)])
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *map(str, (*numbers, room))],
                env=os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"},
                pass_fds=numbers,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # What fails there is done again here, and fails aloud.
                start_new_session=True,  # Ctrl-C is for this process, which then ends that one.
            )
        self.is_starting, self.is_idle = True, False

    def takes(self, *arguments: object) -> bool:
        """Sets it to work, unless it is still starting or has failed."""
        if self.is_starting and self.channel.pipe.poll():
            self.is_starting = False
            self.result()
        was_idle, self.is_idle = self.is_idle, False
        if was_idle:
            with suppress(OSError):
                self.channel.send(arguments)
        return was_idle

    def result(self) -> Any:
        """None if the process has failed."""
        with suppress(EOFError, OSError):
            result, self.is_idle = self.channel.receive(), True
            return result

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.channel.pipe.close()


def partner_for(job: Callable[..., Any], room: int) -> Partner | None:
    """None on Windows, for a user's own code, and in a pool's worker, which has only its core."""
    if os.name == "posix" and not multiprocessing.parent_process():
        with suppress(pickle.PicklingError, AttributeError, TypeError, OSError):
            return Partner(job, room)
    return None


def serve(pipe_number: int, file_number: int, room: int) -> None:
    """The partner's life, which ends when the pipe closes."""
    tune_for_serving()
    channel = Channel(Connection(pipe_number), file_number)
    job = pickle.loads(channel.memory[room:])
    channel.send("ready")
    while True:
        channel.send(job(*channel.receive()))


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
