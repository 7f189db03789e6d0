"""Draw what came with the paper: the borders of a cell, rules, boxes, rings and dirt."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from nn.engine.arrays import Array, Size
from nn.synthesis import pick

ZOOM = 3  # Lines are drawn this much larger and then reduced, for smooth edges.


class Stationery:
    """A sheet to draw lines on. Its lines share a darkness, a width and a tilt, as printed ones do.

    All places and lengths are in the pixels of the finished picture.
    """

    def __init__(self, size: Size, darkness: float, rng: Generator) -> None:
        self.height, self.width = size
        self.darkness, self.rng = darkness, rng
        self.thickness = pick((0.4, 0.7, 0.7, 1, 1, 1.3, 1.7, 2.3, 3.3), rng)
        self.tilt = rng.normal(0, pick((0, 0.01, 0.02, 0.05), rng))
        self.image = Image.new("L", (ZOOM * self.width, ZOOM * self.height))
        self.pen = ImageDraw.Draw(self.image)

    def ink(self) -> Array:
        """Return all that has been drawn, from 0 to 1."""
        return np.asarray(self.image.reduce(ZOOM), np.float32) / 255

    def line(self, points: Array | list[tuple[float, float]], weight: float = 1) -> None:
        """Draw a line through some (x, y) points, `weight` times as wide as usual."""
        shade = int(255 * self.darkness * self.rng.uniform(0.7, 1))
        width = max(round(ZOOM * self.thickness * weight), 1)
        self.pen.line((ZOOM * np.ravel(points)).tolist(), shade, width)

    def rule(self, place: float, vertical: bool, weight: float = 1, whole: bool = True) -> None:
        """Draw a slightly bent line across the sheet. Unless it is `whole`, it ends on the way."""
        length = self.height if vertical else self.width
        start, stop = (
            (0, 1) if whole else pick(((0, 1 - self.rng.random() * 0.7), (0.3, 1)), self.rng)
        )
        along = length * np.linspace(start, stop, 3)
        across = place + (along - length / 2) * self.tilt * (-1 if vertical else 1)
        across += self.rng.normal(0, 0.4, 3) * bool(self.tilt)
        self.line(np.column_stack([across, along] if vertical else [along, across]), weight)

    def borders(self, chance: float, max_inset: float) -> None:
        """Draw what a crop has left of a cell's borders. Each side is there with this chance."""
        rng = self.rng
        for vertical, is_far in np.ndindex(2, 2):
            if rng.random() < chance:
                inset = rng.uniform(-0.7, pick((1, 1.5, 3, max_inset), rng))
                for _ in range(pick((1,) * 9 + (2,), rng)):  # Some borders are double.
                    place = (self.width if vertical else self.height) - inset if is_far else inset
                    self.rule(place, bool(vertical), pick((1, 1, 1, 2), rng), rng.random() < 0.85)
                    inset += rng.uniform(2, 4)

    def ruling(self, first: float, pitch: float, vertical: bool) -> None:
        """Draw parallel lines all over the sheet, one of them at `first`."""
        for place in np.arange(first % pitch, self.width if vertical else self.height, pitch):
            self.rule(place, vertical, pick((1, 1, 1, 1, 1.8), self.rng))

    def frame(self, left: float, top: float, right: float, bottom: float) -> None:
        """Draw a box."""
        corners = np.array(
            [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        )
        self.line(corners + (corners - corners[:4].mean(axis=0))[:, ::-1] * (-self.tilt, self.tilt))

    def ring(self, left: float, top: float, right: float, bottom: float) -> None:
        """Draw a ring around a box, as a teacher does around a mark."""
        rng, height = self.rng, bottom - top
        angles = np.linspace(0, rng.uniform(6.1, 6.8), 30) + rng.uniform(0, 6)
        radii = (
            (right - left) * 0.6 + height * rng.uniform(0.2, 0.9),
            height * rng.uniform(0.8, 1.5),
        )
        spiral = np.linspace(1, rng.normal(1, 0.05), 30)[:, np.newaxis]
        circle = np.column_stack([np.cos(angles), np.sin(angles)]) * spiral
        self.line(circle * radii + ((left + right) / 2, (top + bottom) / 2))

    def form_field(self, spans: Array, top: float, bottom: float) -> None:
        """Draw an underline, a box, a ring, a comb or a row of boxes around some characters.

        `spans` has each character's left and right.
        """
        rng, height, left, right = self.rng, bottom - top, spans.min(), spans.max()
        kind = pick(
            ("under", "under", "box", "box", "ring", "ring", "ring", "comb", "comb", "boxes"), rng
        )
        if kind == "ring":
            self.ring(left, top, right, bottom)
            return
        margins = height * rng.uniform(0.1, pick((0.3, 0.6, 1.2), rng), 4)
        left, above, right, below = (left, top, right, bottom) + margins * (-1, -1, 1, 1)
        if kind in ("under", "comb"):
            below = bottom + height * rng.uniform(-0.1, 0.3)
            self.line([(left - height * rng.random(), below), (right + height, below)])
        if kind in ("box", "boxes"):
            self.frame(left, above, right, below)
        if kind in ("comb", "boxes"):
            between = ((spans[1:, 0] + spans[:-1, 1]) / 2)[
                spans[1:, 0] - spans[:-1, 1] > height / 4
            ]
            start = below - height * rng.uniform(0.2, 0.45) if kind == "comb" else above
            for x in (left, *between, right, right + height * (kind == "comb")):
                self.line([(x, start), (x, below)])

    def boxes(self, left: float, top: float, size: Array, gap: float) -> None:
        """Draw a row of separate boxes of one (width, height), one of them at this corner."""
        for x in np.arange(left % (size[0] + gap) - size[0] - gap, self.width, size[0] + gap):
            self.frame(x, top, x + size[0], top + size[1])

    def comb(self, left: float, y: float, pitch: float) -> None:
        """Draw a line across the sheet with ticks that stand on it, one of them at `left`."""
        tick = self.rng.uniform(4, 11)
        self.line([(0, y), (self.width, y)])
        for x in np.arange(left % pitch, self.width, pitch):
            self.line([(x, y - tick), (x, y)])

    def tail(self, length: float, darkness: float) -> None:
        """Draw the end of a stroke that reaches in from the cell to the left or the right."""
        edge, inwards = pick(((0, 1), (0, 1), (self.width, -1)), self.rng)
        y, rise = self.height * self.rng.uniform(0.2, 0.9), length * self.rng.normal(0.1, 0.3)
        points = ZOOM * np.array([edge, y, edge + inwards * length, y - rise])
        self.pen.line(points.tolist(), int(255 * darkness), ZOOM)

    def speck(self, x: float, y: float, radius: float, darkness: float) -> None:
        """Draw a speck of dirt."""
        self.pen.circle((ZOOM * x, ZOOM * y), ZOOM * radius, int(255 * darkness))
