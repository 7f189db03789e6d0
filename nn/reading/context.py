"""What is likely, given the rest of the line. The line network sees only a few characters of it."""

import numpy as np

from nn.reading.alphabet import ALPHABET, UNKNOWN, WRITING_HEIGHT
from nn.reading.pieces import Piece
from nn.reading.spotting import Spot

UNLIKELY, LIKELY = 0.1, 3  # A reading's odds are multiplied by these.
LEANS = 0.2  # A slash is wider than this for its height.
INDEX = {character: index for index, character in enumerate(ALPHABET[1:])}


def in_context(spots: list[Spot], inks: list[Piece]) -> list[Spot]:
    """A bracket has a partner, a letter is among letters, and a slash leans between things."""
    chances, xs = np.array([spot.chances for spot in spots]), np.array([spot.x for spot in spots])
    is_stem = np.array([ink.width - ink.pen < LEANS * ink.height for ink in inks])

    opening, closing = chances[:, INDEX["("]], chances[:, INDEX[")"]]
    in_a_sum = chances[:, [INDEX[sign] for sign in "+-="]].max() / 2  # Its partner may be cut off.
    opened = np.maximum.accumulate(np.append(in_a_sum, opening[:-1]))
    closed = np.maximum.accumulate(np.append(in_a_sum, closing[:0:-1]))[::-1]
    letters = chances[:, INDEX[UNKNOWN]] * ~is_stem  # A row of stems is 111, and no word.
    is_adjacent = np.diff(xs) < WRITING_HEIGHT
    in_a_word = np.append(0, letters[:-1] * is_adjacent) + np.append(letters[1:] * is_adjacent, 0)
    for character, support in (("(", closed), (")", opened), (UNKNOWN, in_a_word)):
        chances[:, INDEX[character]] *= UNLIKELY + LIKELY * support**2

    chances[is_stem, INDEX["/"]] *= UNLIKELY**2
    chances[[0, -1], INDEX["/"]] *= UNLIKELY
    chances /= chances.sum(axis=1, keepdims=True)
    return list(map(Spot, xs.tolist(), chances))
