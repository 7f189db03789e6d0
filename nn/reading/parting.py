"""Giving each character that was spotted its own ink."""

import numpy as np

from nn.reading.pieces import DOT, Piece, cropped, merged, writing_height
from nn.reading.strip import Strip

SLANTS = np.array([0, 0.2, 0.4, -0.2, 0.6])  # columns a row; handwriting leans right
# Lengths are in the writing's heights.
REACH = 0.3  # A character's ink lies no further than this from where it was spotted.
LOOSE = 0.35  # A stroke that is this near belongs to a character, as a 5's top does.


def part(line: list[Piece], xs: list[float], are_tall: list[bool], strip: Strip) -> list[Piece]:
    """The ink of the characters at `xs`. Those that share a piece have it cut between them."""
    height = writing_height(line)
    left, right, size = np.array([(p.left, p.right, p.height / height) for p in line]).T
    claims: dict[Piece, list[int]] = {}
    for index, (x, is_tall) in enumerate(zip(xs, are_tall, strict=True)):
        outside = np.maximum(left - x, x - right).clip(0) / height
        off_centre = np.minimum(np.abs((left + right) / 2 - x) / height, REACH)
        best = int(np.argmin(2 * outside + off_centre + is_tall * (0.5 - size).clip(0) * 2))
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
            if piece.gap(bodies[owner]) < (0 if is_speck else LOOSE * height):
                inks[owner].append(piece)
    return [
        merged(inks[i]) if i in inks else faint_ink(strip.band, x, height) for i, x in enumerate(xs)
    ]


def cut(piece: Piece, xs: list[float]) -> list[Piece | None]:
    """A part for each x. A cut is straight, and crosses as little ink as it can near halfway."""
    parts: list[Piece | None] = []
    rest: Piece | None = piece
    for before, after in zip(xs, xs[1:], strict=False):
        if rest is None:
            parts.append(None)
            continue
        end = max(int(after + rest.height) - rest.left, 1)
        y, x = np.nonzero(rest.ink[:, :end])
        upright = rest.left + x + SLANTS[:, np.newaxis] * (y - rest.height / 2)
        places = np.linspace(before, after, 13)[2:-2]
        crossed = (np.abs(upright[:, np.newaxis] - places[:, np.newaxis]) < 1).sum(axis=2)
        astray = (
            np.abs(places - places.mean()) / 2 + np.abs(SLANTS)[:, np.newaxis] * rest.height / 6
        )
        slant, place = np.unravel_index((crossed + astray).argmin(), crossed.shape)
        is_left = upright[slant] < places[place]
        own, others = np.zeros_like(rest.ink[:, :end]), rest.ink.copy()
        own[y[is_left], x[is_left]], others[y[is_left], x[is_left]] = (
            rest.ink[y[is_left], x[is_left]],
            0,
        )
        parts.append(cropped(own, rest.left, rest.top))
        rest = cropped(others, rest.left, rest.top)
    return [*parts, rest]


def faint_ink(band: Piece, x: float, height: float) -> Piece:
    """The boldest of what lies about x, for a character too pale to have been a piece."""
    left = int(np.clip(x - REACH * height - band.left, 0, band.width - 1))
    ink = band.ink[:, left : left + int(2 * REACH * height) + 1]
    ink = ink * (ink > ink.max() // 2)
    return cropped(ink, band.left + left, band.top) or Piece(ink + 1, band.left + left, band.top)
