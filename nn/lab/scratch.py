"""Temporary files, each of which lasts for as long as something refers to it."""

import atexit
import shutil
import weakref
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from uuid import uuid4

MAKING = Lock()


class Scratch:
    def __init__(self) -> None:
        self.path = scratch_folder() / uuid4().hex
        self.lock = Lock()  # for whoever writes a file that several may want
        weakref.finalize(self, self.path.unlink, missing_ok=True)


def scratch_folder() -> Path:
    with MAKING:
        return made_once()


@cache
def made_once() -> Path:
    folder = Path(mkdtemp(prefix="digitlab-runs-"))  # Only this user may enter it.
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
