"""`digitlab export`"""

from pathlib import Path

import click

from nn.cli.options import check_free, force_option
from nn.store.files import written_whole
from nn.store.registry import open_model


@click.command()
@click.argument("model")
@click.argument("out", metavar="FILE.onnx", type=click.Path(dir_okay=False, path_type=Path))
@force_option
def export(model: str, out: Path, force: bool) -> None:
    """Write MODEL, a name or a file, as ONNX."""
    try:
        from nn.store.onnx_export import to_onnx
    except ModuleNotFoundError as error:
        raise click.ClickException("Exporting needs the onnx extra: pip install onnx") from error
    check_free(out, force)
    graph = to_onnx(open_model(model))
    with written_whole(out) as file:
        file.write(graph.SerializeToString())
    click.echo(f"Saved {out}. It takes float32 images, (batch, 1, 28, 28), from 0 to 1.")
