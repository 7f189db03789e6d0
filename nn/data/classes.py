"""From the names that examples bear to the classes of a dataset."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from nn.engine.arrays import Array
from nn.model.digits import CLASS_NAMES, DIGITS, OTHER
from nn.text.errors import DigitlabError

DIGIT_LABELS = {name: label for label, name in enumerate(CLASS_NAMES[: OTHER + 1])}
DIGIT_LABELS["other"] = OTHER
MISSING = ("", "nan", "n/a", "#n/a")


def are_digits(names: Iterable[str]) -> bool:
    return all(name.lower() in DIGIT_LABELS for name in names)


def check_names(names: Sequence[str], place_of: Callable[[int], str]) -> None:
    """Refuse a missing label, and a slip that would pass for a class: one 12 among the digits."""
    counts = Counter(names)
    if missing := [name for name in counts if name.lower() in MISSING]:
        raise DigitlabError(f"{place_of(names.index(missing[0]))} has no label.")
    strays = [name for name in counts if not are_digits([name])]
    has_repeats, are_few = len(names) > len(counts), 0 < len(strays) < len(names) / 10
    if has_repeats and are_few and all(counts[name] == 1 for name in strays):
        raise DigitlabError(
            f"{place_of(names.index(strays[0]))}: its label, {strays[0]!r}, stands alone among "
            "digits. Correct it, or give that class more examples."
        )


def classes_of(names: set[str]) -> tuple[str, ...]:
    """Digits keep their own numbers, even where some are absent. Other names are sorted."""
    if are_digits(names):
        return CLASS_NAMES[: max(DIGITS, *(DIGIT_LABELS[name.lower()] + 1 for name in names))]
    classes = tuple(sorted(names, key=natural_order))
    for one, other in pairwise(classes):
        if one.casefold() == other.casefold() and len(one) > 1:  # A and a are two letters.
            raise DigitlabError(
                f"The labels {one!r} and {other!r} differ only in capitals. Spell them alike if "
                "they are one class, and rename one if they are two."
            )
    return classes


def natural_order(name: str) -> tuple[list[str | int], str]:
    """As people sort: class2 before class10, and capitals among the small letters."""
    runs = re.split(r"(\d+)", name.casefold())
    return [int(run) if index % 2 else run for index, run in enumerate(runs)], name


def labels_of(names: Sequence[str], classes: tuple[str, ...]) -> Array:
    """Each name's index among the classes."""
    if are_digits(classes):
        return np.array([DIGIT_LABELS[name.lower()] for name in names], np.uint8)
    index = {name: label for label, name in enumerate(classes)}
    return np.array([index[name] for name in names], np.min_scalar_type(len(classes) - 1))
