"""Ink in a photo or a scan, where the paper is never one flat colour."""

import numpy as np
from PIL import Image
from scipy import ndimage

from nn.engine.arrays import Array
from nn.reading.rules import without_rules

LEAST_DARKENING = 0.06  # Ink takes at least this share of the paper's light.
PAPER_SIDE = 400  # Light changes slowly, so the paper is worked out on a copy about this large.


def ink_on_paper(grey: Array) -> Array | None:
    """The ink's strength as uint8, or None if nothing stands out from the paper's grain."""
    if min(grey.shape) < 3:
        return None
    if is_light_on_dark(grey):
        grey = 255 - grey
    light = grey.astype(np.float32)
    if min(grey.shape) > 100:
        light = ndimage.uniform_filter(light, 3)
    darkening = darkening_of(light)
    sample = darkening[:: 1 + len(grey) // 200, :: 1 + grey.shape[1] // 200]
    # Grain is judged from the lighter half of the pixels, which no ink reaches.
    low, level = np.percentile(sample, (16, 50))
    grain = level - low + 0.002
    strength = (np.clip(darkening - level, 0, 1) * 255).astype(np.uint8)
    strength = without_rules(strength, floor=int(255 * max(2.5 * grain, 0.02)))
    # Among a million pixels of grain a few stand out by chance. A stroke has many.
    standing_out = np.count_nonzero(strength >= 255 * max(6 * grain, LEAST_DARKENING))
    if standing_out < max(strength.size / 20_000, 3):
        return None
    boldest = np.percentile(strength[strength > max(255 * 3 * grain, strength.max() / 3)], 90)
    cut = min(255 * 1.5 * grain, boldest / 4)
    return np.clip((strength - np.float32(cut)) * (255 / (boldest - cut)), 0, 255).astype(np.uint8)


def darkening_of(light: Array) -> Array:
    """The share of the paper's light that each pixel lacks.

    A grey closing paints over all that is narrower than its window. That leaves the bare paper,
    shadows included. The window grows until it is wider than the pen: then the ink stops gaining.
    """
    step = max(round((light.size**0.5) / PAPER_SIDE), 1)
    small = light[step // 2 :: step, step // 2 :: step] if min(light.shape) > step else light
    window, gained = max(round(small.size**0.5 / 24), 5) | 1, 0.0
    while True:
        padded = np.pad(small, window, mode="edge")  # Or a fading edge would be painted over.
        paper = ndimage.grey_closing(padded, (window, window))[window:-window, window:-window]
        boldest = float(np.partition((paper - small).ravel(), -5)[-5])
        if boldest < 1.15 * gained or window > min(small.shape) / 4:
            break
        window, gained = 2 * window + 1, boldest
    if small is not light:
        # At a shadow's edge take the darker side, or the edge itself would pass for a line.
        darker = Image.fromarray(ndimage.grey_erosion(paper, (3, 3)))
        paper = np.asarray(darker.resize(light.shape[::-1], Image.Resampling.BILINEAR))
    return (paper - light) / np.maximum(paper, 0.4 * paper.max() + 1)


def is_light_on_dark(grey: Array) -> bool:
    """Chalk or pen? Ink is whichever tone makes the thin features; a shadow makes none."""
    factor = max(round(grey.size**0.5 / 200), 1)
    small = np.asarray(Image.fromarray(grey).reduce(factor), np.float32)
    light = dark = 0.0
    for share in (1 / 30, 1 / 12, 1 / 5):
        window = max(round(share * small.size**0.5), 3) | 1
        light += float(np.sum(ndimage.white_tophat(small, (window, window)) ** 3)) / window**4
        dark += float(np.sum(ndimage.black_tophat(small, (window, window)) ** 3)) / window**4
    # A dark picture needs less evidence than a bright one, where glare can look like chalk.
    return light > dark * (1 if np.median(small) < 100 else 4)
