"""Strokes into ink."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from nn.data.dataset import Strokes
from nn.engine.arrays import Array
from nn.reading.pieces import Piece, cropped
from nn.synthesis.hand import normalised


def draw(strokes: Strokes, pen: float = 0.07, size: int = 100) -> Piece:
    """`size` is the longer side in pixels, and `pen` the strokes' width as a fraction of it."""
    width = max(round(pen * size), 1)
    radius, margin = (width - 1) / 2, width + 1
    image = Image.new("L", (size + 2 * margin, size + 2 * margin))
    canvas = ImageDraw.Draw(image)
    for stroke in normalised(strokes):
        points = (stroke * size + margin).tolist()
        canvas.line([*points, points[-1]], fill=255, width=width)
        for point in points if width > 2 else ():
            canvas.circle(point, radius, fill=255)
    return Piece(np.asarray(image.crop(image.getbbox())), 0, 0)


def reinked(image: Array, rng: Generator) -> Piece | None:
    """A small, soft image as a canvas would hold it: large, hard-edged, and often wider."""
    size = round(112 * np.exp(rng.normal(0.1, 0.18))), 112
    large = np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BICUBIC))
    return cropped((large > rng.uniform(0.42, 0.75) * large.max()) * np.uint8(255))


def draw_with_any_pen(strokes: Strokes, rng: Generator, boldest: float = 0.17) -> Piece:
    if rng.random() < 0.12:  # In a paint program, on a canvas of a few dozen pixels.
        return draw(strokes, rng.uniform(0.03, 0.6 * boldest), int(rng.integers(14, 32)))
    return draw(strokes, rng.uniform(0.02, boldest), 80)
