"""The options that several commands share."""

from pathlib import Path

import click

from nn.text.errors import DigitlabError

FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def import_files(context: click.Context, _option: click.Parameter, paths: tuple[Path, ...]) -> None:
    """Run the user's Python files, here and in any worker process that starts later."""
    context.meta["imports"] = paths
    if not paths:
        return
    from nn.speed.workers import import_user_file

    for path in paths:
        import_user_file(path)


import_option = click.option(
    "--import",
    type=EXISTING_FILE,
    multiple=True,
    metavar="FILE.py",
    callback=import_files,
    expose_value=False,
    help="Run this file first, to make your own layers and optimisers known. Repeatable.",
)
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
learning_rate_option = click.option(
    "--lr",
    "learning_rate",
    type=click.FloatRange(min=0, min_open=True),
    metavar="X",
    help="The learning rate.",
)
threads_option = click.option(
    "--threads", type=click.IntRange(1, 64), metavar="N", help="Without it, one a core, up to 4."
)
force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")


def check_not_taken(path: Path, force: bool) -> None:
    """Refuse to overwrite a file, unless the user said --force."""
    if (path.exists() or path.is_symlink()) and not force:
        raise DigitlabError(f"{path} exists. Choose another name, or replace it with --force.")
