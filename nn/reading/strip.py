"""A line as the line network sees it: level, 32 pixels high, and with its wide gaps closed up."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from nn.engine.arrays import Array
from nn.reading.alphabet import STRIP_HEIGHT, WRITING_HEIGHT, at_full_strength
from nn.reading.pieces import Piece, merged, writing_height

MARGIN = 10  # pixels of the strip that are kept on each side of any ink
WORTH_LEVELLING = 0.85  # A line is levelled if that brings its height below this much.


class Strip(NamedTuple):
    ink: Array  # float, from 0 to 1
    xs: Array  # for each of its columns, the x that it came from
    band: Piece  # the line's own ink, at its full size


def strip_of(line: list[Piece], unwritten: Array) -> Strip:
    """`unwritten` is the ink that is in no piece. Pale strokes may be among it, so it is kept."""
    slope, top, bottom = extent(line)
    scale = (bottom - top) / WRITING_HEIGHT
    whole, margin = merged(line), round(MARGIN * scale)
    left, upper = max(whole.left - margin, 0), max(whole.top - margin // 5, 0)
    region = np.s_[upper : whole.bottom + margin // 5, left : whole.right + margin]
    band = Piece(unwritten[region], left, upper)
    band = merged([band, whole])

    # Shrinking first, with a filter, keeps thin strokes that sampling alone would miss.
    size = max(round(band.width / scale), 1), max(round(band.height / scale), 1)
    small = Image.fromarray(band.ink).convert("F").resize(size, Image.Resampling.HAMMING)
    across, down = band.width / size[0], band.height / size[1]
    first_row = top - (STRIP_HEIGHT - WRITING_HEIGHT) / 2 * scale + slope * left - upper
    shear = 1, 0, 0, slope * across / down, scale / down, first_row / down
    level = small.transform(
        (size[0], STRIP_HEIGHT), Image.Transform.AFFINE, shear, Image.Resampling.BICUBIC
    )

    xs, is_near_ink = left + across * (np.arange(size[0]) + 0.5), np.zeros(size[0], bool)
    for piece in line:
        is_near_ink[slice(*np.searchsorted(xs, (piece.left - margin, piece.right + margin)))] = True
    return Strip(at_full_strength(np.asarray(level)[:, is_near_ink].clip(0)), xs[is_near_ink], band)


def strip_length(line: list[Piece]) -> float:
    """About how many pixels long the line's strip will be."""
    _, top, bottom = extent(line)
    return sum(piece.width for piece in line) * WRITING_HEIGHT / (bottom - top) + MARGIN * len(line)


def extent(line: list[Piece]) -> tuple[float, float, float]:
    """The line's slope, and its top and bottom where x is 0."""
    x, y, half = np.array([(piece.x, piece.y, piece.height / 2) for piece in line]).T
    level = 0.0, float(min(y - half)), float(max(y + half))
    is_tall = half > writing_height(line) / 3
    if np.count_nonzero(is_tall) < 3 or np.ptp(x[is_tall]) < 2 * half.max():
        return level
    across = x[is_tall] - x[is_tall].mean()
    slope = float(across @ y[is_tall] / (across @ across))  # by least squares
    top, bottom = float(min(y - half - slope * x)), float(max(y + half - slope * x))
    return (slope, top, bottom) if bottom - top < WORTH_LEVELLING * (level[2] - level[1]) else level
