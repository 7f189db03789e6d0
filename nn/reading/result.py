"""What a reading holds, and its form in the API."""

from dataclasses import dataclass
from typing import Any, Literal

from nn.digits import DIGITS
from nn.engine.losses import softmax
from nn.reading.ink import Ink
from nn.reading.scoring import Scored

Status = Literal["ok", "partial", "not_a_digit", "empty"]


@dataclass(frozen=True)
class Shape:
    """One digit, or one mark that is no digit: then `prediction` is None."""

    prediction: int | None
    confidence: float
    probabilities: list[float]
    not_a_digit: float
    box: tuple[int, int, int, int]  # x, y, width, height in the upright image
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
        return cls(prediction, confidence, probabilities, scored.not_a_digit, box, scored)

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "scored"}


@dataclass(frozen=True)
class Reading:
    lines: list[list[Shape]]
    confidence: float | None  # that the whole answer is right

    @property
    def digits(self) -> list[Shape]:
        """Every shape, in reading order."""
        return [shape for line in self.lines for shape in line]

    @property
    def status(self) -> Status:
        refused = [shape.prediction is None for shape in self.digits]
        if not refused:
            return "empty"
        return "not_a_digit" if all(refused) else "partial" if any(refused) else "ok"

    @property
    def text(self) -> str:
        if self.status == "not_a_digit":
            return ""
        return "\n".join(
            "".join("?" if shape.prediction is None else str(shape.prediction) for shape in line)
            for line in self.lines
        )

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
            "digits": [shape.as_dict() for shape in self.digits],
        }
