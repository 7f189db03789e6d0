"""Dropping the images that would teach the wrong thing, or nothing.

A potato is a 0 and a pencil is a 1. A network that must refuse those learns to refuse lumpy 0s
and thick 1s too, which is the worse mistake. And an image that any network gets right has next to
no gradient, so its time is better spent on a hard one.
"""

import numpy as np
from numpy.random import Generator

from nn.data.dataset import Dataset
from nn.engine.layers import Dense
from nn.engine.training import run_epochs
from nn.model.digits import DIGITS, OTHER, SEVERAL
from nn.model.recipes import QUICK

# Small and briefly trained, so that it learns kinds of shape and cannot remember single images.
JUDGE = QUICK.replace(layers=(*QUICK.layers[:-1], Dense(SEVERAL + 1)), epochs=1, label_smoothing=0)
DIGIT_LIKE = 0.7  # the judge's probability of one digit
EASY, EASY_KEPT = 0.985, 0.25  # its probability of the right answer; the share of those kept
LUMPY, LUMPY_COPIES = 0.05, 8  # its probability of refusing a real digit; how often those count


def weeded(data: Dataset, real: int, rng: Generator) -> Dataset:
    """The data, less most of what a judge finds easy, and the non-digits that fool it.

    The first `real` images are people's own. Of those, the digits that it doubts are repeated.
    """
    judge = JUDGE.build()
    for _ in run_epochs(judge, data.images, data.labels, JUDGE, threads=1):
        pass
    chances = judge.predict(data.images)
    misleads = (data.labels == OTHER) & (chances[:, :DIGITS].max(axis=1) > DIGIT_LIKE)
    is_easy = chances[np.arange(len(data)), data.labels] > EASY
    is_lumpy = (data.labels < DIGITS) & (chances[:, DIGITS:].sum(axis=1) > LUMPY)
    copies = (~misleads & (~is_easy | (rng.random(len(data)) < EASY_KEPT))).astype(int)
    copies[:real][is_lumpy[:real]] = LUMPY_COPIES
    return data.subset(np.arange(len(data)).repeat(copies))
