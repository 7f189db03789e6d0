"""Errors that a user can put right. Each message names the cause and what to do about it."""


class DigitlabError(ValueError):
    """The input is malformed or out of range."""


class TooLarge(DigitlabError):
    """The input is past a stated limit."""


class UnsupportedFormat(DigitlabError):
    """The input is in a format that digitlab does not read."""


class NotFound(DigitlabError):
    """No model, run or example has that name."""


class NoSuchModel(NotFound, FileNotFoundError):
    """What was given as a model is neither a model's name nor a file."""


class Diverged(DigitlabError):
    """The loss or the weights grew without bound in training."""
