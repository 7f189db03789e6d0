"""CSV files for the page, in the form that the visitor's spreadsheet expects."""

from collections.abc import Iterable

from flask import Blueprint, request

from nn.text.spreadsheet import csv_file, tab_separated
from nn.web.bodies import json_body
from nn.web.language import uses_decimal_comma

routes = Blueprint("spreadsheet", __name__)


@routes.post("/spreadsheet")
def spreadsheet() -> dict[str, str]:
    """Turn the rows of one of the page's figures into CSV, or with `?tabs` into text to paste."""
    rows = json_body(list[list[str | int | float | None]])
    return {"csv": tab_separated(rows) if "tabs" in request.args else csv_for_visitor(rows)}


def csv_for_visitor(rows: Iterable[Iterable[object]]) -> str:
    """Return a CSV file with the delimiter and the decimal sign of the visitor's language."""
    return csv_file(rows, decimal_comma=uses_decimal_comma())
