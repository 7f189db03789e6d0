"""Turn the sources that `--data` names into one dataset."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nn.data import arrays, mnist
from nn.data.classes import are_digits, encode_labels, find_classes
from nn.data.dataset import Dataset, concatenate_datasets
from nn.data.examples import Examples, prepare_images
from nn.data.files import (
    File,
    Limits,
    describe_skipped,
    first_few,
    is_icloud_placeholder,
    open_source,
    prefix_errors,
)
from nn.data.folders import CLASS_LIST, find_parts, read_image_files
from nn.data.parts import Part, part_in_name, split_parts
from nn.data.table import read_csv, read_csv_pixels
from nn.engine.arrays import Array, Size
from nn.model.digits import SIDE
from nn.pictures.formats import SUFFIXES
from nn.text.errors import DigitlabError

STARTER_NAME = "the MNIST starter sample"
CSV_SUFFIXES = (".csv", ".tsv")
STROKE_SUFFIXES = (".jsonl", ".ndjson")
FONT_SUFFIXES = (".ttf", ".otf")


class Format(NamedTuple):
    """The files that hold a source's data, each with its part, and a function that reads some."""

    parts: dict[File, str | None]
    read: Callable[[list[File]], list[Examples]]


def load(
    *sources: str | PathLike[str],
    part: Part = "train",
    label: str | None = None,
    size: Size = (SIDE, SIDE),
    limits: Limits | None = None,
) -> Dataset:
    """Return the sources as one Dataset. Each is a path, "mnist" or "starter".

    A source that has no training and test `part` is used whole. `label` is the label's column in a
    CSV, and `size` is the height and width that the images are brought to. `limits` bound what an
    upload may cost.
    """
    if part not in ("train", "test"):
        raise DigitlabError(f"A part is 'train' or 'test', not {part!r}.")
    limits = replace(limits) if limits else Limits()  # A copy counts its bytes from zero.
    located = [locate(source) for source in sources or ["mnist"]]
    with ExitStack() as open_sources:
        found: list[tuple[str, Examples]] = []
        unsplit = []
        for name, path in located:
            place = path.name if limits.is_set else str(path)  # An upload's folder is private.
            with prefix_errors(place):
                files = open_sources.enter_context(open_source(path, limits))
                in_source = read_source(files, path, part, label)
            found += [(place, examples) for examples in in_source]
            if not in_source[0].has_other_part:
                unsplit.append(name)
        limits.check_images(sum(len(examples.names) for _, examples in found))
        names = {name for _, examples in found for name in class_names(examples)}
        classes = find_classes(names, are_listed=all(each.has_class_list for _, each in found))
        data = concatenate_datasets(
            [to_dataset(place, examples, classes, size) for place, examples in found]
        )
    full_name = " + ".join(name for name, _ in located)
    return replace(data, name=full_name, unsplit_sources=tuple(unsplit))


def load_unlabelled(path: Path, size: Size, whole: bool, label: str | None = None) -> Array:
    """Return every image in a CSV or an npz, prepared as `load` would. Labels are ignored.

    `whole` says whether the model takes whole pictures or drawings. A blank drawing stays blank.
    """
    with prefix_errors(""), open_source(path, Limits()) as (file,):
        is_npz = file.suffix == ".npz"
        pixels = arrays.read_npz_pixels(file) if is_npz else read_csv_pixels(file, label)
        images = arrays.upright_images(pixels, file)
        return prepare_images(images, size, whole, allow_blank=True).pixels


def locate(source: str | PathLike[str]) -> tuple[str, Path]:
    """Return a source's name and its path. MNIST is downloaded if there is no copy yet."""
    if source == "mnist":
        name, path = "MNIST", mnist.local_copy() or mnist.download()
    elif source == "starter":
        name, path = STARTER_NAME, mnist.STARTER
    else:
        path = Path(source).expanduser()
        name = path.resolve().name
    if not path.exists():
        if path.with_name(f".{path.name}.icloud").exists():
            raise DigitlabError(f"{path} is only in iCloud. Download it first.")
        raise DigitlabError(f"{path} does not exist. Data is a path, 'mnist' or 'starter'.")
    return name, path


def read_source(files: list[File], path: Path, part: Part, label: str | None) -> list[Examples]:
    """Return the examples in one part of a source, with notes on the files that were not read."""
    parts, read = detect_format(files, part, label, path.name)
    wanted, other_part, unused = split_parts(parts, part)
    found = read(wanted)
    found[0].has_other_part |= bool(other_part)
    # Only the other part's classes are needed, and Kaggle's test part has no labels at all.
    with suppress(DigitlabError):
        for examples in read(other_part) if other_part else ():
            found[0].other_part_names.update(examples.names)

    in_icloud = [file for file in files if is_icloud_placeholder(file.path.name)]
    known = {*parts, *in_icloud, *class_lists(files)}
    unknown = [f for f in files if f not in known and not arrays.IDX_LABELS.search(f.path.name)]
    found[0].passed_over += [
        *describe_skipped(unused, f"outside the {part} part"),
        *describe_skipped(in_icloud, "that iCloud has not downloaded"),
        *describe_skipped(unknown, "of another kind"),
    ]
    return found


def detect_format(files: list[File], part: Part, label: str | None, source_name: str) -> Format:
    """Return the first format that is present: IDX, class folders, or self-contained files."""
    suffixes = [".npz", *CSV_SUFFIXES]
    if files and not files[0].limits.is_set:  # The cost of drawing these cannot be told beforehand.
        suffixes += STROKE_SUFFIXES + FONT_SUFFIXES

    def read_with_place(file: File) -> Examples:
        place = "" if str(file.path) == source_name else str(file.path)
        with prefix_errors(place):
            return replace(read_file(file, part, label), place=place)

    if idx_files := [file for file in files if arrays.IDX_IMAGES.search(file.path.name)]:
        parts = {file: part_in_name(file.path) for file in idx_files}
        return Format(parts, lambda chosen: [arrays.read_idx(chosen, files)])

    images = [file for file in files if file.suffix in SUFFIXES]
    others = [file for file in files if file.suffix in suffixes]
    names = {file.path.parent.name for file in images} - {""}
    # One folder of plots beside a CSV is not a dataset of images.
    if images and (not others or len(names) > 1 or (names and are_digits(names))):
        parts, folders = find_parts(images)
        lists = class_lists(files)
        return Format(parts, lambda some: [read_image_files({f: folders[f] for f in some}, lists)])
    if others:
        parts = {f: None if f.suffix in FONT_SUFFIXES else part_in_name(f.path) for f in others}
        return Format(parts, lambda chosen: [read_with_place(file) for file in chosen])

    if in_icloud := [file.path for file in files if is_icloud_placeholder(file.path.name)]:
        raise DigitlabError(
            f"Its files are only in iCloud ({first_few(in_icloud)}). Download them first."
        )
    raise DigitlabError(
        "It holds no data that digitlab reads: IDX files, an .npz, a .csv, a .jsonl of "
        "strokes, fonts, or images in one sub-folder for each class."
    )


def read_file(file: File, part: Part, label: str | None) -> Examples:
    """Return the examples in a file that holds both images and labels."""
    if file.suffix == ".npz":
        return arrays.read_npz(file, part)
    if file.suffix in CSV_SUFFIXES:
        return read_csv(file, label)
    from nn.data.fonts import read_font
    from nn.data.strokes import read_strokes

    return read_font(file) if file.suffix in FONT_SUFFIXES else read_strokes(file)


def class_lists(files: list[File]) -> list[File]:
    """Return the files that name the classes of an exported set's folders."""
    return [file for file in files if file.path.name == CLASS_LIST]


def class_names(examples: Examples) -> set[str]:
    """Return the names in both parts of a source, so that a label means the same in each."""
    names = set(examples.names)
    is_other_part_unlabelled = names.isdisjoint(examples.other_part_names)  # as in test/unknown/
    return names if is_other_part_unlabelled else names | examples.other_part_names


def to_dataset(source: str, examples: Examples, classes: tuple[str, ...], size: Size) -> Dataset:
    """Load the examples' images, and number their labels by `classes`."""
    with prefix_errors(source), prefix_errors(examples.place):
        images = examples.load_images((size[0], size[1]))
    return Dataset(
        source,
        images.pixels,
        encode_labels(examples.names, classes),
        np.array(examples.writers) if examples.writers else np.full(len(examples.names), ""),
        dict(enumerate(examples.drawings)),
        classes,
        tuple(examples.passed_over),
        images.whole_pictures,
    )
