"""Turning what `--data` names into a dataset."""

from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path

from nn.data import mnist
from nn.data.dataset import Dataset, Size, joined
from nn.data.files import Entry, Part, blaming, entries_of, of_part
from nn.data.pictures import read_font, read_images, read_strokes
from nn.data.table import read_csv
from nn.data.tensors import IDX_IMAGES, read_idx, read_npz
from nn.errors import DigitlabError
from nn.reading.decode import SUFFIXES

STARTER_NAME = "the MNIST starter sample"
FILE_READERS = {
    ".csv": read_csv,
    ".tsv": read_csv,
    ".jsonl": read_strokes,
    ".ndjson": read_strokes,
    ".ttf": read_font,
    ".otf": read_font,
}


def load(
    *sources: str | PathLike[str],
    part: Part = "train",
    label: str | None = None,
    size: Size = (28, 28),
) -> Dataset:
    """The sources together: paths, "mnist" or "starter". One with no parts is used whole."""
    if label is not None or size != (28, 28):
        raise DigitlabError("A label column and a size cannot be chosen yet.")
    return joined([load_one(source, part) for source in sources or ["mnist"]])


def load_one(source: str | PathLike[str], part: Part) -> Dataset:
    if source == "mnist":
        name, path = "MNIST", mnist.local_copy() or mnist.download()
    elif source == "starter":
        name, path = STARTER_NAME, mnist.STARTER
    else:
        name, path = Path(source).resolve().name, Path(source)
    if not path.exists():
        raise DigitlabError(f"{path} does not exist. Data is a path, 'mnist' or 'starter'.")
    with blaming(path):
        return replace(read(entries_of(path), part, alone=path.is_file()), name=name)


def read(entries: list[Entry], part: Part, alone: bool) -> Dataset:
    """The first kind of data that is there. Files of no known kind are passed over."""
    if idx := [entry for entry in entries if IDX_IMAGES.search(entry.path.name)]:
        return read_idx(of_part(idx, part), entries)
    if images := [e for e in entries if e.suffix in SUFFIXES and e.path.parent.name]:
        return read_images(of_part(images, part))
    parts = []
    for entry in of_part([e for e in entries if e.suffix in (*FILE_READERS, ".npz")], part):
        with blaming(entry.path) if len(entries) > 1 or not alone else nullcontext():
            is_npz = entry.suffix == ".npz"
            parts.append(read_npz(entry, part) if is_npz else FILE_READERS[entry.suffix](entry))
    if not parts:
        raise DigitlabError(
            "It holds no data that digitlab reads: IDX files, an .npz, a .csv, a .jsonl of "
            "strokes, fonts, or images in one sub-folder for each label."
        )
    return joined(parts)
