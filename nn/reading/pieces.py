"""Connected patches of ink. A digit is one piece, or a few, or a part of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from nn.engine.arrays import Array
from nn.errors import TooLarge
from nn.reading.ink import Ink

MOST_SHAPES = 2000
MOST_PATCHES = 100_000  # specks included
FAINT, BOLD = 40, 112  # A piece is a patch of ink above FAINT that is BOLD somewhere.
EIGHT_NEIGHBOURS = np.ones((3, 3), bool)


@dataclass(frozen=True, eq=False)
class Piece:
    """`ink` is uint8, cropped to the piece and holding nothing else."""

    ink: Array
    left: int
    top: int

    @property
    def height(self) -> int:
        return len(self.ink)

    @property
    def width(self) -> int:
        return int(self.ink.shape[1])

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def x(self) -> float:
        return self.left + self.width / 2

    @property
    def y(self) -> float:
        return self.top + self.height / 2

    @property
    def size(self) -> int:
        return max(self.height, self.width)

    @cached_property
    def solid(self) -> Array:
        return self.ink > self.ink.max() // 2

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

    def gap_across(self, other: "Piece") -> int:
        """The columns between the two boxes. Negative where they overlap."""
        return max(self.left, other.left) - min(self.right, other.right)

    def gap_down(self, other: "Piece") -> int:
        return max(self.top, other.top) - min(self.bottom, other.bottom)

    def gap(self, other: "Piece") -> int:
        return max(self.gap_across(other), self.gap_down(other))


def cropped(ink: Array, left: int = 0, top: int = 0) -> Piece | None:
    """The ink as one piece, without its blank margins."""
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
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


def find_pieces(ink: Ink) -> list[Piece]:
    """The pieces that matter: no specks, and no frame around the writing."""
    strength = ink.strength
    inked = strength > FAINT
    # Pencil skips over the paper's grain, so in a photo gaps of a pixel or two are bridged.
    bridged = ndimage.maximum_filter(inked, 3) if ink.is_photo and len(inked) > 60 else inked
    labels, count = ndimage.label(bridged, EIGHT_NEIGHBOURS)
    if count == 1:
        piece = cropped(strength * inked)
        return [piece] if piece and piece.size > 2 else []
    if count > MOST_PATCHES:
        raise too_many_shapes()
    labels *= inked
    boxes = ndimage.find_objects(labels)
    sizes = [max(rows.stop - rows.start, across.stop - across.start) for rows, across in boxes]
    smallest = 2 if max(sizes, default=0) > 30 else 1
    kept = [index for index, size in enumerate(sizes) if size >= smallest]
    # Nested outlines have few pixels but boxes that add up to many times the picture.
    if sum(labels[boxes[index]].size for index in kept) > 30 * labels.size + 10**6:
        raise too_many_shapes()

    pieces = []
    for index in kept:
        box = boxes[index]
        own = strength[box] * (labels[box] == index + 1)
        if own.max() >= (BOLD if ink.is_photo or sizes[index] < 12 else 1.5 * FAINT):
            pieces.append(Piece(own, box[1].start, box[0].start))
    pieces = without_specks(without_frames(pieces, strength.shape), 0.5 if ink.is_photo else 0.25)
    if len(pieces) > MOST_SHAPES:
        raise too_many_shapes()
    return pieces


def without_specks(pieces: list[Piece], least: float) -> list[Piece]:
    """A speck is smaller than the dot that the writing's own pen would leave: 0.8 pen²."""
    if not pieces or max(piece.size for piece in pieces) <= 2:
        return []
    largest = sorted(pieces, key=lambda piece: piece.area)[-9:]
    pen = min(piece.pen for piece in largest if piece.area >= largest[-1].area / 8)
    return [piece for piece in pieces if piece.area >= least * pen**2]


def without_frames(pieces: list[Piece], shape: tuple[int, ...]) -> list[Piece]:
    """A frame runs along the picture's edges and has nothing of its own inside."""

    def is_frame(piece: Piece) -> bool:
        if piece.height < 0.95 * shape[0] or piece.width < 0.95 * shape[1]:
            return False
        margin = max(min(piece.ink.shape) // 20, 2)
        return not piece.solid[margin:-margin, margin:-margin].any()

    inner = [piece for piece in pieces if not is_frame(piece)]
    return inner if any(piece.height > shape[0] / 20 for piece in inner) else pieces


def too_many_shapes() -> TooLarge:
    return TooLarge(
        f"The image has more than {MOST_SHAPES:,} separate shapes. Crop it to the digits."
    )
