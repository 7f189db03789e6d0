"""Worker processes, for the lab, `/predict`, long lists of files and checking exercises.

Threads share Python's interpreter lock, so work that is made of many short numpy calls needs
processes to use several cores. loky starts them, on Windows too, and without running the user's
script again.
"""

import os
import re
import signal
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Lock, Thread
from types import ModuleType
from typing import Any, TypeVar

from loky.process_executor import ProcessPoolExecutor, ShutdownExecutorError

from nn.speed.threads import keep_freed_memory
from nn.text.errors import DigitlabError
from nn.text.messages import say

Item = TypeVar("Item")
Result = TypeVar("Result")

# A worker has one core. BLAS reads these as numpy loads, and would reserve memory for every core.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
ENVIRONMENT_LOCK = Lock()
POLL_SECONDS = 0.1
BATCH_SIZE = 64  # items that `map_in_workers` gives one process at a time
# The source of each file that `import_user_file` has imported. Workers run the same source, even
# if the file has been edited since.
USER_FILES: dict[Path, bytes] = {}


class WorkerStopped(DigitlabError):
    """A worker process could not start, or ended before it had finished its job."""


class JobCancelled(Exception):
    """A job was ended because nobody wanted its result any more."""


class WorkerPool:
    """A number of worker processes. They start with the first job, and again after they stop.

    If this process is killed, each worker calls `cleanup` and ends.
    """

    def __init__(self, size: int = 1, cleanup: Callable[[], object] | None = None) -> None:
        self.size, self.cleanup = size, cleanup
        self.executor: ProcessPoolExecutor | None = None
        self.lock = Lock()

    @cached_property
    def lifeline(self) -> Any:
        """The two ends of a pipe that carries nothing, and closes when this process ends."""
        return Pipe(duplex=False)

    def submit(self, function: Callable[..., Result], *args: Any) -> "Future[Result]":
        """Have a worker start on `function(*args)`, and return without waiting for it."""
        with self.lock:
            if self.executor:
                with suppress(BrokenExecutor):  # A worker has died, so the pool starts afresh.
                    return self.executor.submit(function, *args)
            try:
                return self._start(function, *args)
            except OSError as error:  # The system may allow no more processes.
                failed: Future[Result] = Future()
                failed.set_exception(BrokenExecutor(error))
                return failed

    def _start(self, function: Callable[..., Result], *args: Any) -> "Future[Result]":
        settings = self.lifeline[0], self.cleanup, dict(USER_FILES)
        variables = ONE_THREAD | {"PYTHONSAFEPATH": "1"}  # loky may start a replacement later.
        with safe_path():
            executor = ProcessPoolExecutor(
                self.size, initializer=set_up_worker, initargs=settings, env=variables
            )
            first_job = executor.submit(function, *args)
        self.executor = executor
        return first_job

    def call(
        self,
        function: Callable[..., Result],
        *args: Any,
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> Result:
        """Return `function(*args)` from a worker.

        If `is_wanted()` turns false meanwhile, stop the pool and raise JobCancelled.
        """
        if is_wanted():
            future = self.submit(function, *args)
            while is_wanted():
                if wait([future], POLL_SECONDS).done:
                    return result_of(future)
            self.stop()
        raise JobCancelled

    def stop(self) -> None:
        """End the worker processes now, along with any job that they are doing."""
        with self.lock:
            if self.executor:
                self.executor.shutdown(kill_workers=True)
            self.executor = None


def map_in_workers(
    function: Callable[..., list[Result]], items: Iterable[Item], *args: Any, workers: int
) -> Iterator[tuple[Item, Result]]:
    """Yield each item with its result, in order. `function(batch, *args)` gives a batch's results.

    This process does a share of the work, and all of it until the workers have started. So a short
    list never waits for them.
    """
    remaining, pool = iter(items), WorkerPool(workers)
    warm_up: Future[list[Result]] | None = None
    try:
        while batch := list(islice(remaining, BATCH_SIZE)):
            if workers and not warm_up and len(batch) == BATCH_SIZE:
                warm_up = pool.submit(function, [], *args)
            ready_workers = workers if warm_up and warm_up.done() else 0
            shares = [list(islice(remaining, BATCH_SIZE)) for _ in range(ready_workers)]
            jobs = [pool.submit(function, share, *args) for share in shares]
            yield from zip(batch, function(batch, *args), strict=True)
            for share, job in zip(shares, jobs, strict=True):
                try:
                    results = result_of(job)
                except WorkerStopped:
                    results = function(share, *args)
                yield from zip(share, results, strict=True)
    finally:
        pool.stop()


@contextmanager
def safe_path() -> Iterator[None]:
    """Keep the current folder off the import path of any Python that starts in the `with` block.

    loky starts helper processes with our environment, and they would run a student's random.py.
    """
    with ENVIRONMENT_LOCK:
        before = os.environ.get("PYTHONSAFEPATH", "")  # To Python, empty means not set.
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            os.environ["PYTHONSAFEPATH"] = before


def result_of(future: "Future[Result]") -> Result:
    """Wait for a submitted job, and return its result or raise its error."""
    try:
        return future.result()
    except (BrokenExecutor, ShutdownExecutorError) as error:
        raise WorkerStopped(
            say(
                "The process that was training this ended unexpectedly, perhaps for lack of "
                "memory. Try again, with a smaller network or batch if it happens twice."
            )
        ) from error


def set_up_worker(
    lifeline: "Connection[Any, Any]",
    cleanup: Callable[[], object] | None,
    user_files: dict[Path, bytes],
) -> None:
    """Prepare a new worker process for its jobs."""

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        try:
            if cleanup:
                cleanup()
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends its pool.
    Thread(target=end_with_parent, daemon=True).start()
    keep_freed_memory()
    for path, source in user_files.items():
        run_as_module(path, source)


def import_user_file(path: str | os.PathLike[str]) -> None:
    """Import a user's .py file, so that its layers and optimisers are known, in workers too.

    Call this before any worker starts.
    """
    file = Path(path).resolve()
    if file in USER_FILES:
        return
    name = module_name(file)
    if name in sys.modules or name in sys.stdlib_module_names:
        raise DigitlabError(f"Python already has a module named {name}. Rename {file.name}.")
    try:
        source = file.read_bytes()
    except OSError as error:
        raise DigitlabError(f"{path} cannot be read: {error.strerror}.") from error
    sys.path.append(str(file.parent))  # The file may import its neighbours.
    try:
        run_as_module(file, source)
    except Exception as error:
        del sys.modules[name]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(file)]
        place = f"{path}{lines[-1] if lines else ''}"  # A syntax error names its own line.
        raise DigitlabError(f"{place}: {type(error).__name__}: {error}") from error
    USER_FILES[file] = source


def module_name(path: Path) -> str:
    """Return the name under which a user's file is imported: my-layers.py is `my_layers`."""
    return re.sub(r"\W|^(?=\d)", "_", path.stem)


def run_as_module(path: Path, source: bytes) -> None:
    """Run a file's source as a module, in which pickle can then find its classes."""
    module = sys.modules[module_name(path)] = ModuleType(module_name(path))
    module.__file__ = str(path)
    exec(compile(source, path, "exec"), vars(module))
