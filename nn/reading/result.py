"""What a reading holds, and its form in the API."""

from dataclasses import dataclass
from math import prod
from typing import Any, Literal

from nn.digits import DIGITS
from nn.engine.losses import softmax
from nn.reading.ink import Ink
from nn.reading.scoring import Scored

Status = Literal["ok", "unsure", "partial", "not_a_digit", "empty"]
Box = tuple[int, int, int, int]  # x, y, width and height in the upright image

SURE = 0.8
UNKNOWN = "?"


@dataclass(frozen=True)
class Shape:
    """One digit, or one mark that is no digit: then `prediction` is None."""

    character: str
    prediction: int | None
    confidence: float
    probabilities: list[float]
    not_a_digit: float
    box: Box
    scored: Scored

    @classmethod
    def of(cls, scored: Scored, ink: Ink, is_digit: bool) -> "Shape":
        piece, (x, y) = scored.piece, ink.origin
        left, top = round(x + piece.left * ink.scale), round(y + piece.top * ink.scale)
        box = left, top, round(piece.width * ink.scale), round(piece.height * ink.scale)
        # Where size and place mark a shape as no digit, the network may have no opinion.
        confidence = scored.best if is_digit else max(scored.not_a_digit, 0.5)
        probabilities = softmax(scored.logits[:DIGITS]).tolist()
        prediction = scored.digit if is_digit else None
        text = UNKNOWN if prediction is None else str(prediction)
        return cls(text, prediction, confidence, probabilities, scored.not_a_digit, box, scored)

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "scored"}


@dataclass(frozen=True)
class Number:
    """A run of characters between spaces."""

    text: str
    line: int
    confidence: float
    box: Box


@dataclass(frozen=True)
class Reading:
    lines: list[list[Shape]]
    confidence: float | None  # that the whole answer is right

    @property
    def digits(self) -> list[Shape]:
        """Every shape, in reading order."""
        return [shape for line in self.lines for shape in line]

    @property
    def numbers(self) -> list[Number]:
        numbers = []
        for index, (text, line) in enumerate(zip(self.text.split(), self.lines, strict=False)):
            left, top = (min(shape.box[axis] for shape in line) for axis in (0, 1))
            right, bottom = (max(s.box[axis] + s.box[axis + 2] for s in line) for axis in (0, 1))
            confidence = prod(shape.confidence for shape in line)
            numbers.append(Number(text, index, confidence, (left, top, right - left, bottom - top)))
        return numbers

    @property
    def status(self) -> Status:
        refused = [shape.prediction is None for shape in self.digits]
        if not refused:
            return "empty"
        if any(refused):
            return "not_a_digit" if all(refused) else "partial"
        return "ok" if self.confidence and self.confidence >= SURE else "unsure"

    @property
    def text(self) -> str:
        if self.status == "not_a_digit":
            return ""
        return "\n".join("".join(shape.character for shape in line) for line in self.lines)

    @property
    def prediction(self) -> int | None:
        """The digit, if the image holds exactly one."""
        return self.digits[0].prediction if len(self.digits) == 1 else None

    @property
    def probabilities(self) -> list[float] | None:
        return self.digits[0].probabilities if self.lines else None

    def as_dict(self, model: str) -> dict[str, Any]:
        """The reply of `POST /predict`."""
        return {
            "status": self.status,
            "text": self.text,
            "prediction": self.prediction,
            "confidence": self.confidence,
            "model": model,
            "probabilities": self.probabilities,
            "numbers": [vars(number) for number in self.numbers],
            "digits": [shape.as_dict() for shape in self.digits],
        }
