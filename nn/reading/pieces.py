"""Earlier names of what is now in `components`."""

from nn.reading.components import Component as Piece
from nn.reading.components import crop_to_ink as cropped

__all__ = ["Piece", "cropped"]
