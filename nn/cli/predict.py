"""`digitlab predict`"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from nn.store.registry import DEFAULT, open_model
from nn.text.errors import DigitlabError
from nn.text.spreadsheet import csv_line, inert_path

Row = dict[str, Any]  # the API's reply or an error, with its file and perhaps its page

IMAGE_COLUMNS = ("file", "status", "text", "confidence", "error", "page")
NUMBER_COLUMNS = ("file", "line", "text", "confidence", "box", "page")
WORDS = {"empty": "(empty)", "not_a_digit": "(not a digit)"}


@click.command()
@click.argument("files", nargs=-1, metavar="FILE...")
@click.option("--model", default=DEFAULT, help="A name or a file.")
@click.option("--json", "style", flag_value="json", help="Print a JSON object for each image.")
@click.option("--csv", "style", flag_value="csv", help="Print a table.")
@click.option("--by-number", is_flag=True, help="With --csv: a row for each number.")
def predict(files: tuple[str, ...], model: str, style: str | None, by_number: bool) -> None:
    """Read image files, folders of them, or standard input (-).

    A bad file is reported and passed over, and the exit status is then 1.
    """
    from nn.cli.inputs import STANDARD_INPUT, inputs
    from nn.cli.replies import replies

    if by_number and style != "csv":
        raise click.UsageError('--by-number goes with --csv. --json lists them under "numbers".')
    if not files and sys.stdin.isatty():
        raise click.UsageError("Name an image or a folder, or pipe an image in.")
    network, name, failed = open_model(model), Path(model).name.removesuffix(".npz"), False
    if style == "csv":
        click.echo(csv_line(NUMBER_COLUMNS if by_number else IMAGE_COLUMNS))
    for item, result in replies(inputs(files or [STANDARD_INPUT]), network, name):
        row: Row = {"file": click.format_filename(item.name)}
        if item.page:
            row["page"] = item.page
        if isinstance(result, DigitlabError):
            failed, row["error"] = True, str(result)
            click.echo(f"{place(row)}: {result}", err=True)
        else:
            row |= result
        if style == "json":
            click.echo(json.dumps(row))
        elif style == "csv":
            for line in csv_lines(row, by_number):
                click.echo(line)
        elif "error" not in row:
            click.echo(describe(row))
    sys.exit(failed)


def place(row: Row) -> str:
    return f"{row['file']}, page {row['page']}" if "page" in row else row["file"]


def describe(row: Row) -> str:
    answer = WORDS.get(row["status"]) or row["text"].replace("\n", " | ")
    confidence = "" if row["confidence"] is None else f"  {row['confidence']:.1%}"
    doubt = "  (unsure)" if row["status"] == "unsure" else ""
    return f"{place(row)}: {answer}{confidence}{doubt}"


def csv_lines(row: Row, by_number: bool) -> Iterator[str]:
    row = row | {"file": inert_path(row["file"])}
    if not by_number:
        yield csv_line(map(row.get, IMAGE_COLUMNS))
        return
    for number in row.get("numbers", ()):
        cells = row | number | {"box": " ".join(map(str, number["box"]))}
        yield csv_line(map(cells.get, NUMBER_COLUMNS))
