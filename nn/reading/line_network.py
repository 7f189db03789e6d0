"""The line network, which finds the characters and the spaces along a line of text.

It gives every second column of a strip a probability for each character, and one for "blank".
Turning those columns into characters is called CTC decoding, and is done by a beam search.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nn.engine.arrays import Array
from nn.engine.ctc import BLANK
from nn.engine.losses import softmax
from nn.model.digits import DIGITS
from nn.model.network import Network
from nn.store.registry import open_shipped

# The network's input and output. Its training, in nn/synthesis, uses these too.
SIGNS = ".,:-+/()=%"
UNKNOWN = "?"  # a letter, a doodle or any other mark
SPACE = " "
CHARACTERS = f"0123456789{SIGNS}{UNKNOWN}{SPACE}"
ALPHABET = f"\0{CHARACTERS}"  # The first symbol is the blank.
STRIP_HEIGHT = 32
WRITING_HEIGHT = 28  # from the top of a line's ink to its bottom
MAX_GAP = 44  # in pixels. A wider gap is closed up to this, and is always a space.
COLUMN_WIDTH = 2  # in pixels
COLUMNS_PER_STEP = 2  # The network moves 4 pixels a step, which two narrow characters may share.

CHUNK_WIDTH = 2048  # A long strip is read this many pixels at a time.
CHUNK_OVERLAP = 72  # The network sees this far to each side.
PADDING = 4  # blank pixels at each end of a strip
MIN_PROBABILITY = 0.01  # Weaker evidence of a character is not worth following.
BEAM_WIDTH = 12

Labelling = tuple[int, ...]  # a sequence of characters, as indices into ALPHABET


@dataclass(frozen=True)
class Detection:
    """A character that the line network has found."""

    x: float  # in the strip's pixels
    probabilities: Array  # for each of CHARACTERS

    @cached_property
    def character(self) -> str:
        """The likeliest character. For choosing between a digit and a sign, digits count as one."""
        values = self.probabilities.tolist()
        is_digit = sum(values[:DIGITS]) >= max(values[DIGITS:])
        candidates = range(DIGITS) if is_digit else range(DIGITS, len(values))
        return CHARACTERS[max(candidates, key=values.__getitem__)]

    @property
    def confidence(self) -> float:
        """The probability of `character`."""
        return float(self.probabilities[CHARACTERS.index(self.character)])


class Segment(NamedTuple):
    """A run of columns that are not clearly blank. Most segments hold one character."""

    x: float
    detections: list[Detection]
    confidence: float  # that it holds exactly this many characters


class Hypothesis(NamedTuple):
    """What the beam search knows about one labelling."""

    probability: float  # relative to the other hypotheses
    columns: tuple[int, ...]  # where each character starts


def line_network() -> Network:
    """Return the shipped line network."""
    return open_shipped("lines")


def normalise_strip(strip: Array) -> Array:
    """Scale a strip's ink until its peak is 1, since a thin pen fades when a line is shrunk."""
    return strip / np.float32(max(strip.max(), 1e-6))


def logits_by_column(logits: Array) -> Array:
    """Reshape the network's (lines, 1, steps, filters) to (lines, columns, symbols)."""
    return logits.reshape(len(logits), -1, len(ALPHABET))


def decode_strip(strip: Array) -> list[Segment]:
    """Find the characters in a strip, from left to right."""
    probabilities = column_probabilities(strip)
    is_active = np.concatenate([[False], probabilities[:, BLANK] < 1 - MIN_PROBABILITY, [False]])
    runs = np.flatnonzero(is_active[1:] != is_active[:-1]).reshape(-1, 2)
    return [decode_segment(probabilities[start:stop], start) for start, stop in runs.tolist()]


def column_probabilities(strip: Array) -> Array:
    """Run the line network along a strip, and return its probabilities as (columns, symbols)."""
    to_whole_steps = -strip.shape[1] % (COLUMN_WIDTH * COLUMNS_PER_STEP)
    padded = np.pad(strip, ((0, 0), (PADDING, PADDING + to_whole_steps)))
    chunks = []
    for start in range(0, padded.shape[1], CHUNK_WIDTH):
        overlap = min(start, CHUNK_OVERLAP)
        chunk = padded[:, start - overlap : start + CHUNK_WIDTH + CHUNK_OVERLAP]
        (logits,) = logits_by_column(line_network().logits(chunk))
        chunks.append(logits[overlap // COLUMN_WIDTH :][: CHUNK_WIDTH // COLUMN_WIDTH])
    return softmax(np.concatenate(chunks)[PADDING // COLUMN_WIDTH :])


def decode_segment(probabilities: Array, first_column: int) -> Segment:
    """Decide how many characters a segment holds, and then how likely each is to be what."""
    hypotheses = beam_search(probabilities)
    by_length = np.bincount(
        [len(labelling) for labelling in hypotheses],
        [hypothesis.probability for hypothesis in hypotheses.values()],
    )
    length = int(by_length.argmax())
    hypotheses = {key: value for key, value in hypotheses.items() if len(key) == length}
    weights = [hypothesis.probability for hypothesis in hypotheses.values()]

    detections = []
    for position, column in enumerate(max(hypotheses.values()).columns):
        symbols = [labelling[position] for labelling in hypotheses]
        votes: Array = np.bincount(symbols, weights, len(ALPHABET))[1:]
        # The beam drops unlikely characters, but they should not become impossible.
        votes = votes + MIN_PROBABILITY * probabilities[column, 1:]
        x = COLUMN_WIDTH * (first_column + column + 0.5)
        detections.append(Detection(x, votes / votes.sum()))
    centre = COLUMN_WIDTH * (first_column + len(probabilities) / 2)
    return Segment(centre, detections, by_length[length] / by_length.sum())


def beam_search(probabilities: Array) -> dict[Labelling, Hypothesis]:
    """Return the likely labellings of some columns, by CTC's prefix beam search.

    A path picks one symbol in each column. Its labelling is what remains when repeats are merged
    and blanks are dropped, and a labelling's probability is the sum over all of its paths.
    """
    # Paths are merged if they have the same labelling and end in the same symbol.
    beam: dict[tuple[Labelling, int], Hypothesis] = {((), BLANK): Hypothesis(1.0, ())}
    certain_blank = [1.0]  # After this last column, each labelling has only one entry.
    for column, row in enumerate([*probabilities.tolist(), certain_blank]):
        likely = [(symbol, p) for symbol, p in enumerate(row) if p > MIN_PROBABILITY / 4]
        best = sorted(beam.items(), key=lambda entry: -entry[1].probability)[:BEAM_WIDTH]
        scale = best[0][1].probability  # Dividing by this keeps long products from underflowing.
        beam = {}
        for (labelling, last_symbol), (probability, columns) in best:
            for symbol, p in likely:
                is_new = symbol not in (BLANK, last_symbol)
                key = ((*labelling, symbol) if is_new else labelling), symbol
                so_far, starts = beam.get(key, (0, (*columns, column) if is_new else columns))
                beam[key] = Hypothesis(so_far + probability / scale * p, starts)
    return {labelling: hypothesis for (labelling, _), hypothesis in beam.items()}
