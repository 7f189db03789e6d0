"""numpy's .npz, with arrays named as in Keras's mnist.npz or in a like manner."""

import io
import re

from numpy.lib.npyio import NpzFile

from nn.data.arrays import from_arrays, names_of
from nn.data.examples import Examples
from nn.data.files import File
from nn.data.parts import Part, part_named, split
from nn.engine.arrays import Array
from nn.text.errors import DigitlabError

IMAGES = re.compile(r"(?<![a-z])(x|images?|imgs?|data|arr_0)(?![a-z])")
LABELS = re.compile(r"(?<![a-z])(y|labels?|targets?|arr_1)(?![a-z])")


def read_npz(file: File, part: Part) -> Examples:
    archive = NpzFile(io.BytesIO(file.read()), allow_pickle=False)
    pairs = pairs_in(list(archive))
    wanted, opposite, _ = split({pair: part_named(pair[0]) for pair in pairs}, part)
    if len(wanted) != 1:
        raise DigitlabError(
            f"It needs one array of images and one of labels, named x and y, or x_train and "
            f"y_train. It has: {', '.join(archive) or 'none'}."
        )
    x, y = wanted[0]
    names = names_of(array_in(archive, y))
    examples = from_arrays(lambda: array_in(archive, x), names, file.path.name)
    examples.opposite_names = {n for _, key in opposite for n in names_of(array_in(archive, key))}
    if unused := [key for key in archive if not any(key in pair for pair in wanted + opposite)]:
        examples.passed_over.append(f"{', '.join(unused)} in {file.path}")
    return examples


def pairs_in(keys: list[str]) -> list[tuple[str, str]]:
    """The names of images and of their labels differ in one word: x_train and y_train."""
    labels = {LABELS.sub("", key.lower(), 1): key for key in keys if LABELS.search(key.lower())}
    images = {IMAGES.sub("", key.lower(), 1): key for key in keys if IMAGES.search(key.lower())}
    return [(images[rest], labels[rest]) for rest in images if rest in labels]


def array_in(archive: NpzFile, key: str) -> Array:
    try:
        return archive[key]
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise DigitlabError(
            f"Its array {key} holds Python objects, and loading those could run code. Save text "
            "labels with .astype(str), and images of one size as numbers."
        ) from None
