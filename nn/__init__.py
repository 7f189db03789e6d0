"""digitlab: a neural network in numpy that reads handwritten digits, or learns classes of yours.

This is the network library. To read an image with it, see `nn.reading.read`.
"""

from importlib import import_module
from types import ModuleType

from nn.engine.augmentation import Augmentation
from nn.engine.gradcheck import check_gradients
from nn.engine.layers import BatchNorm, Conv, Dense, Dropout, Layer, MaxPool, ReLU, Sigmoid, Tanh
from nn.engine.optimisers import Optimiser
from nn.model.network import Network
from nn.model.recipes import RECIPES, Recipe
from nn.store.modelfile import save
from nn.store.registry import load
from nn.text.errors import DigitlabError
from nn.text.reprs import Displayed
from nn.training.evaluation import evaluate
from nn.training.fitting import fit, train

__version__ = "0.3.0"
__all__ = [
    "RECIPES",
    "Augmentation",
    "BatchNorm",
    "Conv",
    "Dense",
    "DigitlabError",
    "Dropout",
    "Layer",
    "MaxPool",
    "Network",
    "Optimiser",
    "ReLU",
    "Recipe",
    "Sigmoid",
    "Tanh",
    "check_gradients",
    "evaluate",
    "fit",
    "load",
    "save",
    "train",
]


def _as_html(thing: object) -> str:
    """Show an object in a notebook. The displays need Pillow, so they are imported only now."""
    from nn.display import as_html

    return as_html(thing)


Displayed.as_html = _as_html


def __getattr__(name: str) -> ModuleType:
    """Import `nn.sklearn` when it is first used, as scikit-learn is optional and slow to load."""
    if name == "sklearn":
        return import_module("nn.sklearn")
    raise AttributeError(f"module 'nn' has no attribute {name!r}")
