"""Finding which way up a page is, by reading a sample of it all four ways."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from nn.reading.ink import Box, Ink
from nn.reading.result import MIN_OK_CONFIDENCE, Reading

# How much each digit says about the way up. Upside down, 0, 1 and 8 look the same, 6 looks like 9,
# and 2 and 5 often pass for themselves.
EVIDENCE = {"3": 1, "4": 1, "7": 1, "2": 0.5, "5": 0.5}
MIN_EVIDENCE_SHARE = 0.3  # of the digits. A page with this much is not tried other ways up.
# A page is turned only if that multiplies its evidence by the factor, and adds the margin too.
TURN_FACTOR, TURN_MARGIN = 2, 1.5


def measure_evidence(readings: list[Reading]) -> float:
    """Return the expected number of right digits, each weighted by what it says of the way up."""
    return sum(
        run.confidence * sum(EVIDENCE.get(character, 0) for character in run.text)
        for reading in readings
        for run in reading.numbers
        if not any(each.is_unknown for each in run.characters)
    )


def reads_well(readings: list[Reading]) -> bool:
    """Return whether the readings are good enough that no other way up need be tried."""
    if all(each.status == "ok" for each in readings):
        return True
    runs = [run for reading in readings for run in reading.numbers]
    digits = [sum(map(str.isdigit, run.text)) for run in runs]
    # Turned, most longer numbers hold a digit that reads badly, though a lone 6 or 8 does not.
    longer = [run.confidence for run, count in zip(runs, digits, strict=True) if count > 1]
    share = 0 if sum(longer) > MIN_OK_CONFIDENCE * max(len(longer), 3) else MIN_EVIDENCE_SHARE
    return measure_evidence(readings) > max(share * sum(digits), TURN_MARGIN)


def reads_better(turned: list[Reading], upright: list[Reading]) -> bool:
    """Return whether the turned readings are clearly better than the upright ones."""
    return measure_evidence(turned) > TURN_FACTOR * measure_evidence(upright) + TURN_MARGIN


def choose_rotation(
    upright: list[Reading], read_turned: Callable[[int], list[Reading]], turns: Iterable[int]
) -> int:
    """Return the clockwise turn at which a sample reads best. `reads_better` has to confirm it."""
    evidence = {0: measure_evidence(upright) + TURN_MARGIN / 2}
    evidence |= {turn: measure_evidence(read_turned(turn)) for turn in turns}
    return max(evidence, key=evidence.__getitem__)


def turn_box(box: Box, size: tuple[int, int], rotation: int) -> Box:
    """Return where a box lies once its picture, of this size, is turned clockwise."""
    for _ in range(rotation // 90):
        x, y, width, height = box
        box, size = (max(size[1] - y - height, 0), x, height, width), size[::-1]
    return box


def turn_ink(ink: Ink, rotation: int) -> Ink:
    """Return the ink as it would be found in the picture turned clockwise."""
    height, width = (round(side * ink.scale) for side in ink.strength.shape)
    box = round(ink.origin[0]), round(ink.origin[1]), width, height
    return ink._replace(
        strength=np.ascontiguousarray(np.rot90(ink.strength, -rotation // 90)),
        origin=turn_box(box, ink.picture_size, rotation)[:2],
        picture_size=ink.picture_size[::-1] if rotation % 180 else ink.picture_size,
    )


def turn_back(reading: Reading, turned_size: tuple[int, int], rotation: int) -> Reading:
    """Return the reading of a turned picture, with its boxes in the picture as it was sent."""
    back = -rotation % 360
    moved = reading.with_characters(lambda c: replace(c, box=turn_box(c.box, turned_size, back)))
    return replace(moved, rotation=rotation)
