"""Turning what `--data` names into a dataset."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nn.data import idx, mnist
from nn.data.classes import are_digits, classes_of, labels_of
from nn.data.dataset import Dataset, joined
from nn.data.examples import Examples
from nn.data.files import File, blaming, files_in, passed_over
from nn.data.folders import parts_and_routes, read_images
from nn.data.fonts import read_font
from nn.data.npz import read_npz
from nn.data.parts import Part, part_named, split
from nn.data.strokes import read_strokes
from nn.data.table import read_csv
from nn.engine.arrays import Size
from nn.model.digits import SIDE
from nn.pictures.decode import SUFFIXES
from nn.text.errors import DigitlabError

STARTER_NAME = "the MNIST starter sample"
FONTS = (".ttf", ".otf")


class Format(NamedTuple):
    """The files of a source that hold its data, each with its part, and how to read some."""

    parts: dict[File, str | None]
    read: Callable[[list[File]], list[Examples]]


def load(
    *sources: str | PathLike[str],
    part: Part = "train",
    label: str | None = None,
    size: Size = (SIDE, SIDE),
) -> Dataset:
    """The sources together: paths, "mnist" or "starter". One with no parts is used whole.

    `label` is the label's column in a CSV, and `size` the height and width to bring images to.
    """
    if part not in ("train", "test"):
        raise DigitlabError(f"A part is 'train' or 'test', not {part!r}.")
    located = [locate(source) for source in sources or ["mnist"]]
    found = [(path, each) for _, path in located for each in read_source(path, part, label)]
    classes = classes_of({name for _, each in found for name in class_names(each)})
    data = joined([as_dataset(path, each, classes, size) for path, each in found])
    return replace(data, name=" + ".join(name for name, _ in located))


def locate(source: str | PathLike[str]) -> tuple[str, Path]:
    """A source's name, and where it is."""
    if source == "mnist":
        name, path = "MNIST", mnist.local_copy() or mnist.download()
    elif source == "starter":
        name, path = STARTER_NAME, mnist.STARTER
    else:
        path = Path(source).expanduser()
        name = path.resolve().name
    if not path.exists():
        raise DigitlabError(f"{path} does not exist. Data is a path, 'mnist' or 'starter'.")
    return name, path


def read_source(path: Path, part: Part, label: str | None) -> list[Examples]:
    with blaming(path):
        files = files_in(path)
        parts, read = format_of(files, part, label, path.name)
        wanted, opposite, unused = split(parts, part)
        found = read(wanted)
    with suppress(DigitlabError):  # It is not needed now, and Kaggle's test part has no labels.
        for examples in read(opposite) if opposite else ():
            found[0].opposite_names.update(examples.names)
    unread = [file for file in files if file not in parts and not idx.LABELS.search(file.path.name)]
    found[0].passed_over += passed_over(unused, f"outside the {part} part")
    found[0].passed_over += passed_over(unread, "of another kind")
    return found


def format_of(files: list[File], part: Part, label: str | None, source_name: str) -> Format:
    """The first kind of data that is there: IDX files, class folders, or files that stand alone."""
    readers: dict[str, Callable[[File], Examples]] = {
        **dict.fromkeys((".csv", ".tsv"), lambda file: read_csv(file, label)),
        **dict.fromkeys((".jsonl", ".ndjson"), read_strokes),
        **dict.fromkeys(FONTS, read_font),
        ".npz": lambda file: read_npz(file, part),
    }

    def read_alone(file: File) -> Examples:
        place = "" if str(file.path) == source_name else str(file.path)
        with blaming(place):
            return replace(readers[file.suffix](file), place=place)

    if arrays := [file for file in files if idx.IMAGES.search(file.path.name)]:
        parts = {file: part_named(file.path) for file in arrays}
        return Format(parts, lambda chosen: [idx.read_idx(chosen, files)])
    images = [file for file in files if file.suffix in SUFFIXES]
    alone = [file for file in files if file.suffix in readers]
    folders = {file.path.parent.name for file in images} - {""}
    # One folder of plots beside a CSV is no dataset.
    if images and (not alone or len(folders) > 1 or (folders and are_digits(folders))):
        parts, routes = parts_and_routes(images)
        return Format(parts, lambda chosen: [read_images({f: routes[f] for f in chosen})])
    if alone:
        parts = {file: None if file.suffix in FONTS else part_named(file.path) for file in alone}
        return Format(parts, lambda chosen: [read_alone(file) for file in chosen])
    raise DigitlabError(
        "It holds no data that digitlab reads: IDX files, an .npz, a .csv, a .jsonl of "
        "strokes, fonts, or images in one sub-folder for each class."
    )


def class_names(examples: Examples) -> set[str]:
    """Those of both parts, so that a label means the same in each."""
    names = set(examples.names)
    is_unlabelled = names.isdisjoint(examples.opposite_names)  # as in test/unknown/
    return names if is_unlabelled else names | examples.opposite_names


def as_dataset(path: Path, examples: Examples, classes: tuple[str, ...], size: Size) -> Dataset:
    with blaming(path), blaming(examples.place):
        images = examples.images((size[0], size[1]))
    return Dataset(
        path.name,
        images.pixels,
        labels_of(examples.names, classes),
        np.array(examples.writers) if examples.writers else np.full(len(examples.names), ""),
        dict(enumerate(examples.drawings)),
        classes,
        tuple(examples.passed_over),
        images.whole_pictures,
    )
