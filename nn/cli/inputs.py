"""Find the images that the arguments of `digitlab predict` stand for, and read each of them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import click

from nn.cli.output import echo, escape
from nn.data.files import format_suffix, is_icloud_placeholder, walk
from nn.data.sources import load_unlabelled
from nn.model.network import Network
from nn.pictures.formats import MAX_BYTES, SUFFIXES, Page, SeveralPages, pages, read_file
from nn.reading import read_many
from nn.reading.result import Reply, as_reply
from nn.reading.single import read_prepared
from nn.speed.threads import default_threads
from nn.speed.workers import BATCH_SIZE, map_in_workers
from nn.text.errors import DigitlabError

STANDARD_INPUT = "-"


class Input(NamedTuple):
    """One image to read, and where it came from."""

    name: str
    source: Path | bytes | Page
    page: int | None = None  # from 1, in a file of several pages
    row: int | None = None  # from 1, in a CSV or an npz


def has_rows(name: str) -> bool:
    """Return whether a file holds an image in each row, as a CSV or an npz does."""
    return format_suffix(name) in (".csv", ".tsv", ".npz") and not Path(name).is_dir()


def read_arguments(
    names: Iterable[str], network: Network, model_name: str, label: str | None
) -> Iterator[tuple[Input, Reply]]:
    """Yield every image that the names stand for, in order, with its reply."""
    for are_tables, group in groupby(names, has_rows):
        if are_tables:
            for name in group:
                yield from read_rows(name, network, model_name, label)
        else:
            yield from read_images(find_images(group), network, model_name, default_threads() - 1)


def read_rows(
    name: str, network: Network, model_name: str, label: str | None
) -> Iterator[tuple[Input, Reply]]:
    """Yield a reply for each row of a CSV or an npz, or one error for the whole file."""
    path = Path(name)
    try:
        images = load_unlabelled(path, network.size, network.whole_pictures, label)
    except DigitlabError as error:
        yield Input(name, path), error
        return
    for start in range(0, len(images), BATCH_SIZE):
        readings = read_prepared(images[start : start + BATCH_SIZE], network)
        for row, reading in enumerate(readings, start + 1):
            yield Input(name, path, row=row), reading.as_dict(model_name)


def find_images(names: Iterable[str]) -> Iterator[Input]:
    """Yield an input for each file or pipe, and for each image below a folder."""
    for name in names:
        path = Path(name)
        if name == STANDARD_INPUT or path.is_fifo():  # A pipe cannot be read again for its pages.
            with click.open_file(name, "rb") as pipe:
                yield Input(name, pipe.read(MAX_BYTES + 1))
        elif path.is_dir() and (images := list(images_in_folder(path))):
            yield from (Input(str(image), image) for image in images)
        else:
            yield Input(name, path)


def images_in_folder(folder: Path) -> Iterator[Path]:
    """Yield the images below a folder, and tell the user of all else but hidden files."""

    def report(path: Path, what: str) -> None:
        echo(f"{escape(str(path))}: passed over, as it is {what}.", err=True)

    for path in walk(folder, follow_links=False):
        is_hidden = path.name.startswith(".")
        if path.is_dir() and (is_hidden or path.is_symlink()):
            report(path, "a hidden folder" if is_hidden else "a link to a folder")
        elif is_icloud_placeholder(path.name):
            report(path, "a file that iCloud has not downloaded")
        elif is_hidden:
            continue
        elif path.is_dir() or path.suffix.lower() in (*SUFFIXES, ".pdf"):
            yield path  # An unreadable folder then fails with its cause, as a bad file does.
        else:
            report(path, "not named as an image in a supported format")


def split_pages(item: Input) -> Iterator[Input]:
    """Yield an input for each page of a file."""
    data = item.source if isinstance(item.source, bytes) else read_file(Path(item.name))
    for number, page in enumerate(pages(data), start=1):
        yield Input(item.name, page, number)


def read_images(
    items: Iterator[Input], network: Network, model_name: str, workers: int
) -> Iterator[tuple[Input, Reply]]:
    """Yield each input with its reply, in order. Worker processes help with a long list."""
    for item, reply in map_in_workers(read_inputs, items, network, model_name, workers=workers):
        if isinstance(reply, SeveralPages):
            # Each page carries the whole of its file, which is too much to send to a worker.
            yield from read_images(split_pages(item), network, model_name, workers=0)
        else:
            yield item, reply


def read_inputs(items: Sequence[Input], network: Network, model_name: str) -> list[Reply]:
    """Return the reply, or the error, for each input."""
    readings = read_many([item.source for item in items], network)
    return [as_reply(reading, model_name) for reading in readings]
