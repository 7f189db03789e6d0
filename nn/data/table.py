"""Kaggle-style CSV: a label and 784 pixels to a row."""

import csv
import re
from contextlib import suppress

import numpy as np

from nn.data.dataset import Dataset
from nn.data.files import Entry
from nn.data.tensors import from_arrays
from nn.digits import DIGITS, SIDE
from nn.engine.arrays import Array
from nn.errors import DigitlabError

PIXELS = SIDE * SIDE
LABEL_NAMES = {"label", "labels", "class", "target", "digit", "y"}
INDEX_NAMES = {"id", "index", "imageid", "unnamed: 0"}
ROWS_AT_ONCE = 1000


def read_csv(entry: Entry) -> Dataset:
    lines = list(enumerate(entry.text().splitlines(), start=1))
    wide = next((line for _, line in lines if len(line) >= 2 * PIXELS - 1), "")
    separator = next((mark for mark in "\t;|, " if wide.count(mark) >= PIXELS - 1), None)
    if separator is None:
        raise DigitlabError(f"It has no row with a label and {PIXELS} pixels.")

    def cells(line: str) -> list[str]:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        return [cell.strip() for cell in row]

    # Titles, notes and empty rows have words or nothing, and no run of numbers.
    def is_note(line: str) -> bool:
        if len(line) > 2 * PIXELS and len(line.strip(separator + '" ')) > PIXELS:
            return False
        filled = [cell for cell in cells(line) if cell] if line.strip() else []
        return len(filled) < 20 and not (filled and all(map(is_number, filled)))

    rows = [(number, line) for number, line in lines if not is_note(line)]
    header = [cell.lower() for cell in cells(rows[0][1])] if rows else []
    is_numbered = header[-2:] in (["782", "783"], ["783", "784"])  # as pandas heads its columns
    if is_numbered or LABEL_NAMES & set(header) or sum(map(is_number, header)) < PIXELS / 2:
        rows = [(number, line) for number, line in rows if line != rows[0][1]]
    else:
        header = []
    if not rows:
        raise DigitlabError("It has no rows of data.")
    columns, width = layout(header, cells(rows[0][1]))

    def parse(block: list[tuple[int, str]]) -> Array:
        with suppress(ValueError):
            values = np.loadtxt([line for _, line in block], np.float32, None, separator, ndmin=2)
            if values.shape[1] == width:
                return values[:, columns]
        # Slowly then, to cope with quotes and decimal commas, or to name the broken row.
        return np.array([parse_row(number, cells(line), columns, width) for number, line in block])

    starts = range(0, len(rows), ROWS_AT_ONCE)
    table = np.concatenate([parse(rows[start : start + ROWS_AT_ONCE]) for start in starts])
    label_at = label_column([header[column] for column in columns] if header else [], table)
    labels, pixels = table[:, label_at], np.delete(table, label_at, axis=1)
    for is_fine, fault in (
        (np.isin(labels, range(DIGITS)), "its label is not a digit from 0 to 9"),
        (((pixels >= 0) & (pixels <= 255)).all(axis=1), "it has a pixel outside 0 to 255"),
    ):
        if not is_fine.all():
            raise DigitlabError(f"Row {rows[is_fine.argmin()][0]}: {fault}.")
    return from_arrays(pixels, labels)


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", cell))


def layout(header: list[str], first_row: list[str]) -> tuple[list[int], int]:
    """The label's and the pixels' columns, and how many columns a row has."""
    filled = [index for index, cell in enumerate(header or first_row) if cell]
    used = [index for index in filled if not header or header[index] not in INDEX_NAMES]
    labels = [index for index, name in enumerate(header) if name in LABEL_NAMES]
    numbers = {i: [int(n) for n in re.findall(r"\d+", header[i])] for i in used if header}
    pixels = sorted((index for index in numbers if numbers[index]), key=numbers.__getitem__)
    if labels and len(pixels) == PIXELS:  # Names such as pixel12 or 3x14 give the order.
        used = labels[:1] + pixels
    elif not header:
        used = list(range(filled[0], filled[-1] + 1))
    if len(used) != PIXELS + 1:
        lacks = " It seems to have no labels." if len(used) == PIXELS and not labels else ""
        raise DigitlabError(f"It has {len(used)} columns, not a label and {PIXELS} pixels.{lacks}")
    return used, filled[-1] + 1


def parse_row(number: int, cells: list[str], columns: list[int], width: int) -> Array:
    if len(cells) <= max(columns) or any(cells[width:]):
        raise DigitlabError(f"Row {number} has {len(cells)} values, not {width}.")
    try:
        return np.array([cells[column].replace(",", ".") for column in columns], np.float32)
    except ValueError:
        column = next(column for column in columns if not is_number(cells[column]))
        raise DigitlabError(
            f"Row {number}, column {column + 1}: {cells[column][:20]!r} is not a number."
        ) from None


def label_column(names: list[str], table: Array) -> int:
    """By its name. Failing that it is the first, unless only the last column ever changes."""
    named = [index for index, name in enumerate(names) if name in LABEL_NAMES]
    if named:
        return named[0]
    return PIXELS if np.ptp(table[:, 0]) == 0 and np.ptp(table[:, -1]) > 0 else 0
