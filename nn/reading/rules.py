"""Taking out the lines of ruled and squared paper, and leaving the strokes that cross them."""

import numpy as np
from scipy import ndimage

from nn.engine.arrays import Array

SLOPES = np.tan(np.radians(np.arange(-10, 10.1, 0.5)))
SPAN = 0.7  # A rule crosses at least this share of the picture.
SHORTEST = 40  # pixels


def without_rules(strength: Array, floor: int) -> Array:
    """The ink less any rules. Strengths up to `floor` are paper."""
    floor = max(floor, 1)
    across, down = find_rules(strength, floor), find_rules(strength.T, floor).T
    on_rule = across | down
    if not on_rule.any():
        return strength
    rule_strength = float(np.percentile(strength[on_rule], 80))
    rest = np.where(on_rule & (strength < 1.4 * rule_strength + floor), np.uint8(0), strength)
    if strength.max(where=~on_rule, initial=0) <= max(floor, 0.6 * rule_strength):
        # The lines are all there is: bare ruled paper, or a tight crop of straight strokes.
        is_paper = across.any() and across.shape[1] > 100 * thickness(across, 0)
        return np.zeros_like(strength) if is_paper else strength

    # In a tight crop, a digit's own bar spans the picture too. A rule is fainter than the
    # writing, or far longer than the writing is tall.
    boldest = float(rest.max())
    parts = ndimage.find_objects(ndimage.label(rest > boldest / 2)[0])
    tallest = max(rows.stop - rows.start for rows, _ in parts)
    length = max(strength.shape[1] * across.any(), strength.shape[0] * down.any())
    if rule_strength > 0.7 * boldest and tallest > 0.4 * length:
        return strength

    # Mend the strokes that went through a rule: they have ink on both sides of it.
    for rules, axis in ((across, 0), (down, 1)):
        if rules.any():
            gap = 2 * thickness(rules, axis) + 3
            reach = ndimage.maximum_filter1d(rest, 3, axis=1 - axis)
            bridged = ndimage.grey_closing(reach, (gap, 1) if axis == 0 else (1, gap))
            rest = np.where(rules, np.maximum(rest, np.minimum(bridged, strength)), rest)
    return rest


def find_rules(strength: Array, floor: int) -> Array:
    """A mask of the long, thin, nearly level lines."""
    height, width = strength.shape
    inked, nothing = strength > floor, np.zeros(strength.shape, bool)
    blank_columns = np.flatnonzero(~inked.any(axis=0))
    unbroken = np.diff(blank_columns, prepend=-1, append=width).max()
    if width < SHORTEST or width > 30 * height or unbroken < SPAN * width:
        return nothing
    slope = rule_slope(inked)
    if slope is None:
        return nothing

    # Slide each column up or down until the rules lie level.
    drop = np.rint(-slope * np.arange(width)).astype(np.int32)
    rows = np.arange(height, dtype=np.int32)[:, np.newaxis] + (drop - drop.min())
    level = np.zeros((rows.max() + 1, width), bool)
    np.put_along_axis(level, rows, inked, axis=0)

    wobble = 3 + 2 * (width // 700)
    widened = ndimage.maximum_filter1d(level, wobble, axis=0)
    run = max(width // 10, SHORTEST // 2) | 1
    mostly_inked = ndimage.uniform_filter1d(widened.view(np.uint8) * np.uint8(255), run) > 215
    lines, count = ndimage.label(ndimage.maximum_filter1d(mostly_inked, run))
    areas = np.bincount(lines[level], minlength=count + 1)
    spans = [(0, 0)] + [(across.start, across.stop) for _, across in ndimage.find_objects(lines)]
    starts, stops = np.array(spans).T
    lengths = stops - starts
    is_thin = areas < lengths * np.maximum(lengths / 16, 4)
    is_rule = is_thin & (lengths > SPAN * width)
    if is_rule.sum() < 5:  # A few may be the stems of digits, unless they run off both sides.
        is_rule &= lengths >= 0.97 * width
    else:  # Slanted rules are cut short in the picture's corners.
        is_rule |= is_thin & ((starts == 0) | (stops == width))
    near_rule = ndimage.maximum_filter1d(is_rule[lines], 3, axis=0)
    return np.take_along_axis(near_rule, rows, axis=0) & inked


def rule_slope(inked: Array) -> float | None:
    """The slope along which the ink piles up best, if any line of it is inked for long."""
    step = 1 + inked.shape[1] // 100
    columns = inked[:, ::step]
    y, x = np.nonzero(columns)
    if len(y) > 0.5 * columns.size:
        return None
    piles = [np.bincount((y + inked.shape[1] - s * step * x).astype(np.intp)) for s in SLOPES]
    best = max(range(len(SLOPES)), key=lambda i: int(np.sum(np.diff(piles[i]) ** 2)))
    return float(SLOPES[best]) if piles[best].max() > 0.4 * columns.shape[1] else None


def thickness(rules: Array, axis: int) -> int:
    crossings = np.count_nonzero(np.diff(rules, axis=axis)) / 2
    return round(int(np.count_nonzero(rules)) / max(float(crossings), 1))
