"""Earlier names of what is now in `line_network`."""

from nn.reading.line_network import (
    ALPHABET,
    COLUMN_WIDTH,
    SIGNS,
    STRIP_HEIGHT,
    UNKNOWN,
    WRITING_HEIGHT,
)
from nn.reading.line_network import COLUMNS_PER_STEP as COLUMNS_A_STEP
from nn.reading.line_network import logits_by_column as by_column
from nn.reading.line_network import normalise_strip as at_full_strength

__all__ = [
    "ALPHABET",
    "COLUMNS_A_STEP",
    "COLUMN_WIDTH",
    "SIGNS",
    "STRIP_HEIGHT",
    "UNKNOWN",
    "WRITING_HEIGHT",
    "at_full_strength",
    "by_column",
]
