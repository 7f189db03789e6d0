"""Reading the cells of one table, each cropped from rule to rule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage

from nn.engine.arrays import Array
from nn.reading.components import Component, merge
from nn.reading.ink import Ink
from nn.reading.morphology import closing, dilation, opening
from nn.reading.numbers import read_lines
from nn.reading.result import Reading
from nn.reading.text import OneShape, read_writing
from nn.store.registry import open_model

BORDER = 0.15  # of a cell's shorter side. Its rules lie within this distance of its edge.
MIN_DARKENING = 0.07  # Ink absorbs at least this fraction of the paper's light.
MIN_INK_SHARE = 0.3  # Writing is at least this dark, for the table's darker writing.
MIN_LIGHT = 0.6  # of the table's usual light. In deeper shadow, grain would be magnified into ink.
MIN_BLUR = 1.3  # in pixels. Sharper writing is read as it is.
DEBLUR_STEPS = 40
# The blur is only estimated, so a cell that is less sure than this is read at other blurs too.
SURE_AFTER_DEBLURRING, OTHER_BLURS = 0.97, (0.75, 0.87, 1.12)
THRESHOLD = 75  # out of 255, in a cell whose own ink is scaled to 255


def read_cells(crops: Sequence[Image.Image]) -> list[Reading]:
    """Read grey crops of dark ink, with their borders left in. A blank cell has no runs."""
    greys = [np.asarray(crop, np.float32) + 1 for crop in crops]
    dimmest = MIN_LIGHT * np.median([grey[::4, ::4].mean() for grey in greys])
    darkenings = [measure_darkening(grey, float(dimmest)) for grey in greys]
    peaks = [float(middle(each).max(initial=0)) for each in darkenings]
    faintest = max(MIN_INK_SHARE * float(np.quantile(peaks, 0.9)), MIN_DARKENING)
    filled = [middle(each) for each, peak in zip(darkenings, peaks, strict=True) if peak > faintest]
    blur = float(np.median([measure_blur(each) for each in filled] or [0]))
    return [read_cell(each, faintest, blur) for each in darkenings]


def border_width(cell: Array) -> int:
    """Return how many pixels along a cell's edges may belong to its rules."""
    return max(round(BORDER * min(cell.shape)), 1)


def middle(cell: Array) -> Array:
    """Return a cell without the border in which its rules lie."""
    border = border_width(cell)
    return cell[border:-border, border:-border]


def measure_darkening(grey: Array, dimmest: float) -> Array:
    """Return the fraction of the paper's light that each pixel lacks, without the cell's rules."""
    grey = ndimage.gaussian_filter(grey, 0.5)
    paper = closing(grey, [min(grey.shape) // 2 | 1] * 2)
    darkening: Array = (paper - grey) / np.maximum(paper, dimmest)
    darkening -= np.median(darkening[::2, ::2])
    border = border_width(grey)
    for side in (np.rot90(darkening, turns)[:border] for turns in range(4)):
        side -= opening(dilation(side, (3, 1)), (1, min(grey.shape) * 9 // 10)).clip(0)
    return darkening


def measure_blur(darkening: Array) -> float:
    """Return about the sigma of a Gaussian blur that would leave the ink's edges this soft."""
    steepest = max(np.abs(np.diff(darkening, axis=axis)).max(initial=1e-3) for axis in (0, 1))
    return float(darkening.max() / steepest / 2)


def deblur(darkening: Array, sigma: float) -> Array:
    """Undo a Gaussian blur by Richardson-Lucy deconvolution, which opens an 8's loops again."""
    # Blurring is a matrix product on each side, which is far quicker than a filter at this size.
    down, across = (
        ndimage.gaussian_filter1d(np.eye(side, dtype=np.float32), sigma) for side in darkening.shape
    )
    floor = 0.3 * middle(darkening).max()  # Without this, strokes would break up into beads.
    blurred = darkening.clip(0) + floor
    sharp = blurred.copy()
    for _ in range(DEBLUR_STEPS):
        sharp *= down @ (blurred / (down @ sharp @ across)) @ across
    return sharp - floor


def read_cell(darkening: Array, faintest: float, blur: float) -> Reading:
    """Read a cell, in which anything paler than `faintest` is a smudge or shows through."""
    peak = float(middle(darkening).max(initial=0))
    if peak > faintest:  # A stain has softer edges than the writing has.
        peak *= min(blur / measure_blur(middle(darkening)), 1)
    blank = Reading([], blank_confidence=min(2 - 1.5 * peak / faintest, 0.99))
    if peak <= faintest:
        return blank
    reading = read_blurred(darkening, faintest / peak, blur)
    return blank if reading.runs and (reading.confidence or 0) < blank.blank_confidence else reading


def read_blurred(darkening: Array, faintest: float, blur: float) -> Reading:
    """Read a cell after undoing its blur. `faintest` is a fraction of its own darkest ink."""
    if blur <= MIN_BLUR:
        return read_sharp(darkening, faintest, is_blurred=False)
    readings = [read_sharp(deblur(darkening, blur), faintest)]
    if readings[0].text and (readings[0].confidence or 0) > SURE_AFTER_DEBLURRING:
        return readings[0]
    readings += [read_sharp(deblur(darkening, f * blur), faintest) for f in OTHER_BLURS]
    return vote([*readings, read_sharp(darkening, faintest)])


def vote(readings: list[Reading]) -> Reading:
    """Return the reading with the most support, and with that support as its confidence."""

    def support(reading: Reading) -> float:
        agreeing = [each for each in readings if each.text and each.text == reading.text]
        return sum(each.confidence or 0 for each in agreeing) / len(readings)

    best = max(readings, key=lambda each: (support(each), each.confidence or 0))
    if not best.text:
        return readings[0]
    first, *rest = best.runs
    doubt = support(best) / (best.confidence or 1)
    return replace(best, runs=[replace(first, certainty=doubt * first.certainty), *rest])


def read_sharp(sharp: Array, faintest: float, is_blurred: bool = True) -> Reading:
    """Read a cell as it stands. `faintest` is a fraction of the cell's own darkest ink."""
    strength = (255 * sharp / middle(sharp).max()).clip(0, 255).astype(np.uint8)
    (height, width), border = strength.shape, border_width(strength)
    ink = Ink(strength, (0, 0), 1, (width, height), False, 1, THRESHOLD / 255)

    is_middle = np.zeros(strength.shape, bool)
    middle(is_middle)[:] = True

    def is_writing(each: Component) -> bool:
        margin = min(each.left, each.top, width - each.right, height - each.bottom)
        in_middle = each.ink[is_middle[each.region]].sum() / each.ink.sum()
        needed = faintest if each.size > 2 * border else 2 * faintest  # A pale speck is dirt.
        return (margin > border / 2 or in_middle > 1 / 4) and each.peak / 255 > needed

    writing = list(filter(is_writing, ink.components()))
    if not any(each.is_legible or each.size > border for each in writing):
        return Reading([], blank_confidence=0.9)
    ink = ink._replace(strength=np.zeros_like(strength))  # Scraps of rules would be read as 1.
    whole = merge(writing)
    if len(writing) == 1 or whole.width < whole.height:  # A digit may have broken into parts.
        # The line network knows blurred print, whose loops the model takes for those of a 0.
        if is_blurred and (voted := read_lines(ink, writing)).prediction is not None:
            return voted
        return read_writing(OneShape(ink, writing, open_model()))
    return replace(read_lines(ink, writing), blank_confidence=0.5)
