"""`digitlab evaluate`: measure a model on images that it has not been trained on."""

import json
import re
from typing import TYPE_CHECKING, Any

import click

from nn.cli.options import data_option, import_option, label_option
from nn.cli.output import echo, escape
from nn.model.digits import CLASS_NAMES, OTHER
from nn.model.network import Network
from nn.store.registry import open_model
from nn.text.errors import DigitlabError
from nn.training import evaluation

if TYPE_CHECKING:
    from nn.data import Dataset

MAX_COLUMNS = 30
MAX_SHARE_TRAINED_ON = 0.1  # Honest test sets do hold the odd duplicate of a training image.


@click.command()
@click.argument("model")
@data_option
@label_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--training-accuracy",
    is_flag=True,
    help="Accept images that the model was trained on. The result is then no test.",
)
@import_option
def evaluate(
    model: str, sources: tuple[str, ...], label: str | None, as_json: bool, training_accuracy: bool
) -> None:
    """Measure MODEL, a name or a file, on test data."""
    from nn.data import load
    from nn.training.fingerprints import share_trained_on

    network = open_model(model)
    data = load(*sources, part="test", label=label, size=network.size)
    echo(data.summary(), err=True)
    share = share_trained_on(network, data.images)
    if not training_accuracy:
        check_unseen(share, data, "or say --training-accuracy to measure on these all the same")
    report = evaluation.evaluate(network, data).as_dict()
    caveat = describe_overlap(share, network, data)
    if as_json:
        echo(json.dumps(report | {"model": model, "data": data.name, "trained_on": share}))
    else:
        echo(f"{model} is right on {report['accuracy']:.2%} of {len(data):,} from {data.name}.")
    if caveat:
        echo(caveat, err=as_json)
    if not as_json:
        echo("\n".join(confusion_table(report)))


def check_unseen(share: float | None, data: "Dataset", alternative: str) -> None:
    """Refuse data as a test if too large a `share` of it is training images."""
    if share and share > MAX_SHARE_TRAINED_ON:
        raise DigitlabError(
            f"{describe_share(share).capitalize()} of the images from {data.name} are training "
            "images of this model, so a score on them would be no test. Give it new images, such "
            f"as a part named 'test' that is kept out of training, {alternative}."
        )


def describe_share(share: float) -> str:
    """Return an estimated share in words."""
    return "all" if share == 1 else f"about {max(share, 0.01):.0%}"


def describe_overlap(share: float | None, network: Network, data: "Dataset") -> str:
    """Return what the user must know about training images among the data, if anything."""
    if share:
        verdict = (
            "This is no test" if share > MAX_SHARE_TRAINED_ON else "The score is a little high"
        )
        return f"{verdict}: {describe_share(share)} of these are training images of the model."
    # A model without fingerprints has only its data's name, which new images may share.
    trained_on = re.split(r" \+ |, then ", network.about.get("data", ""))
    names = [name for name in data.unsplit_sources if name in trained_on]
    if share is None and names:
        return (
            f"This may be no test: {names[0]} has no test part, and the model was trained on data "
            "of that name."
        )
    return ""


def confusion_table(report: dict[str, Any]) -> list[str]:
    """Return each class's accuracy, beside the confusion matrix if that is narrow enough."""
    names = ["other" if name == CLASS_NAMES[OTHER] else escape(name) for name in report["classes"]]
    name_width = max(5, *map(len, names))
    widths = [max(6, len(name) + 1) for name in names] if len(names) <= MAX_COLUMNS else []

    def format_row(name: str, cells: list[Any], accuracy: str) -> str:
        padded = (f"{cell or '.':>{width}}" for cell, width in zip(cells, widths, strict=False))
        return f"{name:>{name_width}}{''.join(padded)}{accuracy:>10}"

    rows = zip(names, report["confusion"], report["per_class"], strict=True)
    return [
        "\nThe confusion matrix has a row for each label, and a column for each answer.\n"
        if widths
        else "\nThe confusion matrix is too wide to show. --json has it.\n",
        format_row("", names, "accuracy"),
        *(format_row(name, row, f"{right:.2%}") for name, row, right in rows if right is not None),
    ]
