"""Reading ink that is the right way up and holds no table.

The first question is whether the ink is one shape or lines of text. The model's answer for all of
the ink taken as one shape is weighed against the line network's reading.
"""

from collections.abc import Callable
from functools import cache
from math import prod

import numpy as np

from nn.engine.arrays import Array
from nn.model.digits import DIGITS, OTHER, SEVERAL
from nn.model.network import Network
from nn.reading.classify import classify_components, reclassify
from nn.reading.components import Component, merge
from nn.reading.ink import Ink
from nn.reading.numbers import read_lines
from nn.reading.result import SURE, Character, Reading
from nn.reading.single import merge_into_shape
from nn.reading.stationery import remove_stationery
from nn.store.registry import DEFAULT, open_model

# A shape that is this surely one digit is not read as a line. In several components it has to be
# surer, because a small 1 beside a 9 is easily overlooked.
SURELY_ONE_DIGIT, SURELY_ONE_DIGIT_IN_PARTS = 0.9, 0.98
MIN_SEVERAL_PROBABILITY = 0.02  # Below this, one component is not worth cutting apart.

# A part of a doodle may read as a character this surely by chance. Rings and sticks are common.
CHANCE_CONFIDENCE = dict.fromkeys("23456789", 0.5) | dict.fromkeys("01", 0.65)
CHANCE_CONFIDENCE_OF_SIGN = 0.85
TOUCHING_FACTOR = 1.5  # for each character, if all of them are one component
SEVERAL_LINES_FACTOR = 2

# These are fractions of the shape's height.
MAX_NARROW_WIDTH = 0.6  # One component that is no wider has no room for two digits.
MAX_BLANK_ROWS = 0.12  # No digit has more blank rows between its tall strokes.
MIN_FULL_HEIGHT = 0.85  # A digit seldom has two strokes this tall that do not touch.
MAX_MARK_HEIGHT = 1 / 3  # A lower component may be a point or a minus.


def read_upright(
    ink: Ink, components: list[Component], network: Network, original: Network | None = None
) -> Reading:
    """Read the components as one shape or as lines of text. `original` is as for `read_picture`."""
    if not components:
        return Reading([])
    shape, default = merge_into_shape(components), open_model(DEFAULT)

    @cache  # Most numbers are clearly lines of text, and never need this.
    def as_one_shape() -> Character:
        return classify_components([shape], ink, network)[0]

    @cache
    def shape_outputs() -> Array:
        """Ask the default model if the chosen one has no output for "several digits"."""
        answer = as_one_shape()
        return answer.outputs if network.outputs > SEVERAL else default.predict(answer.image)[0]

    is_narrow = len(components) == 1 and shape.width < MAX_NARROW_WIDTH * shape.height
    if is_narrow or not network.reads_digits:
        return Reading.of(as_one_shape())
    if (reading := read_if_text(ink, components, shape, shape_outputs)) is None:
        return Reading.of(as_one_shape())
    return apply_model(reading, network, original)


def apply_model(reading: Reading, network: Network, original: Network | None) -> Reading:
    """Hand lines that were read with the default model's vote to the model that was asked for.

    Any model but the default decides its digits alone.
    """
    model, default = original or network, open_model(DEFAULT)
    is_default = model is default or np.array_equal(model.vector, default.vector)
    vote = is_default and len(reading.digits) > 1
    return reading if vote and network is model else reclassify(reading, network, vote)


def read_if_text(
    ink: Ink, components: list[Component], shape: Component, shape_outputs: Callable[[], Array]
) -> Reading | None:
    """Read the ink as lines of text, or return None if it is better taken as one shape.

    `shape_outputs` returns a digit model's probabilities for `shape`.
    """
    is_one_component = len(components) == 1
    may_be_one_digit = not has_several_characters(shape, components)
    digit_confidence = shape_outputs()[:DIGITS].max() if may_be_one_digit else 0
    if digit_confidence > (SURELY_ONE_DIGIT if is_one_component else SURELY_ONE_DIGIT_IN_PARTS):
        return None

    ink, writing = remove_stationery(ink, components)
    if not writing:
        return Reading([]) if ink.is_photo else None
    # The answer for the shape can be trusted if the shape held the writing and nothing else.
    trusts_shape = may_be_one_digit and writing == components
    if trusts_shape and is_one_component and shape_outputs()[SEVERAL] < MIN_SEVERAL_PROBABILITY:
        return None

    reading = read_lines(ink, writing)
    confidence = reading.confidence or 0
    if not reading.numbers or (trusts_shape and digit_confidence > max(confidence, 0.5)):
        return None
    if len(reading.digits) == 1:  # The rest of the ink was a frame or dirt.
        return reading if confidence > SURE and not trusts_shape else None
    # The more the shape looks like a doodle, the surer the reading has to be. Most readings would
    # pass even for a certain doodle, and then the shape need not be classified.
    chance = chance_confidence(reading, is_one_component)
    is_text = confidence > 1.5 * chance or confidence > (0.5 + shape_outputs()[OTHER]) * chance
    return reading if is_text else None


def has_several_characters(shape: Component, components: list[Component]) -> bool:
    """Return whether the layout alone shows a second character, as in .5, -5, 71 or 1 above 1."""
    if sum(each.height > MIN_FULL_HEIGHT * shape.height for each in components) > 1:
        return True
    if any(each.is_legible and each.gap_to(shape) > 0 for each in components):
        return True
    marks = [each for each in components if each.height < MAX_MARK_HEIGHT * shape.height]
    body = merge([each for each in components if each not in marks] or [shape])
    if np.count_nonzero(body.ink.max(axis=1)) < (1 - MAX_BLANK_ROWS) * body.height:
        return True
    # A mark that is high up is more likely the loose top of a 5.
    low_marks = [mark for mark in marks if mark.y > body.top + MAX_MARK_HEIGHT * body.height]
    return any(not body.left < mark.x < body.right for mark in low_marks)


def chance_confidence(reading: Reading, is_one_component: bool) -> float:
    """Return the confidence that the wheels and poles of a doodle could give this reading."""
    touching = TOUCHING_FACTOR if is_one_component else 1
    stacked = SEVERAL_LINES_FACTOR if len(reading.strips) > 1 else 1
    return stacked * prod(
        touching * CHANCE_CONFIDENCE.get(each.character, CHANCE_CONFIDENCE_OF_SIGN)
        for each in reading.digits
    )
