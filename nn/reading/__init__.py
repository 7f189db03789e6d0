"""An image -> ink -> pieces -> shapes -> 28x28 -> a reading."""

from nn.reading.reader import read, read_many
from nn.reading.result import Reading, Shape

__all__ = ["Reading", "Shape", "read", "read_many"]
