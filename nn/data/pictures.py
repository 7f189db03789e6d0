"""Sources that have to be drawn or decoded: image files, stroke files and fonts."""

import io
import re
from dataclasses import replace
from typing import Annotated

import msgspec
import numpy as np
from PIL import ImageFont

from nn.data.dataset import Dataset
from nn.data.files import Entry, blaming
from nn.data.synthesis.pen import draw
from nn.data.synthesis.printed import printed
from nn.digits import OTHER
from nn.errors import DigitlabError
from nn.reading.prepare import prepare
from nn.reading.single import as_input

LABELS = {str(digit): digit for digit in range(10)} | {"other": OTHER}
WRITER = re.compile(r"writer[^-]+(?=-)|")  # as in writer07-12.png

Coordinate = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Stroke = Annotated[list[tuple[Coordinate, Coordinate]], msgspec.Meta(min_length=1)]


class Drawing(msgspec.Struct):
    label: str | int
    strokes: Annotated[list[Stroke], msgspec.Meta(min_length=1)]
    writer: str | int | None = None


def label_of(name: str | int) -> int:
    if (label := LABELS.get(str(name).strip().lower())) is None:
        raise DigitlabError(f"The label {name!r} is not one of 0 to 9 or 'other'.")
    return label


def read_images(entries: list[Entry]) -> Dataset:
    """Each file's label is the name of its folder."""
    images, labels = [], []
    for entry in entries:
        with blaming(entry.path):
            labels.append(label_of(entry.path.parent.name))
            images.append(as_input(entry.read()))
    writers = [WRITER.findall(entry.path.name)[0] for entry in entries]
    data = Dataset.anonymous("", np.array(images), np.array(labels, np.uint8))
    return replace(data, writers=np.array(writers))


def read_strokes(entry: Entry) -> Dataset:
    """One JSON drawing to a line."""
    drawings, labels, writers = [], [], []
    for number, line in enumerate(entry.text().splitlines(), start=1):
        if line.strip():
            with blaming(f"line {number}"):
                drawing = msgspec.json.decode(line, type=Drawing)
                labels.append(label_of(drawing.label))
            drawings.append([np.array(stroke, np.float32) for stroke in drawing.strokes])
            writers.append("" if drawing.writer is None else str(drawing.writer))
    if not drawings:
        raise DigitlabError("It has no drawings.")
    images = np.array([prepare(draw(strokes)) for strokes in drawings])
    data = Dataset.anonymous("", images, np.array(labels, np.uint8))
    return replace(data, writers=np.array(writers), drawings=dict(enumerate(drawings)))


def read_font(entry: Entry) -> Dataset:
    return printed(ImageFont.truetype(io.BytesIO(entry.read())))
