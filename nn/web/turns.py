"""The former name of `resources.cpu_slot`."""

from nn.web.resources import cpu_slot as turn

__all__ = ["turn"]
