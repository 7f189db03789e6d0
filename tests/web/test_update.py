"""What "Step one batch" shows of an update."""

import tracemalloc

import numpy as np
import pytest

import nn
from nn import RECIPES, Conv, Dense, Dropout, MaxPool, Recipe, ReLU
from nn.lab.update import UpdateDetails
from nn.speed import data_parallel


def first_update(recipe, data):
    """Return the network before the first update, and that update's record."""
    return recipe.build(), next(nn.train(recipe.build(), data, recipe=recipe))


def test_the_details_are_those_of_the_update_that_was_made(starter):
    layers = [*RECIPES["quick"].layers[:-1], Dropout(0.5), Dense(10)]
    recipe = Recipe(layers, learning_rate=1, batch_size=200, seed=3)
    network = recipe.build()
    updates = nn.train(network, starter, recipe=recipe)
    next(updates)
    before, progress = network.copy(), next(updates)
    updates.close()
    details = UpdateDetails(before, progress, recipe)
    assert details.loss == progress.loss == pytest.approx(np.mean(details.losses))
    moved = details.as_pictures(before, before.vector - network.vector)
    np.testing.assert_allclose(details.mean_gradient, moved, atol=1e-6)


def test_shards_add_up_to_the_whole_batch(starter, monkeypatch):
    recipe = Recipe([Conv(4), ReLU(), MaxPool(), Dense(10)], batch_size=100)
    whole = UpdateDetails(*first_update(recipe, starter), recipe)
    monkeypatch.setattr(data_parallel, "SHARD_MULTIPLICATIONS", 1)
    sharded = UpdateDetails(*first_update(recipe, starter), recipe)
    for name in ("logits", "losses", "squared_norms", "single_gradients", "mean_gradient"):
        np.testing.assert_allclose(getattr(sharded, name), getattr(whole, name), 1e-3, 1e-5)


def test_a_large_batch_is_explained_in_little_memory(starter):
    recipe = Recipe([Conv(32), ReLU(), MaxPool(), Dense(10)], batch_size=1000)
    network, progress = first_update(recipe, starter)
    tracemalloc.start()
    UpdateDetails(network, progress, recipe)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6  # The batch's activations alone are 200 MB.
