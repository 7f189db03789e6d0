"""Read the formats that hold arrays: numpy's npz, and IDX, in which MNIST is published."""

import io
import re
import zipfile
from collections.abc import Callable
from math import prod
from pathlib import PurePosixPath
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np

from nn.data.classes import clean_names
from nn.data.examples import Examples, Images, prepare_images, to_uint8_images
from nn.data.files import File, first_few, prefix_errors, zip_files
from nn.data.parts import Part, part_in_name, split_parts
from nn.engine.arrays import Array, Size
from nn.model.inputs import as_labels
from nn.text.errors import DigitlabError

Npz = dict[str, File]

NPZ_IMAGES = re.compile(r"(?<![a-z])(x|images?|imgs?|data|arr_0)(?![a-z])")
NPZ_LABELS = re.compile(r"(?<![a-z])(y|labels?|targets?|arr_1)(?![a-z])")

IDX_IMAGES = re.compile(r"images[-.]idx3[-.]ubyte(\.gz)?$")
IDX_LABELS = re.compile(r"labels[-.](idx1[-.]ubyte|idx2[-.]int)(\.gz)?$")
IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}

# EMNIST stores its images transposed, and its letters as numbers that differ among its six sets.
EMNIST_MERGED = digits + ascii_uppercase + "abdefghnqrt"  # The other small letters look alike.
EMNIST_CHARACTERS = {
    "digits": dict(enumerate(digits)),
    "mnist": dict(enumerate(digits)),
    "letters": dict(enumerate(ascii_uppercase, start=1)),
    "balanced": dict(enumerate(EMNIST_MERGED)),
    "bymerge": dict(enumerate(EMNIST_MERGED)),
    "byclass": dict(enumerate(digits + ascii_uppercase + ascii_lowercase)),
}
# Only the published names count, because a file that a user has converted may be upright.
EMNIST_FILE = re.compile(rf"emnist-({'|'.join(EMNIST_CHARACTERS)})-(train|test)(-images|\.csv)")


def examples_from_arrays(
    read_pixels: Callable[[], Array], names: list[str], file: File
) -> Examples:
    """Return the examples of a file whose images `read_pixels` gives as one array."""
    if emnist := EMNIST_FILE.match(file.path.name.lower()):
        characters = {str(number): name for number, name in EMNIST_CHARACTERS[emnist[1]].items()}
        names = [characters.get(name, name) for name in names]

    def load_images(size: Size) -> Images:
        pixels = read_pixels()
        if pixels.shape[:1] != (len(names),):
            raise DigitlabError(f"It has {len(names)} labels for images of shape {pixels.shape}.")
        return prepare_images(upright_images(pixels, file), size)

    return Examples(names, load_images)


def upright_images(pixels: Array, file: File) -> Array:
    """Return a file's array of pixels as uint8 images, transposed if the file is EMNIST's."""
    images = to_uint8_images(pixels)
    file.limits.check_pixels(prod(images.shape[:3]))
    is_emnist = EMNIST_FILE.match(file.path.name.lower())
    return np.ascontiguousarray(images.swapaxes(1, 2)) if is_emnist else images


def label_names(labels: Array, file: File) -> list[str]:
    """Return the class name of each label in an array of numbers, text or one-hot rows."""
    labels = np.atleast_1d(labels.squeeze())
    file.limits.check_images(len(labels))
    if labels.dtype.kind == "S":
        labels = np.char.decode(labels, errors="replace")
    names = map(str, as_labels(labels, len(labels)).tolist())
    return clean_names(names, lambda index: f"Image {index + 1}", "Save the labels as str.")


def read_npz(file: File, part: Part) -> Examples:
    """Return one part of an npz whose arrays have names such as x and y, or x_test and y_test."""
    archive = open_npz(file)
    images, labels = npz_keys(archive, NPZ_IMAGES), npz_keys(archive, NPZ_LABELS)
    pairs = [(images[rest], labels[rest]) for rest in images if rest in labels]
    wanted, other_part, _ = split_parts({pair: part_in_name(pair[0]) for pair in pairs}, part)
    if len(wanted) != 1:
        raise DigitlabError(
            f"It needs one array of images and one of labels, named x and y, or x_train and "
            f"y_train. It has: {', '.join(archive) or 'none'}."
        )
    x, y = wanted[0]
    names = label_names(npz_array(archive, y), file)
    examples = examples_from_arrays(lambda: npz_array(archive, x), names, file)
    examples.has_other_part = bool(other_part)
    for _, key in other_part:
        examples.other_part_names.update(label_names(npz_array(archive, key), file))
    if unused := [key for key in archive if not any(key in pair for pair in wanted + other_part)]:
        examples.passed_over.append(f"{', '.join(unused)} in {file.path}")
    return examples


def read_npz_pixels(file: File) -> Array:
    """Return the one array of images in an npz, or that of its test part. Labels are ignored."""
    archive = open_npz(file)
    keys = list(npz_keys(archive, NPZ_IMAGES).values()) or list(archive)
    wanted = split_parts({key: part_in_name(key) for key in keys}, "test").wanted
    if len(wanted) != 1:
        raise DigitlabError(
            f"It needs one array of images, named x or x_test. It has: "
            f"{', '.join(archive) or 'none'}."
        )
    return npz_array(archive, wanted[0])


def open_npz(file: File) -> Npz:
    """Return the arrays of an npz by name, still packed. An npz is a zip of .npy files."""
    arrays = zip_files(zipfile.ZipFile(io.BytesIO(file.read())), file.limits)
    return {str(array.path).removesuffix(".npy"): array for array in arrays}


def npz_keys(archive: Npz, word: re.Pattern[str]) -> dict[str, str]:
    """Return the keys that hold `word`, by what is left without it: {"_train": "x_train"}."""
    return {word.sub("", key.lower(), 1): key for key in archive if word.search(key.lower())}


def npz_array(archive: Npz, key: str) -> Array:
    """Return one array of an npz, unless loading it could run code."""
    try:
        return np.lib.format.read_array(io.BytesIO(archive[key].read()), allow_pickle=False)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise DigitlabError(
            f"Its array {key} holds Python objects, and loading those could run code. Save text "
            "labels with .astype(str), and images of one size as numbers."
        ) from None


def read_idx(copies: list[File], all_files: list[File]) -> Examples:
    """Return the examples in an IDX file of images, whose labels are somewhere in `all_files`.

    `copies` are all that one file of images, which Kaggle's download of MNIST holds twice.
    """
    if len(sets := {idx_set(file): file.path for file in copies}) > 1:
        raise DigitlabError(
            f"It holds several sets of IDX files ({first_few(list(sets.values()))}). Put the one "
            "that you want in a folder of its own."
        )
    file = copies[0]
    labels = idx_array(find_idx_labels(file, all_files))
    if labels.ndim == 2:  # QMNIST has more columns about each image, after its class.
        labels = labels[:, 0]
    return examples_from_arrays(lambda: idx_array(file), label_names(labels, file), file)


def idx_set(file: File) -> tuple[PurePosixPath, str]:
    """Return what IDX images share with their labels: a folder, and the start of a name."""
    folder = file.path.parent
    if IDX_IMAGES.search(folder.name) or IDX_LABELS.search(folder.name):
        folder = folder.parent  # Kaggle wraps each file in a folder of the same name.
    return folder, IDX_LABELS.sub("", IDX_IMAGES.sub("", file.path.name)).replace(".", "-")


def find_idx_labels(images: File, all_files: list[File]) -> File:
    """Return the file of labels beside the images, or else the only one with a matching name."""
    folder, start = idx_set(images)
    labels = {idx_set(file): file for file in all_files if IDX_LABELS.search(file.path.name)}
    matching = [file for (_, name), file in labels.items() if name == start]
    if found := labels.get((folder, start), matching[0] if len(matching) == 1 else None):
        return found
    raise DigitlabError(
        f"{images.path} needs {start}labels-idx1-ubyte. Give a folder that holds them both."
    )


def idx_array(file: File) -> Array:
    """Return the array in an IDX file.

    The file has two zero bytes, the values' type, the number of axes, the length of each axis, and
    then the values.
    """
    with prefix_errors(file.path):
        data = file.read()
        if data[:2] != b"\0\0" or data[2] not in IDX_TYPES:
            raise DigitlabError("It is not an IDX file.")
        shape = np.frombuffer(data, ">u4", count=data[3], offset=4).tolist()
        values = np.frombuffer(data, IDX_TYPES[data[2]], prod(shape), offset=4 + 4 * data[3])
        return values.reshape(shape)
