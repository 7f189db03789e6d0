"""Pictures of what happens before the network: the decoded upload, its lines, and each step."""

import io
from base64 import b64encode
from typing import Any

import numpy as np
from PIL import Image, ImageFilter

from nn.engine.arrays import Array
from nn.inside.tiles import tiles
from nn.pictures.decode import Picture
from nn.reading import Character, Reading
from nn.reading.components import merge
from nn.reading.prepare import CANVAS_SIDE, normalise

MAX_STRIP_WIDTH = 1200
PAPER_SIDE = 48
PAPER_WINDOW = 15  # At that size, this is wider than a stroke and narrower than a shadow.


def describe_steps(reading: Reading, character: Character) -> dict[str, Any]:
    """Return a small picture of each step from the ink to the network's input."""
    fitted, _ = normalise(character.component)
    return {
        "ink": thumbnail(merge([each.component for each in reading.digits]).ink, 64),
        "cropped": thumbnail(character.component.ink, 64),
        "fitted": thumbnail(fitted, 56),
        "inked": fine_input(character),
    }


def describe_line(reading: Reading, character: Character) -> dict[str, Any] | None:
    """Return the character's line as the line network saw it, and where it found each character."""
    if character.detection is None:
        return None
    with_lines = [(each, run.line) for run in reading.runs for each in run.characters]
    line = next(line for each, line in with_lines if each is character)
    strip = reading.strips[line]
    found = [
        {"shape": index, "along": each.detection.x / strip.shape[1]}
        for index, (each, its_line) in enumerate(with_lines)
        if its_line == line and each.detection
    ]
    return {"strip": thumbnail(strip, MAX_STRIP_WIDTH), "found": found}


def fine_input(character: Character) -> dict[str, Any]:
    """Return the network's input before it is scaled down, for the page to draw a heat map on."""
    _, canvas = normalise(character.component)
    return thumbnail(canvas, CANVAS_SIDE)


def thumbnail(ink: Array, max_side: int) -> dict[str, Any]:
    """Shrink the ink if it is larger than `max_side`, and pack it for the page."""
    image = Image.fromarray(ink)
    image.thumbnail((max_side, max_side))
    return tiles(np.asarray(image))


def describe_picture(picture: Picture) -> dict[str, Any]:
    """Return an upload as the reader sees it, and its bare paper for the eraser to paint with.

    `width` and `height` are those of the original, in whose pixels a reading's boxes are given.
    """
    sample = picture.image.resize((PAPER_SIDE, PAPER_SIDE), Image.Resampling.NEAREST)
    paper = sample.filter(ImageFilter.MedianFilter(PAPER_WINDOW))
    width, height = picture.size
    return {
        "image": data_url(picture.image),
        "paper": data_url(paper),
        "width": width,
        "height": height,
    }


def data_url(image: Image.Image) -> str:
    """Encode an image as a data URL."""
    # JPEG would put fringes on a drawing's flat paper, and a colour photo is megabytes as a PNG.
    kind = "png" if image.getcolors(4096) else "jpeg"
    file = io.BytesIO()
    image.save(file, kind, quality=92, compress_level=1)
    return f"data:image/{kind};base64,{b64encode(file.getvalue()).decode()}"
