"""Reading lines of text: detect the characters, segment them, classify them, and find spaces."""

from itertools import chain, pairwise

import numpy as np

from nn.model.digits import DIGITS
from nn.reading.classify import classify_components, combine_with_detection
from nn.reading.components import MAX_SHAPES, Component, join_segments, too_many_shapes
from nn.reading.ink import Ink
from nn.reading.line_network import (
    CHARACTERS,
    UNKNOWN,
    WRITING_HEIGHT,
    Detection,
    Segment,
    decode_strip,
)
from nn.reading.lines import Line, Strip, estimate_strip_width, find_lines, make_strip
from nn.reading.result import Character, Number, Reading
from nn.reading.segmentation import segment_characters, space_probabilities
from nn.store.registry import open_model

MAX_TOTAL_STRIP_WIDTH = WRITING_HEIGHT * MAX_SHAPES  # in pixels
UNLIKELY, LIKELY = 0.1, 3  # Context multiplies a character's odds by these.
MIN_SLASH_LEAN = 0.2  # A slash is at least this wide for its height.
INDEX = {character: index for index, character in enumerate(CHARACTERS)}


def read_lines(ink: Ink, components: list[Component]) -> Reading:
    """Read the components as lines of text, with the line network and the default model."""
    lines = find_lines(join_segments(components))
    if sum(map(estimate_strip_width, lines)) > MAX_TOTAL_STRIP_WIDTH:
        raise too_many_shapes()
    other_ink = ink.strength.copy()
    for component in components:
        other_ink[component.region] *= component.ink == 0
    strips = [make_strip(line, other_ink) for line in lines]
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
    if not (detections := [each for segment in segments for each in segment.detections]):
        return []
    inks = segment_characters(line, strip, detections)
    # Context may overrule "unknown", but the doubt stays: the digit may be struck out or raised.
    # A 1 is spared, since a bare stroke always looks a little like a letter.
    unknown = [each.probabilities[INDEX[UNKNOWN]] * (each.character != "1") for each in detections]
    detections = apply_context(detections, inks)
    answers = classify_components(inks, ink, open_model())
    characters = [
        combine_with_detection(answer, detection, vote=True)
        for answer, detection in zip(answers, detections, strict=True)
    ]
    spaces = space_probabilities(inks, "".join(each.character for each in detections))

    # Three more things may be wrong: that a digit is a digit at all, whether a gap is a space,
    # and how many characters there are. Each doubt is charged to the nearest character.
    certainties = np.array(
        [
            min(each.probabilities[:DIGITS].sum(), 1 - doubt) if each.character.isdigit() else 1
            for each, doubt in zip(detections, unknown, strict=True)
        ],
        float,
    )
    certainties[:-1] *= np.maximum(spaces, 1 - spaces)
    xs = np.array([detection.x for detection in detections])
    for segment in segments:
        certainties[np.abs(xs - segment.x).argmin()] *= segment.confidence

    return [
        Number(run, line_number, min(float(certainties[start:stop].prod()), 1))
        for start, stop in pairwise([0, *(1 + np.flatnonzero(spaces > 0.5)), len(characters)])
        if (run := strip_trailing_dots(characters[start:stop], ends_line=stop == len(characters)))
    ]


def apply_context(detections: list[Detection], inks: list[Component]) -> list[Detection]:
    """Reweight each character by the rest of its line, of which the line network sees little.

    This is a tiny language model: brackets come in pairs, letters come in words, and a slash leans
    and stands between other characters.
    """
    probabilities = np.array([detection.probabilities for detection in detections])
    xs = np.array([detection.x for detection in detections])
    is_upright = np.array(
        [ink.width - ink.stroke_width < MIN_SLASH_LEAN * ink.height for ink in inks]
    )

    # In a sum, a bracket's partner may lie outside the picture.
    in_a_sum = probabilities[:, [INDEX[sign] for sign in "+-="]].max() / 2
    opening, closing = probabilities[:, INDEX["("]], probabilities[:, INDEX[")"]]
    opened_before = np.maximum.accumulate(np.append(in_a_sum, opening[:-1]))
    closed_after = np.maximum.accumulate(np.append(in_a_sum, closing[:0:-1]))[::-1]
    letters = probabilities[:, INDEX[UNKNOWN]] * ~is_upright  # Upright strokes in a row are 111.
    is_adjacent = np.diff(xs) < WRITING_HEIGHT
    in_a_word = np.append(0, letters[:-1] * is_adjacent) + np.append(letters[1:] * is_adjacent, 0)
    for character, support in (("(", closed_after), (")", opened_before), (UNKNOWN, in_a_word)):
        probabilities[:, INDEX[character]] *= UNLIKELY + LIKELY * support**2

    probabilities[is_upright, INDEX["/"]] *= UNLIKELY**2
    probabilities[[0, -1], INDEX["/"]] *= UNLIKELY
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return list(map(Detection, xs.tolist(), probabilities))


def strip_trailing_dots(run: list[Character], ends_line: bool) -> list[Character]:
    """Drop points that nothing follows. They change no number, and may be slips of the pen."""
    text = "".join(each.character for each in run)
    if not text.strip(".,"):
        return []
    return run[: len(text.rstrip(".," if ends_line else "."))]
