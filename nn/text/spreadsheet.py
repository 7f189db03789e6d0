"""CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable

FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)  # A sign alone, as in "-", is text.
SIGNED_NUMBER = re.compile(r"[+-][0-9]*(,[0-9]{3})*[.,]?[0-9]+%?")


def csv_file(rows: Iterable[Iterable[object]]) -> str:
    """Without the byte order mark, Excel garbles a name that is not ASCII."""
    return "\N{BYTE ORDER MARK}" + "".join(f"{csv_line(row)}\r\n" for row in rows)


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    # Its own line ending, "\r\n", is what makes the writer quote a cell with either character.
    csv.writer(line).writerow(map(inert, cells))
    return line.getvalue().removesuffix("\r\n")


def inert(cell: object) -> object:
    """An apostrophe tells a spreadsheet that what follows is no formula."""
    if isinstance(cell, str) and FORMULA.match(cell) and not SIGNED_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def inert_path(path: str) -> str:
    """With ./ before it in place of an apostrophe, a path still leads to its file."""
    return f"./{path}" if FORMULA.match(path) else path
