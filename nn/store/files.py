"""Where files live, and how to write one without ever leaving half of it behind."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time
from typing import BinaryIO
from uuid import uuid4

from platformdirs import user_data_path

PACKAGE = Path(__file__).parents[1]
# A wheel carries static/, templates/ and weights/ inside the package. A checkout has them beside.
ASSETS = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parent
SHIPPED = ASSETS / "weights"
ABANDONED_SECONDS = 600


def home() -> Path:
    """The user's folder: models, taught examples and downloads."""
    return Path(os.environ.get("DIGITLAB_HOME") or user_data_path("digitlab")).expanduser()


@contextmanager
def written_whole(path: Path, *, replace: bool = True, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes its name only once all of it is on disk.

    Without `replace`, a name that is taken by then raises FileExistsError, whoever took it.
    A `private` file is never readable by another user, not even as a draft.
    """
    draft = new_draft(path.parent, 0o600 if private else 0o666)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not replace:
            path.touch(exist_ok=False)  # Of two processes, the system lets only one succeed.
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(folder: Path) -> None:
    new_draft(folder).unlink()


def new_draft(folder: Path, mode: int = 0o666) -> Path:
    """An empty hidden file. Drafts that a crash left in the folder are cleared away."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob(f".{'[0-9a-f]' * 32}.part"):
        with suppress(OSError):  # Its writer has just finished, or it is another user's.
            if time() - old.stat().st_mtime > ABANDONED_SECONDS:
                old.unlink()
    draft = folder / f".{uuid4().hex}.part"
    try:
        draft.touch(mode)
    except OSError as error:  # The draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, str(folder)) from error
    return draft
