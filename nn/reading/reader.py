"""Reading images: the one path that the page, the API and the command line all take."""

from collections.abc import Sequence
from os import PathLike

import numpy as np

from nn.digits import DIGITS, OTHER, SEVERAL, is_digit_model
from nn.engine import parallel
from nn.engine.arrays import Array
from nn.engine.network import Network
from nn.errors import DigitlabError
from nn.reading.decode import Source, decode
from nn.reading.ink import Ink, find_ink
from nn.reading.naming import named, refused
from nn.reading.numbers import read_lines
from nn.reading.pieces import Piece, merged
from nn.reading.result import SURE, Character, Reading
from nn.reading.single import alone, one_shape, read_whole
from nn.reading.stationery import writing_on
from nn.store.registry import DEFAULT, open_model

Model = str | PathLike[str] | Network

NARROW = 0.6  # of its height. One piece no wider than this has no room for two digits.
PLAIN = 0.9  # A model this sure that all the ink is one digit needs no second opinion.
FLUENT = 0.7  # for each character, on average. The parts of a doodle seldom read so well.
MAYBE_SEVERAL = 0.02  # With a smaller chance of several digits, one piece is not worth parting.


def read(source: Source, model: Model = DEFAULT) -> Reading:
    """Read the numbers in an image: a path, a file's bytes, a PIL image or an array.

    `model` is a name, a path or a Network. Bad input raises DigitlabError.
    """
    network = model if isinstance(model, Network) else open_model(model)
    if network.about.get("whole_pictures"):
        return read_whole(source, network)
    ink = find_ink(decode(source))
    if not ink or not (pieces := ink.pieces()):
        return Reading([], None)
    (whole,) = named([one_shape(pieces)], ink, network)
    is_narrow = len(pieces) == 1 and whole.piece.width < NARROW * whole.piece.height
    if is_narrow or not is_digit_model(network):
        return alone(whole)
    glance = at_a_glance(whole, network)
    as_one_digit = 0 if has_a_mark_beside(whole.piece, pieces) else glance[:DIGITS].max()
    if as_one_digit > PLAIN:
        return alone(whole)

    ink, writing = writing_on(ink, pieces)
    if writing == pieces and len(pieces) == 1 and glance[SEVERAL] < MAYBE_SEVERAL:
        return alone(whole)
    if not writing and ink.is_photo:
        return Reading([], None)
    reading = read_lines(ink, writing or pieces, network, may_vote=is_default(network))
    if len(reading.digits) < 2:
        return alone(clearest(whole, reading.digits, ink, network))
    if as_one_digit > max(reading.confidence or 0, 0.5):
        return alone(whole)
    if reading.status == "not_a_digit" or (
        glance[OTHER] > 0.5 and is_by_chance(reading, writing == pieces and len(pieces) > 1)
    ):
        return alone(refused(whole) if network.outputs > DIGITS else whole)
    return reading


def is_default(network: Network) -> bool:
    return np.array_equal(network.vector, open_model(DEFAULT).vector)


def at_a_glance(whole: Character, network: Network) -> Array:
    """Is all the ink one digit, a doodle or several digits? Few models have outputs to say so."""
    if network.outputs > SEVERAL:
        return whole.outputs
    return open_model(DEFAULT).predict(whole.image)[0]


def clearest(whole: Character, found: list[Character], ink: Ink, network: Network) -> Character:
    """One digit was spotted, or none. Was the ink that is not its own really not writing?"""
    if not found or found[0].prediction is None or found[0].confidence < SURE:
        return whole
    return named([found[0].piece], ink, network)[0]


def has_a_mark_beside(whole: Piece, pieces: list[Piece]) -> bool:
    """As .5 and -5 have. A glance misses those, and they change the number."""
    marks = [piece for piece in pieces if piece.height < whole.height / 3]
    body = merged([piece for piece in pieces if piece not in marks] or [whole])
    return any(
        not body.left < mark.x < body.right
        and mark.y > body.top + body.height / 3
        or (mark.is_legible and mark.gap(whole) > 0)
        for mark in marks
    )


def is_by_chance(reading: Reading, may_be_fluent: bool) -> bool:
    """Whether the digits in what looks like a drawing may be only its wheels, poles and eyes."""
    characters = reading.digits
    is_fluent = (reading.confidence or 0) > (FLUENT if may_be_fluent else 0.98) ** len(characters)
    if is_fluent and reading.status != "partial":
        return False
    # Rings and sticks are everywhere in drawings. Other digits seldom happen by accident.
    telling = sum(each.character in "23456789" and each.confidence > PLAIN for each in characters)
    return telling < min(len(characters) / 3, 3)


def read_many(sources: Sequence[Source], model: Model = DEFAULT) -> list[Reading | DigitlabError]:
    """Read several images, on every core. A bad one gives its error in place."""
    network = model if isinstance(model, Network) else open_model(model)

    def attempt(source: Source) -> Reading | DigitlabError:
        try:
            return read(source, network)
        except DigitlabError as error:
            return type(error)(str(error))  # A copy, with no frames to keep the picture alive.

    if len(sources) < 2:
        return list(map(attempt, sources))
    with parallel.thread_pool(parallel.default_threads()) as pool:
        return list(pool.map(attempt, sources))
