"""Connected patches of ink. A digit is one piece, or a few, or a part of one."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from nn.engine.arrays import Array
from nn.pictures.components import Components
from nn.text.errors import TooLarge
from nn.text.messages import say

MAX_SHAPES = 2000
MAX_PATCHES = 100_000  # specks included
BOLD = 1.55  # A piece is a patch of ink above the floor, and this many times the floor somewhere.
BOLD_ANYWAY = 200  # of 255, however high the floor is
BOLD_DOT = 112  # of 255. Pale writing is still writing, but a pale dot is dirt.
SPECK = 0.3  # of the square of the pen's width. The pen's own dot is 0.8.
DOT = 3  # pens across. Nothing smaller has a shape to be read by.
SMALLEST_WRITING = 7  # pixels


class Piece:
    """`ink` is uint8, cropped to the piece and holding nothing else. `x` and `y` are its middle."""

    def __init__(self, ink: Array, left: int, top: int) -> None:
        self.ink, self.left, self.top = ink, left, top
        self.height, self.width = len(ink), int(ink.shape[1])
        self.right, self.bottom = left + self.width, top + self.height
        self.x, self.y = left + self.width / 2, top + self.height / 2
        self.size = max(ink.shape)
        self.region = np.s_[top : self.bottom, left : self.right]

    @cached_property
    def boldest(self) -> int:
        return int(self.ink.max())

    @cached_property
    def solid(self) -> Array:
        return self.ink > self.boldest // 2

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.solid))

    @cached_property
    def pen(self) -> float:
        """The strokes' width. A ribbon's area is its width times half its outline."""
        solid = self.solid
        inner_edges = np.count_nonzero(solid[1:] & solid[:-1])
        inner_edges += np.count_nonzero(solid[:, 1:] & solid[:, :-1])
        outline = (4 * self.area - 2 * inner_edges) * np.pi / 4  # Pixel steps overstate a curve.
        return float(2 * self.area / outline)

    @property
    def is_legible(self) -> bool:
        return self.height > max(DOT * self.pen, SMALLEST_WRITING)

    def is_paler_than(self, other: "Piece") -> bool:
        """So much paler that another pen made it, or none."""
        return self.boldest < other.boldest / 2

    def gap(self, other: "Piece") -> int:
        """The blank between the two boxes, across or down. Negative where they overlap."""
        across = max(self.left, other.left) - min(self.right, other.right)
        return max(across, max(self.top, other.top) - min(self.bottom, other.bottom))


def cropped(ink: Array, left: int = 0, top: int = 0) -> Piece | None:
    """The ink as one piece, without its blank margins."""
    rows, columns = ink.max(axis=1).nonzero()[0], ink.max(axis=0).nonzero()[0]
    if not len(rows):
        return None
    ink = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return Piece(ink, left + int(columns[0]), top + int(rows[0]))


def merged(pieces: Sequence[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    left, top = min(p.left for p in pieces), min(p.top for p in pieces)
    size = max(p.bottom for p in pieces) - top, max(p.right for p in pieces) - left
    ink = np.zeros(size, np.uint8)
    for piece in pieces:
        place = ink[piece.top - top : piece.bottom - top, piece.left - left : piece.right - left]
        np.maximum(place, piece.ink, out=place)
    return Piece(ink, left, top)


def find_pieces(strength: Array, floor: int) -> list[Piece]:
    """The patches of ink, less the specks."""
    inked = strength > floor
    patches = Components(inked, corners=True)
    if patches.count == 1:
        piece = cropped(strength * inked)
        return [piece] if piece and piece.size > 2 else []
    if patches.count > MAX_PATCHES:
        raise too_many_shapes()
    labels, boxes = patches.labels, patches.boxes()
    bold = patches.reaching(strength, int(min(BOLD * floor, BOLD_ANYWAY)))
    # Nested outlines have few pixels but boxes that add up to many times the picture.
    if sum(labels[boxes[label - 1]].size for label in bold) > 8 * labels.size + 10**6:
        raise too_many_shapes()
    pieces = [
        Piece(strength[box] * (labels[box] == label), box[1].start, box[0].start)
        for label in bold
        if (box := boxes[label - 1])
    ]
    if not pieces or max(piece.size for piece in pieces) <= 2:
        return []
    least = max(SPECK * pen_of(pieces) ** 2, 2)
    pieces = [
        piece
        for piece in pieces
        if piece.ink.size >= least
        and (piece.is_legible or (piece.area >= least and piece.boldest > BOLD_DOT))
    ]
    if len(pieces) > MAX_SHAPES:
        raise too_many_shapes()
    return pieces


def pen_of(pieces: Sequence[Piece]) -> float:
    """The width of the writing's pen: the finest among the large pieces, as a blot has none."""
    largest = sorted(pieces, key=lambda piece: piece.size)[-9:]
    return min(piece.pen for piece in largest if piece.size >= largest[-1].size / 4)


def writing_height(pieces: Sequence[Piece]) -> float:
    """The height of a typical digit. Tall pieces count for more, so crumbs do not sway it."""
    heights = sorted(piece.height for piece in pieces)
    weights = list(accumulate(height**1.5 for height in heights))
    return heights[bisect_left(weights, weights[-1] / 2)]


def too_many_shapes() -> TooLarge:
    return TooLarge(
        say(
            "The image has more than {most:,} separate shapes. Crop it to the digits.",
            most=MAX_SHAPES,
        )
    )
