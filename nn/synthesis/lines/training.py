"""Define the line network, and the batches and the loss that it is trained with."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array, Size
from nn.engine.ctc import windowed_ctc
from nn.engine.layers import BatchNorm, Conv, ReLU
from nn.model.recipes import Recipe
from nn.reading.line_network import (
    ALPHABET,
    COLUMN_WIDTH,
    COLUMNS_PER_STEP,
    MAX_GAP,
    SPACE,
    STRIP_HEIGHT,
    logits_by_column,
)
from nn.synthesis.lines.ink import MARGIN, Line, random_line
from nn.synthesis.lines.samples import Samples
from nn.synthesis.lines.typeface import Typeface

STRIP_WIDTH, MAX_INDENT = 320, 12  # pixels
MAX_LABEL_COLUMNS = 7


def conv_block(
    filters: int, size: Size, padding: Size, stride: Size = (1, 1)
) -> tuple[Conv, BatchNorm, ReLU]:
    """Return a convolution, followed by batch normalisation and a ReLU."""
    return Conv(filters, size, padding, bias=False, stride=stride), BatchNorm(), ReLU()


LINES = Recipe(
    name="lines",
    layers=(
        *conv_block(32, (6, 6), (2, 2), stride=(2, 2)),  # 16 rows are left
        *conv_block(64, (4, 4), (1, 1), stride=(2, 2)),  # 8
        *conv_block(80, (3, 3), (1, 1)),
        *conv_block(96, (4, 3), (1, 1), stride=(2, 1)),  # 4
        *conv_block(144, (4, 3), (0, 1)),  # 1, and each step sees about two characters
        *conv_block(144, (1, 5), (0, 2)),
        *conv_block(80, (1, 7), (0, 3)),
        *conv_block(76, (1, 13), (0, 6)),  # Now each step sees three characters to either side.
        Conv(COLUMNS_PER_STEP * len(ALPHABET), 1),
    ),
    optimiser="adamw",
    learning_rate=0.004,
    schedule="linear",
    weight_decay=0.04,
    batch_size=16,
    epochs=20,  # No line comes twice, so an epoch is only a point in the history.
)


def line_batches(
    samples: Samples, typefaces: Sequence[Typeface], size: int, rng: Generator
) -> Iterator[tuple[Array, Array]]:
    """Yield (strips, labels) for ever. Each line goes on the first strip that has room for it.

    Lines that share a strip are as far apart as the reader leaves distant numbers.
    """
    waiting: list[Line] = []
    while True:
        strips = np.zeros((size, STRIP_HEIGHT, STRIP_WIDTH), np.float32)
        labels = np.zeros((size, STRIP_WIDTH // COLUMN_WIDTH), np.intp)
        used, lines, waiting = rng.integers(MAX_INDENT, size=size), waiting, []
        while len(waiting) < size // 2 + 1:
            line = lines.pop(0) if lines else random_line(samples, typefaces, rng)
            width = line.ink.shape[1]
            if (has_room := used + width <= STRIP_WIDTH).any():
                strip = has_room.argmax()
                left = used[strip]
                strips[strip, :, left : left + width] = line.ink
                label_columns(labels[strip], line if left < MAX_INDENT else after_space(line), left)
                used[strip] += width + MAX_GAP - 2 * MARGIN
            elif width <= STRIP_WIDTH - MAX_INDENT:
                waiting.append(line)
        waiting += lines
        yield strips, labels


def after_space(line: Line) -> Line:
    """Return the line with the widest space before it."""
    return Line(line.ink, SPACE + line.text, np.vstack([(MARGIN - MAX_GAP, MARGIN), line.spans]))


def label_columns(columns: Array, line: Line, left: int) -> None:
    """Label the columns around each character's middle, keeping clear of its neighbours'."""
    middles = ((line.spans.mean(axis=1) + left) / COLUMN_WIDTH).tolist()
    widths = np.ptp(line.spans, axis=1) / COLUMN_WIDTH
    half_widths = (widths / 4).clip(1, MAX_LABEL_COLUMNS // 2).tolist()
    free = 0
    for index, (middle, half_width) in enumerate(zip(middles, half_widths, strict=True)):
        halfway = (middle + middles[index + 1]) / 2 if index + 1 < len(middles) else np.inf
        first = max(int(middle - half_width), free)
        last = max(int(min(middle + half_width, halfway - 1)), first)
        columns[first : last + 1] = ALPHABET.index(line.text[index])
        # A doubled character needs a blank column between, or CTC would read it as one.
        free = last + 1 + (line.text[index + 1 : index + 2] == line.text[index])


def line_loss(maps: Array, labels: Array) -> tuple[Array, Array]:
    """Return the losses and the gradient of `windowed_ctc`, for scores held as feature maps."""
    logits = maps.transpose(3, 0, 2, 1)
    losses, gradient = windowed_ctc(logits_by_column(logits), labels)
    return losses, np.ascontiguousarray(gradient.reshape(logits.shape).transpose(1, 3, 2, 0))
