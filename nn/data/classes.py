"""Turn the names that examples are labelled with into a dataset's classes and numeric labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache

import numpy as np

from nn.engine.arrays import Array
from nn.model.digits import CLASS_NAMES, DIGITS, OTHER
from nn.text.errors import DigitlabError

DIGIT_LABELS = {name: label for label, name in enumerate(CLASS_NAMES[: OTHER + 1])}
DIGIT_LABELS["other"] = OTHER
MISSING_LABEL = re.compile(r"|nan|#?n/a|#(div/0!|value!|ref!|num!|null!|name\?)", re.IGNORECASE)
INVISIBLE = dict.fromkeys(map(ord, "\0\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}"))


def are_digits(names: Iterable[str]) -> bool:
    """Return whether every name is a digit, or the name for what is not a digit."""
    return all(name.lower() in DIGIT_LABELS for name in names)


def clean_name(name: str) -> str:
    """Return a name without invisible characters, and with é as one character, unlike on macOS."""
    return unicodedata.normalize("NFC", name).translate(INVISIBLE).strip()


def clean_names(
    names: Iterable[str],
    place_of: Callable[[int], str],
    encoding_advice: str = "Save the file as UTF-8 (in Excel, as 'CSV UTF-8').",
    listed: Container[str] = (),
) -> list[str]:
    """Return the examples' names in one spelling, and refuse any that is likely to be a mistake.

    `place_of(index)` tells the user where an example is, as in "Row 4". A name that the source has
    `listed` as a class is not a mistake, however rare it is.
    """
    cleaned = list(map(cache(clean_name), names))
    counts = Counter(cleaned)

    def error(name: str, problem: str) -> DigitlabError:
        return DigitlabError(place_of(cleaned.index(name)) + problem)

    for name in counts:
        if MISSING_LABEL.fullmatch(name):
            raise error(name, " has no label.")
        if "\N{REPLACEMENT CHARACTER}" in name:
            problem = (
                f": its label, {name!r}, is not in UTF-8, so its letters could only be guessed."
            )
            raise error(name, f"{problem} {encoding_advice}")
    # One 12 among thousands of digits is a typing error, not an eleventh class.
    strays = [name for name in counts if not (are_digits([name]) or name in listed)]
    has_repeats, are_few = len(cleaned) > len(counts), 0 < len(strays) < len(cleaned) / 10
    if has_repeats and are_few and all(counts[name] == 1 for name in strays):
        raise error(
            strays[0],
            f": its label, {strays[0]!r}, stands alone among digits. Correct it, or give that "
            "class more examples.",
        )
    return cleaned


def find_classes(names: set[str], *, are_listed: bool) -> tuple[str, ...]:
    """Return the classes in order. Digits keep their own numbers, even where some are absent.

    Classes that the source has listed are taken as they are, so "other" is then a name like any.
    """
    if are_digits(names) and not are_listed:
        return CLASS_NAMES[: max(DIGITS, *(DIGIT_LABELS[name.lower()] + 1 for name in names))]
    classes = tuple(sorted(names, key=natural_sort_key))
    spellings: dict[str, str] = {}
    for name in classes:
        if (first := spellings.setdefault(spelling_key(name), name)) != name:
            raise DigitlabError(
                f"The labels {first!r} and {name!r} differ only in capitals, width or a "
                "full stop. Spell them alike if they are one class, and rename one if they are two."
            )
    return classes


def spelling_key(name: str) -> str:
    """Return a text that is equal for names that differ only in capitals, width or a full stop."""
    word = unicodedata.normalize("NFKC", name).casefold().removesuffix(".")
    return word if len(name) > 1 and len(word) > 1 else name  # A and a are two letters.


def natural_sort_key(name: str) -> tuple[list[str | int], str]:
    """Return a key that sorts class2 before class10, and capitals among the small letters."""
    runs = re.split(r"(\d{1,18})", name.casefold())
    return [int(run) if index % 2 else run for index, run in enumerate(runs)], name


def encode_labels(names: Sequence[str], classes: tuple[str, ...]) -> Array:
    """Return each name's index among the classes."""
    if classes == CLASS_NAMES[: len(classes)]:
        return np.array([DIGIT_LABELS[name.lower()] for name in names], np.uint8)
    index = {name: label for label, name in enumerate(classes)}
    return np.array([index[name] for name in names], np.min_scalar_type(len(classes) - 1))
