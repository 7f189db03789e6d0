"""CSV as Kaggle has it: a label and the pixels of one square image to a row."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from nn.data.arrays import from_arrays
from nn.data.classes import check_names
from nn.data.columns import MIN_PIXELS, Columns, find_columns, is_header, is_number
from nn.data.dataset import counted
from nn.data.examples import Examples
from nn.data.files import File, first_few
from nn.engine.arrays import Array
from nn.text.errors import DigitlabError

Row = tuple[int, str]  # a line's number, and its text

SEPARATORS = "\t;|, "
ROWS_AT_ONCE = 1000
ROWS_TO_JUDGE_BY = 1000


def read_csv(file: File, label: str | None) -> Examples:
    table = Table.of(file.lines())
    sample = [table.cells(line) for _, line in table.rows[:: 1 + len(table) // ROWS_TO_JUDGE_BY]]
    columns = find_columns(table.header, sample, label)
    names = list(table.labels(columns))
    check_names(names, lambda index: f"Row {table.rows[index][0]}")
    examples = from_arrays(lambda: table.pixels(columns), names, file.path.name)
    if table.notes:
        count, numbers = counted(len(table.notes), "line"), first_few(table.notes)
        examples.passed_over.append(f"{count} of text in {file.path} (line {numbers})")
    if columns.unused:
        count, headings = counted(len(columns.unused), "column"), first_few(columns.unused)
        examples.passed_over.append(f"{count} in {file.path} ({headings})")
    return examples


def separator_of(lines: list[Row]) -> str:
    for mark in SEPARATORS:
        if any(line.count(mark) >= MIN_PIXELS - 1 for _, line in lines[:100]):
            return mark
    raise DigitlabError("It has no row with a label and an image's pixels, such as 784 for 28x28.")


def unbroken(lines: list[Row], separator: str) -> Iterator[Row]:
    """A quoted cell may hold line breaks. Its row is joined into one line again."""
    remaining = iter(lines)
    for number, line in remaining:
        has_quoted_cell = '"' in line and separator + '"' in separator + line
        while has_quoted_cell and line.count('"') % 2 and (rest := next(remaining, None)):
            line += " " + rest[1]
        yield number, line


@dataclass
class Table:
    separator: str
    header: list[str]
    rows: list[Row]
    notes: list[int]  # the lines that hold a title or a remark

    @classmethod
    def of(cls, lines: list[Row]) -> "Table":
        table = cls(separator_of(lines), [], [], [])
        for number, line in unbroken(lines, table.separator):
            if not line.strip(table.separator + '" '):
                continue
            if table.is_note(line):
                table.notes.append(number)
            else:
                table.rows.append((number, line))
        if table.rows and is_header(table.cells(first := table.rows[0][1])):
            table.header = table.cells(first)
            table.rows = [row for row in table.rows if row[1] != first]  # Joined files repeat it.
        if not table.rows:
            raise DigitlabError("It has no rows of data.")
        return table

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, line: str) -> list[str]:
        """Less the empty ones that a spreadsheet leaves at the end."""
        line = line.rstrip(self.separator + " ")
        return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True), [])

    def is_note(self, line: str) -> bool:
        """A few words. A row that is cut short still has its numbers, and must not pass for one."""
        if line.strip(self.separator + '" ').count(self.separator) >= MIN_PIXELS:
            return False
        filled = [cell for cell in self.cells(line) if cell]
        numbers = sum(map(is_number, filled))
        return numbers < len(filled) < MIN_PIXELS and numbers <= max(len(filled) / 2, 1)

    def labels(self, columns: Columns) -> Iterator[str]:
        needed = max(columns.label, *columns.pixels) + 1
        for number, line in self.rows:
            cells = self.cells(line)
            if not needed <= len(cells) or any(cells[columns.total :]):
                raise DigitlabError(f"Row {number} has {len(cells)} values, not {columns.total}.")
            name = cells[columns.label].strip()
            if is_number(name):
                value = float(name.replace(",", "."))
                if not value.is_integer():
                    raise DigitlabError(f"Row {number}: its label, {name}, names no class.")
                name = str(int(value))
            yield name

    def pixels(self, columns: Columns) -> Array:
        blocks = (self.rows[at : at + ROWS_AT_ONCE] for at in range(0, len(self), ROWS_AT_ONCE))
        return np.concatenate([self.pixels_in(block, columns.pixels) for block in blocks])

    def pixels_in(self, rows: list[Row], columns: list[int]) -> Array:
        """As bytes if they are whole numbers, which takes a quarter of the memory."""
        pixels = self.numbers(rows, columns)
        in_range = ((pixels >= 0) & (pixels <= 255)).all(axis=1)
        if not in_range.all():
            number, _ = rows[in_range.argmin()]
            raise DigitlabError(f"Row {number}: it has a pixel outside 0 to 255.")
        whole = pixels.astype(np.uint8)
        return whole if np.array_equal(whole, pixels) else pixels

    def numbers(self, rows: list[Row], columns: list[int]) -> Array:
        with suppress(ValueError):
            lines = [line for _, line in rows]
            separator = None if self.separator == " " else self.separator
            return np.loadtxt(
                lines, np.float32, None, separator, usecols=columns, ndmin=2, quotechar='"'
            )
        # Slowly then, to cope with decimal commas, or to name the broken cell.
        return np.array([self.numbers_in(*row, columns) for row in rows])

    def numbers_in(self, number: int, line: str, columns: list[int]) -> Array:
        cells = self.cells(line)
        try:
            return np.array([cells[column].replace(",", ".") for column in columns], np.float32)
        except ValueError:
            column = next(column for column in columns if not is_number(cells[column]))
            raise DigitlabError(
                f"Row {number}, column {column + 1}: {cells[column][:20]!r} is not a number."
            ) from None
