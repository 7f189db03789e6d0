"""Reading ink that is the right way up and holds no table.

The stationery is removed, and then the question is whether the writing is one shape or lines of
text. The model's answer for all of it taken as one shape is weighed against the line network's.
"""

from functools import cached_property
from math import prod

import numpy as np

from nn.engine.arrays import Array
from nn.model.digits import DIGITS, OTHER, SEVERAL
from nn.model.network import Network
from nn.reading.classify import apply_model, classify_components
from nn.reading.components import Component, merge
from nn.reading.ink import Ink
from nn.reading.line_network import UNKNOWN
from nn.reading.numbers import read_lines
from nn.reading.result import MIN_OK_CONFIDENCE, Character, Number, Reading
from nn.reading.single import merge_into_shape
from nn.reading.stationery import remove_stationery
from nn.store.registry import open_model

# A shape that is this surely one digit is not read as a line. In several components it has to be
# surer, because a small 1 beside a 9 is easily overlooked.
SURELY_ONE_DIGIT, SURELY_ONE_DIGIT_IN_PARTS = 0.9, 0.98
MIN_SEVERAL_PROBABILITY = 0.02  # Below this, one component is not worth cutting apart.

# A part of a doodle may read as a character this surely by chance. Rings and sticks are common.
CHANCE_CONFIDENCE = dict.fromkeys("23456789", 0.5) | dict.fromkeys("01", 0.65)
CHANCE_CONFIDENCE_OF_SIGN = 0.85
TOUCHING_FACTOR = 1.5  # for each character, if all of them are one component
MAX_LINES_FACTOR = 3  # A doodle's parts often lie above each other, so each line counts against it.
BEYOND_CHANCE = 3  # A number that is this many times as sure is no part of a doodle.

# These are fractions of the shape's height.
MAX_NARROW_WIDTH = 0.6  # One component that is no wider has no room for two digits.
MAX_BLANK_ROWS = 0.12  # No digit has more blank rows between its tall strokes.
MIN_FULL_HEIGHT = 0.85  # A digit seldom has two strokes this tall that do not touch.
MAX_MARK_HEIGHT = 1 / 3  # A lower component may be a point or a minus.


class OneShape:
    """All of the ink, taken as one character.

    It is classified only on demand, because most numbers are clearly lines of text.
    """

    def __init__(self, ink: Ink, components: list[Component], network: Network) -> None:
        self.ink, self.components, self.network = ink, components, network
        self.shape = merge_into_shape(components)

    @cached_property
    def character(self) -> Character:
        """The model's answer."""
        return classify_components([self.shape], self.ink, self.network)[0]

    @cached_property
    def outputs(self) -> Array:
        """The model's probabilities, or the default model's if it cannot say "several digits"."""
        answer = self.character
        is_complete = self.network.outputs > SEVERAL
        return answer.outputs if is_complete else open_model().predict(answer.image)[0]

    @cached_property
    def digit_confidence(self) -> float:
        """The probability of the likeliest digit, or 0 if the layout shows several characters."""
        if has_several_characters(self.shape, self.components):
            return 0
        return float(self.outputs[:DIGITS].max())

    @cached_property
    def is_surely_one_digit(self) -> bool:
        """Whether there is no need to look for anything else in the ink."""
        if len(self.components) > 1:
            return self.digit_confidence > SURELY_ONE_DIGIT_IN_PARTS
        is_narrow = self.shape.width < MAX_NARROW_WIDTH * self.shape.height
        return (is_narrow and self.ink.is_drawing) or self.digit_confidence > SURELY_ONE_DIGIT


def read_upright(
    ink: Ink, components: list[Component], network: Network, original: Network | None = None
) -> Reading:
    """Read the components as one shape or as lines of text. `original` is as for `read_picture`."""
    if not components:
        return Reading([])
    return read_shape(OneShape(ink, components, network), original)


def read_shape(whole: OneShape, original: Network | None = None) -> Reading:
    """Read ink that may turn out to be one shape, lines of text, or only stationery."""
    ink, components, network = whole.ink, whole.components, whole.network
    if not network.reads_digits:
        return Reading.of(whole.character)
    if all(each.is_dot for each in components) and not whole.character.is_unknown:
        return Reading([])  # Enlarged to a digit's size, a dot would pass for a 0.
    if ink.is_drawing and whole.is_surely_one_digit:
        return Reading.of(whole.character)

    writing = remove_stationery(ink, components)
    if not (writing.components or ink.is_drawing):
        return Reading([], blank_confidence=writing.certainty)
    if writing.components not in (components, []):
        whole = OneShape(writing.ink, writing.components, network)
    return read_writing(whole, original).doubted(writing.certainty)


def read_writing(whole: OneShape, original: Network | None = None) -> Reading:
    """Read ink that holds nothing but writing."""
    lines = read_if_text(whole)
    return apply_model(lines, whole.network, original) if lines else Reading.of(whole.character)


def read_if_text(whole: OneShape) -> Reading | None:
    """Read the ink as lines of text, or return None if it is better taken as one shape."""
    is_one_component = len(whole.components) == 1
    if whole.is_surely_one_digit:
        return None
    # People seldom doodle on a form, so on paper a refused shape gets a second opinion.
    asks_again = not whole.ink.is_drawing and whole.digit_confidence < 0.5
    if is_one_component and not asks_again and whole.outputs[SEVERAL] < MIN_SEVERAL_PROBABILITY:
        return None

    reading = read_lines(whole.ink, whole.components)
    confidence = reading.confidence or 0
    if not reading.numbers or whole.digit_confidence > max(confidence, 0.5):
        return None
    if len(reading.digits) == 1:  # The rest of the ink was dirt, or the networks disagree.
        if confidence > MIN_OK_CONFIDENCE and not (
            whole.digit_confidence or reading.digits[0].tipped
        ):
            return reading
        return reading.doubted(MIN_OK_CONFIDENCE) if asks_again and confidence > 0.5 else None
    if (
        len(reading.strips) == 1
        and not is_one_component
        and any(map(is_clear_number, reading.runs))
    ):
        return reading  # One clear number is enough, whatever is scribbled beside it.
    # The more the shape looks like a doodle, the surer the reading has to be. Most readings would
    # pass even for a certain doodle, and then the shape need not be classified.
    chance = chance_confidence(reading, is_one_component)
    is_text = confidence > 1.5 * chance or confidence > (0.5 + whole.outputs[OTHER]) * chance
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
    stacked = min(len(reading.strips), MAX_LINES_FACTOR)
    return stacked * touching ** len(reading.digits) * prod(map(chance_of_run, reading.runs))


def is_clear_number(run: Number) -> bool:
    """Return whether a run is a number that no part of a doodle would be mistaken for."""
    return UNKNOWN not in run.text and run.confidence > max(
        MIN_OK_CONFIDENCE, BEYOND_CHANCE * chance_of_run(run)
    )


def chance_of_run(run: Number) -> float:
    """Return the confidence that separate parts of a doodle could give this run of characters."""
    return prod(CHANCE_CONFIDENCE.get(each, CHANCE_CONFIDENCE_OF_SIGN) for each in run.text)
