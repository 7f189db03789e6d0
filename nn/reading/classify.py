"""Classifying characters, by the model alone or by its vote with the line network."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from string import digits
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
from nn.reading.result import MIN_OK_CONFIDENCE, Character, Reading
from nn.store.registry import open_model
from nn.text.errors import DigitlabError
from nn.text.messages import say

MIN_DOUBT = 0.02  # The model can count against an answer, but it cannot rule one out.
# A correction makes the right digit this many times as likely as what was read, within a limit.
CORRECTION_MARGIN, MAX_CORRECTION = 4, 1000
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
    classes = digits if network.reads_digits else network.classes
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
    from_model = character.outputs[:DIGITS] + character.not_a_digit / DIGITS + MIN_DOUBT
    product = (detection.probabilities[:DIGITS] + EPSILON) * from_model
    outputs = np.zeros_like(character.outputs)
    outputs[:DIGITS] = product / product.sum()
    joint = interpret_outputs(outputs, digits)
    return replace(character, **joint, tipped=joint["prediction"] != character.prediction)


def apply_model(reading: Reading, network: Network, original: Network | None = None) -> Reading:
    """Hand lines that were read with the default model's vote to the model that was asked for.

    A taught copy of the default votes too, except where teaching has changed its mind. Any other
    model decides its digits alone. `network` may be `original` with some neurons switched off.
    """
    model, default, old = original or network, open_model(), reading.digits
    corrections = model.about.get("corrections")  # Only a taught model has these.
    is_default = model is default or (
        corrections is None and np.array_equal(model.vector, default.vector)
    )
    if not old or (is_default and network is model):
        return reading
    images, components, boxes = zip(*((c.image, c.component, c.box) for c in old), strict=True)
    answers = classify_images(np.array(images), components, boxes, network)
    votes = [is_default] * len(old)
    if corrections is not None and model.layers == default.layers:
        before = default.classify(np.array(images)).tolist()
        votes = [
            answer.prediction in (None, digit) or answer.confidence < MIN_OK_CONFIDENCE
            for answer, digit in zip(answers, before, strict=True)
        ]
    new = (
        combine_with_detection(answer, correct(each.detection, answer, corrections or {}), vote)
        if each.detection
        else answer
        for answer, each, vote in zip(answers, old, votes, strict=True)
    )
    runs = [replace(run, characters=[next(new) for _ in run.characters]) for run in reading.runs]
    return replace(reading, runs=runs)


def correct(detection: Detection, answer: Character, corrections: dict[str, float]) -> Detection:
    """Raise the odds of the model's digit, if the line network has misread it this way before."""
    factor = corrections.get(detection.character + answer.character)
    if factor is None or answer.prediction is None:
        return detection
    probabilities = detection.probabilities.copy()
    probabilities[answer.prediction] *= factor
    return Detection(detection.x, probabilities / probabilities.sum())


def learn_corrections(examples: Iterable[tuple[Character, int]]) -> dict[str, float]:
    """Return, from characters and their right digits, what `correct` needs to read them right.

    {"/1": 6} says that this writer's 1s are taken for slashes, and that a 1's odds against a slash
    are to be multiplied by 6. That is just enough, so a clearer slash stays a slash.
    """
    corrections: dict[str, float] = {}
    for character, digit in examples:
        if (seen := character.detection) and character.prediction != digit:
            needed = CORRECTION_MARGIN * seen.confidence / (seen.probabilities[digit] + EPSILON)
            key = f"{seen.character}{digit}"
            corrections[key] = min(max(float(needed), corrections.get(key, 1)), MAX_CORRECTION)
    return corrections
