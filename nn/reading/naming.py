"""Naming a character: by the model alone, or by its vote with the line network."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nn.digits import DIGITS, REFUSE_ABOVE, is_digit_model
from nn.engine.arrays import Array
from nn.engine.losses import softmax
from nn.engine.network import Network
from nn.errors import DigitlabError
from nn.reading.alphabet import SIGNS, UNKNOWN
from nn.reading.ink import Box, Ink
from nn.reading.pieces import Piece
from nn.reading.prepare import prepare
from nn.reading.result import Character
from nn.reading.spotting import Spot

HUMILITY = 0.01  # In a vote, the model may count against a digit, but not rule it out.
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
        raise DigitlabError("This model's numbers overflow. Train it with a lower learning rate.")
    classes = network.classes[:DIGITS] if is_digit_model(network) else network.classes
    return [
        decided(Character(UNKNOWN, None, 0, [], 0, box, piece, image, outputs), classes)
        for piece, image, box, outputs in zip(
            pieces, images, boxes, softmax(logits) + TINY, strict=True
        )
    ]


def decided(character: Character, classes: Sequence[str] = "0123456789") -> Character:
    """With its answer taken from its `outputs`. Those beyond the classes are refusals."""
    known, refusal = character.outputs[: len(classes)], character.outputs[len(classes) :].sum()
    best = int(known.argmax())
    facts = {"probabilities": (known / known.sum()).tolist(), "not_a_digit": min(float(refusal), 1)}
    if refusal > REFUSE_ABOVE:
        return refused(replace(character, **facts))
    return replace(
        character, character=classes[best], prediction=best, confidence=float(known[best]), **facts
    )


def refused(character: Character) -> Character:
    confidence = max(character.not_a_digit, 0.5)
    return replace(character, character=UNKNOWN, prediction=None, confidence=confidence)


def in_line(character: Character, spot: Spot, may_vote: bool) -> Character:
    """The line network says which characters are digits, and the model which digits they are."""
    character = replace(character, place=spot.x)
    as_digit, otherwise = spot.chances[:DIGITS], spot.chances[DIGITS:]
    if otherwise.max() > as_digit.sum():
        mark, confidence = (SIGNS + UNKNOWN)[otherwise.argmax()], float(otherwise.max())
        return replace(character, character=mark, prediction=None, confidence=confidence)
    if may_vote:
        # Where the model sees no one digit the cut may be at fault, so it has no favourite.
        opinion = character.outputs[:DIGITS] + character.not_a_digit / DIGITS
        votes = (as_digit + TINY) * (opinion + HUMILITY)
        outputs = np.pad(votes / votes.sum(), (0, len(character.outputs) - DIGITS))
        voted = decided(replace(character, outputs=outputs))
        character = replace(voted, tipped=voted.prediction != character.prediction)
    return replace(character, confidence=character.confidence * float(as_digit.sum()))
