"""An image that is known to hold one shape, prepared just as a reading would prepare it."""

from nn.arrays import Array
from nn.errors import DigitlabError
from nn.reading.decode import Source, decode
from nn.reading.grouping import DOT
from nn.reading.ink import find_ink
from nn.reading.pieces import find_pieces, merged
from nn.reading.prepare import prepare


def as_input(source: Source) -> Array:
    """The 28x28 image of all the ink, less any stray dots."""
    ink = find_ink(decode(source))
    pieces = find_pieces(ink) if ink else []
    if not pieces:
        raise DigitlabError("The image is blank.")
    size = max(piece.size for piece in pieces)
    body = merged([piece for piece in pieces if piece.size > DOT * size])
    return prepare(merged([piece for piece in pieces if piece.gap(body) < 0.1 * size]))
