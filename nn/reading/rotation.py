"""Finding which way up a page is, by reading a sample of it all four ways."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nn.reading.components import Component
from nn.reading.ink import Box
from nn.reading.result import Reading
from nn.reading.stationery import Writing

# How much each digit says about the way up. Upside down, 0, 1 and 8 look the same, 6 looks like 9,
# and 2 and 5 often pass for themselves.
EVIDENCE = {"3": 1, "4": 1, "7": 1, "2": 0.5, "5": 0.5}
MIN_EVIDENCE_SHARE = 0.2  # of the digits. Once a sample has this much, no other way up is tried.
# A page is turned only if that multiplies its evidence by the factor, and adds the margin too.
TURN_FACTOR, TURN_MARGIN = 2, 1.5


def find_rotation(read_sample: Callable[[int], list[Reading]]) -> int:
    """Return the clockwise turn at which a sample of a page reads clearly better, or else 0."""
    evidence = {}
    for rotation in (0, 180, 90, 270):
        readings = read_sample(rotation)
        evidence[rotation] = sum(map(measure_evidence, readings))
        digits = sum(map(count_digits, readings))
        if evidence[rotation] > max(MIN_EVIDENCE_SHARE * digits, TURN_MARGIN):
            break
    best = max(evidence, key=evidence.__getitem__)
    return best if evidence[best] > TURN_FACTOR * evidence[0] + TURN_MARGIN else 0


def count_digits(reading: Reading) -> int:
    """Return the number of digits. Unreadable writing counts as one, since it may be sideways."""
    return max(sum(each.character.isdigit() for each in reading.digits), bool(reading.runs))


def measure_evidence(reading: Reading) -> float:
    """Return the expected number of right digits, each weighted by what it says of the way up."""
    return sum(
        run.confidence * sum(EVIDENCE.get(character, 0) for character in run.text)
        for run in reading.numbers
        if not any(each.is_unknown for each in run.characters)
    )


def turn_box(box: Box, size: tuple[int, int], rotation: int) -> Box:
    """Return where a box lies once its picture, of this size, is turned clockwise."""
    for _ in range(rotation // 90):
        x, y, width, height = box
        box, size = (max(size[1] - y - height, 0), x, height, width), size[::-1]
    return box


def turn(writing: Writing, rotation: int) -> Writing:
    """Return the writing as it would be found in the picture turned clockwise."""
    ink, turns = writing.ink, -rotation // 90
    rows, columns = ink.strength.shape

    def turn_component(each: Component) -> Component:
        box = turn_box((each.left, each.top, each.width, each.height), (columns, rows), rotation)
        return Component(np.rot90(each.ink, turns), *box[:2])

    whole = ink.box(Component(ink.strength, 0, 0))
    turned = ink._replace(
        strength=np.rot90(ink.strength, turns),
        origin=turn_box(whole, ink.picture_size, rotation)[:2],
        picture_size=ink.picture_size[::-1] if rotation % 180 else ink.picture_size,
    )
    return writing._replace(ink=turned, components=list(map(turn_component, writing.components)))


def turn_back(reading: Reading, turned_size: tuple[int, int], rotation: int) -> Reading:
    """Return the reading of a turned picture, with its boxes in the picture as it was sent."""
    back = -rotation % 360
    moved = reading.with_characters(lambda c: replace(c, box=turn_box(c.box, turned_size, back)))
    return replace(moved, rotation=rotation)
