"""From pixels of any depth and opacity to plain 8-bit grey or colour."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL import Image

ONE_INK = 64  # of 255. The edges of a pen's strokes vary by less than this.
EVEN_SHEET = 12  # of 255. Blank paper varies by less than this.
MOSTLY = 0.7  # A sheet fills at least this much of its box, and writing seldom does.
STRAY = 1 / 5000  # A shade that is rarer than this is noise.


class Levels(NamedTuple):
    """The values that stand for black and white in an image of more than 8 bits."""

    black: float = 0
    white: float = 0
    has_gaps: bool = False  # values that are not finite


def is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def levels_of(bands: Iterable[Image.Image]) -> Levels:
    """Found from the data, since 12 bits are often stored in 16, and floats have no set range."""
    black, white, has_gaps = 0.0, 0.0, False
    for band in bands:
        values = np.asarray(band)
        finite = values[np.isfinite(values)]
        black = min(black, float(finite.min(initial=0)))
        white = max(white, float(finite.max(initial=0)))
        has_gaps |= finite.size < values.size
    return Levels(black, white, has_gaps)


def eight_bit(image: Image.Image, levels: Levels) -> Image.Image:
    """As L, LA, RGB or RGBA. Pillow's own conversion would clip 16-bit and float greys."""
    if is_deep(image):
        values = np.array(image, np.float64)
        is_known = np.isfinite(values)
        values[~is_known] = levels.black
        values -= levels.black
        values *= 255 / (levels.white - levels.black or 1)
        grey = Image.fromarray(values.round().astype(np.uint8))
        if levels.has_gaps:  # NaN stands for "no data", which is what transparent means.
            grey.putalpha(Image.fromarray(is_known))
        return grey
    if image.has_transparency_data:
        return image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
    if image.mode in ("L", "RGB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def opaque(image: Image.Image) -> Image.Image:
    """Put a backdrop behind what is transparent, of a shade that shows the ink."""
    if image.mode in ("L", "RGB"):
        return image
    alpha, mode = image.getchannel("A"), image.mode.removesuffix("A")
    box = alpha.getbbox()
    if box is None:
        return alpha
    if alpha.getextrema()[0] == 255:
        return image.convert(mode)
    visible, cover = image.crop(box), alpha.crop(box)
    # Of each shade, in each channel of colour.
    counts = np.fromiter(visible.histogram(cover), np.intp, 256 * len(mode)).reshape(-1, 256)
    area = int(counts[0].sum())
    spread = max(shades[-1] - shades[0] for (shades,) in map(np.nonzero, counts > STRAY * area))
    if spread < (EVEN_SHEET if area > MOSTLY * image.width * image.height else ONE_INK):
        return alpha  # All that shows is ink of one colour, so its opacity is the drawing.
    if area > MOSTLY * cover.width * cover.height:  # a sheet with writing on it
        colour = [int(np.searchsorted(channel.cumsum(), area / 2)) for channel in counts]
    else:  # inks of several colours, which need white behind them unless all are light
        dark_pixels = sum(visible.convert("L").histogram(cover)[:128])
        colour = [255 if dark_pixels > area / 20 else 0] * len(counts)
    backdrop = Image.new(mode, image.size, tuple(colour))
    backdrop.paste(visible.convert(mode), box, cover)
    return backdrop
