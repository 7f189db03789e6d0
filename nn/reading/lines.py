"""Sorting pieces into lines of writing."""

from statistics import median

import numpy as np

from nn.reading.pieces import Piece, writing_height

# Lengths are in the writing's heights.
TALL = 0.6  # A piece this tall can carry a line. A lower one joins the nearest.
SAME_LINE = 0.25  # Neighbours in a line share at least this much of their height.
NEAR = 0.7  # how far above or below its line the middle of a point or a comma may be
ASIDE = 4  # A mark belongs rather to what is this many times further away, but level with it.
SMALL_PRINT = 0.2  # What is smaller still, and near no line, is dirt.
SLOPES = np.array(sorted(np.arange(-20, 21) / 100, key=abs))  # of a page that is held askew


def find_lines(pieces: list[Piece]) -> list[list[Piece]]:
    """Lines from top to bottom, each from left to right."""
    height = writing_height(pieces)
    tall = sorted((p for p in pieces if p.height >= TALL * height), key=lambda piece: piece.x)
    slope = page_slope(tall, height)
    lines = followed(tall, slope)
    # Beside a real line, a piece that is a line by itself may be a long comma or a loose stroke.
    lines = [line for line in lines if len(line) > 1] or lines
    line_of = {piece: line for line in lines for piece in line}

    carriers, apart = list(line_of), []
    left, right, top, bottom = np.array([(p.left, p.right, p.top, p.bottom) for p in carriers]).T
    for piece in pieces:
        if piece not in line_of:
            across = np.maximum(left - piece.right, piece.left - right).clip(0)
            down = np.maximum(top - piece.y, piece.y - bottom).clip(0)
            nearest = int(np.argmin(across + ASIDE * down))
            if down[nearest] + (piece.height >= TALL * height) * piece.height / 3 < NEAR * height:
                line_of[carriers[nearest]].append(piece)
            elif piece.is_legible and piece.height > SMALL_PRINT * height:
                apart.append(piece)

    lines += find_lines(apart) if apart else []
    lines.sort(key=lambda line: median(piece.y - slope * piece.x for piece in line))
    return [sorted(line, key=lambda piece: piece.x) for line in lines]


def followed(pieces: list[Piece], slope: float) -> list[list[Piece]]:
    """Each piece goes on the line whose end it is most level with, so a line may bend."""
    lines: list[list[Piece]] = []
    ends = np.empty((0, 2))  # for each line, the top and bottom of its last two pieces together
    for piece in pieces:
        top, bottom = piece.top - slope * piece.x, piece.bottom - slope * piece.x
        shared = np.minimum(ends[:, 1], bottom) - np.maximum(ends[:, 0], top)
        shared /= np.minimum(ends[:, 1] - ends[:, 0], piece.height)
        if not lines or shared.max() < SAME_LINE:
            lines.append([piece])
            ends = np.vstack([ends, (top, bottom)])
        else:
            line = lines[best := int(shared.argmax())]
            drop = slope * line[-1].x
            ends[best] = min(top, line[-1].top - drop), max(bottom, line[-1].bottom - drop)
            line.append(piece)
    return lines


def page_slope(pieces: list[Piece], height: float) -> float:
    """The slope at which most pairs of pieces are level with each other."""
    x, y = np.array([(piece.x, piece.y) for piece in pieces[:: 1 + len(pieces) // 100]]).T
    levels = (y - SLOPES[:, np.newaxis] * x) / height
    apart = levels[:, :, np.newaxis] - levels[:, np.newaxis]
    return float(SLOPES[np.exp(-((apart / SAME_LINE) ** 2)).sum(axis=(1, 2)).argmax()])
