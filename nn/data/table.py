"""Read a CSV that has the pixels of one square image in each row, as Kaggle's files do."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from nn.data.arrays import examples_from_arrays
from nn.data.classes import clean_names
from nn.data.columns import (
    MIN_PIXELS,
    Cells,
    Columns,
    cell_value,
    find_columns,
    is_header,
    is_number,
)
from nn.data.dataset import format_count
from nn.data.examples import Examples
from nn.data.files import File, Line, first_few
from nn.engine.arrays import Array
from nn.text.errors import DigitlabError, TooLarge

SEPARATORS = "\t;|, "
MAX_COLUMNS = 1_100_000  # enough for an image of 1024x1024
CHUNK_CHARACTERS = 2**19
# The columns are judged by a sample of the rows. Of very wide rows, fewer fit into memory.
MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS, MAX_SAMPLE_CELLS = 64, 1000, 2**20
MAX_TOTAL_ROWS = 3
TOTAL_WORD = re.compile(
    r"((grand |sub)?total(s|es|e)?( general)?|sum(a|me)?|mean|average|media|promedio|gesamt):?",
    re.IGNORECASE,
)


def read_csv(file: File, label: str | None) -> Examples:
    """Return the examples in a CSV. `label` is the label's column, if the user named one."""
    table = Table(file)
    columns = table.find_columns(label, needs_label=True)
    assert columns.label is not None
    names = []
    for number, line in table.read_rows():
        names.append(label_name(table.read_cell(number, line, columns.label, columns), number))
    names = clean_names(names, lambda index: f"Row {table.row_numbers[index]}")
    examples = examples_from_arrays(lambda: table.read_pixels(columns.pixels), names, file)
    if table.text_lines:
        count, numbers = format_count(len(table.text_lines), "line"), first_few(table.text_lines)
        examples.passed_over.append(f"{count} of text in {file.path} (line {numbers})")
    if table.total_lines:
        count, numbers = format_count(len(table.total_lines), "row"), first_few(table.total_lines)
        examples.passed_over.append(f"{count} of totals in {file.path} (line {numbers})")
    if columns.unused:
        count, headings = format_count(len(columns.unused), "column"), first_few(columns.unused)
        examples.passed_over.append(f"{count} in {file.path} ({headings})")
    return examples


def read_csv_pixels(file: File, label: str | None) -> Array:
    """Return the pixels of each row of a CSV, which need not have labels."""
    table = Table(file)
    columns = table.find_columns(label, needs_label=False)
    for number, line in table.read_rows():
        table.read_cell(number, line, 0, columns)  # This names a row that is too short or too long.
    return table.read_pixels(columns.pixels)


def label_name(cell: str, line_number: int) -> str:
    """Return the class that a cell names. A spreadsheet may have turned 7 into 7.0."""
    if isinstance(value := cell_value(cell), str):
        return value
    if not value.is_integer():
        raise DigitlabError(f"Row {line_number}: its label, {cell.strip()}, names no class.")
    return str(int(value))


def find_separator(lines: list[Line]) -> str:
    """Return the first separator that some line has enough of to hold an image."""
    for separator in SEPARATORS:
        if any(line.count(separator) >= MIN_PIXELS - 1 for _, line in lines):
            return separator
    raise DigitlabError("It has no row with a label and an image's pixels, such as 784 for 28x28.")


def join_quoted_lines(lines: Iterable[Line], separator: str) -> Iterator[Line]:
    """Yield each row as one line, although a quoted cell may hold line breaks."""
    remaining = iter(lines)
    for number, line in remaining:
        parts = [line]
        if '"' in line and line.count('"') % 2 and separator + '"' in separator + line:
            for _, continuation in remaining:
                parts.append(continuation)
                if continuation.count('"') % 2:
                    break
        yield number, " ".join(parts)


def in_chunks(rows: Iterable[Line]) -> Iterator[list[Line]]:
    """Yield the rows in lists of about CHUNK_CHARACTERS."""
    chunk: list[Line] = []
    size = 0
    for row in rows:
        if size > CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
        chunk.append(row)
        size += len(row[1])
    yield chunk


class Table:
    """The lines of a CSV, sorted into a header, rows of data, remarks and totals.

    The text is several times the size of its images, so it is not kept. Each step reads it again.
    """

    def __init__(self, file: File) -> None:
        self.file = file
        self.separator = find_separator(list(islice(file.read_lines(), 100)))
        self.header: Cells = []
        self.row_numbers: list[int] = []  # the numbers of the lines that hold data
        self.text_lines: list[int] = []  # and of those that hold a title or a remark
        self.total_lines: list[int] = []

        header_line, last_lines = "", deque[str](maxlen=MAX_TOTAL_ROWS)
        for number, line in join_quoted_lines(file.read_lines(), self.separator):
            content = line.strip(self.separator + '" ')
            if not content or line == header_line:  # Joined files repeat their header.
                continue
            separators = content.count(self.separator)
            if separators > MAX_COLUMNS:
                raise TooLarge(f"Row {number} is past the limit of {MAX_COLUMNS:,} columns.")
            if separators < MIN_PIXELS and self.is_remark(line):
                self.text_lines.append(number)
            elif not (self.header or self.row_numbers) and is_header(self.split(line)):
                header_line, self.header = line, self.split(line)
            else:
                self.row_numbers.append(number)
                last_lines.append(line)
        if not self.row_numbers:
            raise DigitlabError("It has no rows of data.")
        self.width = max(line.count(self.separator) + 1 for line in last_lines)
        while len(self.row_numbers) > 1 and last_lines and self.is_total(last_lines.pop()):
            self.total_lines.insert(0, self.row_numbers.pop())

    def read_rows(self, chosen: slice = slice(None)) -> Iterator[Line]:
        """Yield the rows of data, or a slice of them."""
        numbers = set(self.row_numbers[chosen])
        for row in join_quoted_lines(self.file.read_lines(), self.separator):
            if row[0] in numbers:
                yield row

    def split(self, line: str) -> Cells:
        """Return a line's cells, without the empty ones that a spreadsheet leaves at the end."""
        line = line.rstrip(self.separator + " ")
        return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True), [])

    def is_remark(self, line: str) -> bool:
        """Return whether a short line is words. A row that was cut short is still numbers."""
        filled = [cell for cell in self.split(line) if cell]
        numbers = sum(map(is_number, filled))
        return numbers < len(filled) < MIN_PIXELS and numbers <= max(len(filled) / 2, 1)

    def is_total(self, last_line: str) -> bool:
        """Return whether the last row has a word such as "Total" that is in no other row.

        The word alone is not enough, because "sum" may be a class of handwritten symbols.
        """
        word = next((c for c in self.split(last_line) if TOTAL_WORD.fullmatch(c.strip())), None)
        return word is not None and not any(word in line for _, line in self.read_rows(slice(-1)))

    def find_columns(self, label: str | None, needs_label: bool) -> Columns:
        """Return the roles of the columns, judged by a sample of the rows."""
        count = min(max(MAX_SAMPLE_CELLS // self.width, MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS)
        sample = self.read_rows(slice(None, None, 1 + len(self.row_numbers) // count))
        rows = [self.split(line) for _, line in sample]
        return find_columns(self.header, rows, label, needs_label)

    def read_cell(self, number: int, line: str, column: int, columns: Columns) -> str:
        """Return one cell of a row, and refuse a row with too few cells or too many."""
        separator, total = self.separator, columns.total
        is_plain = separator != " " and '"' not in line and line[-1] not in (separator, " ")
        if is_plain and line.count(separator) + 1 == total:  # Splitting every cell off is slow.
            if column < total / 2:
                return line.split(separator, column + 1)[column]
            return line.rsplit(separator, total - column)[1]
        cells = self.split(line)
        if len(cells) <= max(column, *columns.pixels) or any(cells[total:]):
            raise DigitlabError(f"Row {number} has {len(cells)} values, not {total}.")
        return cells[column]

    def read_pixels(self, columns: list[int]) -> Array:
        """Return these columns of every row as an array, and refuse any outside 0 to 255."""
        pixels: Array = np.zeros((len(self.row_numbers), len(columns)), np.uint8)
        start = 0
        for rows in in_chunks(self.read_rows()):
            chunk = self.parse_rows(rows, columns)
            in_range = (chunk.min(axis=1) >= 0) & (chunk.max(axis=1) <= 255)
            if not in_range.all():
                number, _ = rows[in_range.argmin()]
                raise DigitlabError(f"Row {number}: it has a pixel outside 0 to 255.")
            if chunk.dtype.kind == "f" and (chunk != np.floor(chunk)).any():
                pixels = pixels.astype(np.float32, copy=False)  # Only fractions need four bytes.
            pixels[start : start + len(rows)] = chunk
            start += len(rows)
        return pixels

    def parse_rows(self, rows: list[Line], columns: list[int]) -> Array:
        """Return these columns of some rows as numbers. Integers parse twice as fast as floats."""
        lines = [line if self.separator == "," else line.replace(",", ".") for _, line in rows]
        kind = np.float32 if any("." in line for line in lines) else np.int32
        separator = None if self.separator == " " else self.separator
        with suppress(ValueError):
            return np.loadtxt(lines, kind, None, separator, usecols=columns, ndmin=2, quotechar='"')
        # The slow way copes with decimal commas in quotes, and names a broken cell.
        return np.array([self.parse_row(number, line, columns) for number, line in rows])

    def parse_row(self, number: int, line: str, columns: list[int]) -> Array:
        """Return these columns of one row as floats."""
        cells = self.split(line)
        try:
            return np.array([cells[column].replace(",", ".") for column in columns], np.float32)
        except ValueError:
            column = next(column for column in columns if not is_number(cells[column]))
            raise DigitlabError(
                f"Row {number}, column {column + 1}: {cells[column][:20]!r} is not a number."
            ) from None
