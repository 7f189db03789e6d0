"""Where digitlab's files live, and how to write one without ever leaving half of it behind."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time
from typing import BinaryIO
from uuid import uuid4

from platformdirs import user_data_path

PACKAGE = Path(__file__).parents[1]
# A wheel has static/, templates/ and weights/ inside the package. A checkout has them beside it.
ASSETS = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parent
WEIGHTS_FOLDER = ASSETS / "weights"

DRAFT_PATTERN = f".{'[0-9a-f]' * 32}.part"
ABANDONED_AFTER_SECONDS = 600


def home() -> Path:
    """Return the user's folder, which holds their models, taught examples and downloads."""
    return Path(os.environ.get("DIGITLAB_HOME") or user_data_path("digitlab")).expanduser()


@contextmanager
def atomic_write(path: Path, *, replace: bool = True, private: bool = False) -> Iterator[BinaryIO]:
    """Open a file for writing, and give it its name only once all of it is on disk.

    Until then it is a hidden draft with a random name, so a draft that a killed process left
    behind is in nobody's way. With `replace=False`, a name that is taken raises FileExistsError.
    A `private` file can never be read by another user, not even as a draft.
    """
    draft = create_draft(path.parent, 0o600 if private else 0o666)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not replace:
            path.touch(exist_ok=False)  # If two processes try this, only one succeeds.
        draft.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):  # A full disk names no file.
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        draft.unlink(missing_ok=True)


def check_writable(folder: Path) -> None:
    """Raise OSError if no file can be created in the folder."""
    create_draft(folder).unlink()


def create_draft(folder: Path, mode: int = 0o666) -> Path:
    """Create an empty hidden file in the folder, and delete the drafts that crashes left there."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob(DRAFT_PATTERN):
        with suppress(OSError):  # Its writer has just finished, or it belongs to another user.
            if time() - old.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                old.unlink()
    draft = folder / f".{uuid4().hex}.part"
    try:
        draft.touch(mode)
    except OSError as error:  # The draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, str(folder)) from error
    return draft
