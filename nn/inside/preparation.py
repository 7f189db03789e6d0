"""The steps from a drawing to the network's input, as small pictures."""

from typing import Any

import numpy as np
from PIL import Image

from nn.engine.arrays import Array
from nn.inside.tiles import tiles
from nn.reading import Character, Reading
from nn.reading.pieces import merged
from nn.reading.prepare import FIELD, steps


def preparation(reading: Reading, shape: Character) -> dict[str, Any]:
    piece = shape.piece
    fitted, inked, _ = steps(piece)
    return {
        "ink": thumbnail(merged([each.piece for each in reading.digits]).ink, 64),
        "cropped": thumbnail(piece.ink, 64),
        "fitted": thumbnail(fitted, 56),
        "inked": thumbnail(inked, FIELD),
    }


def thumbnail(ink: Array, side: int) -> dict[str, Any]:
    image = Image.fromarray(ink)
    image.thumbnail((side, side))
    return tiles(np.asarray(image))
