"""t-SNE: places in a plane, such that points which are neighbours in many dimensions stay so.

Each point shares out its affinity p among its neighbours. In the plane, a pair's affinity q is in
proportion to 1 / (1 + distance²). Gradient descent moves the places until q is like p. This is
van der Maaten and Hinton's exact method, which is quick enough for some hundreds of points.
"""

import numpy as np

from nn.engine.arrays import Array

PERPLEXITY = 20  # about how many neighbours count
STEPS, EARLY_STEPS = 150, 40
EXAGGERATION = 4  # Early on, neighbours pull this much harder, so that groups can gather.
MOMENTUM = 0.8


def squared_distances(points: Array) -> Array:
    squares = np.einsum("ij,ij->i", points, points)
    return np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0)


def affinities(distances: Array) -> Array:
    """The p of each pair, from squared distances. They add up to 1."""
    count = len(distances)
    perplexity = min(PERPLEXITY, max(count / 4, 1))
    nearest = np.argsort(distances + np.diag(np.full(count, np.inf)))
    nearest = nearest[:, : min(int(3 * perplexity), count - 1)]
    gaps = np.take_along_axis(distances, nearest, axis=1).astype(np.float64)
    gaps -= gaps[:, :1]
    gaps /= gaps[:, -1:] + 1e-30
    # Each point's bell curve is narrowed or widened, by bisection, until it has that perplexity.
    log_sharpness = np.zeros((count, 1))
    for step in 8 * 0.5 ** np.arange(14):
        shares = np.exp(-gaps * np.exp(log_sharpness))
        shares /= shares.sum(axis=1, keepdims=True)
        entropy = -(shares * np.log(shares + 1e-30)).sum(axis=1, keepdims=True)
        log_sharpness += np.where(entropy > np.log(perplexity), step, -step)
    p = np.zeros((count, count), np.float32)
    np.put_along_axis(p, nearest, shares, axis=1)
    return (p + p.T) / (2 * count)


def gradient(places: Array, p: Array) -> Array:
    """Of the divergence between p and q, by each place."""
    closeness = 1 / (1 + squared_distances(places))
    np.fill_diagonal(closeness, 0)
    pulls = (p - closeness / closeness.sum()) * closeness
    return 4 * (pulls.sum(axis=1, keepdims=True) * places - pulls @ places)


def embedded(distances: Array, start: Array) -> Array:
    """Places from -1 to 1, found by moving on from those in `start`."""
    p = affinities(distances)
    exaggerated = EXAGGERATION * p
    places, velocity = start.astype(np.float32), np.zeros(start.shape, np.float32)
    rate = len(places) / EXAGGERATION / 2
    for step in range(STEPS):
        slope = gradient(places, exaggerated if step < EARLY_STEPS else p)
        velocity = MOMENTUM * velocity - rate * slope
        places += velocity
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return places / (np.abs(places).max(axis=0) + 1e-30)
