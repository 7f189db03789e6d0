"""A set of drawings as data: for a training run, in a zip, and from a zip."""

import io
import json
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from math import ceil
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from nn.data import Dataset, Limits, load
from nn.data.files import temporary_copy
from nn.data.folders import CLASS_LIST, folder_names
from nn.engine.arrays import Array
from nn.engine.augmentation import Augmentation
from nn.lab.drawings import ME, DrawingSet, Entry, OwnSet, Split, clean_class_name
from nn.lab.examples import MAX_EXAMPLES, example_png
from nn.lab.temporary import TemporaryFolder, write_pickles
from nn.lab.trainer import Snapshot
from nn.model.digits import CLASS_NAMES, DIGITS
from nn.model.recipes import QUICK, Recipe
from nn.store.limits import LAB_MAX_EPOCHS, TEST_FILE_MAX_BYTES, TEST_FILE_MAX_PIXELS
from nn.text.errors import DigitlabError
from nn.text.messages import Message, say

MIN_TRAINING = 2  # drawings of each class
MIN_HELD_BACK = 2  # drawings in all
SUGGESTED_UPDATES = 400
SUGGESTED_AUGMENTATION = Augmentation(rotate=12, shift=1.2, scale=0.12, shear=0.15)


def take_snapshot(
    source: DrawingSet, split: Split, title: Message, folder: TemporaryFolder
) -> Snapshot:
    """Return a snapshot of a split. Runs on the same drawings get the same, and so may share."""
    parts = split.training, split.held_back

    def write(path: Path) -> None:
        write_pickles(path, tuple(to_dataset(title.template, split.classes, p) for p in parts))

    contents = [[(entry.example.id, entry.name) for entry in part] for part in parts]
    digest = sha256(repr((title, split.classes, contents)).encode()).digest()
    file = folder.shared_file(digest, write)
    keys = {source.state.keys.get(entry.writer, "") for entry in split.held_back}
    return Snapshot(file, split.classes, tuple(sorted(keys)))


def find_problem(split: Split, *, is_own: bool) -> str | None:
    """Return why a split cannot be trained on yet, or None if it can."""
    counts = Counter(entry.name for entry in split.training)
    if not split.classes:
        return say("There are no classes yet. Name some under Teach.")
    if not is_own and len(split.held_back) < MIN_HELD_BACK:
        return say("More people must draw first, so that some can be held back for the test.")
    if scarce := [name for name in split.classes if counts[name] < MIN_TRAINING]:
        return say("There are too few drawings of “{name}” to train on.", name=scarce[0])
    if len(split.held_back) < MIN_HELD_BACK:
        return say("Draw a few more, so that some can be held back for the test.")
    return None


def suggest_recipe(count: int) -> Recipe:
    """Return `quick`, with settings that suit so many drawings.

    The recipes are made for thousands of images, and would give a few dozen only a few updates.
    """
    batch_size = 8 if count < 64 else 16 if count < 512 else 32
    updates_per_epoch = max(ceil(count / batch_size), 1)
    epochs = min(max(ceil(SUGGESTED_UPDATES / updates_per_epoch), 5), LAB_MAX_EPOCHS)
    return QUICK.replace(batch_size=batch_size, epochs=epochs, augmentation=SUGGESTED_AUGMENTATION)


def zip_paths(classes: Sequence[str], entries: Sequence[Entry]) -> dict[str, Entry]:
    """Return the drawings by their paths within a part of a zip, in the order that `load` takes.

    A path tells writers apart, but not who they are.
    """
    folders, paths = folder_names(classes), {}
    for entry in entries:
        writer = sha256(entry.writer.encode()).hexdigest()[:8]
        prefix = "" if entry.writer == ME else f"writer{writer}-"
        paths[f"{folders[entry.name]}/{prefix}{entry.example.id}.png"] = entry
    return dict(sorted(paths.items()))


def to_dataset(title: str, classes: tuple[str, ...], entries: Sequence[Entry]) -> Dataset:
    """Return some drawings as a Dataset, in the order that they would have from the set's zip."""
    ordered = zip_paths(classes, entries).values()
    images = np.array([entry.example.image for entry in ordered])
    labels = np.array([classes.index(entry.name) for entry in ordered], np.uint8)
    return Dataset(title, images, labels, np.full(len(labels), ""), classes=classes)


def export_zip(split: Split) -> io.BytesIO:
    """Return a zip that `--data` reads, with the held-back drawings as its test part."""
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        if not set(split.classes) <= set(CLASS_NAMES[:DIGITS]):  # Digits train a model of digits.
            names = {folder: name for name, folder in folder_names(split.classes).items()}
            archive.writestr(CLASS_LIST, json.dumps(names, ensure_ascii=False, indent=2))
        for part, entries in (("train", split.training), ("test", split.held_back)):
            for path, entry in zip_paths(split.classes, entries).items():
                archive.writestr(f"{part}/{path}", example_png(entry.example))
    file.seek(0)
    return file


def import_zip(own: OwnSet, file_name: str, content: bytes) -> tuple[int, int]:
    """Add an uploaded zip's drawings to a set. Return how many were new, and how many it holds."""
    if Path(file_name).suffix.lower() != ".zip":
        raise DigitlabError(say("Drawings come as a .zip with a folder for each class."))
    limits = Limits(TEST_FILE_MAX_BYTES, MAX_EXAMPLES, TEST_FILE_MAX_PIXELS)
    with temporary_copy(file_name, content) as path:
        training = load(path, limits=limits)
        if training.unsplit_sources:
            drawings = named_images(training, None)
        else:
            test = load(path, part="test", limits=limits)
            drawings = named_images(training, False) + named_images(test, True)
    return own.merge(drawings), len(drawings)


def named_images(data: Dataset, is_held_back: bool | None) -> list[tuple[str, Array, bool | None]]:
    """Return a Dataset's images as `OwnSet.merge` takes them."""
    if data.whole_pictures:
        raise DigitlabError(
            say("Those are pictures, not drawings. Train on them with `digitlab train`.")
        )
    names = [clean_class_name(name) for name in data.classes]
    pairs = zip(data.labels, data.images, strict=True)
    return [(names[label], image, is_held_back) for label, image in pairs]
