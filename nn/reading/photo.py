"""Ink in a photo or a scan, where the paper is never one flat colour."""

from functools import reduce

import numpy as np
from PIL import Image, ImageChops, ImageFilter, ImageOps

from nn.engine.arrays import Array
from nn.pictures.morphology import around, closing

MIN_DARKENING = 0.06  # Ink takes at least this share of the paper's light.
PAPER_SIDE = 400  # Light changes slowly, so the paper is worked out on a copy about this large.
DEEPEST_SHADE = 0.4  # of the brightest paper. What is darker is more likely the table.
FINE = 100  # pixels. In a smaller picture, smoothing the grain would smooth the strokes away.
WORTH_WIDENING = 1.15  # A wider window also takes more of the shadows for ink.
MIN_INK = 1 / 20_000  # of the pixels. Less is dust.
HIGHEST_FLOOR = 0.45  # of the boldest ink. However rough the paper, the strokes must stay whole.
DARK, GLARE = 100, 4  # In a brighter picture, chalk needs this many times the evidence of a pen.
STANDS_OUT = 3  # times the grain. Bare paper does so in places, but hardly ever half as much again.


def ink_on_paper(image: Image.Image) -> tuple[Array, int] | None:
    """The ink's strength as uint8, and the floor that the grain reaches. None for bare paper."""
    if min(image.size) < 3:
        return None
    if is_light_on_dark(image.convert("L")):
        image = ImageOps.invert(image)
    darkening = darkening_of(image)
    sample = darkening[:: 1 + image.height // 200, :: 1 + image.width // 200]
    # Grain is judged from the lighter half of the pixels, which no ink reaches.
    low, level = quantiles(sample, 0.16, 0.5)
    grain = level - low + 0.002
    darkening -= level
    inked = darkening[darkening > max(STANDS_OUT * grain, darkening.max() / 3)]
    standing_out = np.count_nonzero(darkening > max(1.5 * STANDS_OUT * grain, MIN_DARKENING))
    if standing_out < max(MIN_INK * darkening.size, 3) or not inked.size:
        return None
    (boldest,) = quantiles(inked, 0.9)
    strength = (darkening * (255 / boldest)).clip(0, 255).astype(np.uint8)
    return strength, int(255 * min(STANDS_OUT * grain / boldest, HIGHEST_FLOOR))


def quantiles(values: Array, *shares: float) -> list[float]:
    """The values that have these shares of all below them. numpy's own is several times slower."""
    ordered = np.sort(values, axis=None)
    return [float(ordered[round(share * (values.size - 1))]) for share in shares]


def darkening_of(image: Image.Image) -> Array:
    """The share of the paper's light that each pixel lacks, in the colour where it lacks most.

    A closing paints over all that is narrower than its window. That leaves the bare paper,
    shadows included. The window grows until it is wider than the pen: then the ink stops gaining.
    """
    step = max(round((image.width * image.height) ** 0.5 / PAPER_SIDE), 1)
    thumbnail = image.reduce(step)
    size, small = thumbnail.size, np.atleast_3d(np.asarray(thumbnail))
    window = max(round((size[0] * size[1]) ** 0.5 / 24), 7) | 1

    def closed(window: int) -> tuple[Array, int]:
        paper = closing(small, window)
        return paper, int(np.partition((paper - small).astype(np.int32), -5, axis=None)[-5])

    paper, boldest = closed(window)
    while window < min(size) / 4:
        window = 2 * window + 1
        wider, bolder = closed(window)
        if bolder < WORTH_WIDENING * boldest:
            break
        paper, boldest = wider, bolder
    if step > 1:  # At a shadow's edge take the darker side, or the edge would pass for a line.
        paper = around(np.minimum, paper, 3)
    bare = Image.frombytes(image.mode, size, paper.tobytes())
    covered = 0, 0, image.width / step, image.height / step
    bare = bare.resize(image.size, Image.Resampling.BILINEAR, covered)
    lack = reduce(ImageChops.lighter, ImageChops.subtract(bare, image).split())
    if min(image.size) > FINE:
        lack = lack.filter(ImageFilter.BoxBlur(1))
    light = np.asarray(bare.convert("L"))
    return np.asarray(lack) / np.maximum(light, np.float32(DEEPEST_SHADE * light.max() + 1))


def is_light_on_dark(grey: Image.Image) -> bool:
    """Chalk or pen? Ink is whichever tone makes the thin features; a shadow makes none."""
    factor = max(round((grey.width * grey.height) ** 0.5 / 200), 1)
    small = np.asarray(grey.reduce(factor))
    tones, evidence = np.dstack([~small, small]), np.zeros(2)
    for share in (1 / 30, 1 / 12, 1 / 5):
        window = max(round(share * small.size**0.5), 3) | 1
        thin = (closing(tones, window) - tones).reshape(-1, 2).T.astype(np.float32, order="C")
        evidence += np.vecdot(thin * thin, thin) / window**4
    light, dark = evidence.tolist()
    return bool(light > dark * (1 if np.count_nonzero(small < DARK) > small.size / 2 else GLARE))
