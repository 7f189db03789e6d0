"""What a reading holds, and its form in the API."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil, prod, sqrt
from typing import Any, Literal

from nn.engine.arrays import Array
from nn.pictures.decode import Picture
from nn.reading.alphabet import UNKNOWN
from nn.reading.ink import Box
from nn.reading.pieces import Piece
from nn.text.reprs import Displayed, one_line

Status = Literal["ok", "unsure", "partial", "not_a_digit", "empty"]

SURE = 0.8
KEPT_PIXELS = 250_000  # of a reading's picture: enough to look at, and little to keep
API_FIELDS = ("character", "prediction", "confidence", "probabilities", "not_a_digit", "box")


@dataclass(frozen=True)
class Character:
    """A digit, a sign, UNKNOWN, or one of a user's own classes. Only a class has a `prediction`."""

    character: str
    prediction: int | None
    confidence: float
    probabilities: list[float]  # over the ten digits, or over the user's classes
    not_a_digit: float
    box: Box
    piece: Piece  # its own ink
    image: Array  # what the model was given
    outputs: Array  # over all of the model's outputs, after any vote
    tipped: bool = False  # whether the line network's vote changed the model's own answer
    place: float | None = None  # where it was spotted along its line's strip, in pixels

    def __repr__(self) -> str:
        return one_line(self, character=self.character, confidence=self.confidence, box=self.box)

    @property
    def is_unknown(self) -> bool:
        return self.prediction is None and self.character == UNKNOWN


@dataclass(frozen=True)
class Number:
    """A run of characters between spaces."""

    characters: list[Character]
    line: int
    certainty: float = 1  # that its characters were found and spaced rightly

    def __repr__(self) -> str:
        return one_line(self, text=self.text, line=self.line, confidence=self.confidence)

    @property
    def confidence(self) -> float:
        return self.certainty * prod(each.confidence for each in self.characters)

    @property
    def text(self) -> str:
        return "".join(each.character for each in self.characters)

    @property
    def box(self) -> Box:
        boxes = [each.box for each in self.characters]
        left, top = (min(box[axis] for box in boxes) for axis in (0, 1))
        right, bottom = (max(box[axis] + box[axis + 2] for box in boxes) for axis in (0, 1))
        return left, top, right - left, bottom - top


@dataclass(frozen=True)
class Reading(Displayed):
    runs: list[Number]  # with those that hold no digit
    strips: list[Array] = field(default_factory=list)  # uint8, one for each line
    picture: Picture | None = field(default=None, compare=False)  # a small grey copy

    def __repr__(self) -> str:
        return one_line(self, text=self.text, status=self.status, confidence=self.confidence)

    @classmethod
    def of(cls, character: Character) -> "Reading":
        return cls([Number([character], 0)])

    def with_picture(self, picture: Picture) -> "Reading":
        factor = ceil(sqrt(prod(picture.image.size) / KEPT_PIXELS))
        return replace(
            self, picture=picture._replace(image=picture.image.reduce(factor).convert("L"))
        )

    @property
    def confidence(self) -> float | None:
        """That the whole answer is right."""
        return prod(run.confidence for run in self.runs) if self.runs else None

    @property
    def digits(self) -> list[Character]:
        """Every character, in reading order."""
        return [character for run in self.runs for character in run.characters]

    @cached_property
    def status(self) -> Status:
        characters, confidence = self.digits, self.confidence
        if confidence is None:
            return "empty"
        if all(each.prediction is None for each in characters):
            return "not_a_digit"
        if any(each.is_unknown for each in characters):
            return "partial"
        return "ok" if confidence >= SURE else "unsure"

    @property
    def numbers(self) -> list[Number]:
        return [] if self.status == "not_a_digit" else self.runs

    @property
    def text(self) -> str:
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
        return self.digits[0].probabilities if self.runs else None

    def as_dict(self, model: str) -> dict[str, Any]:
        """The reply of `POST /predict`."""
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
        }
