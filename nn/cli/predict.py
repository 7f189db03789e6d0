"""`digitlab predict`"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from nn.errors import DigitlabError
from nn.store.registry import DEFAULT, open_model

FILES_AT_ONCE = 64
COLUMNS = ("file", "status", "text", "confidence", "error")
WORDS = {"empty": "(empty)", "not_a_digit": "(not a digit)"}


@click.command()
@click.argument("files", nargs=-1, metavar="FILE...")
@click.option("--model", default=DEFAULT, help="A name or a file.")
@click.option("--json", "style", flag_value="json", help="Print a JSON object for each file.")
@click.option("--csv", "style", flag_value="csv", help="Print a table.")
def predict(files: tuple[str, ...], model: str, style: str | None) -> None:
    """Read image files, folders of them, or standard input (-).

    A bad file is reported and passed over, and the exit status is then 1.
    """
    from nn.reading import read_many
    from nn.reading.formats import MOST_BYTES

    if not files and sys.stdin.isatty():
        raise click.UsageError("Name an image or a folder, or pipe an image in.")
    network, names = open_model(model), list(expanded(files or ("-",)))
    table = csv.DictWriter(sys.stdout, COLUMNS, extrasaction="ignore", lineterminator="\n")
    if style == "csv":
        table.writeheader()
    failed = False
    for start in range(0, len(names), FILES_AT_ONCE):
        some = names[start : start + FILES_AT_ONCE]
        sources = [sys.stdin.buffer.read(MOST_BYTES + 1) if n == "-" else n for n in some]
        for name, result in zip(some, read_many(sources, network), strict=True):
            row: dict[str, Any] = {"file": click.format_filename(name)}
            if isinstance(result, DigitlabError):
                failed, row["error"] = True, str(result)
                click.echo(f"{row['file']}: {result}", err=True)
            else:
                row |= result.as_dict(Path(model).name.removesuffix(".npz"))
            if style == "json":
                click.echo(json.dumps(row))
            elif style == "csv":
                table.writerow(row | {"file": spreadsheet_text(row["file"])})
            elif "error" not in row:
                click.echo(describe(row))
    sys.exit(failed)


def expanded(names: tuple[str, ...]) -> Iterator[str]:
    """Each folder replaced by the images in it, at any depth."""
    from nn.reading.decode import SUFFIXES

    for name in names:
        if name == "-" or not Path(name).is_dir():
            yield name
            continue
        # Formats that cannot be read are taken too, so that they are reported and not missed.
        wanted = (*SUFFIXES, ".heic", ".heif", ".avif")
        inside = sorted(path for path in Path(name).rglob("[!.]*") if path.suffix.lower() in wanted)
        if not inside:
            yield name
        yield from map(str, inside)


def describe(row: dict[str, Any]) -> str:
    answer = WORDS.get(row["status"]) or row["text"].replace("\n", " / ")
    confidence = "" if row["confidence"] is None else f"  {row['confidence']:.1%}"
    return f"{row['file']}: {answer}{confidence}"


def spreadsheet_text(path: str) -> str:
    """The same path, written so that no spreadsheet takes it for a formula."""
    return f"./{path}" if path != "-" and path.startswith(tuple("=+-@\t\r")) else path
