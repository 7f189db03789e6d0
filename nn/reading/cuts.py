"""Places where digits that touch might be parted."""

import numpy as np
from scipy import ndimage

from nn.engine.arrays import Array
from nn.reading.pieces import EIGHT_NEIGHBOURS, Piece, cropped

SLANTS = np.array([0, 0.15, -0.15, 0.3, 0.45, -0.3])  # columns a row; handwriting leans right
SPACING = 0.11  # between cuts, as a share of the writing's height
SLANT_COST = 0.7
MOST_CUTS = 40


def slices(piece: Piece, height: float) -> list[Piece]:
    """The piece cut at every promising place. Grouping then joins most of the slices again."""
    y, x = np.nonzero(piece.ink)
    upright = np.rint(x + SLANTS[:, np.newaxis] * (y - piece.height / 2)).astype(np.intp)
    columns = upright.clip(0, piece.width - 1)
    cost = np.array([crossing_cost(each, y, piece.width) for each in columns])
    # Cuts of many slants would cross, and shred the digits. A slant has to earn its place.
    cost = ndimage.uniform_filter1d(cost, 3) + SLANT_COST * height * np.abs(SLANTS)[:, np.newaxis]
    slant, cost = cost.argmin(axis=0), cost.min(axis=0)

    spacing = max(round(SPACING * height), 2)
    cost[:spacing] = cost[-spacing:] = np.inf
    slice_of = np.zeros(len(x), np.intp)
    for _ in range(MOST_CUTS):
        column = int(cost.argmin())
        if cost[column] > piece.height:
            break
        slice_of += upright[slant[column]] >= column
        cost[max(column - spacing, 0) : column + spacing + 1] = np.inf

    numbered = np.full(piece.ink.shape, -1, np.int8)
    numbered[y, x] = slice_of
    parts = (
        cropped(piece.ink * (numbered == n), piece.left, piece.top) for n in np.unique(slice_of)
    )
    return [part for part in parts if part]


def crossing_cost(column: Array, y: Array, width: int) -> Array:
    """A good cut crosses little ink, and that in one place: not a ring's top and its bottom."""
    crossed = np.bincount(column, minlength=width)
    mean, square = (np.bincount(column, power, width) / crossed.clip(1) for power in (y, y * y))
    return crossed + np.sqrt(np.abs(square - mean**2))


def without_stubs(piece: Piece) -> Piece:
    """A cut shape, less the loose ends that the cut left of its neighbour."""
    labels, count = ndimage.label(piece.ink, EIGHT_NEIGHBOURS)
    if count == 1:
        return piece
    areas = np.bincount(labels.ravel())
    kept = areas >= 0.12 * areas[1:].max()
    return cropped(piece.ink * kept[labels], piece.left, piece.top) or piece
