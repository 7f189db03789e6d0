from dataclasses import replace

import numpy as np

from nn import RECIPES
from nn.data.synthesis.enrichment import enrich, hold_back
from nn.digits import DIGITS
from nn.fitting import train
from nn.store.registry import open_model


def test_a_writer_is_wholly_on_one_side(starter, rng):
    data = replace(starter, writers=(np.arange(len(starter)) % 40).astype(str))
    kept, held = hold_back(data, rng)
    assert len(set(held.writers)) == 4
    assert not set(kept.writers) & set(held.writers)
    assert len(kept) + len(held) == len(data)


def test_synthesis_repeats_from_a_seed_and_draws_what_it_labels(starter):
    few = starter.subset(np.s_[:300])
    first, again = (enrich(few, np.random.default_rng(5)) for _ in range(2))
    assert np.array_equal(first.images, again.images)
    assert set(first.labels) == set(range(12))
    # `classic` has seen MNIST alone, so it is an outside judge.
    digits = first.subset((np.arange(len(first)) >= 300) & (first.labels < DIGITS))
    assert open_model("classic").accuracy(digits.images, digits.labels) > 0.6


def test_the_cnn_recipe_learns_from_digits_alone(starter, starter_test):
    recipe = RECIPES["cnn"].replace(epochs=2)
    network = recipe.build()
    list(train(network, starter.subset(np.s_[:2000]), recipe=recipe))
    assert network.accuracy(starter_test.images, starter_test.labels) > 0.85
