"""Giving each character that was spotted its own ink."""

from itertools import pairwise

import numpy as np

from nn.reading.pieces import DOT, Piece, cropped, merged, writing_height
from nn.reading.strip import Strip

SLANTS = np.array([0, 0.2, 0.4, -0.2, 0.6])  # columns a row; handwriting leans right
ASTRAY = 0.4  # the cost, in pixels of ink crossed, of a pixel away from an upright cut at halfway
# Lengths are in the writing's heights.
REACH = 0.3  # A character's ink lies no further than this from where it was spotted.
LOW = 0.5  # A lower piece is seldom a digit, even if one was spotted right over it.
LOOSE = 0.35  # A stroke that is this near belongs to a character, as a 5's top does.


def part(line: list[Piece], xs: list[float], are_tall: list[bool], strip: Strip) -> list[Piece]:
    """The ink of the characters at `xs`. Those that share a piece have it cut between them."""
    height = writing_height(line)
    left, right, size = np.array([(p.left, p.right, p.height / height) for p in line]).T
    claims: dict[Piece, list[int]] = {}
    for index, (x, is_tall) in enumerate(zip(xs, are_tall, strict=True)):
        outside = np.maximum(left - x, x - right).clip(0) / height
        off_centre = np.minimum(np.abs((left + right) / 2 - x) / height, REACH)
        best = int(np.argmin(2 * outside + off_centre + is_tall * (LOW - size).clip(0) * 2))
        if outside[best] < REACH:
            claims.setdefault(line[best], []).append(index)

    inks = {
        index: [own]
        for piece, indices in claims.items()
        for index, own in zip(indices, cut(piece, [xs[i] for i in indices]), strict=True)
        if own
    }
    bodies = {index: parts[0] for index, parts in inks.items()}
    for piece in line:
        if bodies and piece not in claims:
            # A loose top starts at its own digit, and may fly off over the next.
            start = piece.left + min(piece.width, piece.height) / 2
            owner = min(bodies, key=lambda index: abs(xs[index] - start))
            is_speck = piece.size < DOT * piece.pen and are_tall[owner]
            is_near = piece.gap(bodies[owner]) < (0 if is_speck else LOOSE * height)
            if is_near and not piece.is_paler_than(bodies[owner]):
                inks[owner].append(piece)
    return [
        merged(inks[i]) if i in inks else faint_ink(strip.band, x, height) for i, x in enumerate(xs)
    ]


def cut(piece: Piece, xs: list[float]) -> list[Piece | None]:
    """A part for each x, between straight cuts."""
    if len(xs) == 1:
        return [piece]
    x, y = np.nonzero(piece.ink.T)
    upright = x + SLANTS[:, np.newaxis] * (y - piece.height / 2)
    # A character is spotted anywhere near its middle. Together they are centred on the piece.
    middles = np.array(xs) - (xs[0] + xs[-1] - piece.width) / 2
    owner = np.zeros(len(x), np.intp)
    for before, after in pairwise(middles):
        start, stop = np.searchsorted(x, (before - piece.height / 2, after + piece.height / 2))
        places = np.linspace(before, after, 21)[4:-4]
        crossed = np.abs(upright[:, np.newaxis, start:stop] - places[:, np.newaxis]) < 0.5
        # A good cut crosses little ink, and that in one place: not a ring's top and its bottom.
        count, *sums = np.moveaxis(crossed @ np.vander(y[start:stop] * 1.0, 3, True), 2, 0)
        mean, square = sums / count.clip(1)
        astray = np.abs(places - places.mean()) + np.abs(SLANTS)[:, np.newaxis] * piece.height
        cost = count + np.sqrt(np.abs(square - mean**2)) + ASTRAY * astray
        slant, place = np.unravel_index(cost.argmin(), cost.shape)
        owner[start:stop] += upright[slant, start:stop] > places[place]
        owner[stop:] += 1
    owners = np.full(piece.ink.shape, -1, np.int16)
    owners[y, x] = owner
    return [cropped(piece.ink * (owners == i), piece.left, piece.top) for i in range(len(xs))]


def faint_ink(band: Piece, x: float, height: float) -> Piece:
    """The boldest of what lies about x, for a character too pale to have been a piece."""
    left = int(np.clip(x - REACH * height - band.left, 0, band.width - 1))
    ink = band.ink[:, left : left + int(2 * REACH * height) + 1]
    ink = ink * (ink > ink.max() // 2)
    return cropped(ink, band.left + left, band.top) or Piece(ink + 1, band.left + left, band.top)
