"""Read a CSV that has the pixels of one square image in each row, as Kaggle's files do."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from nn.data.arrays import examples_from_arrays
from nn.data.classes import clean_names
from nn.data.columns import MIN_PIXELS, Cells, Columns, find_columns, is_header, is_number
from nn.data.dataset import format_count
from nn.data.examples import Examples
from nn.data.files import File, Line, first_few
from nn.engine.arrays import Array
from nn.text.errors import DigitlabError, TooLarge

SEPARATORS = "\t;|, "
MAX_COLUMNS = 1_100_000  # enough for an image of 1024x1024
ROWS_PER_CHUNK = 1000
SAMPLE_ROWS = 1000  # by which the columns are judged
MAX_TOTAL_ROWS = 3
TOTAL_WORD = re.compile(
    r"((grand |sub)?total(s|es|e)?( general)?|sum(a|me)?|mean|average|media|promedio|gesamt):?",
    re.IGNORECASE,
)


def read_csv(file: File, label: str | None) -> Examples:
    """Return the examples in a CSV. `label` is the label's column, if the user named one."""
    table = Table(file.read_lines())
    columns = table.find_columns(label, needs_label=True)
    assert columns.label is not None
    cells = (label_name(row[columns.label], number) for number, row in table.split_rows(columns))
    names = clean_names(cells, lambda index: f"Row {table.rows[index][0]}")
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
    table = Table(file.read_lines())
    columns = table.find_columns(label, needs_label=False)
    for _ in table.split_rows(columns):  # This names a row that is too short or too long.
        pass
    return table.read_pixels(columns.pixels)


def label_name(cell: str, line_number: int) -> str:
    """Return the class that a cell names. A spreadsheet may have turned 7 into 7.0."""
    if not is_number(cell):
        return cell
    value = float(cell.replace(",", "."))
    if not value.is_integer():
        raise DigitlabError(f"Row {line_number}: its label, {cell.strip()}, names no class.")
    return str(int(value))


def find_separator(lines: list[Line]) -> str:
    """Return the first separator that some line has enough of to hold an image."""
    for separator in SEPARATORS:
        if any(line.count(separator) >= MIN_PIXELS - 1 for _, line in lines[:100]):
            return separator
    raise DigitlabError("It has no row with a label and an image's pixels, such as 784 for 28x28.")


def join_quoted_lines(lines: list[Line], separator: str) -> Iterator[Line]:
    """Yield each row as one line, although a quoted cell may hold line breaks."""
    remaining = iter(lines)
    for number, line in remaining:
        parts = [line]
        if line.count('"') % 2 and separator + '"' in separator + line:
            for _, continuation in remaining:
                parts.append(continuation)
                if continuation.count('"') % 2:
                    break
        yield number, " ".join(parts)


class Table:
    """The lines of a CSV, sorted into a header, rows of data, remarks and totals.

    The rows stay as text, because numpy parses that many times faster than Python splits it.
    """

    def __init__(self, lines: list[Line]) -> None:
        self.separator = find_separator(lines)
        self.header: Cells = []
        self.rows: list[Line] = []
        self.text_lines: list[int] = []  # the numbers of lines that hold a title or a remark
        self.total_lines: list[int] = []

        for number, line in join_quoted_lines(lines, self.separator):
            if not (content := line.strip(self.separator + '" ')):
                continue
            separators = content.count(self.separator)
            if separators > MAX_COLUMNS:
                raise TooLarge(f"Row {number} is past the limit of {MAX_COLUMNS:,} columns.")
            if separators < MIN_PIXELS and self.is_remark(line):
                self.text_lines.append(number)
            else:
                self.rows.append((number, line))
        if self.rows and is_header(self.split(first := self.rows[0][1])):
            self.header = self.split(first)
            self.rows = [row for row in self.rows if row[1] != first]  # Joined files repeat it.
        while (
            len(self.rows) > 1 and len(self.total_lines) < MAX_TOTAL_ROWS and self.ends_in_total()
        ):
            self.total_lines.insert(0, self.rows.pop()[0])
        if not self.rows:
            raise DigitlabError("It has no rows of data.")

    def split(self, line: str) -> Cells:
        """Return a line's cells, without the empty ones that a spreadsheet leaves at the end."""
        line = line.rstrip(self.separator + " ")
        return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True), [])

    def is_remark(self, line: str) -> bool:
        """Return whether a short line is words. A row that was cut short is still numbers."""
        filled = [cell for cell in self.split(line) if cell]
        numbers = sum(map(is_number, filled))
        return numbers < len(filled) < MIN_PIXELS and numbers <= max(len(filled) / 2, 1)

    def ends_in_total(self) -> bool:
        """Return whether the last row has a word such as "Total" that is in no other row.

        The word alone is not enough, because "sum" may be a class of handwritten symbols.
        """
        *others, (_, last) = self.rows
        word = next((c for c in self.split(last) if TOTAL_WORD.fullmatch(c.strip())), None)
        return word is not None and not any(word in line for _, line in others)

    def find_columns(self, label: str | None, needs_label: bool) -> Columns:
        """Return the roles of the columns, judged by a sample of the rows."""
        sample = self.rows[:: 1 + len(self.rows) // SAMPLE_ROWS]
        return find_columns(
            self.header, [self.split(line) for _, line in sample], label, needs_label
        )

    def split_rows(self, columns: Columns) -> Iterator[tuple[int, Cells]]:
        """Yield each row's line number and cells, and refuse a row with too few or too many."""
        needed = max(columns.label or 0, *columns.pixels) + 1
        for number, line in self.rows:
            cells = self.split(line)
            if len(cells) < needed or any(cells[columns.total :]):
                raise DigitlabError(f"Row {number} has {len(cells)} values, not {columns.total}.")
            yield number, cells

    def read_pixels(self, columns: list[int]) -> Array:
        """Return these columns of every row as an array, and refuse a value that is no pixel."""
        chunks = []
        for start in range(0, len(self.rows), ROWS_PER_CHUNK):
            rows = self.rows[start : start + ROWS_PER_CHUNK]
            pixels = self.parse_rows(rows, columns)
            in_range = ((pixels >= 0) & (pixels <= 255)).all(axis=1)
            if not in_range.all():
                number, _ = rows[in_range.argmin()]
                raise DigitlabError(f"Row {number}: it has a pixel outside 0 to 255.")
            as_bytes = pixels.astype(np.uint8)  # Bytes take a quarter of the memory.
            chunks.append(as_bytes if np.array_equal(as_bytes, pixels) else pixels)
        return np.concatenate(chunks)

    def parse_rows(self, rows: list[Line], columns: list[int]) -> Array:
        """Return these columns of some rows as floats."""
        with suppress(ValueError):
            lines = [line for _, line in rows]
            separator = None if self.separator == " " else self.separator
            return np.loadtxt(
                lines, np.float32, None, separator, usecols=columns, ndmin=2, quotechar='"'
            )
        # The slow way copes with decimal commas, and names a broken cell.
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
