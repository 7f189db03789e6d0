"""`digitlab train-lines`"""

from pathlib import Path

import click

from nn.cli.options import check_free, data_option, force_option
from nn.store import modelfile


@click.command("train-lines")
@data_option
@click.option(
    "--fonts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of .ttf and .otf files. Without it, Pillow's one font.",
)
@click.option(
    "--from",
    "start",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Start from this line network's weights.",
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True)
@click.option("--steps", type=click.IntRange(min=1), default=22_000, help="Updates to make.")
@click.option("--lr", "learning_rate", type=click.FloatRange(min=0, min_open=True))
@click.option("--threads", type=click.IntRange(1, 64), help="Without it, one a core, up to 4.")
@force_option
def train_lines(
    sources: tuple[str, ...],
    fonts: Path | None,
    start: Path | None,
    out: Path,
    steps: int,
    learning_rate: float | None,
    threads: int | None,
    force: bool,
) -> None:
    """Train the line network, which finds the characters in a number."""
    from nn.data import load
    from nn.synthesis.lines import training as line_training
    from nn.synthesis.lines.typeface import typefaces_in
    from nn.training.progress_bar import run_to_end

    check_free(out, force)
    network = line_training.opened(start) if start else line_training.untrained()
    data, typefaces = load(*sources), typefaces_in(fonts)
    run_to_end(
        line_training.train(network, data, typefaces, steps, learning_rate, threads), network
    )
    modelfile.save(network, out)
    click.echo(f"Saved {out}")
