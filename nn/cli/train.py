"""`digitlab train`"""

from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import click

from nn.cli.options import check_free, data_option, force_option
from nn.engine.recipes import RECIPES
from nn.store import modelfile, registry


@click.command()
@click.argument("name", metavar="RECIPE", type=click.Choice(list(RECIPES)))
@data_option
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to save. Without it, under a fresh name in your folder.",
)
@click.option("--epochs", type=click.IntRange(min=1))
@click.option("--batch-size", type=click.IntRange(min=1))
@click.option("--lr", "learning_rate", type=click.FloatRange(min=0, min_open=True))
@click.option("--seed", type=click.IntRange(min=0))
@click.option("--threads", type=click.IntRange(1, 64), help="Without it, one a core, up to 4.")
@force_option
def train(
    name: str,
    sources: tuple[str, ...],
    out: Path | None,
    threads: int | None,
    force: bool,
    **settings: Any,
) -> None:
    """Train RECIPE (classic, quick or cnn) and save the model."""
    from tqdm import tqdm

    from nn.data import load
    from nn.fitting import follow

    recipe = RECIPES[name].replace(**{k: v for k, v in settings.items() if v is not None})
    check_can_save(out or registry.path_for_new(registry.fresh_name(name)), force)
    data, network = load(*sources), recipe.build()
    click.echo(f"Training {name} on {len(data):,} images from {data.name}.", err=True)
    if left_out := int((data.labels >= network.outputs).sum()):
        click.echo(f"{name} has ten outputs, so {left_out:,} non-digits are left out.", err=True)
    if recipe.real_handwriting:
        click.echo("Synthesising handwriting first.", err=True)

    with tqdm(unit=" batches", leave=False, dynamic_ncols=True, disable=None) as bar:
        for progress in follow(recipe, network, data, threads):
            bar.total = progress.steps
            bar.set_postfix_str(f"loss {progress.loss:.3f}", refresh=False)
            bar.update()
            if progress.epoch_done:
                loss = network.about["history"][-1]["loss"]
                bar.write(
                    f"epoch {progress.epoch}/{recipe.epochs}  loss {loss:.4f}  "
                    f"{progress.seconds:.1f} s"
                )
    if out and out.exists() and not force:
        click.echo(f"{out} appeared during training, and is left as it is.", err=True)
        out = None
    path = out or registry.path_for_new(registry.fresh_name(name))
    modelfile.save(network, path)
    click.echo(f"Saved {path}\nTry it: digitlab evaluate {out or path.stem}")


def check_can_save(path: Path, force: bool) -> None:
    """Fail now rather than after the training."""
    check_free(path, force)
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=path.parent).close()
