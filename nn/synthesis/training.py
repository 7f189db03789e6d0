"""Train the line network or the mask network, on pictures that are synthesised as it goes."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Dataset
from nn.engine.arrays import Array, Size
from nn.engine.losses import Loss
from nn.engine.progress import Progress
from nn.engine.training import descend
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.reading.line_network import STRIP_HEIGHT
from nn.store import modelfile
from nn.synthesis.lines.samples import Samples, collect_samples
from nn.synthesis.lines.training import LINES, STRIP_WIDTH, line_batches, line_loss
from nn.synthesis.lines.typeface import Typeface
from nn.synthesis.pages.training import MASK, SHEET_SIZE, mask_batches, mask_loss
from nn.text.errors import DigitlabError

MakeBatches = Callable[[Samples, Sequence[Typeface], int, Generator], Iterator[tuple[Array, Array]]]


class Task(NamedTuple):
    """All that one of the reader's networks needs for its training."""

    description: str
    recipe: Recipe
    size: Size
    make_batches: MakeBatches
    loss: Loss

    def starting_network(self, path: Path | None) -> Network:
        """Return an untrained network, or one that starts from the network in a file.

        If their last layers differ, only the layers before those are copied: transfer learning.
        """
        network = self.recipe.build(self.size)
        if path:
            start = modelfile.load(path)
            if start.layers[0] != network.layers[0]:
                raise DigitlabError(f"{path} is not a {self.description}.")
            network.about = start.about
            for index, (old, new) in enumerate(zip(start.layers, network.layers, strict=False)):
                if old != new:
                    break
                for name, array in start.params[index].items():
                    network.params[index][name][:] = array
        return network

    def train(
        self,
        network: Network,
        data: Dataset,
        typefaces: Sequence[Typeface],
        scripts: Sequence[Typeface],
        steps: int,
        learning_rate: float | None = None,
        threads: int | None = None,
    ) -> Iterator[Progress]:
        """Train the network in place, on pictures written with the data's digits and doodles."""
        recipe = self.recipe.replace(learning_rate=learning_rate or self.recipe.learning_rate)
        # The seed moves on with the history, so that further training gets new pictures.
        rng = np.random.default_rng(recipe.seed + len(network.history))
        count = len(typefaces) + len(scripts)
        network.about["data"] = f"lines made from {data.name} and {count} typefaces"
        samples = collect_samples(data, typefaces, rng, scripts)
        batches = self.make_batches(samples, typefaces, recipe.batch_size, rng)
        return descend(network, batches, steps, recipe, self.loss, threads)


TASKS = {
    "lines": Task("line network", LINES, (STRIP_HEIGHT, STRIP_WIDTH), line_batches, line_loss),
    "mask": Task("mask network", MASK, SHEET_SIZE, mask_batches, mask_loss),
}
