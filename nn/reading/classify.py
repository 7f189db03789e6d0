"""Classifying characters, by the model alone or by its vote with the line network."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nn.engine.arrays import Array
from nn.engine.losses import softmax
from nn.model.digits import DIGITS, REFUSE_ABOVE
from nn.model.network import Network
from nn.reading.components import Component
from nn.reading.ink import Box, Ink
from nn.reading.line_network import UNKNOWN, Detection
from nn.reading.prepare import prepare
from nn.reading.result import Character, Reading
from nn.text.errors import DigitlabError
from nn.text.messages import say

DIGIT_NAMES = "0123456789"
VOTE_SMOOTHING = 0.01  # In a vote, the model can count against a digit but not rule it out.
EPSILON = 1e-30  # This keeps sums of probabilities above zero.


def classify_components(
    components: Sequence[Component], ink: Ink, network: Network
) -> list[Character]:
    """Prepare each component as the network's input, and classify it."""
    images = np.array([prepare(component, network.size) for component in components])
    return classify_images(images, components, list(map(ink.box, components)), network)


def classify_images(
    images: Array, components: Sequence[Component], boxes: Sequence[Box], network: Network
) -> list[Character]:
    """Classify images that are already prepared. Each has the ink and the box that it came from."""
    with np.errstate(all="ignore"):
        logits = network.logits(images).astype(np.float64)
    if not np.isfinite(logits).all():
        raise DigitlabError(
            say("This model's numbers overflow. Train it with a lower learning rate.")
        )
    classes = DIGIT_NAMES if network.reads_digits else network.classes
    return [
        Character(**interpret_outputs(outputs, classes), box=box, component=component, image=image)
        for outputs, box, component, image in zip(
            softmax(logits) + EPSILON, boxes, components, images, strict=True
        )
    ]


def interpret_outputs(outputs: Array, classes: Sequence[str]) -> dict[str, Any]:
    """Return the fields of a Character that follow from the outputs' probabilities.

    Any outputs after the classes' own are ways of refusing, such as "not a digit".
    """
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


def combine_with_detection(character: Character, detection: Detection, vote: bool) -> Character:
    """Combine the model's answer for a character in a line with the line network's.

    The line network decides whether it is a digit or a sign. Which digit it is, the model decides
    alone, unless `vote` is set: then the two networks' probabilities are multiplied.
    """
    character = replace(character, detection=detection)
    if not detection.character.isdigit():
        sign, confidence = detection.character, detection.confidence
        return replace(character, character=sign, prediction=None, confidence=confidence)
    if not vote:
        return character
    # If the model refuses, a bad cut may be to blame, so its refusal is shared among all digits.
    from_model = character.outputs[:DIGITS] + character.not_a_digit / DIGITS + VOTE_SMOOTHING
    product = (detection.probabilities[:DIGITS] + EPSILON) * from_model
    outputs = np.zeros_like(character.outputs)
    outputs[:DIGITS] = product / product.sum()
    joint = interpret_outputs(outputs, DIGIT_NAMES)
    return replace(character, **joint, tipped=joint["prediction"] != character.prediction)


def reclassify(reading: Reading, network: Network, vote: bool) -> Reading:
    """Return a reading of the same characters, with its digits classified by another network."""
    if not (old := reading.digits):
        return reading
    images, components, boxes = zip(*((c.image, c.component, c.box) for c in old), strict=True)
    answers = classify_images(np.array(images), components, boxes, network)
    new = (
        combine_with_detection(answer, each.detection, vote) if each.detection else answer
        for answer, each in zip(answers, old, strict=True)
    )
    runs = [replace(run, characters=[next(new) for _ in run.characters]) for run in reading.runs]
    return replace(reading, runs=runs)
