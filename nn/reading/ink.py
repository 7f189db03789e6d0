"""From a picture to its ink: bright on black, whatever the paper and the pen were."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from nn.engine.arrays import Array
from nn.pictures.decode import WORKING_PIXELS, Picture
from nn.reading.photo import ink_on_paper
from nn.reading.pieces import Piece, find_pieces

Colour = float | tuple[int, ...]
Box = tuple[int, int, int, int]  # x, y, width and height in the upright picture

MIN_CONTRAST = 12  # of 255. Anything fainter is an even fill.
FAINT = 40  # of 255. Below it lie a stroke's fringe and JPEG's ringing.
BARE, SHADED = 0.2, 0.02  # of a drawing: more is its paper's very colour, and less a shade off it
RIPPLE = 3  # of 255. JPEG leaves this much on flat paper.
MOSTLY = 0.7  # Paper, or a panel, covers at least this much of its rectangle.


class Ink(NamedTuple):
    """`strength` is uint8: 0 for paper, and near 255 for the boldest ink.

    It covers a part of the original picture, perhaps scaled down.
    """

    strength: Array
    origin: tuple[float, float]  # x and y of its corner in the original
    scale: float  # the original's pixels to one of its own
    picture_size: tuple[int, int]
    is_photo: bool
    floor: int = FAINT  # What is weaker may be the paper's own grain or print.

    def pieces(self) -> list[Piece]:
        return find_pieces(self.strength, self.floor)

    def box(self, piece: Piece) -> Box:
        (x, y), scale = self.origin, self.scale
        left, top = round(x + scale * piece.left), round(y + scale * piece.top)
        return left, top, round(scale * piece.width), round(scale * piece.height)


def find_ink(picture: Picture) -> Ink | None:
    """The ink, or None if there is none."""
    image = picture.image
    scale = picture.size[0] / image.width
    paper = plain_paper(image)
    if paper is None:
        factor = reduction(image)
        if (found := ink_on_paper(image.reduce(factor))) is None:
            return None
        return Ink(found[0], (0, 0), scale * factor, picture.size, True, max(found[1], FAINT))

    difference = distance_from(image, paper)
    box = difference.getbbox()
    if box is None:
        return None
    written = difference.crop(box)
    if is_panel(written):
        inside = image.crop((box[0] + 1, box[1] + 1, box[2] - 1, box[3] - 1))
        if ink := find_ink(Picture(inside, inside.size)):
            x, y = (scale * (box[axis] + 1 + ink.origin[axis]) for axis in (0, 1))
            return ink._replace(origin=(x, y), scale=scale * ink.scale, picture_size=picture.size)
    factor = reduction(written)
    strength = np.asarray(written.reduce(factor) if factor > 1 else written)
    if (boldest := strength.max()) < MIN_CONTRAST:
        return None
    if boldest < 255:
        strength = (strength * np.float32(255 / boldest)).astype(np.uint8)
    return Ink(strength, (box[0] * scale, box[1] * scale), scale * factor, picture.size, False)


def reduction(image: Image.Image) -> int:
    return max(round((image.width * image.height / WORKING_PIXELS) ** 0.5), 1)


def plain_paper(image: Image.Image) -> Colour | None:
    """The background's colour if it is one flat colour, as in a drawing. None for a photo."""
    size = min(image.width, 48), min(image.height, 48)
    sample = image.resize(size, Image.Resampling.NEAREST)
    grey = np.asarray(sample if sample.mode == "L" else sample.convert("L"))
    counts = np.bincount(grey.ravel(), minlength=256)
    paper = int(counts.argmax())
    if counts[paper] < MOSTLY * grey.size:
        # In a tight crop a thick pen can outweigh the paper, but seldom in the corners.
        corners = grey[:: max(len(grey) - 1, 1), :: max(grey.shape[1] - 1, 1)].ravel()
        edges = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
        votes = sum(np.bincount(part, minlength=256) / len(part) for part in (corners, edges))
        paper = int(np.argmax(votes + 2 * counts / grey.size))
    # Shading leaves wide areas that are a little off the paper. A pen leaves only thin fringes.
    off = np.abs(np.subtract(grey, paper, dtype=np.int16))
    shaded = (off > RIPPLE) & (off < max(int(off.max()) // 2, 2 * MIN_CONTRAST))
    shaded = shaded[1:] & shaded[:-1]
    wide_areas = np.count_nonzero(shaded[:, 1:] & shaded[:, :-1])
    if counts[paper] < BARE * grey.size or wide_areas > SHADED * grey.size:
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
    """Whether the "ink" is a filled rectangle, as a canvas is in a screenshot or a plot.

    A straight stroke fills its box too, but a pen leaves the box's corners empty.
    """
    width, height = difference.size
    inset = min(width, height) // 32  # inside a panel's slightly rounded corners
    corners = [(x, y) for x in (inset, width - 1 - inset) for y in (inset, height - 1 - inset)]
    if not inset or not all(map(difference.getpixel, corners)):
        return False
    sample = np.asarray(difference.resize((24, 24), Image.Resampling.NEAREST))
    return bool(np.mean(sample > sample.max() // 4) > MOSTLY)
