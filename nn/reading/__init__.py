"""Reading the digits and numbers in a picture. docs/reading.md follows the steps in order."""

from nn.reading.reader import read, read_many
from nn.reading.result import Character, Number, Reading

__all__ = ["Character", "Number", "Reading", "read", "read_many"]
