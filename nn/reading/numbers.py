"""Reading lines of text: detect the characters and spaces, and then segment and classify each."""

from itertools import chain, pairwise

import numpy as np

from nn.model.digits import DIGITS
from nn.reading.classify import classify_components, combine_with_detection
from nn.reading.components import MAX_SHAPES, Component, join_segments, too_many_shapes
from nn.reading.ink import Ink
from nn.reading.line_network import (
    CHARACTERS,
    SPACE,
    UNKNOWN,
    WRITING_HEIGHT,
    Detection,
    Segment,
    decode_strip,
)
from nn.reading.lines import (
    MAX_GAP_IN_NUMBER,
    Line,
    Strip,
    estimate_strip_width,
    find_lines,
    make_strip,
)
from nn.reading.result import Character, Number, Reading
from nn.reading.segmentation import segment_characters
from nn.store.registry import open_model

MAX_TOTAL_STRIP_WIDTH = WRITING_HEIGHT * MAX_SHAPES  # in pixels
UNLIKELY = 0.1  # Context that speaks against a character multiplies its odds by this.
INDEX = {character: index for index, character in enumerate(CHARACTERS)}


def read_lines(ink: Ink, components: list[Component]) -> Reading:
    """Read the components as lines of text, with the line network and the default model."""
    lines = find_lines(join_segments(components))
    if sum(map(estimate_strip_width, lines)) > MAX_TOTAL_STRIP_WIDTH:
        raise too_many_shapes()
    strips = [make_strip(line, ink.strength) for line in lines]
    decoded = [decode_strip(strip.ink) for strip in strips]
    if sum(len(segment.detections) for segment in chain(*decoded)) > MAX_SHAPES:
        raise too_many_shapes()

    reading = Reading([], [])
    for line, strip, segments in zip(lines, strips, decoded, strict=True):
        if numbers := read_line(ink, line, strip, segments, line_number=len(reading.strips)):
            reading.runs.extend(numbers)
            reading.strips.append((255 * strip.ink).astype(np.uint8))
    return reading


def read_line(
    ink: Ink, line: Line, strip: Strip, segments: list[Segment], line_number: int
) -> list[Number]:
    """Turn what the line network found in one line into numbers."""
    found = [each for segment in segments for each in segment.detections]
    if not (detections := [each for each in found if each.character != SPACE]):
        return []
    inks = segment_characters(line, strip, detections)
    # Context may overrule "unknown", but the doubt stays: the digit may be struck out or raised.
    # A 1 is spared, since a bare stroke always looks a little like a letter.
    unknown = [each.probabilities[INDEX[UNKNOWN]] * (each.character != "1") for each in detections]
    detections = apply_context(detections)
    answers = classify_components(inks, ink, open_model())
    characters = [
        combine_with_detection(answer, detection, vote=True)
        for answer, detection in zip(answers, detections, strict=True)
    ]

    # Two more things may be wrong: that a digit is a digit at all, and how many characters and
    # spaces there are. Each doubt is charged to the nearest character.
    as_digits = [each.probabilities[:DIGITS].sum() for each in detections]
    are_digits = [each.character.isdigit() for each in detections]
    certainties = np.where(are_digits, np.minimum(as_digits, 1 - np.array(unknown)), 1.0)
    xs = np.array([detection.x for detection in detections])
    for segment in segments:
        certainties[np.abs(xs - segment.x).argmin()] *= segment.confidence

    after_spaces = np.searchsorted(xs, [each.x for each in found if each.character == SPACE])
    # Dirt can hold a gap open wider than any that the network has seen. A point that starts a line
    # far from its digits is such dirt too.
    limits = np.full(len(xs) - 1, MAX_GAP_IN_NUMBER)
    if characters[0].character in ".,":
        limits[:1] = WRITING_HEIGHT
    after_wide_gaps = 1 + np.flatnonzero(np.diff(xs) > limits)
    return [
        Number(run, line_number, min(float(certainties[start:stop].prod()), 1))
        for start, stop in pairwise(sorted({0, *after_spaces, *after_wide_gaps, len(xs)}))
        if (run := strip_trailing_dots(characters[start:stop], ends_line=stop == len(xs)))
    ]


def apply_context(detections: list[Detection]) -> list[Detection]:
    """Reweight each character by the rest of its line, of which the line network sees only part.

    This is a tiny language model: brackets come in pairs, letters come in words, and a slash stands
    between other characters.
    """
    probabilities = np.array([detection.probabilities for detection in detections])
    xs = np.array([detection.x for detection in detections])

    # In a sum, a bracket's partner may lie outside the picture.
    in_a_sum = probabilities[:, [INDEX[sign] for sign in "+-="]].max() / 2
    opening, closing = probabilities[:, INDEX["("]], probabilities[:, INDEX[")"]]
    opened_before = np.maximum.accumulate(np.append(in_a_sum, opening[:-1]))
    closed_after = np.maximum.accumulate(np.append(in_a_sum, closing[:0:-1]))[::-1]
    for bracket, partner in (("(", closed_after), (")", opened_before)):
        probabilities[:, INDEX[bracket]] *= UNLIKELY**2 + partner

    letters = probabilities[:, INDEX[UNKNOWN]]
    is_adjacent = np.diff(xs) < WRITING_HEIGHT
    in_a_word = np.append(0, letters[:-1] * is_adjacent) + np.append(letters[1:] * is_adjacent, 0)
    probabilities[:, INDEX[UNKNOWN]] *= UNLIKELY + in_a_word**2

    probabilities[[0, -1], INDEX["/"]] *= UNLIKELY**2
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return list(map(Detection, xs.tolist(), probabilities))


def strip_trailing_dots(run: list[Character], ends_line: bool) -> list[Character]:
    """Drop points that nothing follows. They change no number, and may be slips of the pen."""
    text = "".join(each.character for each in run)
    if not text.strip(".,"):
        return []
    return run[: len(text.rstrip(".," if ends_line else "."))]
