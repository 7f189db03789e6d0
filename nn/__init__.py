"""digitlab: a neural network in numpy that reads handwritten digits.

This is the network library. To read an image with it, see `nn.reading.read`.
"""

from nn.augmentation import Augmentation
from nn.errors import DigitlabError
from nn.layers import BatchNorm, Conv, Dense, Dropout, MaxPool, ReLU, Sigmoid, Tanh
from nn.modelfile import load, save
from nn.network import Network
from nn.recipes import RECIPES, Recipe
from nn.training import train

__version__ = "0.1.0"
__all__ = [
    "RECIPES",
    "Augmentation",
    "BatchNorm",
    "Conv",
    "Dense",
    "DigitlabError",
    "Dropout",
    "MaxPool",
    "Network",
    "ReLU",
    "Recipe",
    "Sigmoid",
    "Tanh",
    "load",
    "save",
    "train",
]
