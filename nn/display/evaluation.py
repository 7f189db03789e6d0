"""An evaluation as its confusion matrix."""

from xml.etree.ElementTree import Element

import numpy as np
from PIL import ImageColor

from nn.data.dataset import format_count
from nn.display.tags import BLUE, LEFT, ORANGE, RIGHT, grid, heading, tag, truncation_note
from nn.training.evaluation import Evaluation

MAX_CLASSES = 30
CENTRE = "text-align:center"


def show_evaluation(evaluation: Evaluation) -> list[Element]:
    """Show the confusion matrix of the classes with the most mistakes."""
    confusion, classes = evaluation.confusion, evaluation.classes
    mistakes = confusion - np.diag(confusion.diagonal())
    involved, worst = mistakes.sum(axis=0) + mistakes.sum(axis=1), mistakes.max()
    shown = np.sort(np.argsort(-involved, kind="stable")[:MAX_CLASSES])

    def row(label: int) -> Element:
        counts, total = confusion[label], confusion[label].sum()
        # Mistakes have a scale of their own. Beside the right answers they would all be pale.
        cells = [
            shaded_cell(counts[answer], *((total, BLUE) if answer == label else (worst, ORANGE)))
            for answer in shown
        ]
        right = tag("td", f"{counts[label] / total:.1%}" if total else "", style=RIGHT)
        return tag("tr", tag("th", classes[label], style=LEFT), *cells, right)

    answers = (tag("th", classes[answer], style=CENTRE) for answer in shown)
    head = tag("tr", tag("th", "label ↓ answer →", style=LEFT), *answers, tag("th", "right"))
    images = format_count(len(evaluation.labels), "image")
    wrong = format_count(mistakes.sum(), "mistake")
    return [
        heading("Evaluation", f"{evaluation.accuracy:.2%} right, with {wrong} in {images}"),
        grid([head], list(map(row, shown))),
        *truncation_note(len(shown), len(classes), "classes with the most mistakes"),
    ]


def shaded_cell(count: int, most: int, colour: str) -> Element:
    """Return a cell of the matrix. Its shade is translucent, so any theme's text can be read."""
    if not count:
        return tag("td", "·", style=CENTRE)
    red, green, blue = ImageColor.getrgb(colour)[:3]
    shade = f"rgba({red},{green},{blue},{0.1 + 0.5 * count / most:.2f})"
    return tag("td", f"{count:,}", style=f"{CENTRE};background-color:{shade}")
