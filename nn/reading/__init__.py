"""A picture -> ink -> lines -> characters -> a reading."""

from nn.reading.reader import read, read_many
from nn.reading.result import Character, Number, Reading

__all__ = ["Character", "Number", "Reading", "read", "read_many"]
