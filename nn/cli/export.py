"""`digitlab export`: write a model as ONNX, for other runtimes."""

from pathlib import Path

import click

from nn.cli.options import FILE, check_not_taken, force_option
from nn.cli.output import echo
from nn.model.inputs import format_names
from nn.store.files import atomic_write
from nn.store.registry import open_model


@click.command()
@click.argument("model")
@click.argument("out", metavar="FILE.onnx", type=FILE)
@force_option
def export(model: str, out: Path, force: bool) -> None:
    """Write MODEL, a name or a file, as ONNX."""
    try:
        from nn.store.onnx_export import to_onnx
    except ModuleNotFoundError as error:
        raise click.ClickException("Exporting needs the onnx extra: pip install onnx") from error
    check_not_taken(out, force)
    network = open_model(model)
    graph = to_onnx(network)
    with atomic_write(out, replace=force) as file:
        file.write(graph.SerializeToString())
    shape = "height, width" if network.is_fully_convolutional else "{}, {}".format(*network.size)
    echo(f"Saved {out}. It takes float32 images, (batch, 1, {shape}), from 0 to 1.")
    echo(f"Its metadata names the classes: {format_names(network.classes)}.")
