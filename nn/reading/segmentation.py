"""Segmenting a line: which ink belongs to each character, and which gaps are spaces."""

from itertools import pairwise
from statistics import median

import numpy as np

from nn.engine.arrays import Array
from nn.reading.components import Component, crop_to_ink, merge, text_height
from nn.reading.line_network import UNKNOWN, Detection
from nn.reading.lines import Line, Strip

SMALL_SIGNS = ".,:-=+"
CUT_SLANTS = np.array([0, 0.2, 0.4, -0.2, 0.6])  # in columns a row. Most handwriting leans right.
CUT_OFFSET_COST = 0.4  # for each pixel that a cut strays from upright and halfway

# These lengths are in text heights.
MAX_INK_DISTANCE = 0.3  # A character's ink is at most this far from where it was detected.
MIN_DIGIT_HEIGHT = 0.5  # A lower component is seldom a digit, even if one was detected over it.
MAX_LOOSE_GAP = 0.35  # A stroke this near a character belongs to it, as the top of a 5 does.
MIN_CHARACTER_WIDTH = 0.42  # A 1 or a point takes up this much room, even with less ink.
MIN_SPACE = 0.3  # A narrower gap is no space, however tightly the digits stand.
MAX_GAP_IN_NUMBER = 2.5  # A wider gap is a space, however loosely the digits stand.
DEFAULT_GAP = 0.45  # This is the usual gap if the line shows no other. It is wide, to be safe.
# A space is wider than the usual gap by a margin: a small one in print, and more in an uneven hand.
SPACE_MARGINS, SHORT_LINE_MARGIN, FULL_UNEVENNESS = (0.17, 0.42), 0.62, 0.08

SPACE_TO_GAP = 1.5
SIGN_GAP_FACTOR = 1.8  # People leave this much more room beside a sign, and mean nothing by it.
DOUBTFUL_FRACTION = 0.06  # A gap that is within this fraction of its limit may go either way.


def segment_characters(line: Line, strip: Strip, detections: list[Detection]) -> list[Component]:
    """Return the ink of each detected character. Characters that touch are cut apart."""
    height = text_height(line)
    xs = np.interp([each.x for each in detections], np.arange(len(strip.xs)), strip.xs).tolist()
    are_tall = [detection.character not in SMALL_SIGNS for detection in detections]

    claims = claim_components(line, xs, are_tall)
    bodies = {
        index: part
        for component, indices in claims.items()
        for index, part in zip(indices, cut_apart(component, [xs[i] for i in indices]), strict=True)
        if part
    }
    parts = {index: [body] for index, body in bodies.items()}
    for stroke in line:
        if bodies and stroke not in claims:
            # A loose top starts at its own digit, but may fly off over the next one.
            start = stroke.left + min(stroke.width, stroke.height) / 2
            owner = min(bodies, key=lambda index: abs(xs[index] - start))
            is_speck = stroke.is_dot and are_tall[owner]
            is_near = stroke.gap_to(bodies[owner]) < (0 if is_speck else MAX_LOOSE_GAP * height)
            if is_near and not stroke.is_paler_than(bodies[owner]):
                parts[owner].append(stroke)
    return [
        merge(parts[index]) if index in parts else faint_ink_near(x, strip.original, height)
        for index, x in enumerate(xs)
    ]


def claim_components(
    line: Line, xs: list[float], are_tall: list[bool]
) -> dict[Component, list[int]]:
    """Match each character to its nearest component. Return each component's characters."""
    height = text_height(line)
    left, right, heights = np.array([(c.left, c.right, c.height / height) for c in line]).T
    too_low = (MIN_DIGIT_HEIGHT - heights).clip(0)
    claims: dict[Component, list[int]] = {}
    for index, (x, is_tall) in enumerate(zip(xs, are_tall, strict=True)):
        outside = np.maximum(left - x, x - right).clip(0) / height
        off_centre = np.minimum(np.abs((left + right) / 2 - x) / height, MAX_INK_DISTANCE)
        best = int(np.argmin(2 * outside + off_centre + 2 * is_tall * too_low))
        if outside[best] < MAX_INK_DISTANCE:
            claims.setdefault(line[best], []).append(index)
    return claims


def cut_apart(component: Component, xs: list[float]) -> list[Component | None]:
    """Divide a component with straight cuts, into one part for the character at each x."""
    if len(xs) == 1:
        return [component]
    height = component.height
    x, y = np.nonzero(component.ink.T)  # the pixels of ink, from left to right
    deslanted_x = x + CUT_SLANTS[:, np.newaxis] * (y - height / 2)
    # Each character is detected only near its centre, so centre them together on the component.
    centres = np.array(xs) - (xs[0] + xs[-1] - component.width) / 2
    owner = np.zeros(len(x), np.intp)
    for before, after in pairwise(centres):
        start, stop = np.searchsorted(x, (before - height / 2, after + height / 2))
        positions = np.linspace(before, after, 21)[4:-4]
        # This is (slants, positions, pixels): whether each possible cut crosses each pixel.
        crosses = np.abs(deslanted_x[:, np.newaxis, start:stop] - positions[:, np.newaxis]) < 0.5
        # A good cut crosses little ink, all in one place, and not a ring's top and its bottom.
        powers_of_y = np.vander(y[start:stop].astype(float), 3, increasing=True)
        count, *sums = np.moveaxis(crosses @ powers_of_y, 2, 0)
        mean, mean_square = sums / count.clip(1)
        spread = np.sqrt(np.abs(mean_square - mean**2))
        offset = np.abs(positions - positions.mean()) + np.abs(CUT_SLANTS)[:, np.newaxis] * height
        cost = count + spread + CUT_OFFSET_COST * offset
        slant, position = np.unravel_index(cost.argmin(), cost.shape)
        owner[start:stop] += deslanted_x[slant, start:stop] > positions[position]
        owner[stop:] += 1
    owners = np.full(component.ink.shape, -1, np.int16)
    owners[y, x] = owner
    return [
        crop_to_ink(component.ink * (owners == index), component.left, component.top)
        for index in range(len(xs))
    ]


def faint_ink_near(x: float, line_ink: Component, height: float) -> Component:
    """Return the strongest ink around x, for a character that was too pale to be a component."""
    start = int(np.clip(x - MAX_INK_DISTANCE * height - line_ink.left, 0, line_ink.width - 1))
    ink = line_ink.ink[:, start : start + int(2 * MAX_INK_DISTANCE * height) + 1]
    ink = ink * (ink > ink.max() // 2)
    corner = line_ink.left + start, line_ink.top
    return crop_to_ink(ink, *corner) or Component(ink + 1, *corner)


def space_probabilities(inks: list[Component], text: str) -> Array:
    """Return the probability that each gap between characters is a space.

    A space is a gap that is clearly wider than this writer's usual gap between digits.
    """
    digits = [ink for ink, character in zip(inks, text, strict=True) if character.isdigit()] or inks
    height = median(ink.height for ink in digits)
    unevenness = np.std([(ink.top, ink.bottom) for ink in digits], axis=0).sum() / height
    messiness = (unevenness / FULL_UNEVENNESS) ** 2 if len(digits) > 2 else 1
    # The more digits there are, the better the usual gap is known.
    widest_margin = SHORT_LINE_MARGIN if len(digits) < 4 else SPACE_MARGINS[1]
    margin = np.interp(messiness, (0, 1), (SPACE_MARGINS[0], widest_margin))

    x, width = np.array([(ink.x, max(ink.width, MIN_CHARACTER_WIDTH * height)) for ink in inks]).T
    gaps = (np.diff(x) - (width[1:] + width[:-1]) / 2) / height
    pairs = [first + second for first, second in pairwise(text)]
    digit_gaps = np.sort([gap for gap, pair in zip(gaps, pairs, strict=True) if pair.isdigit()])

    limits = []
    for pair in pairs:
        # The gap that is being judged may be the widest one, and must not count as usual.
        others = digit_gaps[:-1] if pair.isdigit() else digit_gaps
        usual = max(others[(len(others) - 1) // 2], 0) if len(others) else DEFAULT_GAP
        limit = SPACE_TO_GAP * usual + margin
        has_sign = not pair.replace(UNKNOWN, "0").isdigit()
        limits.append(limit * SIGN_GAP_FACTOR if has_sign else limit)
    if text[:1] in ".," and limits:  # A point that starts a line far from its digits is a speck.
        limits[0] = MAX_LOOSE_GAP + DEFAULT_GAP
    excess = gaps / np.clip(limits, MIN_SPACE, MAX_GAP_IN_NUMBER) - 1
    return 0.5 + 0.5 * np.tanh(excess / (2 * DOUBTFUL_FRACTION))
