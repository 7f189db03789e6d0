"""digitlab: a neural network in numpy that reads handwritten digits.

This is the network library. To read an image with it, see `nn.reading.read`.
"""

from nn.engine.augmentation import Augmentation
from nn.engine.layers import BatchNorm, Conv, Dense, Dropout, MaxPool, ReLU, Sigmoid, Tanh
from nn.engine.network import Network
from nn.engine.recipes import RECIPES, Recipe
from nn.engine.training import train
from nn.errors import DigitlabError
from nn.store.modelfile import load, save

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
