"""List and read the files of a source, which is one file, a folder or a zip."""

import gzip
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BufferedReader, BytesIO, RawIOBase, TextIOWrapper
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from sys import maxsize
from tempfile import TemporaryDirectory
from typing import IO, Any

from nn.data.dataset import format_count
from nn.store.limits import check_archive
from nn.store.registry import to_valid_name
from nn.text import messages
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say

MAX_FILE_BYTES = 2 * 2**30  # unpacked
HIDDEN = re.compile(r"(^|/)(\.[^/]|__MACOSX)")
ICLOUD_PLACEHOLDER = re.compile(r"\..+\.icloud")  # macOS leaves .a.png.icloud in place of a.png.
ZIP_UTF8_FLAG = 0x800

Line = tuple[int, str]  # a line's number, from 1, and its text


@dataclass
class Limits:
    """The most that a source may cost. Each limit is checked before the work that it bounds."""

    max_bytes: int = maxsize  # of everything that is unpacked, added up
    max_images: int = maxsize
    max_pixels: int = maxsize  # of all the images at their own size, added up
    max_decoded: int = maxsize  # Of more image files than this, a random sample is loaded.
    bytes_unpacked: int = field(default=0, init=False)

    @property
    def is_set(self) -> bool:
        """Return whether there is any limit, as there is for an upload."""
        return min(self.max_bytes, self.max_images, self.max_pixels) < maxsize

    def add_bytes(self, count: int) -> None:
        """Count bytes that are unpacked from a zip, an npz or a gzipped file."""
        self.bytes_unpacked += count
        if self.bytes_unpacked > self.max_bytes:
            raise TooLarge(
                say("It is past the limit of {most} MB, unpacked.", most=self.max_bytes >> 20)
            )

    def check_images(self, count: int) -> None:
        """Raise TooLarge if there are too many images."""
        if count > self.max_images:
            raise TooLarge(
                say(
                    "That file has more than {most:,} images. Send a part of it.",
                    most=self.max_images,
                )
            )

    def check_pixels(self, count: int) -> None:
        """Raise TooLarge if the images have too many pixels between them."""
        if count > self.max_pixels:
            raise TooLarge(
                say(
                    "Its images add up to more than {most:,} megapixels. Send fewer or smaller "
                    "ones.",
                    most=self.max_pixels // 10**6,
                )
            )


@dataclass(eq=False)
class File:
    """One file of a source. `path` is relative to the source."""

    path: PurePosixPath
    open: Callable[[], IO[bytes]]
    limits: Limits
    is_in_zip: bool = False
    bytes_counted: int = 0  # A file that is read twice counts towards the limits once.

    @property
    def suffix(self) -> str:
        """Return the suffix that tells the format: ".csv" for both a.CSV and a.csv.gz."""
        return format_suffix(self.path.name)

    @contextmanager
    def open_unpacked(self) -> Iterator[IO[bytes]]:
        """Yield a stream of the file's bytes, unpacked if it is gzipped."""
        with self.open() as stream:
            is_gzipped = self.path.suffix.lower() == ".gz"
            yield BufferedReader(GzipStream(self, stream)) if is_gzipped else stream

    def read(self) -> bytes:
        """Return the file's bytes, unpacked if it is gzipped."""
        with self.open_unpacked() as stream:
            copyfileobj(stream, data := BytesIO())  # stream.read() could take twice the memory.
        return data.getvalue()

    def read_lines(self) -> Iterator[Line]:
        """Yield the lines that are not blank, from text in UTF-8, UTF-16 or UTF-32.

        An older encoding cannot be told from a few labels, so its letters beyond ASCII become the
        replacement character. That does no harm in a title, and `clean_names` refuses it in labels.
        """
        with self.open_unpacked() as stream:
            encoding = json.detect_encoding(stream.read(4))
        with self.open_unpacked() as stream, TextIOWrapper(stream, encoding, "replace") as text:
            for number, line in enumerate(text, 1):
                self.limits.check_images(number - 1)
                if not line.isspace():
                    yield number, line.removesuffix("\n")


class GzipStream(RawIOBase):
    """Unpacks a gzipped file and checks its size on the way, as the stated size may be false."""

    def __init__(self, file: File, packed: IO[bytes]) -> None:
        self.file, self.unpacked = file, gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self.unpacked.readinto(buffer)
        check_file_size(size := self.unpacked.tell())
        self.file.limits.add_bytes(max(size - self.file.bytes_counted, 0))
        self.file.bytes_counted = max(size, self.file.bytes_counted)
        return count


def open_on_disk(path: Path) -> IO[bytes]:
    """Open a file, unless it is too large."""
    check_file_size(path.stat().st_size)
    return path.open("rb")


def format_suffix(name: str) -> str:
    """Return a file name's suffix in lower case, looking past a final .gz."""
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def check_file_size(size: int) -> None:
    """Raise TooLarge if one file is past the limit."""
    if size > MAX_FILE_BYTES:
        raise TooLarge(f"It is past the limit of {MAX_FILE_BYTES >> 30} GB. Split it.")


def zip_files(archive: zipfile.ZipFile, limits: Limits) -> list[File]:
    """Return the files in a zip or an npz, once the sizes that it states have been checked."""
    entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}.values()
    limits.add_bytes(sum(entry.file_size for entry in entries))
    check_file_size(max((entry.file_size for entry in entries), default=0))
    if limits.is_set:
        check_archive(archive, say("The file"), limits.max_bytes)
    return [
        File(zip_path(each), partial(archive.open, each), limits, is_in_zip=True)
        for each in entries
    ]


@contextmanager
def open_source(source: Path, limits: Limits) -> Iterator[list[File]]:
    """Yield a source's files in order, without hidden ones, and close the source afterwards."""

    def visible(files: list[File]) -> list[File]:
        return sorted(filter(is_visible, files), key=lambda file: str(file.path))

    if source.is_dir():
        yield visible(list(folder_files(source, limits)))
    elif source.suffix.lower() == ".zip":
        with zipfile.ZipFile(source) as archive:
            yield visible(zip_files(archive, limits))
    else:
        yield [File(PurePosixPath(source.name), partial(open_on_disk, source), limits)]


@contextmanager
def temporary_copy(file_name: str, content: bytes) -> Iterator[Path]:
    """Yield the path of an upload, saved under a safe name. The caller checks the suffix first."""
    name = Path(file_name)
    with TemporaryDirectory() as folder:
        path = Path(folder, to_valid_name(name.stem) + name.suffix.lower())
        path.write_bytes(content)
        yield path


def is_visible(file: File) -> bool:
    """Return whether a user would miss the file, unlike .DS_Store or what macOS adds to a zip."""
    place = file.path.parent if is_icloud_placeholder(file.path.name) else file.path
    return not HIDDEN.search(str(place))


def is_icloud_placeholder(name: str) -> bool:
    """Return whether a name stands for a file that iCloud has not downloaded."""
    return bool(ICLOUD_PLACEHOLDER.fullmatch(name))


def folder_files(folder: Path, limits: Limits) -> Iterator[File]:
    """Yield the files below a folder, following links."""
    for path in walk(folder, follow_links=True):
        name = path.relative_to(folder).as_posix()
        if path.is_file() or not path.exists():  # A dangling link is listed, so that it is named.
            name = name.encode(errors="surrogateescape").decode(errors="replace")
            yield File(PurePosixPath(name), partial(open_on_disk, path), limits)
        elif path.is_dir() and not HIDDEN.search(name) and not can_list(path):
            raise DigitlabError(f"{path} cannot be read: Permission denied.")


def walk(folder: Path, *, follow_links: bool, parents: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the files below a folder in order, and also each folder that is not entered.

    A folder is not entered if it is hidden or unreadable, or if it is a link and either links are
    not followed or it leads back to one of the `parents` that are being walked.
    """
    real = folder.resolve()
    if not can_list(folder) or any(parent.is_relative_to(real) for parent in parents):
        yield folder
        return
    for path in sorted(folder.iterdir()):
        is_allowed = not HIDDEN.search(path.name) and (follow_links or not path.is_symlink())
        if path.is_dir() and is_allowed:
            yield from walk(path, follow_links=follow_links, parents=(*parents, real))
        else:
            yield path


def can_list(folder: Path) -> bool:
    """Return whether this user may list a folder and look at what is in it."""
    return os.access(folder, os.R_OK | os.X_OK)


def zip_path(entry: zipfile.ZipInfo) -> PurePosixPath:
    """Return the path of a file in a zip, read as UTF-8 as `File.read_lines` reads text.

    Python takes a name without the UTF-8 flag for code page 437. In fact macOS writes UTF-8 there,
    and Windows writes whichever code page its language uses.
    """
    name = entry.filename.replace("\\", "/")
    has_unicode_field = name != entry.orig_filename.replace("\\", "/")  # 7-Zip and WinRAR add one.
    if not (entry.flag_bits & ZIP_UTF8_FLAG or has_unicode_field):
        name = name.encode("cp437").decode(errors="replace")
    return PurePosixPath(name)


def first_few(items: Sequence[object]) -> str:
    """Return the first three items as text, with "..." if there are more."""
    return ", ".join(map(str, items[:3])) + (", ..." if len(items) > 3 else "")


def describe_skipped(files: Sequence[File], reason: str) -> list[str]:
    """Return a note for the user about files that were not read, or no note if there are none."""
    paths = [file.path for file in files]
    return [f"{format_count(len(paths), 'file')} {reason} ({first_few(paths)})"] if paths else []


@contextmanager
def prefix_errors(place: object) -> Iterator[None]:
    """Turn any failure into a DigitlabError that begins with `place`, such as a file's name."""

    def prefixed(message: str) -> str:
        return messages.join_messages(": ", [str(place), message]) if place else message

    try:
        yield
    except DigitlabError as error:
        raise type(error)(prefixed(str(error))) from error
    except (FileNotFoundError, PermissionError) as error:
        cause = f"{error.filename} cannot be read: {error.strerror}."
        raise DigitlabError(prefixed(cause)) from error
    except MemoryError as error:
        raise TooLarge(prefixed(say("There is not enough free memory to load it."))) from error
    except Exception as error:  # gzip, zipfile and numpy raise a dozen kinds for bad bytes.
        cause = say("It is truncated or damaged. Copy or download it again.")
        raise DigitlabError(prefixed(cause)) from error
