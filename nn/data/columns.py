"""Which column of a table is the label, and which are the pixels."""

import re
from collections import Counter
from math import isqrt
from typing import NamedTuple

import numpy as np

from nn.text.errors import DigitlabError

MIN_PIXELS = 8 * 8
LABEL_NAMES = {"label", "labels", "class", "target", "digit", "y"}
INDEX_NAMES = {"", "id", "index", "imageid", "unnamed: 0"}
NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*")


class Columns(NamedTuple):
    label: int
    pixels: list[int]  # in the image's order
    total: int  # how many columns a row has
    unused: list[str]


def find_columns(header: list[str], rows: list[list[str]], label: str | None) -> Columns:
    """`rows` is a sample of the table, and `label` the column that the user named, if any."""
    count = len(header) or Counter(map(len, rows)).most_common(1)[0][0]
    names = [name.strip().lower() for name in header]
    rows = [row + [""] * (count - len(row)) for row in rows]
    used = data_columns(names, rows, count)
    numbered = numbered_columns(names, used)
    # Names such as pixel12 tell the pixels from the rest. Otherwise only their count can.
    others = sorted(set(used) - set(numbered)) if is_square(len(numbered)) else used
    if label is not None:
        chosen = column_named(label, names, count)
    elif is_square(len(used)) and not LABEL_NAMES & set(names):
        raise DigitlabError(f"It has {len(used)} columns of pixels, and seems to have no labels.")
    elif others is used and not is_square(len(used) - 1):
        raise no_square(len(used) - 1)
    else:
        candidates = [column for column in others if names and names[column] in LABEL_NAMES]
        candidates = candidates or (label_ends(used, rows) if others is used else others)
        if len(candidates) != 1 or is_identifier(candidates[0], names, rows):
            raise not_certain(candidates, header)
        (chosen,) = candidates
    pixels = [column for column in numbered if column != chosen]
    if not is_square(len(pixels)):
        pixels = [column for column in used if column != chosen]
    if not is_square(len(pixels)):
        raise no_square(len(pixels))
    unused = [header[column] for column in sorted(set(used) - {chosen, *pixels})]
    return Columns(chosen, pixels, count, unused)


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell))


def is_square(pixels: int) -> bool:
    return pixels >= MIN_PIXELS and isqrt(pixels) ** 2 == pixels


def is_header(cells: list[str]) -> bool:
    """Mostly words, or numbers that count up, as pandas heads its columns."""
    numbers = [float(cell.replace(",", ".")) for cell in cells if is_number(cell)]
    return len(numbers) < len(cells) / 2 or bool(np.mean(np.diff(numbers) == 1) > 0.9)


def data_columns(names: list[str], rows: list[list[str]], count: int) -> list[int]:
    """All but an index and empty margins."""
    if names:
        return [column for column, name in enumerate(names) if name not in INDEX_NAMES]
    first = next(column for column in range(count) if any(row[column] for row in rows))
    index = [int(row[first]) for row in rows if row[first].isdecimal()]
    is_index = len(index) == len(rows) > 1 and index == sorted(set(index))
    return list(range(first + (is_index and is_square(count - first - 2)), count))


def numbered_columns(names: list[str], used: list[int]) -> list[int]:
    """The largest family of names, such as pixel12 or 3x14, in the order of their numbers."""
    families: dict[str, list[int]] = {}
    for column in used if names else ():
        families.setdefault(re.sub(r"\d+", "#", names[column]), []).append(column)
    family = max(families.values(), key=len, default=[])
    return sorted(family, key=lambda column: [int(n) for n in re.findall(r"\d+", names[column])])


def label_ends(used: list[int], rows: list[list[str]]) -> list[int]:
    """Which of the first and the last column could be the label. The other is a corner pixel."""
    first, last = used[0], used[-1]
    neighbours = {first: used[1], last: used[-2]}

    def has_words(end: int) -> bool:
        return sum(not is_number(row[end]) for row in rows) > len(rows) / 2

    def stands_out(end: int) -> bool:  # A corner is mostly background, like the pixel beside it.
        return sum(row[end] != row[neighbours[end]] for row in rows) > len(rows) / 2

    def varies(end: int) -> bool:
        return len({row[end] for row in rows}) > 1

    for is_label in (has_words, stands_out, varies):
        if ends := [end for end in (first, last) if is_label(end)]:
            return ends
    return [first]  # Both hold one value throughout, so the label is the same either way.


def is_identifier(column: int, names: list[str], rows: list[list[str]]) -> bool:
    """Whether it differs in every row, as a file's name does, and is not headed as a label."""
    is_headed = bool(names) and names[column] in LABEL_NAMES
    return not is_headed and len({row[column] for row in rows}) == len(rows) > 30


def column_named(label: str, names: list[str], count: int) -> int:
    """By its heading, or failing that by its place."""
    label = label.strip()
    if names.count(label.lower()) == 1:
        return names.index(label.lower())
    if label.isdecimal() and 1 <= int(label) <= count:
        return int(label) - 1
    raise DigitlabError(
        f"It has no one column named {label!r}. --label takes a heading, or a column's number "
        f"from 1 to {count}."
    )


def not_certain(candidates: list[int], header: list[str]) -> DigitlabError:
    def option(column: int) -> str:
        is_named = header and header.count(header[column]) == 1
        name = header[column].strip() if is_named else str(column + 1)
        return f'--label "{name}"' if " " in name else f"--label {name}"

    choices = " or ".join(map(option, candidates[:5]))
    return DigitlabError(f"It is not certain which column is the label. Say so with {choices}.")


def no_square(pixels: int) -> DigitlabError:
    return DigitlabError(
        f"Beside a label it has {pixels} columns, which make no square image. 28x28 takes 784."
    )
