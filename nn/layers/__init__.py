"""The layers, one idea a module, each backward pass right beside its forward pass."""

from nn.layers.activations import ReLU, Sigmoid, Tanh
from nn.layers.base import Arrays, Layer
from nn.layers.batchnorm import BatchNorm
from nn.layers.conv import Conv
from nn.layers.dense import Dense
from nn.layers.dropout import Dropout
from nn.layers.pooling import MaxPool

# Recipes and model files may name exactly these.
AnyLayer = Dense | Conv | MaxPool | BatchNorm | Dropout | Sigmoid | Tanh | ReLU

__all__ = [
    "AnyLayer",
    "Arrays",
    "BatchNorm",
    "Conv",
    "Dense",
    "Dropout",
    "Layer",
    "MaxPool",
    "ReLU",
    "Sigmoid",
    "Tanh",
]
