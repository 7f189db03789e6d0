"""Sorting pieces into lines of writing."""

from typing import NamedTuple

import numpy as np

from nn.reading.pieces import Piece

TALL = 0.45  # A piece at least this share of the writing's height can carry a line.


class Line(NamedTuple):
    pieces: list[Piece]  # left to right
    height: float  # of a typical digit


def writing_height(pieces: list[Piece]) -> float:
    """The height of a typical digit. Tall pieces count for more, so crumbs do not sway it."""
    heights = np.sort([piece.height for piece in pieces])
    weight = np.cumsum(heights.astype(float) ** 1.5)
    return float(heights[np.searchsorted(weight, 0.55 * weight[-1])])


def find_lines(pieces: list[Piece]) -> list[Line]:
    """Lines from top to bottom. Each is followed from piece to piece, so it may slope."""
    height = writing_height(pieces)
    pieces = sorted(pieces, key=lambda piece: piece.x)
    tall = [piece for piece in pieces if piece.height >= TALL * height]
    rows: list[list[Piece]] = []
    row_of: dict[Piece, list[Piece]] = {}
    for piece in tall:
        row = max(rows, key=lambda row: alignment(row, piece), default=[])
        if not row or alignment(row, piece) < 0.25:
            rows.append(row := [])
        row.append(piece)
        row_of[piece] = row

    boxes = np.array([(p.left, p.right, p.top, p.bottom) for p in tall]).T
    loose: list[Piece] = []
    for piece in pieces:
        if piece not in row_of:
            across = np.maximum(boxes[0] - piece.right, piece.left - boxes[1]).clip(0)
            down = np.maximum(boxes[2] - piece.y, piece.y - boxes[3]).clip(0)
            nearest = int(np.argmin(across + 4 * down))
            is_near = down[nearest] < 0.5 * height + piece.height / 2
            (row_of[tall[nearest]] if is_near else loose).append(piece)

    lines = [Line(sorted(row, key=lambda piece: piece.x), writing_height(row)) for row in rows]
    # What belongs to no line is either dirt or smaller writing.
    if smaller := [piece for piece in loose if piece.size > max(0.2 * height, 8)]:
        lines += find_lines(smaller)
    return sorted(lines, key=lambda line: float(np.median([piece.y for piece in line.pieces])))


def alignment(row: list[Piece], piece: Piece) -> float:
    """How much of its height the piece shares with the end of the row."""
    return max(-piece.gap_down(last) / min(piece.height, last.height) for last in row[-2:])
