"""Which gaps between characters are spaces: those clearly wider than the writer's usual gap."""

from statistics import median

import numpy as np

from nn.engine.arrays import Array
from nn.reading.pieces import Piece

# Lengths are in digits' heights.
NARROWEST = 0.42  # A 1 or a point has this much room to itself, even if its ink takes less.
ALWAYS = 2.5  # A wider gap is a space however loosely the digits stand.
UNKNOWN_GAP = 0.45  # the usual gap of a writer who has shown no other: loose, to be safe
TIMES_USUAL = 1.5
# "Clearly" is little in print, and more in a hand whose digits stand unevenly.
LEEWAYS, UNEVEN = (0.17, 0.62), 0.08
BESIDE_A_SIGN = 1.8  # People leave this many times more room there, and mean nothing by it.
DOUBT = 0.06  # how near to its limit a gap must be, as a fraction of it, to be in doubt


def space_chances(inks: list[Piece], text: str) -> Array:
    """For each gap, the chance that it is a space."""
    digits = [ink for ink, character in zip(inks, text, strict=True) if character.isdigit()] or inks
    height = median(ink.height for ink in digits)
    unevenness = np.std([(ink.top, ink.bottom) for ink in digits], axis=0).sum() / height
    leeway = np.interp((unevenness / UNEVEN) ** 2 if len(digits) > 2 else 1, (0, 1), LEEWAYS)
    x, width = np.array([(ink.x, max(ink.width, NARROWEST * height)) for ink in inks]).T
    gaps = (np.diff(x) - (width[1:] + width[:-1]) / 2) / height
    pairs = [text[at : at + 2] for at in range(len(gaps))]
    between_digits = np.sort([gap for gap, pair in zip(gaps, pairs, strict=True) if pair.isdigit()])

    limits = []
    for pair in pairs:
        others = between_digits[:-1] if pair.isdigit() else between_digits  # It may be the widest.
        usual = max(others[(len(others) - 1) // 2], 0) if len(others) else UNKNOWN_GAP
        limit = TIMES_USUAL * usual + leeway
        limits.append(limit if pair.replace("?", "0").isdigit() else limit * BESIDE_A_SIGN)
    return 0.5 + 0.5 * np.tanh((gaps / np.minimum(limits, ALWAYS) - 1) / (2 * DOUBT))
