"""Grouping components into lines of text, and turning each line into the line network's input."""

from math import ceil
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from nn.engine.arrays import Array
from nn.reading.components import Component, merge, pen_width, text_height
from nn.reading.line_network import MAX_GAP, STRIP_HEIGHT, WRITING_HEIGHT, normalise_strip

Line = list[Component]

# These lengths are in text heights.
MIN_TALL_HEIGHT = 0.6  # A component this tall can start a line. A lower one joins the nearest.
MIN_OVERLAP = 0.25  # Neighbours in a line share at least this much of their height.
MAX_MARK_DISTANCE = 0.7  # A point or a comma is at most this far above or below its line.

SKEWS = np.array(sorted(np.arange(-20, 21) / 100, key=abs))  # the slopes tried, smallest first

# These are in a strip's pixels.
MIN_STRIP_PEN = 0.7
STRIP_MARGIN = 10  # of paper at each end
ORDINARY_GAP, MAX_GAP_IN_NUMBER = 11, MAX_GAP + WRITING_HEIGHT  # between the digits of a number


class Strip(NamedTuple):
    """A line as the line network sees it: deskewed, 32 pixels high, and with wide gaps closed."""

    ink: Array  # floats from 0 to 1
    xs: Array  # for each column, the x in the picture that it came from
    original: Component  # the line's ink at its full size


def find_lines(components: list[Component]) -> list[Line]:
    """Group the components into lines from top to bottom, each ordered from left to right."""
    height = text_height(components)
    tall = [each for each in components if each.height >= MIN_TALL_HEIGHT * height]
    tall.sort(key=lambda component: component.x)
    skew = estimate_skew(tall, height)
    lines = chain_into_lines(tall, skew)
    # Next to a real line, a line of one component may be a long comma or a loose stroke.
    lines = [line for line in lines if len(line) > 1] or lines

    line_of = {component: line for line in lines for component in line}
    members, leftovers = list(line_of), []
    left, right, top, bottom = np.array([(m.left, m.right, m.top, m.bottom) for m in members]).T
    for mark in components:
        if mark in line_of:
            continue
        across = np.maximum(left - mark.right, mark.left - right).clip(0)
        down = np.maximum(top - mark.y, mark.y - bottom).clip(0)
        nearest = int(np.argmin(across + down))
        is_tall = mark.height >= MIN_TALL_HEIGHT * height  # A tall one has to be nearer.
        if down[nearest] + is_tall * mark.height / 3 < MAX_MARK_DISTANCE * height:
            line_of[members[nearest]].append(mark)
        elif mark.is_legible:
            leftovers.append(mark)

    if leftovers:  # These may be lines of smaller writing.
        lines += find_lines(leftovers)
    lines.sort(key=lambda line: median(each.y - skew * each.x for each in line))
    return [sorted(line, key=lambda component: component.x) for line in lines]


def estimate_skew(components: list[Component], height: float) -> float:
    """Return the page's slope: the one at which most pairs of components are level."""
    sample = components[:: 1 + len(components) // 100]
    x, y = np.array([(component.x, component.y) for component in sample]).T
    levels = (y - SKEWS[:, np.newaxis] * x) / height
    differences = levels[:, :, np.newaxis] - levels[:, np.newaxis]
    agreement = np.exp(-((differences / MIN_OVERLAP) ** 2)).sum(axis=(1, 2))
    return float(SKEWS[agreement.argmax()])


def chain_into_lines(components: list[Component], skew: float) -> list[Line]:
    """Add each component in turn to the line whose end it overlaps most, so a line may bend."""
    lines: list[Line] = []
    ends = np.empty((0, 2))  # for each line, the top and bottom of its last two components
    for component in components:
        top, bottom = component.top - skew * component.x, component.bottom - skew * component.x
        overlap = np.minimum(ends[:, 1], bottom) - np.maximum(ends[:, 0], top)
        overlap /= np.minimum(ends[:, 1] - ends[:, 0], component.height)
        if not lines or overlap.max() < MIN_OVERLAP:
            lines.append([component])
            ends = np.vstack([ends, (top, bottom)])
        else:
            best = int(overlap.argmax())
            last = lines[best][-1]
            drop = skew * last.x
            ends[best] = min(top, last.top - drop), max(bottom, last.bottom - drop)
            lines[best].append(component)
    return lines


def make_strip(line: Line, other_ink: Array) -> Strip:
    """Deskew a line and scale it to the line network's height.

    `other_ink` is the ink that belongs to no component. It is kept, as it may hold pale strokes.
    """
    slope, top, bottom = fit_line(line)
    scale = (bottom - top) / WRITING_HEIGHT
    writing, margin = merge(line), round(STRIP_MARGIN * scale)
    left, upper = max(writing.left - margin, 0), max(writing.top - margin // 5, 0)
    around = other_ink[upper : writing.bottom + margin // 5, left : writing.right + margin]
    original = merge([Component(around, left, upper), writing])

    # Shrinking with a filter first keeps thin strokes that the shear's sampling would miss.
    width, height = max(round(original.width / scale), 1), max(round(original.height / scale), 1)
    small = Image.fromarray(thicken(original.ink, pen_width(line), scale)).convert("F")
    small = small.resize((width, height), Image.Resampling.HAMMING)
    x_step, y_step = original.width / width, original.height / height
    first_row = top - (STRIP_HEIGHT - WRITING_HEIGHT) / 2 * scale + slope * left - upper
    shear = 1, 0, 0, slope * x_step / y_step, scale / y_step, first_row / y_step
    deskewed = small.transform(
        (width, STRIP_HEIGHT), Image.Transform.AFFINE, shear, Image.Resampling.BICUBIC
    )

    xs = left + x_step * (np.arange(width) + 0.5)
    columns = columns_to_keep(line, xs)
    return Strip(normalise_strip(np.asarray(deskewed)[:, columns].clip(0)), xs[columns], original)


def columns_to_keep(line: Line, xs: Array) -> Array:
    """Return which of a strip's columns are left when its gaps are closed up.

    Digits that all stand loosely, as in a form's boxes, are brought to an ordinary distance.
    """
    lefts, rights = np.searchsorted(xs, sorted((each.left, each.right) for each in line)).T
    starts = np.maximum.accumulate(rights)[:-1]
    gaps = (lefts[1:] - starts).clip(0)
    are_single = len(line) > 2 and max(rights - lefts) < WRITING_HEIGHT  # No digits touch.
    usual = max(np.sort(gaps)[len(gaps) // 4] if are_single else 0, ORDINARY_GAP)
    narrowed = np.where(gaps < MAX_GAP_IN_NUMBER, gaps * ORDINARY_GAP / usual, gaps)
    is_kept = np.ones(len(xs), bool)
    for start, gap, half in zip(starts, gaps, narrowed.clip(max=MAX_GAP) / 2, strict=True):
        is_kept[start + ceil(half) : start + gap - int(half)] = False
    return is_kept


def thicken(ink: Array, pen: float, scale: float) -> Array:
    """Widen a hairline before it is shrunk by `scale`, or its points would fade away."""
    growth = round(MIN_STRIP_PEN * scale - pen)
    return ndimage.maximum_filter(ink, 1 + growth) if growth > 0 else ink


def estimate_strip_width(line: Line) -> float:
    """Return about how many pixels wide the line's strip will be, without making it."""
    _, top, bottom = fit_line(line)
    ink_width = sum(component.width for component in line) * WRITING_HEIGHT / (bottom - top)
    return ink_width + MAX_GAP / 4 * len(line)


def fit_line(line: Line) -> tuple[float, float, float]:
    """Return the line's slope, and its top and bottom where x is 0."""
    x, y, half_height = np.array([(each.x, each.y, each.height / 2) for each in line]).T
    tops, bottoms = y - half_height, y + half_height
    level = 0.0, float(tops.min()), float(bottoms.max())
    is_tall = half_height > text_height(line) / 3
    if np.count_nonzero(is_tall) < 3 or np.ptp(x[is_tall]) < 2 * half_height.max():
        return level  # The line is too short for its slope to be measured.
    centred_x = x[is_tall] - x[is_tall].mean()
    slope = float(centred_x @ y[is_tall] / (centred_x @ centred_x))  # by least squares
    top, bottom = float(min(tops - slope * x)), float(max(bottoms - slope * x))
    return (slope, top, bottom) if bottom - top < bottoms.max() - tops.min() else level
