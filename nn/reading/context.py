"""What is likely, given the rest of the line. The line network sees only a few characters of it."""

import numpy as np

from nn.reading.alphabet import ALPHABET, UNKNOWN, WRITING_HEIGHT
from nn.reading.spotting import Spot

# A reading's odds are multiplied by these.
UNLIKELY, LIKELY = 0.1, 3
INDEX = {character: index for index, character in enumerate(ALPHABET[1:])}


def in_context(spots: list[Spot]) -> list[Spot]:
    """A bracket has a partner, a slash stands between things, and a letter is among letters."""
    chances, xs = np.array([spot.chances for spot in spots]), np.array([spot.x for spot in spots])
    opening, closing, unknown = (chances[:, INDEX[character]] for character in f"(){UNKNOWN}")
    in_a_sum = chances[:, [INDEX[sign] for sign in "+-="]].max() / 2  # Its partner may be cut off.
    opened = np.maximum.accumulate(np.append(in_a_sum, opening[:-1]))
    closed = np.maximum.accumulate(np.append(in_a_sum, closing[:0:-1]))[::-1]
    is_adjacent = np.diff(xs) < WRITING_HEIGHT
    before, after = (
        np.append(0, unknown[:-1] * is_adjacent),
        np.append(unknown[1:] * is_adjacent, 0),
    )

    for character, support in (("(", closed), (")", opened), (UNKNOWN, before + after)):
        chances[:, INDEX[character]] *= UNLIKELY + LIKELY * support**2
    chances[[0, -1], INDEX["/"]] *= UNLIKELY
    chances /= chances.sum(axis=1, keepdims=True)
    return list(map(Spot, xs.tolist(), chances))
