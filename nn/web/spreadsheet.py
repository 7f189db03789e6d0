"""CSV for the page's figures."""

from flask import Blueprint

from nn.text.spreadsheet import csv_file
from nn.web.bodies import json_body

routes = Blueprint("spreadsheet", __name__)


@routes.post("/spreadsheet")
def spreadsheet() -> dict[str, str]:
    return {"csv": csv_file(json_body(list[list[str | int | float | None]]))}
