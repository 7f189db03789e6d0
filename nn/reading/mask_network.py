"""The mask network, which tells the writing from everything else that is dark on the paper.

It does semantic segmentation: for every pixel, it gives the probability that any ink there is
writing, and not a rule, a border, a ring, dirt, or the back of the page showing through.
"""

import numpy as np
from scipy.special import expit

from nn.engine.arrays import Array
from nn.store.registry import open_shipped

# The network's input and output. Its training, in nn/synthesis, uses these too.
TEXT_HEIGHT = 22  # in pixels. It reads best at this size, and is trained on a third to twice it.
STRIDE = 4  # The network moves this many pixels a step.
SCORES_PER_STEP = 2  # across, and also down
PADDING = 8  # pixels of nothing around a picture, by which the network knows where it ends
PAPER_LEVEL = 0.1  # This is the input for bare paper. Beyond the picture's edge, it is 0.


def as_mask_input(darkening: Array) -> Array:
    """Return a picture's darkening as the network's input. The root makes pale ink stand out."""
    return PAPER_LEVEL + (1 - PAPER_LEVEL) * np.sqrt(darkening.clip(0, 1))


def logits_by_place(logits: Array) -> Array:
    """Spread each step's scores over its square: (pictures, rows, columns, filters) to 3 axes."""
    count, rows, columns, _ = logits.shape
    squares = logits.reshape(count, rows, columns, SCORES_PER_STEP, SCORES_PER_STEP)
    return squares.swapaxes(2, 3).reshape(count, SCORES_PER_STEP * rows, -1)


def writing_probabilities(darkening: Array) -> Array:
    """Return, for each pixel of a picture, the probability that any ink on it is writing."""
    height, width = darkening.shape
    padding = [(PADDING, PADDING + -side % STRIDE) for side in (height, width)]
    logits = open_shipped("mask").logits(np.pad(as_mask_input(darkening), padding))
    block = STRIDE // SCORES_PER_STEP
    by_pixel: Array = expit(logits_by_place(logits)[0]).repeat(block, axis=0).repeat(block, axis=1)
    return by_pixel[PADDING : PADDING + height, PADDING : PADDING + width]
