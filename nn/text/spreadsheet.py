"""Write CSV in which users' text stays text, and never becomes a spreadsheet's formula."""

import csv
import io
import re
from collections.abc import Iterable

# The quantifiers with a "+" after them never give characters back, so matching takes linear time.
FORMULA = re.compile(r"\s*+[=+\-@].|[\t\r]", re.DOTALL)  # A sign alone, as in "-", is text.
SIGNED_NUMBER = re.compile(r"[+-][0-9]*+(?:,[0-9]{3}(?![0-9]))*+(?:[.,][0-9]++)?(?<=[0-9])%?")
# A spreadsheet that expects the other delimiter splits a cell there, whether it is quoted or not.
INNER_FORMULA = {
    ",": re.compile(r';(?=[\s"]*+[=+\-@])'),
    ";": re.compile(r',(?=[\s"]*+[=+\-@])'),
}


def csv_file(rows: Iterable[Iterable[object]], *, decimal_comma: bool = False) -> str:
    """Return the text of a CSV file for Excel, which needs the byte order mark to read UTF-8."""
    lines = (csv_line(row, decimal_comma=decimal_comma) + "\r\n" for row in rows)
    return "\N{BYTE ORDER MARK}" + "".join(lines)


def csv_line(cells: Iterable[object], *, decimal_comma: bool = False) -> str:
    """Return one row of CSV, without a line ending.

    With `decimal_comma` the row is as Excel expects it in Spain: `0,5;2` in place of `0.5,2`.
    """
    delimiter = ";" if decimal_comma else ","

    def format_cell(cell: object) -> object:
        if isinstance(cell, float) and decimal_comma:
            return str(cell).replace(".", ",")
        return escape_formulas(cell, delimiter) if isinstance(cell, str) else cell

    line = io.StringIO()
    # The writer quotes a cell with "\r" or "\n" only if these are in its line ending.
    csv.writer(line, delimiter=delimiter).writerow(map(format_cell, cells))
    return line.getvalue().removesuffix("\r\n")


def tab_separated(rows: Iterable[Iterable[object]]) -> str:
    """Return the rows as text that a spreadsheet splits into cells when it is pasted."""
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(
        [escape_formulas(cell, ",") if isinstance(cell, str) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def escape_formulas(text: str, delimiter: str) -> str:
    """Put an apostrophe before each formula, which tells a spreadsheet to show it as text."""
    text = INNER_FORMULA[delimiter].sub(r"\g<0>'", text)
    return f"'{text}" if FORMULA.match(text) and not SIGNED_NUMBER.fullmatch(text) else text


def inert_path(path: str) -> str:
    """Put ./ before a path that looks like a formula. Unlike an apostrophe, that keeps it valid."""
    return f"./{path}" if FORMULA.match(path) else path
