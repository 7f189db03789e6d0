"""A model whose answer is known without training it."""

import numpy as np

from nn import Dense, Network


def always(index, classes):
    """Return a network that answers `classes[index]` for every image."""
    network = Network([Dense(len(classes))], size=(20, 32), classes=classes)
    network.vector[:] = 0
    network.vector[-len(classes) :] = 9 * np.eye(len(classes))[index]  # the biases
    return network
