"""The steps from a drawing to the network's input, as small pictures."""

from typing import Any

import numpy as np
from PIL import Image

from nn.engine.arrays import Array
from nn.inside.tiles import tiles
from nn.reading import Character, Reading
from nn.reading.pieces import merged
from nn.reading.prepare import FIELD, steps

LONGEST_STRIP = 1200


def preparation(reading: Reading, character: Character) -> dict[str, Any]:
    return {
        "ink": thumbnail(merged([each.piece for each in reading.digits]).ink, 64),
        "cropped": thumbnail(character.piece.ink, 64),
        "fitted": thumbnail(steps(character.piece)[0], 56),
        "inked": fine_input(character),
    }


def line_of(reading: Reading, character: Character) -> dict[str, Any] | None:
    """The character's line as the line network saw it, and how far along it each one was found."""
    if character.place is None:
        return None
    placed = [(run.line, each) for run in reading.runs for each in run.characters]
    line = next(line for line, each in placed if each is character)
    strip = reading.strips[line]
    found = [
        {"shape": index, "along": each.place / strip.shape[1]}
        for index, (its_line, each) in enumerate(placed)
        if its_line == line and each.place is not None
    ]
    return {"strip": thumbnail(strip, LONGEST_STRIP), "found": found}


def fine_input(character: Character) -> dict[str, Any]:
    """The network's input before it is scaled down, to draw a heat map on."""
    return thumbnail(steps(character.piece)[1], FIELD)


def thumbnail(ink: Array, side: int) -> dict[str, Any]:
    image = Image.fromarray(ink)
    image.thumbnail((side, side))
    return tiles(np.asarray(image))
