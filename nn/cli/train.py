"""`digitlab train`"""

import csv
import io
import re
import shlex
from pathlib import Path
from typing import Any

import click

from nn.cli.options import check_free, data_option, force_option, label_option
from nn.engine.arrays import DEFAULT_SIZE, Size
from nn.model.network import Network
from nn.model.recipes import RECIPES
from nn.store import modelfile, registry
from nn.store.files import check_writable, home, written_whole
from nn.text.errors import DigitlabError, NotFound
from nn.training import fitting
from nn.training.labels import network_for
from nn.training.progress_bar import run_to_end

FILE = click.Path(dir_okay=False, path_type=Path)


def parse_size(text: str) -> Size:
    if not (found := re.fullmatch(r"([1-9]\d{0,2})(?:x([1-9]\d{0,2}))?", text)):
        raise ValueError("A size is one number below 1000, or HEIGHTxWIDTH, such as 32x48.")
    return int(found[1]), int(found[2] or found[1])


@click.command()
@click.argument("name", metavar="RECIPE|MODEL")
@data_option
@label_option
@click.option("--size", type=parse_size, metavar="HxW", help="Of the images. Without it, 28x28.")
@click.option("--from", "start", metavar="MODEL", help="Start RECIPE from this model's weights.")
@click.option("--validation", metavar="SOURCE", help="Measure each epoch on its test part.")
@click.option("--out", type=FILE, help="Where to save. Without it, a fresh name in your folder.")
@click.option("--history", type=FILE, help="Also write each epoch's figures to this CSV file.")
@click.option("--epochs", type=click.IntRange(min=1))
@click.option("--batch-size", type=click.IntRange(min=1))
@click.option("--lr", "learning_rate", type=click.FloatRange(min=0, min_open=True))
@click.option("--seed", type=click.IntRange(min=0))
@click.option("--threads", type=click.IntRange(1, 64), help="Without it, one a core, up to 4.")
@force_option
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

    settings = {setting: value for setting, value in options.items() if value is not None}
    network = starting_point(name, start, size)
    size = network.size if network else size or DEFAULT_SIZE
    check_can_save(out, history, force)
    data = load(*sources, label=label, size=size)
    held_out = load(validation, part="test", label=label, size=size) if validation else None
    click.echo(data.summary(), err=True)
    if held_out:
        click.echo(f"For validation: {held_out.summary()}", err=True)

    if network and name not in RECIPES:
        recipe = fitting.recorded_recipe(network).replace(**settings)
    else:
        recipe = fitting.named_recipe(name, len(data), **settings)
    network = network or network_for(recipe, data)
    modelfile.check_size(network.layers, network.size)
    click.echo(f"Training {name} on {len(data):,} images from {data.name}.", err=True)
    if left_out := len(data) - len(fitting.learnable(data, network)):
        click.echo(f"{name} has ten outputs, so {left_out:,} non-digits are left out.", err=True)
    if recipe.real_handwriting and network.reads_digits:
        click.echo("Synthesising handwriting first.", err=True)
    run_to_end(fitting.train(network, data, None, recipe, threads, validation=held_out), network)

    path = save(network, out, force, registry.fit_name(recipe.name))
    click.echo(f"Saved {path}")
    if history:
        write_history(network, history, force)
    model = str(out) if path == out else path.stem
    if sources in (("mnist",), ("starter",)):
        words = ["evaluate", model, *(["--data", "starter"] if "starter" in sources else [])]
    else:  # It may have no test part, and a score on the training images would only flatter.
        words = ["predict", "IMAGE", "--model", model]
    click.echo(f"Try it: digitlab {shlex.join(words)}")


def starting_point(name: str, start: str | None, size: Size | None) -> Network | None:
    """The model to go on from, if there is one."""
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


def check_can_save(out: Path | None, history: Path | None, force: bool) -> None:
    """Fail now rather than after the training."""
    if out and history and out.resolve() == history.resolve():
        raise DigitlabError("--out and --history need a file each.")
    for path in filter(None, (out, history)):
        check_free(path, force)
        check_writable(path.parent)
    if not out:
        check_writable(home() / "models")


def save(network: Network, out: Path | None, force: bool, stem: str) -> Path:
    if out:
        try:
            modelfile.save(network, out, replace=force)
            return out
        except FileExistsError:
            click.echo(f"{out} appeared during training, and is left as it is.", err=True)
    return registry.save_fresh(network, stem)


def write_history(network: Network, path: Path, force: bool) -> None:
    # Only these columns: a model file from elsewhere could hold any text as a key.
    known = ("epoch", "loss", "seconds", "validation_loss", "validation_accuracy")
    columns = [name for name in known if any(name in epoch for epoch in network.history)]
    writer = csv.DictWriter(text := io.StringIO(), columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(network.history)
    with written_whole(path, replace=force) as file:
        file.write(text.getvalue().encode())
