"""The files of a source, whether that is one file, a folder or a zip."""

import gzip
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from typing import IO, Literal, NamedTuple

from nn.errors import DigitlabError, TooLarge

Part = Literal["train", "test"]

MOST_BYTES = 2 * 2**30  # of one file, unpacked
HIDDEN = re.compile(r"(^|/)(\.[^/]|__MACOSX)")
PART_NAMES = {
    "train": re.compile(r"(?<![a-z])train(ing)?(set)?(?![a-z])"),
    "test": re.compile(r"(?<![a-z])(test(ing)?(set)?|t10k)(?![a-z])"),
}


class Entry(NamedTuple):
    path: PurePosixPath  # within the source
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path.name.lower().removesuffix(".gz")).suffix

    def read(self) -> bytes:
        with self.open() as file:
            is_packed = self.path.suffix.lower() == ".gz"
            data = (gzip.GzipFile(fileobj=file) if is_packed else file).read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise TooLarge(f"It is past the limit of {MOST_BYTES >> 30} GB. Split it.")
        return data

    def text(self) -> str:
        from charset_normalizer import from_bytes  # Slow to import, and seldom needed.

        return str(from_bytes(self.read()).best() or "")


def entries_of(source: Path) -> list[Entry]:
    """All but the hidden files, such as .DS_Store and what macOS adds to a zip."""
    openers: dict[str, Callable[[], IO[bytes]]]
    if source.is_dir():
        files = [file for file in source.rglob("*") if file.is_file()]
        openers = {file.relative_to(source).as_posix(): partial(FileIO, file) for file in files}
    elif source.suffix.lower() == ".zip":
        archive = zipfile.ZipFile(source)
        inside = [info for info in archive.infolist() if not info.is_dir()]
        openers = {info.filename.replace("\\", "/"): partial(archive.open, info) for info in inside}
    else:
        return [Entry(PurePosixPath(source.name), partial(FileIO, source))]
    return [Entry(PurePosixPath(n), openers[n]) for n in sorted(openers) if not HIDDEN.search(n)]


def of_part(entries: list[Entry], part: Part) -> list[Entry]:
    """One part, where the names tell a training and a test part apart. Otherwise everything."""
    parts: dict[str, list[Entry]] = {"train": [], "test": []}
    for entry in entries:
        name = str(entry.path).lower()
        # The innermost mention decides: a folder named "train" may hold both parts.
        found = [(m.start(), key) for key, rule in PART_NAMES.items() for m in rule.finditer(name)]
        if found:
            parts[max(found)[1]].append(entry)
    return parts[part] if all(parts.values()) else entries


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Put the name of the file, or the number of the row, before whatever goes wrong."""
    try:
        yield
    except DigitlabError as error:
        raise type(error)(f"{place}: {error}") from error
    except Exception as error:  # Bad bytes surface as a dozen kinds, from gzip, zip and numpy.
        raise DigitlabError(f"{place}: It is truncated or damaged ({error}).") from error
