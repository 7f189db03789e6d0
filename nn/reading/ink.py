"""Separating the ink from the background, so that it is bright on black whatever the colours."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from nn.engine.arrays import Array
from nn.pictures.decode import WORKING_PIXELS, Picture
from nn.reading.components import Component, find_components
from nn.reading.photo import MIN_CONTRAST, find_ink_in_photo

Colour = float | tuple[int, ...]
Box = tuple[int, int, int, int]  # x, y, width and height in the upright picture

# These are differences of shade, out of 255.
INK_THRESHOLD = 40  # Anything fainter is a stroke's soft edge, or JPEG's ringing.
MAX_THRESHOLD = 114  # However rough the paper, strokes must stay whole.
JPEG_NOISE = 3  # JPEG leaves this much on a flat background.
# These are fractions of an area.
MIN_FLAT_BACKGROUND = 0.2  # At least this much of a drawing has exactly the background's colour.
MAX_SHADED = 0.02  # At most this much of a drawing is slightly off the background's colour.
MIN_COVER = 0.7  # A clear background, or a panel, covers this much of its rectangle.


class Ink(NamedTuple):
    """The ink in a picture. It may cover only a part of the original, and be scaled down."""

    strength: Array  # uint8: 0 for the background, and near 255 for the strongest ink
    origin: tuple[float, float]  # x and y of its top left corner in the original
    scale: float  # how many of the original's pixels make one of its own
    picture_size: tuple[int, int]
    is_photo: bool
    contrast: float  # the fraction of the paper's light that a strength of 255 takes away
    noise: float = 0  # the fraction that the paper's own grain or pattern takes away

    @property
    def threshold(self) -> int:
        """The strength up to which a pixel is not taken for ink."""
        return int(min(max(255 * self.noise / self.contrast, INK_THRESHOLD), MAX_THRESHOLD))

    @property
    def margins(self) -> Array:
        """The room between `strength` and the picture's edges: (above, below), (left, right)."""
        (rows, columns), (width, height) = self.strength.shape, self.picture_size
        left, top = self.origin[0] / self.scale, self.origin[1] / self.scale
        right, bottom = width / self.scale - left - columns, height / self.scale - top - rows
        return np.maximum([[top, bottom], [left, right]], 0)

    @property
    def is_drawing(self) -> bool:
        """Whether the background is flat and surrounds the ink, as on a drawing pad."""
        return not self.is_photo and bool(self.margins.min() >= 1)

    def components(self) -> list[Component]:
        """Return the connected components of the ink."""
        return find_components(self.strength, self.threshold)

    def box(self, component: Component) -> Box:
        """Return a component's bounding box in the original picture."""
        (x, y), scale = self.origin, self.scale
        left, top = round(x + scale * component.left), round(y + scale * component.top)
        return left, top, round(scale * component.width), round(scale * component.height)


def find_ink(picture: Picture) -> Ink | None:
    """Return the picture's ink, or None if it has none."""
    image = picture.image
    scale = picture.size[0] / image.width
    background = flat_background(image)
    if background is None:
        factor = reduction_factor(image)
        if (found := find_ink_in_photo(image.reduce(factor))) is None:
            return None
        strength, contrast, noise = found
        return Ink(strength, (0, 0), scale * factor, picture.size, True, contrast, noise)

    difference = colour_distance(image, background)
    if (box := difference.getbbox()) is None:
        return None
    left, top, right, bottom = box
    written = difference.crop(box)
    if is_panel(written):  # The drawing is inside the panel, on a background of its own.
        inside = image.crop((left + 1, top + 1, right - 1, bottom - 1))
        if ink := find_ink(Picture(inside, inside.size)):
            origin = scale * (left + 1 + ink.origin[0]), scale * (top + 1 + ink.origin[1])
            return ink._replace(origin=origin, scale=scale * ink.scale, picture_size=picture.size)

    factor = reduction_factor(written)
    strength = np.asarray(written.reduce(factor) if factor > 1 else written)
    if (peak := strength.max()) < MIN_CONTRAST:
        return None
    if peak < 255:
        strength = (strength * np.float32(255 / peak)).astype(np.uint8)
    origin = left * scale, top * scale
    return Ink(strength, origin, scale * factor, picture.size, False, int(peak) / 255)


def reduction_factor(image: Image.Image) -> int:
    """Return the whole number by which to shrink the image to about WORKING_PIXELS."""
    return max(round((image.width * image.height / WORKING_PIXELS) ** 0.5), 1)


def flat_background(image: Image.Image) -> Colour | None:
    """Return the background's colour if it is one flat colour, as in a drawing, or else None."""
    sample = image.resize((min(image.width, 48), min(image.height, 48)), Image.Resampling.NEAREST)
    grey = np.asarray(sample if sample.mode == "L" else sample.convert("L"))
    counts = np.bincount(grey.ravel(), minlength=256)
    shade = int(counts.argmax())
    if counts[shade] < MIN_COVER * grey.size:
        # In a tight crop a thick pen can cover more than the paper, but seldom in the corners.
        corners = grey[:: max(len(grey) - 1, 1), :: max(grey.shape[1] - 1, 1)].ravel()
        edges = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
        votes = sum(np.bincount(part, minlength=256) / len(part) for part in (corners, edges))
        shade = int(np.argmax(votes + 2 * counts / grey.size))

    # Uneven light leaves wide areas a little off the background. A pen leaves only thin fringes.
    distance = np.abs(np.subtract(grey, shade, dtype=np.int16))
    shaded = (distance > JPEG_NOISE) & (distance < max(int(distance.max()) // 2, 2 * MIN_CONTRAST))
    shaded_pairs = shaded[1:] & shaded[:-1]
    shaded_squares = np.count_nonzero(shaded_pairs[:, 1:] & shaded_pairs[:, :-1])
    if counts[shade] < MIN_FLAT_BACKGROUND * grey.size or shaded_squares > MAX_SHADED * grey.size:
        return None
    y, x = divmod(int(distance.argmin()), sample.width)
    return sample.getpixel((x, y))


def colour_distance(image: Image.Image, colour: Colour) -> Image.Image:
    """Return how far each pixel is from a colour, in the channel where it is furthest."""
    if colour == 0:
        return image
    difference = ImageChops.difference(image, Image.new(image.mode, image.size, colour))
    if image.mode == "L":
        return difference
    red, green, blue = difference.split()
    return ImageChops.lighter(ImageChops.lighter(red, green), blue)


def is_panel(difference: Image.Image) -> bool:
    """Return whether the "ink" is a filled rectangle, as a canvas is in a screenshot or a plot.

    A straight stroke fills its box too, but a round pen leaves the box's corners empty.
    """
    width, height = difference.size
    inset = min(width, height) // 32  # A panel's own corners may be slightly rounded.
    corners = [(x, y) for x in (inset, width - 1 - inset) for y in (inset, height - 1 - inset)]
    if not inset or not all(map(difference.getpixel, corners)):
        return False
    sample = np.asarray(difference.resize((24, 24), Image.Resampling.NEAREST))
    return bool(np.mean(sample > sample.max() // 4) > MIN_COVER)
