"""From a shape to 28x28, the way MNIST was made: fit into 20x20, then centre by mass.

Between the two, the pen is brought into MNIST's range. All of it happens at three times the
final size, where a stroke can grow by less than a pixel.
"""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageOps

from nn.engine.arrays import Array
from nn.model.digits import SIDE
from nn.reading.pieces import Piece

ZOOM = 3
BOX = 20 * ZOOM
FIELD = SIDE * ZOOM
CENTRE = 14 * ZOOM + ZOOM // 2  # MNIST's centre of mass is on pixel 14, counting from 0.
THINNEST, THICKEST = 2.0 * ZOOM, 3.3 * ZOOM
POWERS = np.vander(np.arange(FIELD), 2, increasing=True).T.astype(np.float32)  # 1s, and positions
MEANS = np.eye(SIDE, dtype=np.float32).repeat(ZOOM, axis=1) / ZOOM  # of each pixel's block


def prepare(piece: Piece, size: tuple[int, int] = (SIDE, SIDE)) -> Array:
    """The uint8 image, of this height and width, that a network is given."""
    _, placed = steps(piece)
    if size == (SIDE, SIDE):
        return (MEANS @ placed @ MEANS.T + 0.5).astype(np.uint8)
    return np.asarray(ImageOps.pad(Image.fromarray(placed), size[::-1], Image.Resampling.HAMMING))


def steps(piece: Piece) -> tuple[Array, Array]:
    """The shape fitted to the box, and then with MNIST's pen and centred."""
    growth = pen_growth(piece)
    fitted = fit(piece, BOX - 2 * growth)
    inked = spread(fitted, growth, np.maximum) if growth >= 0 else thinned(fitted, -growth)
    return fitted, centred(inked)


def pen_growth(piece: Piece) -> int:
    """Pixels to add on each side of a stroke, or to take away, so that the pen is in range."""
    share = min(piece.pen / piece.size, 0.5)
    pen = max(share * BOX, 1)
    wanted = min(max(pen, THINNEST), THICKEST)
    return max(round((wanted - pen) / (2 * (1 - share))), -3)


def fit(piece: Piece, side: int) -> Array:
    """Scaled until its longer side is `side`, at full brightness, in the middle of the field."""
    scale = side / piece.size
    width, height = max(round(piece.width * scale), 1), max(round(piece.height * scale), 1)
    method = Image.Resampling.BOX if scale < 0.5 else Image.Resampling.BICUBIC
    small = np.asarray(Image.fromarray(piece.ink).resize((width, height), method))
    field = np.zeros((FIELD, FIELD), np.uint8)
    top, left = (FIELD - height) // 2, (FIELD - width) // 2
    field[top : top + height, left : left + width] = small
    return evened(field)


def evened(field: Array) -> Array:
    """Pressure varies along a stroke, and a hairline fades as it shrinks: bring all to white."""
    boldest = int(field.max())
    if np.count_nonzero(field > 240) > 0.5 * np.count_nonzero(field > 64):
        return field
    white = 0.85 * np.maximum(spread(field, 4, np.maximum), np.float32(max(0.3 * boldest, 1)))
    return (np.minimum(field / white, 1) * 255).astype(np.uint8)


def spread(field: Array, distance: int, pick: Callable[..., Array]) -> Array:
    """Each pixel takes the max (or min) of those nearby. Crosses and squares in turn are round."""
    pixels = field.ravel()  # The margin is blank, so rows may run on into each other.
    for step in range(distance):
        before, pixels = pixels, pixels.copy()
        for offset in (1, FIELD):
            pick(pixels[offset:], before[:-offset], out=pixels[offset:])
            pick(pixels[:-offset], before[offset:], out=pixels[:-offset])
            if step % 2 and offset == 1:
                before = pixels.copy()
    return pixels.reshape(FIELD, FIELD)


def thinned(field: Array, distance: int) -> Array:
    """Thick strokes lose their edges. Thin ones, which that would erase, stay as they are."""
    core = spread(field, distance, np.minimum)
    near_thick = spread(spread(core, 1, np.minimum), distance + 2, np.maximum) > 127
    return np.where(near_thick, core, field)


def centred(field: Array) -> Array:
    (total, across), (down, _) = (POWERS @ field.astype(np.float32) @ POWERS.T).tolist()
    left, top = (FIELD + CENTRE - round(moment / (total or 1)) for moment in (across, down))
    surround = np.zeros((3 * FIELD, 3 * FIELD), np.uint8)
    surround[top : top + FIELD, left : left + FIELD] = field
    return surround[FIELD:-FIELD, FIELD:-FIELD]
