"""What the line network takes in and puts out. Reading and training both go by this."""

import numpy as np

from nn.engine.arrays import Array

SIGNS = ".,:-+/()=%"
UNKNOWN = "?"  # a letter, a doodle or any other mark
ALPHABET = f" 0123456789{SIGNS}{UNKNOWN}"  # The first stands for a column with no character.

STRIP_HEIGHT = 32
WRITING_HEIGHT = 28  # from the top of a line's ink to its bottom
COLUMN_WIDTH = 2  # pixels to each set of scores
COLUMNS_A_STEP = 2  # The network moves 4 pixels a step, and two narrow characters may share one.


def at_full_strength(strip: Array) -> Array:
    """Float ink, scaled until the boldest is 1. A thin pen fades as a line is shrunk."""
    return strip / np.float32(max(strip.max(), 1e-6))


def by_column(logits: Array) -> Array:
    """The network's scores, (lines, 1, steps, filters), as (lines, columns, characters)."""
    return logits.reshape(len(logits), -1, len(ALPHABET))
