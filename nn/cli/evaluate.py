"""`digitlab evaluate`"""

import json
from typing import Any

import click

from nn.cli.options import data_option, label_option
from nn.model.digits import CLASS_NAMES, OTHER
from nn.store.registry import open_model
from nn.training import evaluation

MAX_COLUMNS = 30


@click.command()
@click.argument("model")
@data_option
@label_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def evaluate(model: str, sources: tuple[str, ...], label: str | None, as_json: bool) -> None:
    """Measure MODEL, a name or a file, on test data."""
    from nn.data import load

    network = open_model(model)
    data = load(*sources, part="test", label=label, size=network.size)
    click.echo(data.summary(), err=True)
    report = evaluation.evaluate(network, data).as_dict()
    if as_json:
        click.echo(json.dumps(report | {"model": model, "data": data.name}))
        return
    click.echo(f"{model} is right on {report['accuracy']:.2%} of {len(data):,} from {data.name}.")
    click.echo("\n".join(table(report)))


def table(report: dict[str, Any]) -> list[str]:
    """Each class's accuracy, beside the confusion matrix if that is narrow enough to read."""
    names = ["other" if name == CLASS_NAMES[OTHER] else name for name in report["classes"]]
    first = max(5, *map(len, names))
    widths = [max(6, len(name) + 1) for name in names] if len(names) <= MAX_COLUMNS else []

    def line(name: str, cells: list[Any], accuracy: str) -> str:
        shown = (f"{cell or '.':>{width}}" for cell, width in zip(cells, widths, strict=False))
        return f"{name:>{first}}{''.join(shown)}{accuracy:>10}"

    rows = zip(names, report["confusion"], report["per_class"], strict=True)
    return [
        "\nThe confusion matrix has a row for each label, and a column for each answer.\n"
        if widths
        else "\nThe confusion matrix is too wide to show. --json has it.\n",
        line("", names, "accuracy"),
        *(line(name, row, f"{right:.2%}") for name, row, right in rows if right is not None),
    ]
