"""Segmenting a line: finding the ink that belongs to each character."""

from itertools import pairwise

import numpy as np

from nn.reading.components import Component, crop_to_ink, merge, text_height
from nn.reading.line_network import Detection
from nn.reading.lines import Line, Strip

CUT_SLANTS = np.array([0, 0.2, 0.4, -0.2, 0.6])  # in columns a row. Most handwriting leans right.
CUT_OFFSET_COST = 0.4  # for each pixel that a cut strays from upright and halfway

MAX_INK_DISTANCE = 0.3  # in text heights, from a character to its ink or to a loose stroke of it


def segment_characters(line: Line, strip: Strip, detections: list[Detection]) -> list[Component]:
    """Return the ink of each detected character. Characters that touch are cut apart."""
    height = text_height(line)
    xs = np.interp([each.x for each in detections], np.arange(len(strip.xs)), strip.xs).tolist()

    claims = claim_components(line, xs)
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
            reach = 0 if stroke.is_dot else MAX_INK_DISTANCE * height
            is_near = stroke.gap_to(bodies[owner]) < reach
            if is_near and not stroke.is_paler_than(bodies[owner]):
                parts[owner].append(stroke)
    return [
        merge(parts[index]) if index in parts else faint_ink_near(x, strip.original, height)
        for index, x in enumerate(xs)
    ]


def claim_components(line: Line, xs: list[float]) -> dict[Component, list[int]]:
    """Match each character to its nearest component. Return each component's characters."""
    height = text_height(line)
    left, right = np.array([(each.left, each.right) for each in line]).T
    claims: dict[Component, list[int]] = {}
    for index, x in enumerate(xs):
        outside = np.maximum(left - x, x - right).clip(0) / height
        off_centre = np.minimum(np.abs((left + right) / 2 - x) / height, MAX_INK_DISTANCE)
        best = int(np.argmin(2 * outside + off_centre))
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
