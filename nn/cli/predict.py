"""`digitlab predict`: read images, and print the answers as text, JSON or CSV."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from nn.cli.options import import_option, label_option
from nn.cli.output import echo, escape
from nn.store.limits import check_classifier
from nn.store.registry import DEFAULT, open_model
from nn.text.errors import DigitlabError
from nn.text.spreadsheet import csv_line, inert_path

Record = dict[str, Any]  # the API's reply or an error, with its file and perhaps its page or row

IMAGE_COLUMNS = ("file", "status", "text", "confidence", "error", "page")
NUMBER_COLUMNS = ("file", "line", "text", "confidence", "box", "page")
TABLE_COLUMNS = ("file", "page", "table", "row", "check")
STATUS_WORDS = {"empty": "(empty)", "not_a_digit": "(not a digit)"}


@click.command()
@click.argument("files", nargs=-1, metavar="FILE...")
@click.option("--model", default=DEFAULT, help="A name or a file.")
@click.option("--json", "style", flag_value="json", help="Print a JSON object for each image.")
@click.option("--csv", "style", flag_value="csv", help="Print a row for each image.")
@click.option("--table", "style", flag_value="table", help="Print the tables' cells as CSV.")
@click.option("--by-number", is_flag=True, help="With --csv: a row for each number.")
@label_option
@import_option
def predict(
    files: tuple[str, ...], model: str, style: str | None, by_number: bool, label: str | None
) -> None:
    """Read images and PDFs, folders of them, the rows of a CSV or npz, or standard input (-).

    A bad file is reported and passed over, and the exit status is then 1.
    """
    from nn.cli.inputs import STANDARD_INPUT, has_rows, read_arguments

    if by_number and style != "csv":
        raise click.UsageError('--by-number goes with --csv. --json lists them under "numbers".')
    if not files and sys.stdin.isatty():
        raise click.UsageError("Name an image or a folder, or pipe an image in.")
    network, model_name = open_model(model), Path(model).name.removesuffix(".npz")
    check_classifier(network)
    columns: list[str] = [*(NUMBER_COLUMNS if by_number else IMAGE_COLUMNS)]
    if any(map(has_rows, files)):
        columns.append("row")
    if style == "csv":
        echo(csv_line(columns))

    failed, table_rows = False, []
    for item, reply in read_arguments(files or [STANDARD_INPUT], network, model_name, label):
        place = {"file": click.format_filename(item.name), "page": item.page, "row": item.row}
        record: Record = {key: value for key, value in place.items() if value is not None}
        if isinstance(reply, DigitlabError):
            failed, record["error"] = True, str(reply)
            echo(escape(f"{describe_place(record)}: {reply}"), err=True)
        else:
            record |= reply
        if style == "json":
            echo(json.dumps(record))
        elif style == "csv":
            print_csv(csv_lines(record, columns, by_number))
        elif style == "table":
            table_rows += rows_of_tables(record)
            if record.get("tables") == []:
                echo(escape(f"{describe_place(record)}: no ruled table was found."), err=True)
        elif "error" not in record:
            echo(escape(describe(record)))
    if style == "table":
        print_csv(table_lines(table_rows))
    sys.exit(failed)


def print_csv(lines: Iterable[str]) -> None:
    """Print lines of CSV. In a file, a quoted cell may keep the line breaks and tabs of a name."""
    for line in lines:
        echo(line, keep="\n" if sys.stdout.isatty() else "\n\r\t")


def describe_place(record: Record) -> str:
    """Return where an image came from, as in "fax.tif, page 2"."""
    within = (f"{key} {record[key]}" for key in ("page", "row") if key in record)
    return ", ".join([record["file"], *within])


def describe(record: Record) -> str:
    """Return the line of text for one image's answer."""
    answer = STATUS_WORDS.get(record["status"]) or record["text"].replace("\n", " | ")
    confidence = "" if record["confidence"] is None else f"  {record['confidence']:.1%}"
    doubt = "  (unsure)" if record["status"] == "unsure" else ""
    return f"{describe_place(record)}: {answer}{confidence}{doubt}"


def csv_lines(record: Record, columns: Sequence[str], by_number: bool) -> Iterator[str]:
    """Yield the CSV row for one image, or one row for each number in it."""
    record = record | {"file": inert_path(record["file"])}
    if not by_number:
        yield csv_line(map(record.get, columns))
        return
    for number in record.get("numbers", ()):
        cells = record | number | {"box": " ".join(map(str, number["box"]))}
        yield csv_line(map(cells.get, columns))


def rows_of_tables(record: Record) -> list[list[object]]:
    """Return each row of an image's tables: TABLE_COLUMNS, and then its cells."""
    from nn.reading.result import MIN_OK_CONFIDENCE

    rows = []
    for table_number, table in enumerate(record.get("tables", ()), start=1):
        for row_number, cells in enumerate(table["rows"], start=1):
            check = (
                str(n)
                for n, cell in enumerate(cells, start=1)
                if cell["confidence"] < MIN_OK_CONFIDENCE
            )
            place = inert_path(record["file"]), record.get("page", 1), table_number, row_number
            rows.append([*place, " ".join(check), *(cell["text"] for cell in cells)])
    return rows


def table_lines(rows: list[list[object]]) -> Iterator[str]:
    """Yield a header and the rows, all as wide as the widest, as programs that read CSV expect."""
    width = max(map(len, rows), default=len(TABLE_COLUMNS))
    yield csv_line([*TABLE_COLUMNS, *range(1, width - len(TABLE_COLUMNS) + 1)])
    for row in rows:
        yield csv_line(row + [""] * (width - len(row)))
