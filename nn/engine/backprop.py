"""A mini-batch's mean gradient, with the batch shared out between the cores."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.random import Generator

from nn.engine import parallel
from nn.engine.arrays import Array
from nn.engine.losses import cross_entropy
from nn.engine.network import Forward, Network, count_multiplications

# Below any of these, handing a share to another thread costs more than it saves.
FEWEST_IMAGES = 16
LEAST_WORK = 8e6  # multiplications in a forward pass
LEAST_REUSE = 48  # uses of each weight, since every share has a whole gradient to write and add


class MeanGradient:
    """Call it with a batch to get the mean loss and the mean gradient, as one flat vector.

    A mean is a sum, so each thread can add up a share of the images on its own. BatchNorm then
    normalises each share by itself, which works as well ("ghost" batch normalisation).
    """

    def __init__(
        self,
        network: Network,
        smoothing: float,
        rng: Generator,
        pool: ThreadPoolExecutor,
        threads: int,
    ) -> None:
        self.network, self.smoothing, self.pool = network, smoothing, pool
        self.rngs = rng.spawn(threads)
        self.vectors = [np.zeros_like(network.vector) for _ in range(threads)]
        self.views = [network.by_layer(vector) for vector in self.vectors]
        worthwhile = max(LEAST_WORK, LEAST_REUSE * network.vector.size)
        enough = int(worthwhile / count_multiplications(network.layers))
        self.smallest_share = max(FEWEST_IMAGES, enough)

    def __call__(self, images: Array, labels: Array) -> tuple[float, Array]:
        network, count = self.network, len(labels)
        shares = max(1, min(len(self.vectors), count // self.smallest_share))

        @np.errstate(all="ignore")  # An overflow shows in the loss, and training reports it.
        def backpropagate(share: int) -> tuple[float, Forward]:
            mine = slice(count * share // shares, count * (share + 1) // shares)
            forward = network.forward(images[mine], self.rngs[share])
            losses, dlogits = cross_entropy(forward.logits, labels[mine], self.smoothing)
            network.gradients(forward, dlogits / count, out=self.views[share])
            return float(losses.sum()) / count, forward

        (loss, forward), *others = parallel.share_out(self.pool, backpropagate, range(shares))
        for layer, params, saved in zip(network.layers, network.params, forward.saved, strict=True):
            layer.track(params, saved)
        for (other_loss, _), vector in zip(others, self.vectors[1:], strict=False):
            loss += other_loss
            self.vectors[0] += vector
        return loss, self.vectors[0]
