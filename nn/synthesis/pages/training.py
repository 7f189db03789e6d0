"""Define the mask network, and the batches and the loss that it is trained with."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from nn.engine.arrays import Array, Size
from nn.engine.layers import Conv
from nn.model.recipes import Recipe
from nn.reading.mask_network import (
    PADDING,
    SCORES_PER_STEP,
    STRIDE,
    TEXT_HEIGHT,
    as_mask_input,
)
from nn.synthesis import pick
from nn.synthesis.lines.samples import Samples
from nn.synthesis.lines.training import conv_block
from nn.synthesis.lines.typeface import Typeface
from nn.synthesis.pages.scenes import MIN_PAGE_SIDE, Scene

SHEET_SIZE = 104, 192  # Several scenes are laid side by side on a sheet of this height and width.
MIN_SIDE = TEXT_HEIGHT
WRITING_WEIGHT = 1.5  # Erasing writing is worse than keeping a scrap, which the reader may ignore.

MASK = Recipe(
    name="mask",
    layers=(
        *conv_block(16, (6, 6), (2, 2), stride=(2, 2)),
        *conv_block(32, (4, 4), (1, 1), stride=(2, 2)),
        *conv_block(32, (3, 3), (1, 1)),
        # Long, thin kernels see far at little cost. A rule differs from a 1 only by its length.
        *conv_block(32, (9, 1), (4, 0)),
        *conv_block(32, (1, 9), (0, 4)),
        *conv_block(32, (9, 1), (4, 0)),
        *conv_block(32, (1, 9), (0, 4)),
        Conv(SCORES_PER_STEP**2, 1),
    ),
    optimiser="adamw",
    learning_rate=0.008,
    schedule="linear",
    weight_decay=0.02,
    batch_size=4,
    epochs=20,
)


def mask_batches(
    samples: Samples, typefaces: Sequence[Typeface], size: int, rng: Generator
) -> Iterator[tuple[Array, Array]]:
    """Yield (sheets, labels) for ever.

    The labels have the shape (sheets, 2, rows, columns, scores). The first of the two is the ink
    that is writing, and the second is all the ink.
    """
    height, width = SHEET_SIZE
    while True:
        sheets, labels = (
            np.zeros((size, *SHEET_SIZE), np.float32),
            np.zeros((size, 2, *SHEET_SIZE), np.float32),
        )
        for sheet, label in zip(sheets, labels, strict=True):
            for top, rows in random_shelves(rng):
                left = pick((0, PADDING), rng)
                while width - left >= MIN_SIDE:
                    aspect = rng.uniform(0.75, 1.25) if rng.random() < 0.6 else rng.uniform(1.2, 4)
                    columns = min(max(int(rows * aspect), MIN_SIDE), width - left)
                    darkening, writing = photograph_scene((rows, columns), samples, typefaces, rng)
                    place = np.s_[top : top + rows, left : left + writing.shape[1]]
                    sheet[place] = as_mask_input(darkening)
                    label[0][place], label[1][place] = weigh_ink(darkening, writing)
                    left += writing.shape[1] + PADDING
        block = STRIDE // SCORES_PER_STEP
        steps = labels.reshape(
            size, 2, height // STRIDE, SCORES_PER_STEP, block, -1, SCORES_PER_STEP, block
        )
        by_step = steps.mean(axis=(4, 7)).swapaxes(3, 4)
        yield sheets, by_step.reshape(*by_step.shape[:4], -1)


def photograph_scene(
    size: Size, samples: Samples, typefaces: Sequence[Typeface], rng: Generator
) -> tuple[Array, ...]:
    """Return a new scene's darkening and its writing. A piece of a page may be any way up."""
    turns = pick((0, 0, 0, 0, 1, 2, 3), rng) if min(size) > MIN_PAGE_SIDE else 0
    scene = Scene(size[::-1] if turns % 2 else size, samples, typefaces, rng)
    return tuple(np.rot90(layer, turns) for layer in scene.photograph())


def random_shelves(rng: Generator) -> list[tuple[int, int]]:
    """Return the top and the height of each row of scenes on a sheet."""
    height, upper = SHEET_SIZE[0], int(rng.integers(MIN_SIDE + 2, 49))
    two = [(0, upper), (upper + PADDING, height - upper - PADDING)]
    inset = [(PADDING // 2, 40), (44 + PADDING, height - 48 - PADDING)]
    return pick(
        ([(0, height)], [(0, height)], [(PADDING, height - 2 * PADDING)], two, two, inset, inset),
        rng,
    )


def weigh_ink(darkening: Array, writing: Array) -> tuple[Array, Array]:
    """Return how much each pixel counts as writing, and how much it counts at all.

    A pixel counts by how well it can be seen, so the answer for bare paper does not matter.
    """
    is_writing = writing > np.maximum(0.35 * darkening, 0.02)
    peak = writing.max() if writing.any() else max(darkening.max(), 0.1)
    weight = (3 * darkening / peak).clip(0, 1) ** 2
    weight *= np.where(is_writing, WRITING_WEIGHT, 1)
    return weight * is_writing, weight


def mask_loss(maps: Array, labels: Array) -> tuple[Array, Array]:
    """Return each sheet's weighted binary cross-entropy, and the gradient of the feature maps."""
    logits, writing, weight = maps.transpose(3, 0, 2, 1), labels[:, 0], labels[:, 1]
    losses = weight * np.logaddexp(0, logits) - writing * logits
    gradient = (weight * expit(logits) - writing) / TEXT_HEIGHT
    return losses.sum(axis=(1, 2, 3)) / TEXT_HEIGHT, np.ascontiguousarray(
        gradient.transpose(1, 3, 2, 0)
    )
