"""A step's replay."""

import tracemalloc

import numpy as np

import nn
from nn import Conv, Dense, MaxPool, Recipe, ReLU
from nn.lab import update


def first_update(recipe, data):
    """The network before it, and its record."""
    return recipe.build(), next(nn.train(recipe.build(), data, recipe=recipe))


def test_shards_add_up_to_the_whole_batch(starter, monkeypatch):
    recipe = Recipe([Conv(4), ReLU(), MaxPool(), Dense(10)], batch_size=50)
    whole = update.Replay(*first_update(recipe, starter), 0.1)
    monkeypatch.setattr(update, "MAX_VALUES", 100_000)
    sharded = update.Replay(*first_update(recipe, starter), 0.1)
    for name in ("logits", "losses", "squares", "singles", "mean"):
        np.testing.assert_allclose(getattr(sharded, name), getattr(whole, name), 1e-3, 1e-5)


def test_a_large_batch_is_replayed_in_little_memory(starter):
    recipe = Recipe([Conv(32), ReLU(), MaxPool(), Dense(10)], batch_size=1000)
    network, progress = first_update(recipe, starter)
    tracemalloc.start()
    update.Replay(network, progress, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6  # The batch's activations alone are 200 MB.
