"""Setting specimens side by side as one writer would. Lengths are in digits' heights."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array
from nn.synthesis.chance import pick
from nn.synthesis.lines.specimens import Specimens, along
from nn.synthesis.lines.text import DOODLE
from nn.synthesis.tracing import curve

OPERATORS = "+-=/"
STEM = 0.15  # A narrower 1 has no flag or foot to be known by.
WIDEST_GAP = 0.9  # The reader closes up any that are wider.


class Manner(NamedTuple):
    """How a line is written. Its defaults are an ordinary hand's."""

    wobble: float = 1  # scales all that is uneven
    stretch: float = 0.03  # the logarithm of the usual widening
    slant: tuple[float, float] = (0.1, 0.16)  # its mean and its spread
    waviness: float = 0.035  # at most
    # The chances that a line has:
    small_zeros: float = 0.25
    crowding: float = 0.18
    joins: float = 0.06


ORDINARY = Manner()
STEADY = Manner(wobble=0.2)  # as with a careful mouse
HASTY = Manner(
    stretch=0.2, slant=(0.25, 0.25), waviness=0.045, small_zeros=0.5, crowding=0.55, joins=0.45
)


class Written(NamedTuple):
    characters: list[Array]  # the points of each, but the spaces
    joins: list[Array]  # strokes that belong to no character


def any_manner(is_photo: bool, rng: Generator) -> Manner:
    if is_photo and rng.random() < 0.8:
        return HASTY
    return STEADY if rng.random() < 0.14 else ORDINARY


def write(text: str, specimens: Specimens, manner: Manner, rng: Generator) -> Written:
    characters = side_by_side(text, chosen(text, specimens, manner, rng), manner, rng)
    joins = joins_between(text.replace(" ", ""), characters, manner, rng)

    slant = rng.normal(*manner.slant) * manner.wobble**0.5
    frame = np.array([[1, rng.normal(-0.005, 0.025)], [-slant * (text != DOODLE), 1]])
    waves, phases = rng.normal(0, 3.2, (2, 4)), rng.uniform(0, 2 * np.pi, 4)
    pushes = rng.normal(0, rng.uniform(0.01, manner.waviness) * manner.wobble, (4, 2))

    def bent(shapes: list[Array]) -> list[Array]:
        return [(p + np.sin((p @ waves + phases).astype("f")) @ pushes) @ frame for p in shapes]

    return Written(bent(characters), bent(joins))


def chosen(text: str, specimens: Specimens, manner: Manner, rng: Generator) -> list[Array]:
    """A specimen for each character. People write a digit much the same way each time."""
    writer, letters = pick(specimens.writers, rng), pick(specimens.alphabets, rng)
    hands = pick(([writer], [specimens.crowd], [writer, specimens.crowd]), rng)
    hands = hands * (6 // len(hands)) + [specimens.made_up] * 2
    hands += [specimens.hasty] * (6 if manner is HASTY else 1)
    hands = [specimens.steady] if manner is STEADY else hands
    habits: dict[str, Array] = {" ": np.zeros((1, 2))}
    shapes = []
    for character in text:
        if character not in habits or (character != " " and rng.random() < 0.4):
            hand = letters if character.isalpha() else pick(hands, rng)
            habits[character] = pick(hand.get(character) or specimens.made_up[DOODLE], rng)
        shapes.append(habits[character])
    return shapes


def side_by_side(text: str, shapes: list[Array], manner: Manner, rng: Generator) -> list[Array]:
    """Each character but the spaces, at its own size and lean, in its place on the line."""
    wobble = manner.wobble
    count, unevenness = len(text), rng.uniform(0.03, 0.17) * wobble
    sizes = np.exp(rng.normal(0, unevenness, count))
    sizes[1:] *= np.linspace(1, rng.uniform(0.65, 1) if rng.random() < 0.25 else 1, count)[1:]
    if rng.random() < manner.small_zeros:
        sizes[[c == "0" for c in text]] *= rng.uniform(0.48, 0.9)
    if rng.random() < 0.15:  # A bare 1 may tower over its neighbours, as a slash does.
        sizes[[c == "1" for c in text]] *= rng.uniform(1, 1.35)
    stretch = np.exp(rng.normal(manner.stretch, 0.24) + rng.normal(0, 0.14, count))
    leans, tilts = wobble * rng.normal(0, (0.08, 0.06), (count, 2)).T
    drops = rng.normal(0, unevenness / 2.5, count) + rng.normal(0, 0.025 * wobble, count).cumsum()
    is_tight = rng.random() < manner.crowding
    usual = rng.uniform(-0.08, 0.12) if is_tight else 0.08 + 0.7 * rng.random() ** 2
    gaps = usual + rng.normal(0, 0.04 + 0.22 * abs(usual), count)
    airy, anchor = rng.uniform(0, 0.8) * (rng.random() < 0.7), rng.uniform(0.5, 1)

    widths = [np.ptp(p[:, 0]) if c == "1" else 1 for c, p in zip(text, shapes, strict=True)]
    characters, right = [], 0.0
    for index, (character, points) in enumerate(zip(text, shapes, strict=True)):
        if character == " ":
            right += rng.uniform(0.3, max(WIDEST_GAP - usual, 0.35))
            continue
        size = sizes[index] * (rng.uniform(1.1, 1.6) if rng.random() < 0.05 else 1)
        linear = [[size * stretch[index], size * tilts[index]], [size * leans[index], size]]
        points = (points - (0, anchor)) @ linear
        pair, gap = text[max(index - 1, 0) : index + 1], gaps[index]
        if any(c in OPERATORS for c in pair):
            gap = min(max(gap, 0.02) + airy * rng.uniform(0.4, 1.2), WIDEST_GAP)
        elif manner is STEADY or min(widths[max(index - 1, 0) : index + 1]) < STEM:
            gap = max(gap, rng.uniform(0.14, 0.3))  # Or a stem would vanish into its neighbour.
        elif not pair.isdigit():
            gap = max(gap, rng.uniform(0.03, 0.2))
        left = right + gap
        points += left - points[:, 0].min(), drops[index] + anchor
        right = max(points[:, 0].max(), right + 0.15)
        characters.append(points)
    return characters


def joins_between(
    text: str, characters: list[Array], manner: Manner, rng: Generator
) -> list[Array]:
    """Where the pen is not lifted."""
    joins, readiness = [], rng.uniform(0.3, 1) * (rng.random() < manner.joins)
    is_low = rng.random() < 0.25
    for index in range(1, len(text)):
        pair = text[index - 1 : index + 1]
        habit = 1 if pair == "00" else 0.6 if pair[0] in "05" or pair.isalpha() else 0.2
        if pair.isalnum() and rng.random() < readiness * habit:
            joins.append(join(pair[0], characters[index - 1], characters[index], is_low, rng))
    return joins


def join(character: str, before: Array, after: Array, is_low: bool, rng: Generator) -> Array:
    """The pen's trail from where one character ends to where the next begins, or along the line."""
    rise = 1.5 if character in "05869" else 0 if character in "47" else -1.5
    rise, entry = (-1.5, 1) if is_low else (rise, -1)
    start = before[np.argmax(before @ (1, -rise))]
    end = after[np.argmax(after @ (rng.uniform(-0.8, 0.3), entry))]
    middle = (start + end) / 2 + (0, rng.normal(0.03, 0.05))
    return along([curve(np.array([start, middle, end]))])
