"""Is the ink one shape, or lines of writing? A glance at all of it is weighed against the lines."""

from collections.abc import Callable
from math import prod

from nn.engine.arrays import Array
from nn.model.digits import DIGITS, OTHER, SEVERAL
from nn.reading.ink import Ink
from nn.reading.numbers import read_lines
from nn.reading.pieces import Piece, merged
from nn.reading.result import SURE, Reading
from nn.reading.stationery import writing_on

PLAIN = 0.9  # What is this sure needs no second opinion.
PLAIN_IN_PIECES = 0.98  # A small 1 beside a 9 is easily overlooked.
MAYBE_SEVERAL = 0.02  # With a smaller chance of several digits, one piece is not worth parting.
EVEN = 0.5
# How surely a part of a drawing may read as a character by accident. Rings and sticks abound.
ACCIDENT = dict.fromkeys("23456789", 0.5) | dict.fromkeys("01", 0.65)
ANY_MARK, IN_A_TANGLE, PILED_UP = 0.85, 1.5, 2  # The last two multiply those.
STACKED = 0.12  # of its height. No digit has so many blank rows between its tall strokes.
FULL = 0.85  # of its height. A digit seldom has two strokes so tall that do not touch.
MARK = 1 / 3  # of the whole's height: a lower piece may be a point or a minus


def as_lines(
    ink: Ink, pieces: list[Piece], whole: Piece, glance: Callable[[], Array]
) -> Reading | None:
    """The lines, or None if the ink is one shape. `glance` is a digit model's view of `whole`."""
    is_alone, is_one_piece = not has_company(whole, pieces), len(pieces) == 1
    as_one_digit = glance()[:DIGITS].max() if is_alone else 0
    if as_one_digit > (PLAIN if is_one_piece else PLAIN_IN_PIECES):
        return None
    ink, writing = writing_on(ink, pieces)
    if not writing:
        return Reading([]) if ink.is_photo else None
    is_fair = is_alone and writing == pieces  # The glance took in the writing, and nothing else.
    if is_fair and is_one_piece and glance()[SEVERAL] < MAYBE_SEVERAL:
        return None

    reading = read_lines(ink, writing)
    confidence = reading.confidence or 0
    if not reading.numbers or is_fair * as_one_digit > max(confidence, EVEN):
        return None
    if len(reading.digits) == 1:  # The rest was a frame or dirt.
        return reading if confidence > SURE and not is_fair else None
    # The more it looks like a drawing, the surer its reading must be. Most pass at the worst.
    accident = by_accident(reading, is_one_piece)
    is_writing = (
        confidence > (EVEN + 1) * accident or confidence > (EVEN + glance()[OTHER]) * accident
    )
    return reading if is_writing else None


def by_accident(reading: Reading, is_one_piece: bool) -> float:
    """The confidence that such a reading could have if it were a drawing's wheels and poles."""
    each = [ACCIDENT.get(found.character, ANY_MARK) for found in reading.digits]
    tangle = IN_A_TANGLE if is_one_piece else 1
    pile = PILED_UP if len(reading.strips) > 1 else 1
    return pile * prod(tangle * chance for chance in each)


def has_company(whole: Piece, pieces: list[Piece]) -> bool:
    """Whether there is more than a glance would notice: as in .5, -5, 71, or a 1 over a 1."""
    if sum(piece.height > FULL * whole.height for piece in pieces) > 1:
        return True
    marks = [piece for piece in pieces if piece.height < MARK * whole.height]
    body = merged([piece for piece in pieces if piece not in marks] or [whole])
    low = [mark for mark in marks if mark.y > body.top + MARK * body.height]  # unlike a 5's top
    left_out = [piece for piece in pieces if piece.is_legible and piece.gap(whole) > 0]
    is_stacked = (body.ink.max(axis=1) > 0).sum() < (1 - STACKED) * body.height
    return bool(left_out) or is_stacked or any(not body.left < mark.x < body.right for mark in low)
