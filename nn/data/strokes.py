"""Read pen strokes, stored as one JSON drawing to a line, and draw them as ink."""

from typing import Annotated

import msgspec
import numpy as np
from PIL import Image, ImageDraw

from nn.data.classes import are_digits, clean_names
from nn.data.dataset import Strokes
from nn.data.examples import Examples, Images, with_progress
from nn.data.files import File
from nn.engine.arrays import Size
from nn.reading.components import Component
from nn.reading.prepare import prepare
from nn.reading.single import as_input
from nn.text.errors import DigitlabError

MARGIN = 40  # pixels of paper around a drawing of 100

Coordinate = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Stroke = Annotated[list[tuple[Coordinate, Coordinate]], msgspec.Meta(min_length=1)]


class Drawing(msgspec.Struct):
    """One line of a stroke file."""

    label: str | int
    strokes: Annotated[list[Stroke], msgspec.Meta(min_length=1)]
    writer: str | int | None = None


def read_strokes(file: File) -> Examples:
    """Return the examples in a .jsonl file."""
    numbers, names, writers, drawings = [], [], [], []
    for number, line in file.read_lines():
        try:
            drawing = msgspec.json.decode(line, type=Drawing)
        except msgspec.DecodeError as error:
            raise DigitlabError(
                f'line {number}: {error}. Each line is one drawing, such as {{"label": "7", '
                '"strokes": [[[0, 0], [6, 0], [2, 9]]]}.'
            ) from None
        numbers.append(number)
        names.append(str(drawing.label))
        writers.append("" if drawing.writer is None else str(drawing.writer))
        drawings.append([np.array(stroke, np.float32) for stroke in drawing.strokes])
    if not drawings:
        raise DigitlabError("It has no drawings.")
    names = clean_names(names, lambda index: f"line {numbers[index]}", "Save the file as UTF-8.")

    def load_images(size: Size) -> Images:
        # As in /predict, a digit keeps all its ink, and any other shape loses its stray dots.
        shapes = map(draw_strokes, with_progress(drawings))
        if are_digits(names):
            return Images(np.array([prepare(shape, size) for shape in shapes]))
        return Images(np.array([as_input(np.pad(shape.ink, MARGIN), size) for shape in shapes]))

    return Examples(names, load_images, writers, drawings)


def normalise(strokes: Strokes) -> Strokes:
    """Return the strokes moved to the origin, and scaled so that their longer side is 1."""
    points = np.concatenate(strokes)
    corner, size = points.min(axis=0), max(float(np.ptp(points, axis=0).max()), 1e-6)
    return [(stroke - corner) / size for stroke in strokes]


def draw_strokes(strokes: Strokes, pen: float = 0.07, size: int = 100) -> Component:
    """Return the strokes as ink, `size` pixels large, with lines that are `pen` times as wide."""
    width = max(round(pen * size), 1)
    radius, margin = (width - 1) / 2, width + 1
    image = Image.new("L", (size + 2 * margin, size + 2 * margin))
    canvas = ImageDraw.Draw(image)
    for stroke in normalise(strokes):
        points = (stroke * size + margin).tolist()
        canvas.line([*points, points[-1]], fill=255, width=width)
        for point in points if width > 2 else ():  # Round the ends and the corners.
            canvas.circle(point, radius, fill=255)
    return Component(np.asarray(image.crop(image.getbbox())), 0, 0)
