"""Images that are known to hold one shape, as a dataset's are."""

import numpy as np
from PIL import ImageOps

from nn.engine.arrays import Array, Size
from nn.model.digits import SIDE
from nn.model.network import Network
from nn.pictures.decode import Picture, Source, decode
from nn.reading.ink import find_ink
from nn.reading.naming import as_characters
from nn.reading.pieces import Piece, cropped, merged
from nn.reading.prepare import prepare
from nn.reading.result import Reading
from nn.text.errors import DigitlabError
from nn.text.messages import say

# Lengths are fractions of the largest piece's.
STRAY_SIZE, STRAY_DISTANCE = 0.22, 0.1  # A piece so small and so far off is a slip of the pen.


def one_shape(pieces: list[Piece]) -> Piece:
    """All the ink, less any stray dots and smudges."""
    main = max(pieces, key=lambda piece: piece.ink.sum()) if len(pieces) > 1 else pieces[0]
    pieces = [piece for piece in pieces if not piece.is_paler_than(main)]
    body = merged([piece for piece in pieces if piece.size > STRAY_SIZE * main.size])
    return merged([piece for piece in pieces if piece.gap(body) < STRAY_DISTANCE * main.size])


def as_input(source: Source, size: Size = (SIDE, SIDE)) -> Array:
    """The image, prepared just as a reading would prepare a lone shape."""
    ink = find_ink(decode(source))
    if not (pieces := ink.pieces() if ink else []):
        raise DigitlabError(say("The image is blank."))
    return prepare(one_shape(pieces), size)


def as_whole(picture: Picture, size: Size) -> Array:
    """The picture itself at that size, for a model of things that are not drawn in ink."""
    return np.asarray(ImageOps.pad(picture.image.convert("L"), size[::-1]))


def read_whole(picture: Picture, network: Network) -> Reading:
    image, box = as_whole(picture, network.size), (0, 0, *picture.size)
    return Reading.of(*as_characters([Piece(image, 0, 0)], image[None], [box], network))


def read_prepared(image: Array, network: Network) -> Reading:
    """The reading of an image that goes into the network untouched."""
    if (piece := cropped(image)) is None:
        return Reading([])
    box = piece.left, piece.top, piece.width, piece.height
    return Reading.of(*as_characters([piece], image[None], [box], network))
