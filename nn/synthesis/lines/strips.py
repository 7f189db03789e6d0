"""Lines packed into batches of strips, with a label for each column."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array
from nn.reading.alphabet import ALPHABET, COLUMN_WIDTH, STRIP_HEIGHT
from nn.synthesis.lines.ink import Line, any_line
from nn.synthesis.lines.specimens import Specimens
from nn.synthesis.lines.typeface import Typeface

STRIP_WIDTH = 256
BETWEEN_LINES = 18  # pixels: with their margins, wider than any gap within a line
WIDEST_WINDOW = 7  # columns


def label(columns: Array, line: Line, left: int) -> None:
    """Mark a window about each character's middle, that keeps clear of its neighbours'."""
    middles = ((line.spans.mean(axis=1) + left) / COLUMN_WIDTH).tolist()
    reaches = (np.ptp(line.spans, axis=1) / COLUMN_WIDTH / 4).clip(1, WIDEST_WINDOW // 2).tolist()
    free = 0
    for index, (middle, reach) in enumerate(zip(middles, reaches, strict=True)):
        halfway = (middle + middles[index + 1]) / 2 if index + 1 < len(middles) else np.inf
        first = max(int(middle - reach), free)
        last = max(int(min(middle + reach, halfway - 1)), first)
        columns[first : last + 1] = ALPHABET.index(line.text[index])
        free = last + 1 + (line.text[index + 1 : index + 2] == line.text[index])


def batches(
    specimens: Specimens, typefaces: Sequence[Typeface], size: int, rng: Generator
) -> Iterator[tuple[Array, Array]]:
    """Endless (strips, labels). Each line goes on the first strip that has room for it."""
    waiting: list[Line] = []
    while True:
        strips = np.zeros((size, STRIP_HEIGHT, STRIP_WIDTH), np.float32)
        labels = np.zeros((size, STRIP_WIDTH // COLUMN_WIDTH), np.intp)
        used, lines, waiting = np.zeros(size, np.intp), waiting, []
        while len(waiting) < size // 2 + 1:
            line = lines.pop(0) if lines else any_line(specimens, typefaces, rng)
            width = line.ink.shape[1]
            if (has_room := used + width <= STRIP_WIDTH).any():
                strip = has_room.argmax()
                strips[strip, :, used[strip] : used[strip] + width] = line.ink
                label(labels[strip], line, used[strip])
                used[strip] += width + BETWEEN_LINES
            elif width <= STRIP_WIDTH:
                waiting.append(line)
        waiting += lines
        yield strips, labels
