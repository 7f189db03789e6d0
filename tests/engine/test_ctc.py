from itertools import groupby, product

import numpy as np
import pytest

from nn.engine.ctc import windowed_ctc
from nn.engine.losses import softmax

LABELS = np.array([[1, 1, 1, 0, 1, 2], [0, 2, 2, 1, 1, 0], [0, 0, 0, 0, 0, 0]])


def characters(columns):
    return [symbol for symbol, _ in groupby(columns) if symbol]


def test_the_loss_sums_every_path_that_spells_the_label_within_its_windows(rng):
    logits = rng.normal(size=(*LABELS.shape, 3))
    for chances, label, loss in zip(
        softmax(logits), LABELS, windowed_ctc(logits, LABELS)[0], strict=True
    ):
        allowed = [
            path
            for path in product(*({0, symbol} for symbol in label))
            if all(
                len(characters(path[at] for at in window)) == 1
                for symbol, window in groupby(range(6), label.__getitem__)
                if symbol
            )
        ]
        assert loss == pytest.approx(-np.log(sum(chances[range(6), p].prod() for p in allowed)))


def test_the_gradient_matches_finite_differences(rng):
    logits = rng.normal(size=(*LABELS.shape, 3))
    gradient = windowed_ctc(logits, LABELS)[1]
    for index in np.ndindex(logits.shape):
        step = np.zeros_like(logits)
        step[index] = 1e-6
        above, below = (windowed_ctc(logits + way, LABELS)[0].sum() for way in (step, -step))
        assert gradient[index] == pytest.approx((above - below) / 2e-6, abs=1e-6)
