"""Images that are known to hold one shape, as a dataset's are."""

from nn.digits import SIDE
from nn.engine.arrays import Array
from nn.engine.losses import softmax
from nn.engine.network import Network
from nn.errors import DigitlabError
from nn.reading.decode import Source, decode
from nn.reading.grouping import DOT
from nn.reading.ink import Ink, find_ink
from nn.reading.interpret import as_one
from nn.reading.pieces import cropped, find_pieces, merged
from nn.reading.prepare import prepare
from nn.reading.result import Reading
from nn.reading.scoring import Scored, finite_logits


def as_input(source: Source, size: tuple[int, int] = (SIDE, SIDE)) -> Array:
    """All the ink, less any stray dots, prepared just as a reading would prepare it."""
    ink = find_ink(decode(source))
    pieces = find_pieces(ink) if ink else []
    if not pieces:
        raise DigitlabError("The image is blank.")
    longest = max(piece.size for piece in pieces)
    body = merged([piece for piece in pieces if piece.size > DOT * longest])
    return prepare(merged([piece for piece in pieces if piece.gap(body) < 0.1 * longest]), size)


def read_prepared(image: Array, network: Network) -> Reading:
    """The reading of a 28x28 image that goes into the network untouched."""
    if (piece := cropped(image)) is None:
        return Reading([], None)
    (logits,) = finite_logits(network, [image])
    scored = Scored(piece, image, logits, softmax(logits).tolist())
    return as_one(scored, Ink(image, (0, 0), 1, is_photo=False))
