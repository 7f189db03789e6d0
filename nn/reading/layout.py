"""Is the ink one shape, or lines of writing? A glance at all of it is weighed against the lines."""

from nn.digits import DIGITS, OTHER, SEVERAL
from nn.engine.arrays import Array
from nn.reading.alphabet import UNKNOWN
from nn.reading.ink import Ink
from nn.reading.numbers import read_lines
from nn.reading.pieces import Piece, merged
from nn.reading.result import SURE, Reading
from nn.reading.stationery import writing_on

PLAIN = 0.9  # What is this sure needs no second opinion.
PLAIN_IN_PIECES = 0.98  # A small 1 beside a 9 is easily overlooked.
MAYBE_SEVERAL = 0.02  # With a smaller chance of several digits, one piece is not worth parting.
FLUENT = 0.7  # for each character, on average. The parts of a doodle seldom read so well.
STACKED = 0.12  # of its height. No digit has so many blank rows between its tall strokes.
MARK = 1 / 3  # of the whole's height: a lower piece may be a point or a minus


def as_lines(ink: Ink, pieces: list[Piece], whole: Piece, glance: Array) -> Reading | None:
    """The lines, or None if the ink is one shape. `glance` is a digit model's view of `whole`."""
    as_one_digit = 0 if has_company(whole, pieces) else glance[:DIGITS].max()
    if as_one_digit > (PLAIN if len(pieces) == 1 else PLAIN_IN_PIECES):
        return None
    ink, writing = writing_on(ink, pieces)
    if not writing:
        return Reading([]) if ink.is_photo else None
    is_all_writing = writing == pieces
    if is_all_writing and len(pieces) == 1 and glance[SEVERAL] < MAYBE_SEVERAL:
        return None

    reading = read_lines(ink, writing)
    as_one_digit *= is_all_writing  # Otherwise the glance took in what is not writing.
    count, confidence = len(reading.digits), reading.confidence or 0
    if reading.status in ("empty", "not_a_digit") or as_one_digit > max(confidence, 0.5):
        return None
    if count == 1:  # The rest was a frame or dirt, or else it was a part of the digit.
        least = SURE if is_all_writing else 0.5
        return reading if confidence > least and as_one_digit < 0.5 else None
    if glance[OTHER] < 0.5 and (len(pieces) > 2 or confidence > glance[OTHER] + 0.1):
        return reading
    least = FLUENT**count if is_all_writing and len(pieces) > 1 else PLAIN
    return reading if is_no_accident(reading, confidence > least) else None


def is_no_accident(reading: Reading, is_confident: bool) -> bool:
    """Whether the digits in what looks like a drawing are more than its wheels, poles and eyes.

    Rings and sticks are everywhere in drawings, but other digits seldom happen by accident.
    """
    count = len(reading.digits)
    digits = {each.prediction for each in reading.digits} - {None}
    is_a_row = count > 3 and len(digits) > 1 and len(reading.strips) == 1
    clear = [c for run in reading.runs if run.confidence > 0.5 for c in run.characters]
    telling = sum(each.character in "23456789" and not each.tipped for each in clear)
    is_fluent = (is_a_row or is_confident) and reading.status != "partial"
    has_a_word = any(run.text.startswith(3 * UNKNOWN) for run in reading.runs)
    has_a_number = any(run.text.isdigit() and run.confidence > PLAIN for run in reading.runs)
    return is_fluent or (has_a_word and has_a_number) or telling >= min(count / 3, 3)


def has_company(whole: Piece, pieces: list[Piece]) -> bool:
    """Whether there is more than a glance would notice: as in .5, -5, or a 1 over a 1."""
    marks = [piece for piece in pieces if piece.height < MARK * whole.height]
    body = merged([piece for piece in pieces if piece not in marks] or [whole])
    low = [mark for mark in marks if mark.y > body.top + MARK * body.height]  # unlike a 5's top
    left_out = [piece for piece in pieces if piece.is_legible and piece.gap(whole) > 0]
    is_stacked = body.ink.any(axis=1).mean() < 1 - STACKED
    return bool(left_out) or is_stacked or any(not body.left < mark.x < body.right for mark in low)
