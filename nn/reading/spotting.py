"""Running the line network along a strip, and finding the characters among its scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nn.engine.arrays import Array
from nn.engine.ctc import BLANK
from nn.engine.losses import softmax
from nn.model.digits import DIGITS
from nn.model.network import Network
from nn.reading.alphabet import ALPHABET, COLUMN_WIDTH, COLUMNS_A_STEP, by_column
from nn.store.registry import open_shipped

STRETCH, CONTEXT = 2048, 48  # pixels read at a time, and the reach of the network beyond them
FLICKER = 0.01  # A weaker sign of a character is not worth following.
BEAM = 12  # readings that are followed at once
TEMPERATURE = 1.17  # Real writing is a little harder than the made-up lines that it learned from.

Spelling = tuple[int, ...]  # indices into the alphabet


@dataclass(frozen=True)
class Spot:
    """A character that the network sees."""

    x: float  # in the strip's pixels
    chances: Array  # over the alphabet without its blank. They sum to 1.

    @cached_property
    def character(self) -> str:
        """A digit wins if all the digits together are likelier than any one other character."""
        chances = self.chances.tolist()
        is_digit = sum(chances[:DIGITS]) >= max(chances[DIGITS:])
        rivals = range(DIGITS) if is_digit else range(DIGITS, len(chances))
        return ALPHABET[1 + max(rivals, key=chances.__getitem__)]

    @property
    def chance(self) -> float:
        return float(self.chances[ALPHABET.index(self.character) - 1])


class Stir(NamedTuple):
    """A run of columns that are not plainly blank. Most hold one character."""

    x: float
    spots: list[Spot]
    certainty: float  # that there are just so many


def line_network() -> Network:
    return open_shipped("lines")


def column_chances(strip: Array) -> Array:
    """(columns, characters)"""
    step = COLUMN_WIDTH * COLUMNS_A_STEP
    margin = np.zeros((len(strip), CONTEXT // 4), strip.dtype)
    padded = np.hstack([margin, strip, margin, margin[:, : -strip.shape[1] % step]])
    parts = []
    for start in range(0, padded.shape[1], STRETCH):
        before = min(start, CONTEXT)
        logits = by_column(
            line_network().logits(padded[:, start - before : start + STRETCH + CONTEXT])
        )
        parts.append(logits[0, before // COLUMN_WIDTH :][: STRETCH // COLUMN_WIDTH])
    return softmax(np.concatenate(parts)[CONTEXT // 4 // COLUMN_WIDTH :] / TEMPERATURE)


def stirs_along(strip: Array) -> list[Stir]:
    chances = column_chances(strip)
    is_stirred = np.concatenate([[False], chances[:, BLANK] < 1 - FLICKER, [False]])
    edges = np.flatnonzero(is_stirred[1:] != is_stirred[:-1])
    return [stir(chances[start:stop], start) for start, stop in edges.reshape(-1, 2).tolist()]


def stir(chances: Array, start: int) -> Stir:
    """The likeliest count of characters, and what each is in the spellings of that length."""
    found = spellings(chances)
    by_length = np.bincount([len(each) for each in found], [p for p, _ in found.values()])
    count = int(by_length.argmax())
    rivals = {each: value for each, value in found.items() if len(each) == count}
    spots = []
    for index, column in enumerate(max(rivals.values())[1]):
        weights = [p for p, _ in rivals.values()]
        votes: Array = np.bincount([each[index] for each in rivals], weights, len(ALPHABET))[1:]
        votes = votes + FLICKER * chances[column, 1:]  # The beam leaves out what is unlikely.
        spots.append(Spot(COLUMN_WIDTH * (start + column + 0.5), votes / votes.sum()))
    return Stir(
        COLUMN_WIDTH * (start + len(chances) / 2), spots, by_length[count] / by_length.sum()
    )


def spellings(chances: Array) -> dict[Spelling, tuple[float, Spelling]]:
    """CTC's beam search: each likely spelling's probability, and its characters' columns.

    A character that goes on from one column to the next is written once. A blank parts two alike.
    """
    beam: dict[tuple[Spelling, int], tuple[float, Spelling]] = {((), BLANK): (1.0, ())}
    for column, row in enumerate([*chances.tolist(), [1.0]]):  # It ends on a blank.
        likely = [(symbol, chance) for symbol, chance in enumerate(row) if chance > FLICKER / 4]
        paths = sorted(beam.items(), key=lambda path: -path[1][0])[:BEAM]
        beam, unit = {}, paths[0][1][0]
        for (spelling, last), (probability, columns) in paths:
            for symbol, chance in likely:
                is_new = symbol not in (BLANK, last)
                key = spelling + (symbol,) * is_new, symbol
                so_far, first_columns = beam.get(key, (0, columns + (column,) * is_new))
                beam[key] = so_far + probability / unit * chance, first_columns
    return {spelling: value for (spelling, _), value in beam.items()}
