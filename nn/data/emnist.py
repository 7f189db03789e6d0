"""EMNIST's two surprises: its images are stored transposed, and its letters as numbers."""

import re
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np

from nn.engine.arrays import Array

MERGED = digits + ascii_uppercase + "abdefghnqrt"  # Other small letters look like their capitals.
CHARACTERS = {
    "digits": dict(enumerate(digits)),
    "mnist": dict(enumerate(digits)),
    "letters": dict(enumerate(ascii_uppercase, start=1)),
    "balanced": dict(enumerate(MERGED)),
    "bymerge": dict(enumerate(MERGED)),
    "byclass": dict(enumerate(digits + ascii_uppercase + ascii_lowercase)),
}
# As NIST names its IDX files, and Kaggle its CSV files. What a user converted may be upright.
FILE_NAME = re.compile(rf"emnist-({'|'.join(CHARACTERS)})-(train|test)(-images|\.csv)")


def subset_named(file_name: str) -> str | None:
    """Which of EMNIST's six sets a file belongs to, if any."""
    match = FILE_NAME.match(file_name.lower())
    return match[1] if match else None


def upright(images: Array) -> Array:
    return np.ascontiguousarray(images.swapaxes(1, 2))


def characters(numbers: list[str], subset: str) -> list[str]:
    table = {str(number): character for number, character in CHARACTERS[subset].items()}
    return [table.get(number, number) for number in numbers]
