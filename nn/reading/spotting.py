"""Earlier names of what is now in `line_network`."""

from nn.reading.line_network import decode_strip as stirs_along
from nn.reading.line_network import line_network

__all__ = ["line_network", "stirs_along"]
