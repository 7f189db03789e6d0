"""MNIST, users' own data and synthesised handwriting, as arrays."""

from nn.data.dataset import Dataset
from nn.data.sources import load

__all__ = ["Dataset", "load"]
