"""Converting pixels of any bit depth and opacity to plain 8-bit grey or colour."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL import Image

# These two are ranges of shades, out of 255.
ONE_INK_RANGE = 64  # The edges of one pen's strokes vary by less.
BLANK_SHEET_RANGE = 12  # Blank paper varies by less.
MIN_SHEET_COVER = 0.7  # A sheet fills this fraction of its bounding box, and writing seldom does.
NOISE_FRACTION = 1 / 5000  # A shade that is rarer than this is ignored.


class Levels(NamedTuple):
    """The values that stand for black and white in an image of more than 8 bits."""

    black: float
    white: float
    has_missing: bool  # whether any value is NaN or infinite


def is_deep(image: Image.Image) -> bool:
    """Return whether the image's greys have more than 8 bits."""
    return image.mode.startswith(("I", "F"))


def measure_levels(bands: Iterable[Image.Image]) -> Levels:
    """Find black and white from the pixels, since the type does not say what range is used."""
    black, white, has_missing = 0.0, 0.0, False
    for band in bands:
        values = np.asarray(band)
        finite = values[np.isfinite(values)]
        black = min(black, float(finite.min(initial=0)))
        white = max(white, float(finite.max(initial=0)))
        has_missing |= finite.size < values.size
    return Levels(black, white, has_missing)


def to_eight_bits(image: Image.Image, levels: Levels | None) -> Image.Image:
    """Convert an image to mode L, LA, RGB or RGBA. An image of more than 8 bits needs `levels`."""
    if levels:  # Pillow's own conversion would clip these greys instead of scaling them.
        values = np.array(image, np.float64)
        is_known = np.isfinite(values)
        values[~is_known] = levels.black
        values -= levels.black
        values *= 255 / (levels.white - levels.black or 1)
        grey = Image.fromarray(values.round().astype(np.uint8))
        if levels.has_missing:  # NaN means "no data", so those pixels become transparent.
            grey.putalpha(Image.fromarray(is_known))
        return grey
    if image.has_transparency_data:
        return image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
    if image.mode in ("L", "RGB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def remove_transparency(image: Image.Image) -> Image.Image:
    """Put a background behind the transparent pixels, in a shade against which the ink shows."""
    if image.mode in ("L", "RGB"):
        return image
    alpha, mode = image.getchannel("A"), image.mode.removesuffix("A")
    box = alpha.getbbox()
    if box is None:
        return alpha
    if box == (0, 0, *image.size) and alpha.getextrema()[0] == 255:
        return image.convert(mode)

    visible, mask = image.crop(box), alpha.crop(box)
    histograms = np.fromiter(visible.histogram(mask), np.intp, 256 * len(mode)).reshape(-1, 256)
    area = int(histograms[0].sum())
    shades_used = map(np.flatnonzero, histograms > NOISE_FRACTION * area)
    shade_range = max(shades[-1] - shades[0] for shades in shades_used)
    fills_image = area > MIN_SHEET_COVER * image.width * image.height
    if shade_range < (BLANK_SHEET_RANGE if fills_image else ONE_INK_RANGE):
        return alpha  # Only one colour of ink is visible, so the opacity itself is the drawing.

    if area > MIN_SHEET_COVER * mask.width * mask.height:
        # This is a sheet with writing on it, so its median colour is the paper's.
        colour = [int(np.searchsorted(counts.cumsum(), area / 2)) for counts in histograms]
    else:
        # These are inks of several colours. They need white behind them, unless all are light.
        dark_pixels = sum(visible.convert("L").histogram(mask)[:128])
        colour = [255 if dark_pixels > area / 20 else 0] * len(histograms)
    background = Image.new(mode, image.size, tuple(colour))
    background.paste(visible.convert(mode), box, mask)
    return background
