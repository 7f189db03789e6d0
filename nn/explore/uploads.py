"""Read the test images that a visitor uploads for a model of their own classes.

A small file can unpack to gigabytes, so it is measured before any image in it is decoded.
"""

from dataclasses import replace
from math import prod
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

import numpy as np

from nn.data import Dataset, load
from nn.explore.sample import random_subset
from nn.model.network import Network
from nn.pictures.decode import SUFFIXES
from nn.pictures.formats import open_image
from nn.store import limits
from nn.store.registry import fit_name
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say
from nn.training.labels import unpacked

MIN_IMAGES = 5
MAX_KEPT_PIXELS = 4_000_000
ARRAY_FILE_ENDINGS = (".gz", ".npz", ".zip", "ubyte")  # Inside a zip, these could be of any size.


def read_test_images(content: bytes, file_name: str, network: Network) -> Dataset:
    """Return a sample of a file's test images, at the network's size and with its class numbers."""
    name = Path(file_name)
    if name.suffix.lower() not in (".zip", ".npz", ".csv"):
        raise DigitlabError(say("Test images come as a .zip of class folders, an .npz or a .csv."))
    with TemporaryDirectory() as folder:
        path = Path(folder, fit_name(name.stem) + name.suffix.lower())
        path.write_bytes(content)
        check_file(path, prod(network.size))
        try:
            data = load(path, part="test", size=network.size)
        except DigitlabError as error:  # The visitor has no use for the server's folder.
            raise type(error)(str(error).replace(str(path), path.name)) from error
    labels = np.asarray(unpacked(data, None, network.classes)[1])
    data = replace(data, labels=labels, classes=network.classes)
    if len(data) < MIN_IMAGES:
        raise DigitlabError(say("Send at least {fewest} test images.", fewest=MIN_IMAGES))
    return random_subset(data, MAX_KEPT_PIXELS // prod(network.size))


def check_file(path: Path, pixels_per_image: int) -> None:
    """Raise an error if the file is damaged, or would take too long or too much memory to read."""
    max_images = min(limits.TEST_FILE_MAX_IMAGES, limits.TEST_FILE_MAX_PIXELS // pixels_per_image)
    if path.suffix == ".csv":
        text = path.read_bytes()
        check_count(max(text.count(b"\n"), text.count(b"\r")) - 1, max_images)
        return
    try:
        with ZipFile(path) as archive:
            limits.check_archive(archive, path.name, limits.TEST_FILE_MAX_BYTES)
            if path.suffix == ".zip":
                check_image_files(archive, max_images)
                return
        with np.load(path) as arrays:
            for array in arrays.values():
                check_count(len(np.atleast_1d(array.squeeze())), max_images)
    except DigitlabError:
        raise
    except Exception as error:  # zipfile, zlib and numpy raise a dozen kinds for bad bytes.
        raise DigitlabError(
            say("{name} is damaged or incomplete. Save it again.", name=path.name)
        ) from error


def check_count(count: int, max_images: int) -> None:
    """Raise TooLarge if there are too many images."""
    if count > max_images:
        raise TooLarge(
            say("That file has more than {most:,} images. Send a part of it.", most=max_images)
        )


def check_image_files(archive: ZipFile, max_images: int) -> None:
    """Raise an error unless the zip holds folders of images, with few enough pixels in all."""
    paths = {
        entry: PurePosixPath(entry.filename.replace("\\", "/")) for entry in archive.infolist()
    }
    images = [entry for entry, path in paths.items() if path.suffix.lower() in SUFFIXES]
    folders = {paths[entry].parent.name for entry in images} - {""}
    has_arrays = any(path.name.lower().endswith(ARRAY_FILE_ENDINGS) for path in paths.values())
    if len(folders) < 2 or has_arrays:
        raise DigitlabError(say("A zip must hold images, in one folder for each class."))
    check_count(len(images), max_images)
    pixels = 0
    for entry in images:
        pixels += pixels_to_decode(archive, entry)
        if pixels > limits.TEST_FILE_MAX_PIXELS:
            raise TooLarge(
                say(
                    "Those images have more than {most:,} megapixels in all. Send fewer or "
                    "smaller ones.",
                    most=limits.TEST_FILE_MAX_PIXELS // 10**6,
                )
            )


def pixels_to_decode(archive: ZipFile, entry: ZipInfo) -> int:
    """Return how many pixels an image in the zip has, according to its header."""
    with archive.open(entry) as file:
        content = file.read(entry.file_size)
    try:
        image = open_image(content)
    except DigitlabError:
        return 0  # The loader skips this file, or names what is wrong with it.
    # A photo in JPEG is decoded straight to half its width and height, or less.
    return prod(image.size) // (4 if image.format in ("JPEG", "MPO") else 1)
