"""`digitlab evaluate`"""

import json

import click

from nn import evaluation
from nn.cli.options import data_option
from nn.store.registry import open_model

HEADINGS = (*"0123456789", "other")


@click.command()
@click.argument("model")
@data_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def evaluate(model: str, sources: tuple[str, ...], as_json: bool) -> None:
    """Measure MODEL, a name or a file, on test data."""
    from nn.data import load

    network, data = open_model(model), load(*sources, part="test")
    report = evaluation.evaluate(network, data.images, data.labels).as_dict()
    if as_json:
        click.echo(json.dumps(report | {"model": model, "data": data.name}))
        return
    click.echo(f"{model} is right on {report['accuracy']:.2%} of {len(data):,} from {data.name}.")
    click.echo("\nThe confusion matrix has a row for each label, and a column for each answer.\n")
    headings = HEADINGS[: len(report["confusion"])]
    click.echo(" " * 5 + "".join(f"{heading:>6}" for heading in headings) + "  accuracy")
    for label, row, share in zip(headings, report["confusion"], report["per_digit"], strict=True):
        if share is not None:
            click.echo(f"{label:>5}" + "".join(f"{n or '.':>6}" for n in row) + f"{share:>10.2%}")
