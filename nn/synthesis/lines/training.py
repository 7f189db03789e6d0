"""The line network's recipe, and its training on lines that are made up as it goes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from nn.data.dataset import Dataset
from nn.engine.arrays import Array, Size
from nn.engine.ctc import windowed_ctc
from nn.engine.layers import BatchNorm, Conv, ReLU
from nn.engine.progress import Progress
from nn.engine.training import descend
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.reading.alphabet import ALPHABET, COLUMNS_A_STEP, STRIP_HEIGHT, by_column
from nn.store import modelfile
from nn.synthesis.lines.specimens import collect
from nn.synthesis.lines.strips import STRIP_WIDTH, batches
from nn.synthesis.lines.typeface import Typeface
from nn.text.errors import DigitlabError


def block(
    filters: int, size: Size, padding: Size, stride: Size = (1, 1)
) -> tuple[Conv, BatchNorm, ReLU]:
    return Conv(filters, size, padding, bias=False, stride=stride), BatchNorm(), ReLU()


LINES = Recipe(
    name="lines",
    layers=(
        *block(32, (6, 6), (2, 2), stride=(2, 2)),  # 16 rows are left
        *block(64, (4, 4), (1, 1), stride=(2, 2)),  # 8
        *block(80, (3, 3), (1, 1)),
        *block(96, (4, 3), (1, 1), stride=(2, 1)),  # 4
        *block(144, (4, 3), (0, 1)),  # 1, in which each step sees about two characters
        *block(144, (1, 5), (0, 2)),
        *block(144, (1, 7), (0, 3)),  # and now its neighbours too
        Conv(COLUMNS_A_STEP * len(ALPHABET), 1),
    ),
    optimiser="adamw",
    learning_rate=0.004,
    schedule="linear",
    weight_decay=0.04,
    batch_size=16,
    epochs=20,  # No line comes twice, so an epoch is only a point in the history.
)


def untrained() -> Network:
    return LINES.build((STRIP_HEIGHT, STRIP_WIDTH))


def opened(path: Path) -> Network:
    network = modelfile.load(path)
    if network.layers != LINES.layers:
        raise DigitlabError(f"{path} is not a line network.")
    return network


def train(
    network: Network,
    data: Dataset,
    typefaces: Sequence[Typeface],
    steps: int,
    learning_rate: float | None = None,
    threads: int | None = None,
) -> Iterator[Progress]:
    """Train the network in place, on lines set from the data's digits and doodles."""
    rng = np.random.default_rng(LINES.seed + len(network.history))  # Going on, it meets new lines.
    network.about["data"] = f"lines made from {data.name} and {len(typefaces)} typefaces"
    strips = batches(collect(data, typefaces, rng), typefaces, LINES.batch_size, rng)
    recipe = LINES.replace(learning_rate=learning_rate or LINES.learning_rate)
    return descend(network, strips, steps, recipe, line_loss, threads)


def line_loss(maps: Array, labels: Array) -> tuple[Array, Array]:
    """`windowed_ctc`, for scores that are laid out as feature maps."""
    logits = maps.transpose(3, 0, 2, 1)
    losses, gradient = windowed_ctc(by_column(logits), labels)
    return losses, np.ascontiguousarray(gradient.reshape(logits.shape).transpose(1, 3, 2, 0))
