"""Reading lines of writing: spot the characters, part their ink, name them, and space them."""

from itertools import pairwise
from math import prod

import numpy as np

from nn.engine.arrays import Array
from nn.engine.network import Network
from nn.reading.context import in_context
from nn.reading.ink import Ink
from nn.reading.lines import find_lines
from nn.reading.naming import in_line, named
from nn.reading.parting import part
from nn.reading.pieces import MOST_SHAPES, Piece, too_many_shapes
from nn.reading.result import Character, Number, Reading
from nn.reading.spacing import space_chances
from nn.reading.spotting import stirs_along
from nn.reading.strip import Strip, strip_of

SMALL_SIGNS = ".,:-=+"
LONGEST_STRIPS = 32 * MOST_SHAPES  # pixels in all


def read_lines(ink: Ink, pieces: list[Piece], network: Network, may_vote: bool) -> Reading:
    is_written = np.zeros(ink.strength.shape, bool)
    for piece in pieces:
        is_written[piece.region] |= piece.ink > 0
    lines = {}
    for line in find_lines(pieces):
        lines[tuple(line)] = strip_of(line, ink.strength, is_written)
        if sum(len(strip.xs) for strip in lines.values()) > LONGEST_STRIPS:
            raise too_many_shapes()

    numbers: list[Number] = []
    strips: list[Array] = []
    for pieces_in_line, strip in lines.items():
        if runs := read_line(list(pieces_in_line), strip, ink, network, may_vote):
            numbers += [Number(run, len(strips), confidence) for run, confidence in runs]
            strips.append((255 * strip.ink).astype(np.uint8))
    return Reading(numbers, prod(number.confidence for number in numbers), strips)


def read_line(
    line: list[Piece], strip: Strip, ink: Ink, network: Network, may_vote: bool
) -> list[tuple[list[Character], float]]:
    """The runs between the line's spaces, each with its confidence."""
    stirs = stirs_along(strip.ink)
    if not (spots := [spot for stir in stirs for spot in stir.spots]):
        return []
    spots = in_context(spots)
    text, places = "".join(spot.character for spot in spots), np.array([spot.x for spot in spots])
    xs = np.interp(places, np.arange(len(strip.xs)), strip.xs).tolist()
    inks = part(line, xs, [character not in SMALL_SIGNS for character in text], strip)
    characters = [
        in_line(character, spot, may_vote)
        for character, spot in zip(named(inks, ink, network), spots, strict=True)
    ]

    # A doubtful gap, or something half seen and left out, counts against the character beside it.
    spaces = space_chances(inks, text)
    confidences = np.array([character.confidence for character in characters])
    confidences[:-1] *= np.maximum(spaces, 1 - spaces)
    for stir in stirs:
        confidences[np.abs(places - stir.x).argmin()] *= stir.certainty
    ends = [0, *(1 + np.flatnonzero(spaces > 0.5)), len(spots)]
    return [
        (run, float(confidences[start:stop].prod()))
        for start, stop in pairwise(ends)
        if (run := without_stray_dots(characters[start:stop]))
    ]


def without_stray_dots(run: list[Character]) -> list[Character]:
    """A point that nothing follows changes no number, and is as likely a slip of the pen."""
    text = "".join(each.character for each in run)
    return run[: len(text.rstrip("."))] if text.strip(".,") else []
