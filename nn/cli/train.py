"""`digitlab train` and `digitlab train-lines`: train a network, and save it whatever happens."""

import re
import shlex
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from nn.cli.evaluate import check_unseen
from nn.cli.options import (
    EXISTING_FILE,
    FILE,
    check_not_taken,
    data_option,
    force_option,
    import_option,
    label_option,
    learning_rate_option,
    threads_option,
)
from nn.cli.output import echo
from nn.engine.arrays import DEFAULT_SIZE, Size
from nn.model.network import Network
from nn.model.recipes import RECIPES
from nn.store import modelfile, registry
from nn.store.files import atomic_write, check_writable
from nn.store.limits import check_size
from nn.text.errors import DigitlabError, NotFound
from nn.text.spreadsheet import csv_line
from nn.training import fitting
from nn.training.labels import build_network
from nn.training.progress_bar import run_with_progress_bar

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
# Only these are written, since a model file from elsewhere could have any text as a key.
HISTORY_COLUMNS = ("epoch", "loss", "seconds", "validation_loss", "validation_accuracy")


def parse_size(text: str) -> Size:
    """Return the height and width in a text such as "32" or "32x48"."""
    if not (found := re.fullmatch(r"([1-9]\d{0,2})(?:x([1-9]\d{0,2}))?", text)):
        raise ValueError("A size is one number below 1000, or HEIGHTxWIDTH, such as 32x48.")
    return int(found[1]), int(found[2] or found[1])


@click.command(short_help="Train a model, and save it.")
@click.argument("name", metavar="RECIPE|MODEL")
@data_option
@label_option
@click.option("--size", type=parse_size, metavar="HxW", help="The images' size, if not 28x28.")
@click.option("--from", "start", metavar="MODEL", help="Start RECIPE from this model's weights.")
@click.option("--validation", metavar="SOURCE", help="Measure each epoch on its test part.")
@click.option("--out", type=FILE, help="Where to save. Without it, a fresh name in your folder.")
@click.option("--history", type=FILE, help="Also write each epoch's figures to this CSV file.")
@click.option("--epochs", type=click.IntRange(min=1), metavar="N", help="Passes through the data.")
@click.option("--batch-size", type=click.IntRange(min=1), metavar="N", help="Images per update.")
@learning_rate_option
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="For the random numbers.")
@threads_option
@force_option
@import_option
def train(
    name: str,
    sources: tuple[str, ...],
    label: str | None,
    size: Size | None,
    start: str | None,
    validation: str | None,
    out: Path | None,
    history: Path | None,
    threads: int | None,
    force: bool,
    **options: Any,
) -> None:
    """Train RECIPE (classic, quick or cnn), or go on training MODEL, and save the result."""
    from nn.data import load
    from nn.training.fingerprints import record_fingerprints, share_trained_on

    settings = {setting: value for setting, value in options.items() if value is not None}
    network = load_starting_model(name, start, size)
    size = network.size if network else size or DEFAULT_SIZE
    check_destinations(out, history, force)
    data = load(*sources, label=label, size=size)
    held_out = load(validation, part="test", label=label, size=size) if validation else None
    echo(data.summary(), err=True)

    if network and name not in RECIPES:
        recipe = fitting.recorded_recipe(network).replace(**settings)
    else:
        recipe = fitting.named_recipe(name, len(data), **settings)
    network = network or build_network(recipe, data)
    check_size(network.layers, network.size)
    check_disk_space(network, out)
    if held_out:
        record_fingerprints(network, data.images)  # Training would do so too late for this check.
        echo(f"For validation: {held_out.summary()}", err=True)
        share = share_trained_on(network, held_out.images)
        check_unseen(share, held_out, "or leave out --validation")

    echo(f"Training {name} on {len(data):,} images from {data.name}.", err=True)
    if left_out := len(data) - len(fitting.drop_unlearnable(data, network)):
        echo(f"{name} has ten outputs, so {left_out:,} non-digits are left out.", err=True)
    if recipe.real_handwriting and network.reads_digits:
        echo("Synthesising handwriting first.", err=True)
    run_with_progress_bar(
        fitting.train(network, data, None, recipe, threads, validation=held_out), network
    )

    path = save_model(network, out, force, registry.to_valid_name(recipe.name))
    if history:
        write_history(network, history, force)
    echo(f"Try it: {suggest_command(str(out or path.stem), sources)}")


@click.command("train-lines", short_help="Train the reader's line and mask networks.")
@click.option(
    "--network",
    "name",
    type=click.Choice(["lines", "mask"]),
    default="lines",
    help="The line network, or the mask network that finds the writing for it.",
)
@data_option
@click.option(
    "--fonts", type=FOLDER, help="A folder of .ttf and .otf files. Without it, Pillow's one font."
)
@click.option("--script-fonts", type=FOLDER, help="A folder of fonts that imitate handwriting.")
@click.option("--from", "start", type=EXISTING_FILE, help="Start from this network's weights.")
@click.option("--out", type=FILE, required=True, help="Where to save.")
@click.option("--steps", type=click.IntRange(min=1), default=22_000, help="Updates to make.")
@learning_rate_option
@threads_option
@force_option
def train_lines(
    name: str,
    sources: tuple[str, ...],
    fonts: Path | None,
    script_fonts: Path | None,
    start: Path | None,
    out: Path,
    steps: int,
    learning_rate: float | None,
    threads: int | None,
    force: bool,
) -> None:
    """Train the networks that find the writing, and the characters in a number."""
    from nn.data import load
    from nn.synthesis.lines.typeface import load_typefaces, typefaces_in
    from nn.synthesis.training import TASKS

    check_destinations(out, None, force)
    network = TASKS[name].starting_network(start)
    check_disk_space(network, out)
    material = load(*sources), load_typefaces(fonts), typefaces_in(script_fonts)
    updates = TASKS[name].train(network, *material, steps, learning_rate, threads)
    run_with_progress_bar(updates, network)
    save_model(network, out, force, name)


def load_starting_model(name: str, start: str | None, size: Size | None) -> Network | None:
    """Return the model that training goes on from, or None if it starts from random weights."""
    if name in RECIPES and not start:
        return None
    if start and name not in RECIPES:
        raise DigitlabError(f"--from goes with a recipe: {', '.join(RECIPES)}.")
    try:
        network = registry.load(start or name)
    except NotFound as error:
        raise DigitlabError(f"{error} Recipes: {', '.join(RECIPES)}.") from error
    if size not in (None, network.size):
        raise DigitlabError("A trained model keeps the size of its images. Leave out --size.")
    return network


def model_folder(out: Path | None) -> Path:
    """Return the folder that the model is to be saved in."""
    return registry.models_folder(out.parent if out else None)


def check_destinations(out: Path | None, history: Path | None, force: bool) -> None:
    """Check before training that its files can be written."""
    if out and history and out.resolve() == history.resolve():
        raise DigitlabError("--out and --history need a file each.")
    for path in filter(None, (out, history)):
        check_not_taken(path, force)
    check_writable(model_folder(out))
    if history:
        check_writable(history.parent)


def check_disk_space(network: Network, out: Path | None) -> None:
    """Check before training that the disk has room for the model's weights."""
    folder, needed = model_folder(out), network.vector.nbytes
    disk = shutil.disk_usage(folder)
    if disk.total and disk.free < needed:  # Some network drives report no size at all.
        raise DigitlabError(
            f"The disk that holds {folder} has no room for the model's {needed // 1000 + 1:,} kB. "
            "Free some space, or name a file on another disk with --out."
        )


def save_model(network: Network, out: Path | None, force: bool, stem: str) -> Path:
    """Save a trained model and return its path. If that fails, save it elsewhere and say where."""
    try:
        if out:
            modelfile.save(network, out, replace=force)
        path = out or registry.save_numbered(network, stem)
    except OSError as error:  # The disk has filled up, or the name was taken, during training.
        problem = f"The model could not be saved as {out or stem}: {error.strerror}."
        if rescued := rescue_model(network, stem, problem):
            raise DigitlabError(f"{problem} It is saved as {rescued} instead.") from error
        raise DigitlabError(f"{problem} Your folder and the temporary one failed too.") from error
    echo(f"Saved {path}")
    return path


def rescue_model(network: Network, stem: str, problem: str) -> Path | None:
    """Save in the user's folder, or else the temporary one, or else wherever the user says."""
    with suppress(OSError):
        return registry.save_numbered(network, stem)
    with suppress(OSError):
        return registry.save_numbered(network, stem, Path(tempfile.gettempdir()))
    while sys.stdin.isatty():
        echo(f"{problem} Free some space, or name a folder on another disk.", err=True)
        folder = click.prompt("Save it in", default=".", type=Path, err=True)
        with suppress(OSError):
            return registry.save_numbered(network, stem, folder.expanduser())
    return None


def suggest_command(model: str, sources: tuple[str, ...]) -> str:
    """Return a command with which the user can try a model that was trained on these sources."""
    if sources in (("mnist",), ("starter",)):
        words = ["evaluate", model, *(["--data", "starter"] if "starter" in sources else [])]
    else:  # Other data may have no test part to evaluate on.
        words = ["predict", "IMAGE", "--model", model]
    for path in click.get_current_context().meta["imports"]:
        words += ["--import", str(path)]
    return f"digitlab {shlex.join(words)}"


def write_history(network: Network, path: Path, force: bool) -> None:
    """Write each epoch's figures as a CSV file."""
    columns = [name for name in HISTORY_COLUMNS if any(name in epoch for epoch in network.history)]
    lines = [csv_line(columns), *(csv_line(map(epoch.get, columns)) for epoch in network.history)]
    with atomic_write(path, replace=force) as file:
        file.writelines(f"{line}\r\n".encode() for line in lines)
