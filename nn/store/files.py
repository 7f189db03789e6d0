"""Where files live, and how to write one without ever leaving half of it behind."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from platformdirs import user_data_path

PACKAGE = Path(__file__).parents[1]
# A wheel carries static/, templates/ and weights/ inside the package. A checkout has them beside.
ASSETS = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parent
SHIPPED = ASSETS / "weights"


def home() -> Path:
    """The user's folder: models, taught examples and downloads."""
    return Path(os.environ.get("DIGITLAB_HOME") or user_data_path("digitlab")).expanduser()


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """A file that takes its name only once all of it is on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
