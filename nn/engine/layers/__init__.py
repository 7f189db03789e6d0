"""The layers. In each one, the backward pass stands right beside the forward pass."""

from nn.engine.layers.activations import ReLU, Sigmoid, Tanh
from nn.engine.layers.base import Arrays, Layer
from nn.engine.layers.batchnorm import BatchNorm
from nn.engine.layers.conv import Conv
from nn.engine.layers.dense import Dense
from nn.engine.layers.dropout import Dropout
from nn.engine.layers.pooling import MaxPool

__all__ = [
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
