"""Options that several commands share."""

from pathlib import Path

import click

from nn.text.errors import DigitlabError

data_option = click.option(
    "--data",
    "sources",
    multiple=True,
    default=["mnist"],
    metavar="SOURCE",
    help="A path, 'mnist' or 'starter'. Repeat it to use several.",
)
label_option = click.option(
    "--label", metavar="COLUMN", help="A CSV's label column: its name, or its number from 1."
)
force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")


def check_free(path: Path, force: bool) -> None:
    if (path.exists() or path.is_symlink()) and not force:
        raise DigitlabError(f"{path} exists. Choose another name, or replace it with --force.")
