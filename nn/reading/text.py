"""Reading writing that is the right way up, as one shape or as lines of text.

The model classifies all of the writing as one shape, and the line network reads it as text. The
likelier of the two answers is kept.
"""

from functools import cached_property
from math import prod

from nn.engine.arrays import Array
from nn.model.digits import DIGITS, SEVERAL
from nn.model.network import Network
from nn.reading.classify import MIN_DOUBT, apply_model, classify_components
from nn.reading.components import Component, merge
from nn.reading.ink import Ink
from nn.reading.numbers import read_lines
from nn.reading.result import Character, Reading
from nn.reading.single import merge_into_shape
from nn.reading.stationery import Writing, remove_stationery
from nn.store.registry import open_model

CHANCE_CONFIDENCE = 0.85  # A wheel or a pole of a doodle reads as a character about this surely.
DOODLE_ODDS = 0.03  # These are the odds of a doodle against text, before either is read.


class OneShape:
    """All of the ink, taken as one character. It is classified only on demand."""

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
        can_say_several = self.network.outputs > SEVERAL
        return answer.outputs if can_say_several else open_model().predict(answer.image)[0]

    @property
    def is_complete(self) -> bool:
        """Whether the shape holds all of the ink. A mark that was left out may be a point."""
        return self.shape.region == merge(self.components).region

    @property
    def is_only_dots(self) -> bool:
        """Whether the ink is just touches of the pen. Enlarged, those would pass for a digit."""
        return all(each.is_dot for each in self.components) and not self.character.is_unknown

    @property
    def is_surely_one_shape(self) -> bool:
        """Whether this is a drawing in which the model rules out a second character."""
        if not (self.ink.is_drawing and self.is_complete):
            return False
        if len(self.components) == 1:
            return bool(self.outputs[SEVERAL] < MIN_DOUBT)
        return bool(self.outputs[:DIGITS].max() > 1 - MIN_DOUBT)


def read_shape(whole: OneShape, original: Network | None = None) -> Reading:
    """Read ink that may turn out to be one shape, lines of text, or only stationery."""
    ink, components, network = whole.ink, whole.components, whole.network
    if not network.reads_digits:
        return Reading.of(whole.character)
    if whole.is_only_dots:
        return Reading([])
    if whole.is_surely_one_shape:
        return Reading.of(whole.character)
    writing = remove_stationery(ink, components)
    if ink.is_drawing and not writing.components:  # On a pad, a lone frame is a doodle.
        return Reading.of(whole.character)
    return read_writing(writing, network, original)


def read_writing(writing: Writing, network: Network, original: Network | None = None) -> Reading:
    """Read writing that is free of stationery. `original` is as for `read_picture`."""
    if not writing.components:
        return Reading([], blank_confidence=writing.certainty)
    whole = OneShape(writing.ink, writing.components, network)
    lines = read_lines(writing.ink, writing.components)
    if is_text(lines, whole):
        return apply_model(lines, network, original).doubted(writing.certainty)
    if whole.is_only_dots:  # It may also be a digit that has been blotted.
        return Reading([], blank_confidence=writing.certainty / 2)
    return Reading.of(whole.character).doubted(writing.certainty)


def is_text(lines: Reading, whole: OneShape) -> bool:
    """Return whether the line network's reading is likelier than the model's.

    As in Bayes' rule, the odds of text are multiplied by the evidence from each network: how much
    surer than chance the line network is, and whether the model sees as many digits as it does.
    """
    count = len(lines.digits)
    if not lines.numbers or (count == 1 and whole.ink.is_drawing):
        return False  # A digit that is drawn alone is the model's to read, so that one can watch.
    clarity = prod(run.confidence / CHANCE_CONFIDENCE ** len(run.characters) for run in lines.runs)
    odds = clarity**3 / DOODLE_ODDS  # The power makes clarity count for more than the model.
    if odds * MIN_DOUBT > 1:
        return True  # No answer of the model's could outweigh this, so it is not asked.
    support = whole.outputs[SEVERAL] if count > 1 else whole.outputs[:DIGITS].sum()
    if not whole.is_complete:
        support = max(support, 0.5)
    return bool(odds * (support + MIN_DOUBT) > 1 - support)
