"""Normalising a character as MNIST's digits were: fit into 20x20, then centre by mass in 28x28.

Between those two steps, the stroke width is brought into MNIST's range. All of this happens at
three times the final size, where a stroke can grow by less than one final pixel.
"""

import numpy as np
from PIL import Image, ImageOps

from nn.engine.arrays import Array, Size
from nn.model.digits import SIDE
from nn.reading.components import Component

ZOOM = 3
BOX_SIDE = 20 * ZOOM
CANVAS_SIDE = SIDE * ZOOM
CENTRE = 14 * ZOOM + ZOOM // 2  # MNIST's centre of mass is on pixel 14, counting from 0.
MIN_STROKE_WIDTH, MAX_STROKE_WIDTH = 2.0 * ZOOM, 3.3 * ZOOM
MAX_EROSION = 3

# M @ image @ M.T applies M down and across. One matrix averages blocks, and one takes moments.
BLOCK_MEANS = np.eye(SIDE, dtype=np.float32).repeat(ZOOM, axis=1) / ZOOM
MOMENTS = np.array([np.ones(CANVAS_SIDE), np.arange(CANVAS_SIDE)], np.float32)


def prepare(character: Component, size: Size = (SIDE, SIDE)) -> Array:
    """Return the character as a network's input: a uint8 image of this height and width."""
    _, canvas = normalise(character)
    if size == (SIDE, SIDE):
        return (BLOCK_MEANS @ canvas @ BLOCK_MEANS.T + 0.5).astype(np.uint8)
    return np.asarray(ImageOps.pad(Image.fromarray(canvas), size[::-1], Image.Resampling.HAMMING))


def normalise(character: Component) -> tuple[Array, Array]:
    """Return two canvases: the character fitted to its box, and then re-inked and centred."""
    growth = stroke_growth(character)
    fitted = even_out_ink(fit_to_box(character, BOX_SIDE - 2 * growth))
    inked = dilate(fitted, growth) if growth >= 0 else thin_strokes(fitted, -growth)
    return fitted, centre_by_mass(inked)


def stroke_growth(character: Component) -> int:
    """Return how many pixels to add to each side of a stroke. To thin it, this is negative."""
    fraction = min(character.stroke_width / character.size, 0.5)
    width = max(fraction * BOX_SIDE, 1)
    wanted = min(max(width, MIN_STROKE_WIDTH), MAX_STROKE_WIDTH)
    return max(round((wanted - width) / (2 * (1 - fraction))), -MAX_EROSION)


def fit_to_box(character: Component, side: int) -> Array:
    """Scale the character until its longer side is `side`, in the middle of a blank canvas."""
    scale = side / character.size
    width, height = max(round(character.width * scale), 1), max(round(character.height * scale), 1)
    method = Image.Resampling.BOX if scale < 0.5 else Image.Resampling.BICUBIC
    scaled = np.asarray(Image.fromarray(character.ink).resize((width, height), method))
    canvas = np.zeros((CANVAS_SIDE, CANVAS_SIDE), np.uint8)
    top, left = (CANVAS_SIDE - height) // 2, (CANVAS_SIDE - width) // 2
    canvas[top : top + height, left : left + width] = scaled
    return canvas


def even_out_ink(canvas: Array) -> Array:
    """Bring every stroke up to white. Pressure varies, and a hairline fades when it is shrunk."""
    if np.count_nonzero(canvas > 240) > 0.5 * np.count_nonzero(canvas > 64):
        return canvas
    local_peak = np.maximum(dilate(canvas, 4), np.float32(max(0.3 * int(canvas.max()), 1)))
    return (np.minimum(canvas / (0.85 * local_peak), 1) * 255).astype(np.uint8)


def thin_strokes(canvas: Array, radius: int) -> Array:
    """Erode the thick strokes. Thin ones would vanish, so they are left as they are."""
    eroded = erode(canvas, radius)
    is_near_thick = dilate(erode(eroded, 1), radius + 2) > 127
    return np.where(is_near_thick, eroded, canvas)


def dilate(canvas: Array, radius: int) -> Array:
    """Give each pixel the brightest value within about `radius` of it.

    Crosses and squares in turn add up to a round shape. On so small an image, shifting the pixels
    is ten times quicker than scipy's grey_dilation, and every character comes through here.
    """
    pixels = canvas.ravel()  # The canvas's margin is blank, so one row may run on into the next.
    for step in range(radius):
        source, pixels = pixels, pixels.copy()
        for shift in (1, CANVAS_SIDE):  # across, and then down
            np.maximum(pixels[shift:], source[:-shift], out=pixels[shift:])
            np.maximum(pixels[:-shift], source[shift:], out=pixels[:-shift])
            if step % 2 and shift == 1:  # Spreading down what has spread across makes a square.
                source = pixels.copy()
    return pixels.reshape(canvas.shape)


def erode(canvas: Array, radius: int) -> Array:
    """Give each pixel the darkest value within about `radius` of it."""
    return ~dilate(~canvas, radius)


def centre_by_mass(canvas: Array) -> Array:
    """Shift the ink until its centre of mass is where MNIST has it."""
    (mass, x_moment), (y_moment, _) = (MOMENTS @ canvas.astype(np.float32) @ MOMENTS.T).tolist()
    left = CANVAS_SIDE + CENTRE - round(x_moment / (mass or 1))
    top = CANVAS_SIDE + CENTRE - round(y_moment / (mass or 1))
    padded = np.zeros((3 * CANVAS_SIDE, 3 * CANVAS_SIDE), np.uint8)
    padded[top : top + CANVAS_SIDE, left : left + CANVAS_SIDE] = canvas
    return padded[CANVAS_SIDE:-CANVAS_SIDE, CANVAS_SIDE:-CANVAS_SIDE]
