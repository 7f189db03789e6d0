"""Reading lines of writing: spot the characters, part their ink, name them, and space them."""

from itertools import chain, pairwise

import numpy as np

from nn.model.digits import DIGITS
from nn.reading.context import in_context
from nn.reading.ink import Ink
from nn.reading.lines import find_lines
from nn.reading.naming import named, voted
from nn.reading.parting import part
from nn.reading.pieces import MAX_SHAPES, Piece, too_many_shapes
from nn.reading.result import Character, Number, Reading
from nn.reading.spacing import space_chances
from nn.reading.spotting import Stir, stirs_along
from nn.reading.strip import Strip, strip_length, strip_of
from nn.store.registry import open_model

SMALL_SIGNS = ".,:-=+"
LONGEST_STRIPS = 28 * MAX_SHAPES  # pixels in all


def read_lines(ink: Ink, pieces: list[Piece]) -> Reading:
    """The reading of the line network and the default model together."""
    lines = find_lines(pieces)
    if sum(map(strip_length, lines)) > LONGEST_STRIPS:
        raise too_many_shapes()
    unwritten = ink.strength.copy()
    for piece in pieces:
        unwritten[piece.region] *= piece.ink == 0
    strips = [strip_of(line, unwritten) for line in lines]
    stirs = [stirs_along(strip.ink) for strip in strips]
    if sum(len(stir.spots) for stir in chain(*stirs)) > MAX_SHAPES:
        raise too_many_shapes()

    reading = Reading([], [])
    for line, strip, found in zip(lines, strips, stirs, strict=True):
        if numbers := read_line(line, strip, found, len(reading.strips), ink):
            reading.runs.extend(numbers)
            reading.strips.append((255 * strip.ink).astype(np.uint8))
    return reading


def read_line(
    line: list[Piece], strip: Strip, stirs: list[Stir], index: int, ink: Ink
) -> list[Number]:
    if not (spots := [spot for stir in stirs for spot in stir.spots]):
        return []
    xs = np.interp([spot.x for spot in spots], np.arange(len(strip.xs)), strip.xs).tolist()
    inks = part(line, xs, [spot.character not in SMALL_SIGNS for spot in spots], strip)
    spots = in_context(spots, inks)
    text, places = "".join(spot.character for spot in spots), np.array([spot.x for spot in spots])
    characters = list(map(voted, named(inks, ink, open_model()), spots))

    # That a digit is one at all may be in doubt, and so may a gap, or something that was left out.
    certainties = np.array(
        [s.chances[:DIGITS].sum() if s.character.isdigit() else 1 for s in spots], float
    )
    spaces = space_chances(inks, text)
    certainties[:-1] *= np.maximum(spaces, 1 - spaces)
    for stir in stirs:
        certainties[np.abs(places - stir.x).argmin()] *= stir.certainty
    return [
        Number(run, index, min(float(certainties[start:stop].prod()), 1))
        for start, stop in pairwise([0, *(1 + np.flatnonzero(spaces > 0.5)), len(spots)])
        if (run := without_stray_dots(characters[start:stop], stop == len(spots)))
    ]


def without_stray_dots(run: list[Character], ends_line: bool) -> list[Character]:
    """A point that nothing follows changes no number, and is as likely a slip of the pen."""
    text = "".join(each.character for each in run)
    return run[: len(text.rstrip(".," if ends_line else "."))] if text.strip(".,") else []
