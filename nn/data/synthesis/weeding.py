"""Dropping the non-digits that look like digits.

A potato is a 0 and a pencil is a 1. A network that must refuse those learns to refuse lumpy 0s
and thick 1s too, which is the worse mistake.
"""

import numpy as np

from nn.data.dataset import Dataset
from nn.digits import DIGITS, OTHER
from nn.engine.layers import Dense
from nn.engine.recipes import QUICK
from nn.engine.training import run_epochs

# Small and briefly trained, so that it learns kinds of shape and cannot remember single images.
JUDGE = QUICK.replace(layers=(*QUICK.layers[:-1], Dense(OTHER + 1)), epochs=1, label_smoothing=0)
DIGIT_LIKE = 0.7  # the judge's probability of one digit


def weeded(data: Dataset) -> Dataset:
    """The data, less the non-digits that a judge takes for digits even after learning from them."""
    judge, lone = JUDGE.build(), data.labels <= OTHER
    for _ in run_epochs(judge, data.images[lone], data.labels[lone], JUDGE, threads=1):
        pass
    likeness, is_other = np.zeros(len(data)), data.labels == OTHER
    likeness[is_other] = judge.predict(data.images[is_other])[:, :DIGITS].max(axis=1)
    return data.subset(likeness < DIGIT_LIKE)
