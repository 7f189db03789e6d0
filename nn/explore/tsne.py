"""t-SNE: place points in a plane, so that those that are neighbours in many dimensions stay so.

Each point shares out its affinity p among its neighbours. In the plane, a pair's affinity q is in
proportion to 1 / (1 + distance²). Gradient descent moves the points until q is like p. This is
van der Maaten and Hinton's exact method, which is quick enough for some hundreds of points.
"""

import numpy as np

from nn.engine.arrays import Array

PERPLEXITY = 20  # about how many neighbours count
STEPS, EARLY_STEPS = 150, 40
EARLY_EXAGGERATION = 4  # At first neighbours pull this much harder, so that clusters can form.
MOMENTUM = 0.8


def tsne(distances: Array, start: Array) -> Array:
    """Return positions from -1 to 1 for points with these squared distances, moved from `start`."""
    p = affinities(distances)
    exaggerated = EARLY_EXAGGERATION * p
    positions, velocity = start.astype(np.float32), np.zeros(start.shape, np.float32)
    learning_rate = len(positions) / EARLY_EXAGGERATION / 2
    for step in range(STEPS):
        gradient = kl_gradient(positions, exaggerated if step < EARLY_STEPS else p)
        velocity = MOMENTUM * velocity - learning_rate * gradient
        positions += velocity
    positions -= (positions.min(axis=0) + positions.max(axis=0)) / 2
    return positions / (np.abs(positions).max(axis=0) + 1e-30)


def squared_distances(points: Array) -> Array:
    """Return the squared distance between every two rows."""
    squares = np.einsum("ij,ij->i", points, points)
    return np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0)


def affinities(distances: Array) -> Array:
    """Return the affinity p of each pair, from their squared distances. They add up to 1."""
    count = len(distances)
    perplexity = min(PERPLEXITY, max(count / 4, 1))
    nearest = np.argsort(distances + np.diag(np.full(count, np.inf)))
    nearest = nearest[:, : min(int(3 * perplexity), count - 1)]
    gaps = np.take_along_axis(distances, nearest, axis=1).astype(np.float64)
    gaps -= gaps[:, :1]
    gaps /= gaps[:, -1:] + 1e-30
    # Each point's Gaussian is narrowed or widened, by bisection, until it has that perplexity.
    log_precision = np.zeros((count, 1))
    for step in 8 * 0.5 ** np.arange(14):
        probabilities = np.exp(-gaps * np.exp(log_precision))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        entropy = -(probabilities * np.log(probabilities + 1e-30)).sum(axis=1, keepdims=True)
        log_precision += np.where(entropy > np.log(perplexity), step, -step)
    p = np.zeros((count, count), np.float32)
    np.put_along_axis(p, nearest, probabilities, axis=1)
    return (p + p.T) / (2 * count)


def kl_gradient(positions: Array, p: Array) -> Array:
    """Return the gradient of the KL divergence between p and q, with respect to the positions."""
    closeness = 1 / (1 + squared_distances(positions))
    np.fill_diagonal(closeness, 0)
    q = closeness / closeness.sum()
    forces = (p - q) * closeness
    return 4 * (forces.sum(axis=1, keepdims=True) * positions - forces @ positions)
