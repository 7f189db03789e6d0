"""Test images for a model of a visitor's own classes. They stay in memory, for that visitor."""

import zipfile
from collections.abc import Hashable
from dataclasses import replace
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from flask import Blueprint, request

from nn.data import Dataset, idx, load
from nn.data.files import File, blaming, files_in
from nn.explore.sample import check_explorable, some_of
from nn.lab.workspace import Workspace
from nn.model.network import Network
from nn.pictures.decode import SUFFIXES
from nn.speed.concurrency import Limiter
from nn.store.registry import fit_name
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say
from nn.training.labels import unpacked
from nn.web.catalogue import requested_model
from nn.web.explore.shared import digest
from nn.web.visitors import workspace

routes = Blueprint("uploads", __name__)

MAX_BYTES = 64 * 2**20  # unpacked
MAX_IMAGES, MAX_PIXELS = 70_000, 100_000_000  # in a file, at the model's size
MAX_KEPT_PIXELS = 4_000_000
MIN_IMAGES = 5
MAX_SETS = 2  # for each visitor
ONE_AT_A_TIME = Limiter(1)


class Uploaded(NamedTuple):
    data: Dataset
    digest: bytes


uploads: WeakKeyDictionary[Workspace, dict[Hashable, Uploaded]] = WeakKeyDictionary()


def task_of(network: Network) -> Hashable:
    """Models of one task share their test images, and so can be compared."""
    return "digits" if network.reads_digits else (network.classes, network.size)


def uploaded_for(network: Network) -> Uploaded | None:
    return uploads.get(workspace(), {}).get(task_of(network))


@routes.post("/images")
def upload() -> dict[str, Any]:
    check_explorable(network := requested_model()[1])
    if network.reads_digits:
        raise DigitlabError("A model of digits is tested on MNIST's, so it takes no images.")
    if (file := request.files.get("file")) is None:
        raise DigitlabError('Send the images in the field "file".')
    own, name = workspace(to_add_to=True), Path(file.filename or "")
    if name.suffix.lower() not in (".zip", ".npz", ".csv"):
        raise DigitlabError(say("Test images come as a .zip of class folders, an .npz or a .csv."))
    with ONE_AT_A_TIME.hold(), TemporaryDirectory() as folder:
        path = Path(folder, fit_name(name.stem) + name.suffix.lower())
        file.save(path)
        if count_images(path) > (most := min(MAX_IMAGES, MAX_PIXELS // prod(network.size))):
            raise TooLarge(
                say("That file has more than {most:,} images. Send a part of it.", most=most)
            )
        data = for_network(path, network)
        others = [pair for pair in uploads.get(own, {}).items() if pair[0] != task_of(network)]
        newest = task_of(network), Uploaded(data, digest(data.images, data.labels))
        uploads[own] = dict([*others, newest][-MAX_SETS:])
    return {"count": len(data)}


@blaming("")
def count_images(path: Path) -> int:
    """At most, and without reading them: a small file can unpack to gigabytes."""
    if path.suffix == ".csv":
        text = path.read_bytes()
        return max(text.count(b"\n"), text.count(b"\r")) - 1
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise TooLarge(
                say("It is past the limit of {most} MB, unpacked.", most=MAX_BYTES >> 20)
            )
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            return max(len(np.atleast_1d(array.squeeze())) for array in arrays.values())
    files = files_in(path)
    images = [file for file in files if file.path.suffix.lower() in SUFFIXES]
    if len({file.path.parent.name for file in images} - {""}) < 2 or any(map(is_packed, files)):
        raise DigitlabError(say("A zip must hold images, in one folder for each class."))
    return len(images)


def is_packed(file: File) -> bool:
    """Arrays and gzipped files, which may be of any size."""
    return file.path.suffix.lower() == ".gz" or bool(idx.IMAGES.search(file.path.name))


def for_network(path: Path, network: Network) -> Dataset:
    """Some of the file's test part, at the network's size and with its numbers for the classes."""
    try:
        data = load(path, part="test", size=network.size)
    except DigitlabError as error:  # The folder is the server's business.
        raise type(error)(str(error).replace(str(path), path.name)) from error
    labels = np.asarray(unpacked(data, None, network.classes)[1])
    data = replace(data, labels=labels, classes=network.classes)
    if len(data) < MIN_IMAGES:
        raise DigitlabError(say("Send at least {fewest} test images.", fewest=MIN_IMAGES))
    return some_of(data, MAX_KEPT_PIXELS // prod(network.size))
