"""The result of reading a picture: its characters and numbers, and their form in the API."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Any, Literal

from nn.engine.arrays import Array
from nn.pictures.decode import Picture
from nn.reading.components import Component
from nn.reading.ink import Box
from nn.reading.line_network import UNKNOWN, Detection
from nn.text.errors import DigitlabError
from nn.text.reprs import Displayed, one_line

Status = Literal["ok", "unsure", "partial", "not_a_digit", "empty"]
Reply = dict[str, Any] | DigitlabError  # what `POST /predict` answers

MIN_OK_CONFIDENCE = 0.8  # A reading with at least this confidence has the status "ok".
API_FIELDS = ("character", "prediction", "confidence", "probabilities", "not_a_digit", "box")


@dataclass(frozen=True)
class Character:
    """One character that was read: a digit, a sign, UNKNOWN, or one of a user's own classes."""

    character: str
    prediction: int | None  # the class's index, or None for a sign or UNKNOWN
    confidence: float
    probabilities: list[float]  # over the ten digits, or over the user's classes
    not_a_digit: float
    box: Box
    component: Component  # its own ink
    image: Array  # what the model was given
    outputs: Array  # over all of the model's outputs, after any vote
    tipped: bool = False  # whether the line network's vote changed the model's own answer
    detection: Detection | None = None  # what the line network saw, if this is part of a line

    def __repr__(self) -> str:
        return one_line(self, character=self.character, confidence=self.confidence, box=self.box)

    @property
    def is_unknown(self) -> bool:
        """Whether this is a mark that is neither a digit nor a sign."""
        return self.prediction is None and self.character == UNKNOWN


@dataclass(frozen=True)
class Number:
    """A run of characters between spaces."""

    characters: list[Character]
    line: int
    certainty: float = 1  # that its characters were found and spaced correctly

    def __repr__(self) -> str:
        return one_line(self, text=self.text, line=self.line, confidence=self.confidence)

    @property
    def confidence(self) -> float:
        """The probability that the whole number is right."""
        return self.certainty * prod(each.confidence for each in self.characters)

    @property
    def text(self) -> str:
        """The characters, as they were written."""
        return "".join(each.character for each in self.characters)

    @property
    def box(self) -> Box:
        """The bounding box of all the characters."""
        boxes = [each.box for each in self.characters]
        left, top = (min(box[axis] for box in boxes) for axis in (0, 1))
        right, bottom = (max(box[axis] + box[axis + 2] for box in boxes) for axis in (0, 1))
        return left, top, right - left, bottom - top


@dataclass(frozen=True)
class Cell:
    """One cell of a table. Its text is empty if it is blank, and holds UNKNOWN if it is words."""

    text: str
    confidence: float
    box: Box


@dataclass(frozen=True)
class Table:
    """A ruled grid, whose rows all have the same number of cells."""

    box: Box
    rows: list[list[Cell]]


@dataclass(frozen=True)
class Reading(Displayed):
    """Everything that was read in one picture."""

    runs: list[Number]  # like `numbers`, but not emptied when the picture holds no digit
    strips: list[Array] = field(default_factory=list)  # the line network's inputs, as uint8
    picture: Picture | None = field(default=None, compare=False)  # a small grey copy
    blank_confidence: float = 1  # that a picture without runs really is blank
    rotation: int = 0  # the degrees clockwise by which the picture was turned to read it
    tables: list[Table] = field(default_factory=list)  # Their numbers are in `runs` too.

    def __repr__(self) -> str:
        return one_line(self, text=self.text, status=self.status, confidence=self.confidence)

    @classmethod
    def of(cls, character: Character) -> "Reading":
        """Return the reading of a picture that holds one character."""
        return cls([Number([character], 0)])

    def doubted(self, certainty: float) -> "Reading":
        """Return this reading with its confidence times `certainty`, shared among its runs."""
        share = certainty ** (1 / max(len(self.runs), 1))
        runs = [replace(run, certainty=run.certainty * share) for run in self.runs]
        return replace(self, runs=runs)

    def with_characters(self, change: Callable[[Character], Character]) -> "Reading":
        """Return this reading with each of its characters changed."""
        runs = [replace(run, characters=list(map(change, run.characters))) for run in self.runs]
        return replace(self, runs=runs)

    @property
    def confidence(self) -> float | None:
        """The probability that the whole text is right, or None for an empty picture."""
        return prod(run.confidence for run in self.runs) if self.runs else None

    @property
    def digits(self) -> list[Character]:
        """Every character, in reading order."""
        return [character for run in self.runs for character in run.characters]

    @cached_property
    def status(self) -> Status:
        """How far the text can be trusted. docs/api.md explains each status."""
        characters, confidence = self.digits, self.confidence
        if confidence is None:
            return "empty"
        if all(each.prediction is None for each in characters):
            return "not_a_digit"
        if any(each.is_unknown for each in characters):
            return "partial"
        return "ok" if confidence >= MIN_OK_CONFIDENCE else "unsure"

    @property
    def numbers(self) -> list[Number]:
        """The runs of characters between spaces, in reading order."""
        return [] if self.status == "not_a_digit" else self.runs

    @property
    def text(self) -> str:
        """The numbers, with a space between those in a line and a newline between lines."""
        lines: dict[int, list[str]] = {}
        for number in self.numbers:
            lines.setdefault(number.line, []).append(number.text)
        return "\n".join(map(" ".join, lines.values()))

    @property
    def prediction(self) -> int | None:
        """The digit, if it is the image's one character."""
        return self.digits[0].prediction if len(self.digits) == 1 else None

    @property
    def probabilities(self) -> list[float] | None:
        """The probabilities of the first character."""
        return self.digits[0].probabilities if self.runs else None

    def as_dict(self, model: str) -> dict[str, Any]:
        """Return the reply of `POST /predict`."""
        return {
            "status": self.status,
            "text": self.text,
            "prediction": self.prediction,
            "confidence": self.confidence,
            "model": model,
            "probabilities": self.probabilities,
            "numbers": [
                {
                    "text": each.text,
                    "line": each.line,
                    "confidence": each.confidence,
                    "box": each.box,
                }
                for each in self.numbers
            ],
            "digits": [{name: getattr(each, name) for name in API_FIELDS} for each in self.digits],
            "rotation": self.rotation,
            "tables": list(map(asdict, self.tables)),
        }


def as_reply(reading: Reading | DigitlabError, model: str) -> Reply:
    """Return a reading in the API's form. An error stays as it is."""
    return reading if isinstance(reading, DigitlabError) else reading.as_dict(model)
