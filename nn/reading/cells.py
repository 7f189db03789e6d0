"""Reading the cells of one table, each cropped from rule to rule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage

from nn.engine.arrays import Array
from nn.reading.components import Component
from nn.reading.ink import Ink
from nn.reading.numbers import read_lines
from nn.reading.result import Reading
from nn.reading.text import OneShape, read_writing
from nn.store.registry import open_model

BORDER = 0.15  # of a cell's shorter side. Its rules lie within this distance of its edge.
MIN_DARKENING = 0.15  # Ink absorbs at least this fraction of the paper's light.
MIN_INK_SHARE = 0.3  # Writing is at least this dark, for the table's darker writing.
SHARPEN_RADIUS, SHARPEN_AMOUNT = 3, 2  # An unsharp mask opens the loops of blurred digits again.
THRESHOLD = 80  # out of 255, in a cell whose own ink is scaled to 255


def read_cells(crops: Sequence[Image.Image]) -> list[Reading]:
    """Read grey crops of dark ink, with their borders left in. A blank cell has no runs."""
    darkenings = [measure_darkening(crop) for crop in crops]
    darkest = float(np.quantile([middle(each).max(initial=0) for each in darkenings], 0.9))
    return [read_cell(each, max(MIN_INK_SHARE * darkest, MIN_DARKENING)) for each in darkenings]


def border_width(cell: Array) -> int:
    """Return how many pixels along a cell's edges may belong to its rules."""
    return max(round(BORDER * min(cell.shape)), 1)


def middle(cell: Array) -> Array:
    """Return a cell without the border in which its rules lie."""
    border = border_width(cell)
    return cell[border:-border, border:-border]


def measure_darkening(crop: Image.Image) -> Array:
    """Return the fraction of the paper's light that each pixel lacks, without the cell's rules."""
    grey = ndimage.gaussian_filter(np.asarray(crop, np.float32), 0.5) + 1
    darkening = 1 - grey / ndimage.grey_closing(grey, min(grey.shape) // 2 | 1)
    darkening -= np.median(darkening[::2, ::2])
    border = border_width(grey)
    for side in (np.rot90(darkening, turns)[:border] for turns in range(4)):
        thick = ndimage.maximum_filter1d(side, 3, axis=0)
        side -= ndimage.grey_opening(thick, (1, min(grey.shape) * 9 // 10)).clip(0)
    detail = darkening - ndimage.gaussian_filter(darkening, SHARPEN_RADIUS, truncate=2.5)
    return darkening + SHARPEN_AMOUNT * detail


def read_cell(darkening: Array, faintest: float) -> Reading:
    """Read a cell, in which anything paler than `faintest` is a smudge or shows through."""
    if (peak := middle(darkening).max(initial=0)) < faintest:
        return Reading([], blank_confidence=min(2 - 1.5 * float(peak) / faintest, 0.99))
    strength = (255 * darkening / peak).clip(0, 255).astype(np.uint8)
    (height, width), border = strength.shape, border_width(strength)
    ink = Ink(strength, (0, 0), 1, (width, height), False, 1, THRESHOLD / 255)

    is_middle = np.zeros(strength.shape, bool)
    middle(is_middle)[:] = True

    def is_writing(each: Component) -> bool:
        margin = min(each.left, each.top, width - each.right, height - each.bottom)
        in_middle = each.ink[is_middle[each.region]].sum() / each.ink.sum()
        needed = faintest if each.size > 2 * border else 2 * faintest  # A pale speck is dirt.
        return (margin > border / 2 or in_middle > 1 / 4) and each.peak / 255 * peak > needed

    writing = list(filter(is_writing, ink.components()))
    if not any(each.is_legible or each.size > border for each in writing):
        return Reading([], blank_confidence=0.9)
    ink = ink._replace(strength=np.zeros_like(strength))  # Scraps of rules would be read as 1.
    if len(writing) == 1:
        return read_writing(OneShape(ink, writing, open_model()))
    return replace(read_lines(ink, writing), blank_confidence=0.5)
