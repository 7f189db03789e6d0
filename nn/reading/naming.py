"""Naming a character: by the model alone, or by its vote with the line network."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.losses import softmax
from nn.model.digits import DIGITS, REFUSE_ABOVE
from nn.model.network import Network
from nn.reading.alphabet import UNKNOWN
from nn.reading.ink import Box, Ink
from nn.reading.pieces import Piece
from nn.reading.prepare import prepare
from nn.reading.result import Character, Reading
from nn.reading.spotting import Spot
from nn.text.errors import DigitlabError
from nn.text.messages import say

HUMILITY = 0.01  # In a vote, the model may count against a digit, but not rule it out.
DIGIT_NAMES = "0123456789"
TINY = 1e-30


def named(pieces: Sequence[Piece], ink: Ink, network: Network) -> list[Character]:
    """Each piece, as the model reads it."""
    images = np.array([prepare(piece, network.size) for piece in pieces])
    return as_characters(pieces, images, list(map(ink.box, pieces)), network)


def as_characters(
    pieces: Sequence[Piece], images: Array, boxes: Sequence[Box], network: Network
) -> list[Character]:
    with np.errstate(all="ignore"):
        logits = network.logits(images).astype(np.float64)
    if not np.isfinite(logits).all():
        raise DigitlabError(
            say("This model's numbers overflow. Train it with a lower learning rate.")
        )
    classes = DIGIT_NAMES if network.reads_digits else network.classes
    return [
        Character(**decision(outputs, classes), box=box, piece=piece, image=image)
        for piece, image, box, outputs in zip(
            pieces, images, boxes, softmax(logits) + TINY, strict=True
        )
    ]


def decision(outputs: Array, classes: Sequence[str] = DIGIT_NAMES) -> dict[str, Any]:
    """The fields of a Character that follow from `outputs`. Those past the classes are refusals."""
    known, refusal = outputs[: len(classes)], float(outputs[len(classes) :].sum())
    best = None if refusal > REFUSE_ABOVE else int(known.argmax())
    return {
        "character": UNKNOWN if best is None else classes[best],
        "prediction": best,
        "confidence": min(refusal if best is None else float(known[best]), 1),
        "probabilities": (known / known.sum()).tolist(),
        "not_a_digit": min(refusal, 1),
        "outputs": outputs,
    }


def voted(character: Character, spot: Spot) -> Character:
    """The line network says which characters are digits. Which digits, the two say together."""
    if not spot.character.isdigit():
        sign, chance = spot.character, spot.chance
        return replace(character, character=sign, prediction=None, confidence=chance, place=spot.x)
    # Where the model sees no one digit the cut may be at fault, so it has no favourite.
    opinion = character.outputs[:DIGITS] + character.not_a_digit / DIGITS
    votes = (spot.chances[:DIGITS] + TINY) * (opinion + HUMILITY)
    outputs = np.zeros_like(character.outputs)
    outputs[:DIGITS] = votes / votes.sum()
    joint = decision(outputs)
    tipped = joint["prediction"] != character.prediction
    return replace(character, **joint, tipped=tipped, place=spot.x)


def renamed(reading: Reading, network: Network) -> Reading:
    """The same characters, with each digit decided by this model alone."""
    if not (found := reading.digits):
        return reading
    pieces, images, boxes = zip(*((c.piece, c.image, c.box) for c in found), strict=True)
    own = iter(as_characters(pieces, np.array(images), boxes, network))

    def again(old: Character) -> Character:
        new = replace(next(own), place=old.place)
        mark = replace(new, character=old.character, prediction=None, confidence=old.confidence)
        return mark if old.prediction is None else new

    runs = [replace(run, characters=list(map(again, run.characters))) for run in reading.runs]
    return replace(reading, runs=runs)
