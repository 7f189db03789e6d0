"""The temporary files in which runs wait between their time slices.

The system may clean its temporary folder or run out of space at any time, and a server may be
killed before it can tidy up. None of these must harm a later run.
"""

import pickle
import shutil
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir, mkdtemp
from threading import Lock
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary, finalize

from filelock import BaseFileLock, FileLock

from nn.text.errors import DigitlabError
from nn.text.messages import say

PREFIX = "digitlab-lab-"


@dataclass(frozen=True)
class TemporaryFile:
    """A path whose file is deleted as soon as nothing refers to this object.

    A copy that is sent to a worker is equal to it, but neither keeps the file nor deletes it.
    """

    path: Path

    def __post_init__(self) -> None:
        finalize(self, self.path.unlink, missing_ok=True)


class TemporaryFolder:
    """One server's private folder. A lock file in it tells other servers that it is in use."""

    def __init__(self) -> None:
        self.prefix = f"{PREFIX}{uuid4().hex[:8]}-"
        self.in_use: BaseFileLock | None = None
        self.shared: WeakValueDictionary[Hashable, TemporaryFile] = WeakValueDictionary()
        self.writing: WeakValueDictionary[Hashable, Lock] = WeakValueDictionary()
        self.lock = Lock()
        remove_abandoned_folders()

    def new_file(self) -> TemporaryFile:
        """Return a path for a new file. Make the folder first if it is missing."""
        with self.lock, explain_disk_errors():
            if not (self.in_use and Path(self.in_use.lock_file).exists()):
                # A fresh name each time, since another user could have taken the old one.
                Path(gettempdir()).mkdir(parents=True, exist_ok=True)
                self.in_use = FileLock(
                    Path(mkdtemp(prefix=self.prefix), "lock"), thread_local=False
                )
                self.in_use.acquire()
            return TemporaryFile(Path(self.in_use.lock_file).with_name(uuid4().hex))

    def shared_file(self, key: Hashable, write: Callable[[Path], object]) -> TemporaryFile:
        """Return the file that somebody holds under this key, or else have `write` make it."""
        with self.lock:
            writing = self.writing.setdefault(key, Lock())
        with writing:
            file = self.shared.get(key)
            if not (file and file.path.exists()):
                write((file := self.new_file()).path)
                self.shared[key] = file
            return file

    def remove(self) -> None:
        """Delete the folder and everything in it."""
        with self.lock:
            if self.in_use:
                self.in_use.release()
                remove_folders(self.prefix)
            self.in_use = None


def remove_folders(prefix: str) -> None:
    """Delete the temporary folders whose names start with `prefix`."""
    for folder in Path(gettempdir()).glob(f"{prefix}*"):
        shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned_folders() -> None:
    """Delete the folders of servers that have died, whose locks the system has released."""
    with suppress(OSError):  # A server with no temporary folder can still read digits.
        for lock_file in Path(gettempdir()).glob(f"{PREFIX}*/lock"):
            with suppress(OSError):  # The lock is held, so its server is running.
                FileLock(lock_file).acquire(blocking=False).lock.release()
                shutil.rmtree(lock_file.parent)


def write_pickles(path: Path, *values: object) -> None:
    """Pickle the values one after another. If that fails, leave no half of a file behind."""
    with explain_disk_errors():
        try:
            with path.open("wb") as file:
                pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
                for value in values:
                    pickler.dump(value)
        except OSError:
            path.unlink(missing_ok=True)
            raise


def read_pickles(path: Path, count: int) -> list[Any]:
    """Return the first `count` values that `write_pickles` wrote."""
    with explain_disk_errors(), path.open("rb") as file:
        unpickler = pickle.Unpickler(file)
        return [unpickler.load() for _ in range(count)]


@contextmanager
def explain_disk_errors() -> Iterator[None]:
    """Turn a failure of the temporary folder into a message that says what to do."""
    try:
        yield
    except FileNotFoundError as error:
        raise DigitlabError(
            say("The server's temporary folder was cleaned, and this run with it. Train it again.")
        ) from error
    except OSError as error:
        raise DigitlabError(
            say(
                "The server's temporary folder is full, or cannot be used. Remove some runs or "
                "free some disk space, and train again."
            )
        ) from error
