"""Where a training has got to, so that it can be put down and taken up again."""

import numpy as np

from nn.engine.batches import Place
from nn.engine.network import Network
from nn.engine.optimisers import OPTIMISERS
from nn.engine.progress import Tally
from nn.engine.recipes import Recipe
from nn.engine.tuning.parallel import default_threads


class Bookmark:
    """All that the training loop changes, apart from the network. The loop keeps it up to date.

    A generator cannot be pickled, but this and its network can, together. A new loop that is given
    them, in any process, makes the very updates that the old one would have made.
    """

    def __init__(self, network: Network, recipe: Recipe, threads: int | None = None) -> None:
        for_batches, for_dropout = np.random.default_rng(recipe.seed).spawn(2)
        self.place = Place(for_batches)
        self.rngs = for_dropout.spawn(threads or default_threads())  # one for each thread
        self.optimiser = OPTIMISERS[recipe.optimiser](network.vector)
        self.tally = Tally()
        self.began_untrained = not network.history
