"""The files of a source, whether that is one file, a folder or a zip."""

import gzip
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import BytesIO, FileIO
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from nn.data.dataset import counted
from nn.text.errors import DigitlabError, TooLarge

MAX_BYTES = 2 * 2**30  # of one file, unpacked
PIECE_BYTES = 2**18
HIDDEN = re.compile(r"(^|/)(\.[^/]|__MACOSX)")


class File(NamedTuple):
    path: PurePosixPath  # within the source
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path.name.lower().removesuffix(".gz")).suffix

    def read(self) -> bytes:
        data = BytesIO()
        with self.open() as file:
            unpacked = gzip.GzipFile(fileobj=file) if self.path.suffix.lower() == ".gz" else file
            # In pieces, because a read sets aside as much memory as it is asked for.
            while piece := unpacked.read(PIECE_BYTES):
                data.write(piece)
                if data.tell() > MAX_BYTES:
                    raise TooLarge(f"It is past the limit of {MAX_BYTES >> 30} GB. Split it.")
        return data.getvalue()

    def lines(self) -> list[tuple[int, str]]:
        """Those that are not blank, each with its number."""
        from charset_normalizer import from_bytes  # Slow to import, and seldom needed.

        text = str(from_bytes(self.read()).best() or "")
        return [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]


def files_in(source: Path) -> list[File]:
    """All but the hidden ones, such as .DS_Store and what macOS adds to a zip."""
    openers: dict[str, Callable[[], IO[bytes]]]
    if source.is_dir():
        openers = {f.relative_to(source).as_posix(): partial(FileIO, f) for f in walk(source)}
    elif source.suffix.lower() == ".zip":
        archive = open_zip(source)
        inside = [info for info in archive.infolist() if not info.is_dir()]
        openers = {info.filename.replace("\\", "/"): partial(archive.open, info) for info in inside}
    else:
        return [File(PurePosixPath(source.name), partial(FileIO, source))]
    return [File(PurePosixPath(n), openers[n]) for n in sorted(openers) if not HIDDEN.search(n)]


def walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The files below a folder. Links are followed, unless they lead back to where we came from."""
    real = folder.resolve()
    if any(visited.is_relative_to(real) for visited in above):
        return
    for path in folder.iterdir():
        if path.is_file() or not path.exists():  # A dangling link is listed, so that it is named.
            yield path
        elif path.is_dir() and not HIDDEN.search(path.name):
            yield from walk(path, (*above, real))


def open_zip(path: Path) -> zipfile.ZipFile:
    try:  # macOS writes names in UTF-8, without the flag that says so.
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def first_few(names: Sequence[object]) -> str:
    return ", ".join(map(str, names[:3])) + (", ..." if len(names) > 3 else "")


def passed_over(files: Sequence[File], why: str) -> list[str]:
    """What to tell the user of files that are passed over, if there are any."""
    paths = [file.path for file in files]
    return [f"{counted(len(paths), 'file')} {why} ({first_few(paths)})"] if paths else []


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Put the name of the file, or the number of the row, before whatever goes wrong."""
    prefix = f"{place}: " if place else ""
    try:
        yield
    except DigitlabError as error:
        raise type(error)(f"{prefix}{error}") from error
    except (FileNotFoundError, PermissionError) as error:
        raise DigitlabError(
            f"{prefix}{error.filename} cannot be read: {error.strerror}."
        ) from error
    except Exception as error:  # Bad bytes surface as a dozen kinds, from gzip, zip and numpy.
        raise DigitlabError(f"{prefix}It is truncated or damaged ({error}).") from error
