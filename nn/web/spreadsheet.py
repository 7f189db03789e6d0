"""CSV files for the page, in the form that the visitor's spreadsheet expects."""

from collections.abc import Iterable

from flask import Blueprint

from nn.text.spreadsheet import csv_file
from nn.web.bodies import json_body
from nn.web.language import uses_decimal_comma

routes = Blueprint("spreadsheet", __name__)


@routes.post("/spreadsheet")
def spreadsheet() -> dict[str, str]:
    """Turn the rows of one of the page's figures into CSV."""
    return {"csv": csv_for_visitor(json_body(list[list[str | int | float | None]]))}


def csv_for_visitor(rows: Iterable[Iterable[object]]) -> str:
    """Return a CSV file with the delimiter and the decimal sign of the visitor's language."""
    return csv_file(rows, decimal_comma=uses_decimal_comma())
