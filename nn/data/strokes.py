"""Pen strokes, as one JSON drawing to a line."""

from typing import Annotated

import msgspec
import numpy as np

from nn.data.classes import are_digits, check_names
from nn.data.examples import Examples, Images, with_progress
from nn.data.files import File
from nn.engine.arrays import Size
from nn.reading.prepare import prepare
from nn.reading.single import as_input
from nn.synthesis.pen import draw
from nn.text.errors import DigitlabError

MARGIN = 40  # pixels of paper around a drawing of 100

Coordinate = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Stroke = Annotated[list[tuple[Coordinate, Coordinate]], msgspec.Meta(min_length=1)]


class Drawing(msgspec.Struct):
    label: str | int
    strokes: Annotated[list[Stroke], msgspec.Meta(min_length=1)]
    writer: str | int | None = None


def read_strokes(file: File) -> Examples:
    lines = file.lines()
    names, writers, drawings = [], [], []
    for number, line in lines:
        try:
            drawing = msgspec.json.decode(line, type=Drawing)
        except msgspec.DecodeError as error:
            raise DigitlabError(
                f'line {number}: {error}. Each line is one drawing, such as {{"label": "7", '
                '"strokes": [[[0, 0], [6, 0], [2, 9]]]}.'
            ) from None
        names.append(str(drawing.label).strip())
        writers.append("" if drawing.writer is None else str(drawing.writer))
        drawings.append([np.array(stroke, np.float32) for stroke in drawing.strokes])
    if not drawings:
        raise DigitlabError("It has no drawings.")
    check_names(names, lambda index: f"line {lines[index][0]}")

    def images(size: Size) -> Images:
        """/predict takes a digit with all its ink, and any other shape less its stray dots."""
        shapes = map(draw, with_progress(drawings))
        if are_digits(names):
            return Images(np.array([prepare(shape, size) for shape in shapes]))
        return Images(np.array([as_input(np.pad(shape.ink, MARGIN), size) for shape in shapes]))

    return Examples(names, images, writers, drawings)
