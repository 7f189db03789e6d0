"""Training with a second process."""

import numpy as np

from nn import RECIPES, Dense, Dropout, ReLU, train
from nn.speed import partner, shards

QUICK = RECIPES["quick"]
RECIPE = QUICK.replace(layers=[*QUICK.layers[:-1], Dropout(), Dense(10)], epochs=1)


class OwnBend(ReLU, frozen=True):
    pass


def weights(data, recipe=RECIPE, after_step=lambda step: None):
    network = recipe.build()
    for progress in train(network, data.images[:1000], data.labels[:1000], recipe, threads=2):
        after_step(progress.step)
    return network.vector


def on_threads(data, monkeypatch, recipe=RECIPE):
    monkeypatch.setattr(shards, "MIN_SECONDS", np.inf)
    return weights(data, recipe)


def test_a_process_gives_the_very_weights_that_a_thread_does(starter, partners, monkeypatch):
    assert np.array_equal(weights(starter), on_threads(starter, monkeypatch))
    (only,) = partners
    assert only.taken == 7
    assert only.process.poll() is not None


def test_a_training_outlives_its_partner(starter, partners, monkeypatch):
    bereaved = weights(starter, after_step=lambda step: step == 3 and partners[0].process.kill())
    assert np.array_equal(bereaved, on_threads(starter, monkeypatch))


def test_a_partner_ends_when_its_training_is_gone(starter, partners):
    updates = train(RECIPE.build(), starter.images, starter.labels, RECIPE, threads=2)
    next(updates)
    partners[0].channel.pipe.close()  # as when the training's process is killed
    assert partners[0].process.wait(120) is not None


def test_a_users_own_layer_stays_in_their_process(starter, partners, monkeypatch):
    recipe = RECIPE.replace(layers=[*QUICK.layers[:-2], OwnBend(), Dense(10)])
    assert np.array_equal(weights(starter, recipe), on_threads(starter, monkeypatch, recipe))
    assert not partners


def test_a_partner_whose_code_differs_is_not_believed(starter, partners, monkeypatch):
    monkeypatch.setattr(ReLU, "backward", lambda self, params, y, dy: dy)
    assert np.array_equal(weights(starter), on_threads(starter, monkeypatch))
    assert partners[0].taken == 1


def test_arrays_too_large_for_the_shared_memory_arrive_all_the_same(partners, rng):
    small, large = rng.random(4), rng.random((1000, 4))
    adding = partner.partner_for(np.add, room=64)
    try:
        assert adding.takes(small, large)
        assert np.array_equal(adding.result(), small + large)
    finally:
        adding.close()
