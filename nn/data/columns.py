"""Work out which column of a CSV is the label, and which columns are the pixels."""

import re
from collections import Counter
from math import isqrt
from operator import ne
from typing import NamedTuple

import numpy as np

from nn.text.errors import DigitlabError

MIN_PIXELS = 8 * 8
LABEL_HEADINGS = {"label", "labels", "class", "target", "digit", "y"}
INDEX_HEADINGS = {"", "id", "index", "imageid", "unnamed: 0"}
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")

Cells = list[str]


class Columns(NamedTuple):
    """What each column of a table is for. Columns count from 0."""

    label: int | None
    pixels: list[int]  # in the image's order
    total: int  # how many columns a row has
    unused: list[str]  # the headings of the other columns


def find_columns(header: Cells, rows: list[Cells], label: str | None, needs_label: bool) -> Columns:
    """Return the roles of a table's columns, judged by its header and a sample of its rows.

    `label` is the column that the user named, if any.
    """
    count = len(header) or Counter(map(len, rows)).most_common(1)[0][0]
    headings = [heading.strip().lower() for heading in header]
    rows = [row + [""] * (count - len(row)) for row in rows]
    used = data_columns(headings, rows, count)
    # Headings such as pixel12 tell the pixels from the rest. Otherwise only their count can.
    numbered = numbered_columns(headings, used)
    has_only_pixels = is_square(len(used)) and not LABEL_HEADINGS & set(headings)

    if label is not None:
        chosen = column_named(label, headings, count)
    elif not needs_label and (has_only_pixels or is_square(len(numbered))):
        chosen = None
    elif has_only_pixels:
        raise DigitlabError(f"It has {len(used)} columns of pixels, and seems to have no labels.")
    else:
        chosen = guess_label_column(header, rows, used, numbered, needs_label)

    pixels = [column for column in numbered if column != chosen]
    if not is_square(len(pixels)):
        pixels = [column for column in used if column != chosen]
    check_square(len(pixels))
    unused = [header[column] for column in sorted(set(used) - {chosen, *pixels})]
    return Columns(chosen, pixels, count, unused)


def guess_label_column(
    header: Cells, rows: list[Cells], used: list[int], numbered: list[int], needs_label: bool
) -> int:
    """Return the one column that can be the label, or ask the user if there are several."""
    if is_square(len(numbered)):
        others = sorted(set(used) - set(numbered))
    else:
        check_square(len(used) - 1)
        others = used
    headed = [c for c in others if header and header[c].strip().lower() in LABEL_HEADINGS]
    candidates = headed or (likely_label_ends(used, rows) if others is used else others)
    if len(candidates) == 1:
        # A column that differs in every row holds file names or the like, not classes.
        is_identifier = len({row[candidates[0]] for row in rows}) == len(rows) > 30
        if headed or not (needs_label and is_identifier):
            return candidates[0]
    choices = " or ".join(label_option(column, header) for column in candidates[:5])
    raise DigitlabError(f"It is not certain which column is the label. Say so with {choices}.")


def is_number(cell: str) -> bool:
    """Return whether a cell holds a number, with a decimal point or a decimal comma."""
    return bool(NUMBER.fullmatch(cell.strip()))


def cell_value(cell: str) -> float | str:
    """Return the number that a cell holds, or else its text."""
    return float(cell.replace(",", ".")) if is_number(cell) else cell


def is_square(pixels: int) -> bool:
    """Return whether so many pixels make a square image that is large enough."""
    return pixels >= MIN_PIXELS and isqrt(pixels) ** 2 == pixels


def check_square(pixels: int) -> None:
    """Raise an error unless so many columns make a square image."""
    if not is_square(pixels):
        raise DigitlabError(
            f"Beside a label it has {pixels} columns, which make no square image. 28x28 takes 784."
        )


def is_header(cells: Cells) -> bool:
    """Return whether a row is mostly words, or numbers that count up as pandas's headings do."""
    numbers = [value for value in map(cell_value, cells) if isinstance(value, float)]
    return len(numbers) < len(cells) / 2 or bool(np.mean(np.diff(numbers) == 1) > 0.9)


def data_columns(headings: Cells, rows: list[Cells], count: int) -> list[int]:
    """Return every column but an index and empty margins."""
    if headings:
        return [column for column, heading in enumerate(headings) if heading not in INDEX_HEADINGS]
    first = next(column for column in range(count) if any(row[column] for row in rows))
    index = [int(row[first]) for row in rows if row[first].isdecimal()]
    counts_up = len(index) == len(rows) > 1 and index == sorted(set(index))
    if counts_up and is_square(count - first - 2):
        first += 1
    return list(range(first, count))


def numbered_columns(headings: Cells, used: list[int]) -> list[int]:
    """Return the largest family of headings such as pixel12 or 3x14, in order of their numbers."""
    families: dict[str, list[int]] = {}
    for column in used if headings else ():
        families.setdefault(re.sub(r"\d+", "#", headings[column]), []).append(column)
    family = max(families.values(), key=len, default=[])
    return sorted(family, key=lambda column: [int(n) for n in re.findall(r"\d+", headings[column])])


def likely_label_ends(used: list[int], rows: list[Cells]) -> list[int]:
    """Return which of the first and the last column could be the label, and not a corner pixel."""
    first, last = used[0], used[-1]
    neighbour = {first: used[1], last: used[-2]}
    values = {column: [cell_value(row[column]) for row in rows] for column in used[:2] + used[-2:]}

    def has_words(end: int) -> bool:
        return sum(isinstance(value, str) for value in values[end]) > len(rows) / 2

    def stands_out(end: int) -> bool:  # A corner is mostly background, like the pixel beside it.
        return sum(map(ne, values[end], values[neighbour[end]])) > len(rows) / 2

    def varies(end: int) -> bool:
        return len(set(values[end])) > 1

    for looks_like_label in (has_words, stands_out, varies):
        if ends := [end for end in (first, last) if looks_like_label(end)]:
            return ends
    return [first]  # Both hold one value throughout, so the label is the same either way.


def column_named(label: str, headings: Cells, count: int) -> int:
    """Return the column that has this heading, or else the one that has this number, from 1."""
    label = label.strip()
    if headings.count(label.lower()) == 1:
        return headings.index(label.lower())
    if label.isdecimal() and 1 <= int(label) <= count:
        return int(label) - 1
    raise DigitlabError(
        f"It has no one column named {label!r}. --label takes a heading, or a column's number "
        f"from 1 to {count}."
    )


def label_option(column: int, header: Cells) -> str:
    """Return the command-line option that would choose a column as the label."""
    has_own_heading = header and header.count(header[column]) == 1
    name = header[column].strip() if has_own_heading else str(column + 1)
    return f'--label "{name}"' if " " in name else f"--label {name}"
