"""From the names on a command line to each image: folders, pipes and pages."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import click

from nn.pictures.formats import MAX_BYTES, SUFFIXES, Page, pages, read_file

STANDARD_INPUT = "-"


class Input(NamedTuple):
    name: str
    source: Path | bytes | Page
    page: int | None = None  # from 1, if the file has several


def inputs(names: Iterable[str]) -> Iterator[Input]:
    for name in names:
        path = Path(name)
        if name == STANDARD_INPUT or path.is_fifo():  # A pipe cannot be read again for its pages.
            with click.open_file(name, "rb") as pipe:
                yield Input(name, pipe.read(MAX_BYTES + 1))
        elif path.is_dir() and (images := list(images_in(path))):
            yield from (Input(str(image), image) for image in images)
        else:
            yield Input(name, path)


def images_in(folder: Path) -> Iterator[Path]:
    """At any depth. All else is named as it is passed over, but for hidden files."""
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        yield folder  # To read it gives the cause, as for any bad file.
        return
    for path in paths:
        is_hidden = path.name.startswith(".")
        if path.is_dir():
            if is_hidden or path.is_symlink():
                pass_over(path, "a hidden folder" if is_hidden else "a link to a folder")
            else:
                yield from images_in(path)
        elif is_hidden:
            continue
        elif path.suffix.lower() in SUFFIXES:
            yield path
        else:
            pass_over(path, "not named as an image in a supported format")


def pass_over(path: Path, what: str) -> None:
    click.echo(f"{click.format_filename(path)}: passed over, as it is {what}.", err=True)


def pages_of(item: Input) -> Iterator[Input]:
    data = item.source if isinstance(item.source, bytes) else read_file(Path(item.name))
    for number, page in enumerate(pages(data), start=1):
        yield Input(item.name, page, number)
