"""From a picture to its ink: bright on black, whatever the paper and the pen were."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from nn.engine.arrays import Array
from nn.reading.decode import WORKING_PIXELS, Picture
from nn.reading.photo import ink_on_paper
from nn.reading.rules import without_rules

Colour = float | tuple[int, ...]

LEAST_CONTRAST = 12  # of 255. Anything fainter is an even fill.


class Ink(NamedTuple):
    """`strength` is uint8: 0 for paper, and near 255 for the boldest ink.

    It covers a part of the original picture, perhaps scaled down.
    """

    strength: Array
    origin: tuple[float, float]  # x and y of its corner in the original
    scale: float  # the original's pixels to one of its own
    is_photo: bool


def find_ink(picture: Picture) -> Ink | None:
    """The ink, or None if there is none."""
    image = picture.image
    scale = picture.size[0] / image.width
    paper = plain_paper(image)
    if paper is None:
        factor = reduction(image)
        strength = ink_on_paper(np.asarray(image.reduce(factor).convert("L")))
        return None if strength is None else Ink(strength, (0, 0), scale * factor, True)

    difference = distance_from(image, paper)
    box = difference.getbbox()
    if box is None:
        return None
    written = difference.crop(box)
    if is_panel(written):
        inside = image.crop((box[0] + 1, box[1] + 1, box[2] - 1, box[3] - 1))
        if ink := find_ink(Picture(inside, inside.size)):
            left, top = (scale * (box[axis] + 1 + ink.origin[axis]) for axis in (0, 1))
            return ink._replace(origin=(left, top), scale=scale * ink.scale)
    may_be_ruled = written.width > 0.9 * image.width or written.height > 0.9 * image.height
    if may_be_ruled:  # A rule is known by how much of the whole picture it crosses.
        written, box = difference, (0, 0, *image.size)
    factor = reduction(written)
    strength = np.asarray(written.reduce(factor) if factor > 1 else written)
    if may_be_ruled:
        strength = without_rules(strength, floor=int(strength.max()) // 8)
    if strength.max() < LEAST_CONTRAST:
        return None
    if (boldest := strength.max()) < 255:
        strength = (strength * np.float32(255 / boldest)).astype(np.uint8)
    return Ink(strength, (box[0] * scale, box[1] * scale), scale * factor, False)


def reduction(image: Image.Image) -> int:
    return max(round((image.width * image.height / WORKING_PIXELS) ** 0.5), 1)


def plain_paper(image: Image.Image) -> Colour | None:
    """The background's colour if it is one flat colour, as in a drawing. None for a photo."""
    size = min(image.width, 48), min(image.height, 48)
    sample = image.resize(size, Image.Resampling.NEAREST)
    grey = np.asarray(sample if sample.mode == "L" else sample.convert("L"))
    counts = np.bincount(grey.ravel(), minlength=256)
    paper = int(counts.argmax())
    if counts[paper] < 0.7 * grey.size:
        # In a tight crop a thick pen can outweigh the paper, but seldom in the corners.
        corners = grey[:: max(len(grey) - 1, 1), :: max(grey.shape[1] - 1, 1)].ravel()
        edges = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
        votes = sum(np.bincount(part, minlength=256) / len(part) for part in (corners, edges))
        paper = int(np.argmax(votes + 2 * counts / grey.size))
    # Shading leaves wide areas that are a little off the paper. A pen leaves only thin fringes.
    off = np.abs(np.subtract(grey, paper, dtype=np.int16))
    shaded = (off > 3) & (off < max(int(off.max()) // 2, 2 * LEAST_CONTRAST))
    shaded = shaded[1:] & shaded[:-1]
    wide_areas = np.count_nonzero(shaded[:, 1:] & shaded[:, :-1])
    if counts[paper] < 0.2 * grey.size or wide_areas > 0.02 * grey.size:
        return None
    y, x = divmod(int(off.argmin()), sample.width)
    return sample.getpixel((x, y))


def distance_from(image: Image.Image, paper: Colour) -> Image.Image:
    """How far each pixel is from the paper's colour, in the channel where it is furthest."""
    if paper == 0:
        return image
    difference = ImageChops.difference(image, Image.new(image.mode, image.size, paper))
    if image.mode == "L":
        return difference
    red, green, blue = difference.split()
    return ImageChops.lighter(ImageChops.lighter(red, green), blue)


def is_panel(difference: Image.Image) -> bool:
    """Whether the "ink" is a filled rectangle, as a canvas is in a screenshot or a plot."""
    width, height = difference.size
    on_edges = (width // 2, 1), (1, height // 2), (width // 4, height - 2), (width - 2, height // 4)
    if min(width, height) < 16 or not all(map(difference.getpixel, on_edges)):
        return False
    sample = np.asarray(difference.resize((24, 24), Image.Resampling.NEAREST))
    filled = sample > sample.max() // 4
    return bool(np.count_nonzero(filled) > 0.72 * filled.size and filled[[1, -2], 1:-1].all())
