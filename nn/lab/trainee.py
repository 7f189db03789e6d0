"""The old home of `weight_pictures`."""

from nn.lab.trainer import weight_pictures

__all__ = ["weight_pictures"]
