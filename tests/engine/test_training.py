import pickle
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from nn import RECIPES, Augmentation, BatchNorm, Dense, DigitlabError, Dropout, Recipe, ReLU, train
from nn.engine.optimisers import OPTIMISERS, SCHEDULES
from nn.engine.progress import TrainingState
from nn.text.errors import Diverged

SMALL = Recipe((Dense(32), ReLU(), Dense(10)))


def trained(recipe, data, count=None, **options):
    network = recipe.build()
    return network, list(
        train(network, data.images[:count], data.labels[:count], recipe, **options)
    )


@pytest.mark.parametrize(
    ("optimiser", "rate"), [("sgd", 0.1), ("momentum", 0.02), ("adamw", 0.005)]
)
def test_each_optimiser_learns(optimiser, rate, starter, starter_test):
    network, _ = trained(SMALL.replace(optimiser=optimiser, learning_rate=rate, epochs=2), starter)
    assert network.accuracy(starter_test.images, starter_test.labels) > 0.8


def test_quick_learns_the_starter_sample(starter, starter_test):
    network, _ = trained(RECIPES["quick"], starter)
    assert network.accuracy(starter_test.images, starter_test.labels) > 0.965


@pytest.mark.parametrize("batch_size", [1, 7, 100, 5000])
def test_every_epoch_sees_every_image_once_in_a_new_order(batch_size, starter):
    _, records = trained(SMALL.replace(batch_size=batch_size, epochs=2), starter, 100)
    inks = np.concatenate([record.batch.images.sum(axis=(1, 2)) for record in records])
    np.testing.assert_allclose(
        np.sort(inks[:100]), np.sort(starter.images[:100].sum(axis=(1, 2))) / 255, rtol=1e-5
    )
    assert sorted(inks[:100]) == sorted(inks[100:])
    assert list(inks[:100]) != list(inks[100:])
    assert len(records) == records[-1].steps
    assert sum(record.epoch_done for record in records) == 2


def test_without_shuffling_the_order_is_kept(starter):
    _, records = trained(SMALL.replace(shuffle=False), starter, 100)
    assert list(np.concatenate([r.batch.labels for r in records])) == list(starter.labels[:100])


@pytest.mark.parametrize("name", RECIPES)
def test_a_seed_repeats_exactly(name, starter):
    recipe = RECIPES[name].replace(epochs=1, real_handwriting=False)
    first, again, other = (
        trained(recipe.replace(seed=seed), starter, 385, threads=2)[0].vector for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("name", RECIPES)
def test_any_number_of_threads_trains_the_same_network(name, starter):
    recipe = RECIPES[name].replace(epochs=1, batch_size=128, real_handwriting=False)
    one, *others = (trained(recipe, starter, 300, threads=threads)[0] for threads in (1, 2, 4))
    for other in others:
        for ours, theirs in zip(one.params, other.params, strict=True):
            assert all(np.array_equal(ours[name], theirs[name]) for name in ours)


def test_a_short_last_batch_takes_a_short_step(starter):
    recipe = SMALL.replace(shuffle=False, batch_size=32)
    network = recipe.build()
    updates = train(network, starter.images[:40], starter.labels[:40], recipe)
    next(updates)
    before, alone = network.vector.copy(), network.copy()
    list(updates)
    list(train(alone, starter.images[32:40], starter.labels[32:40], recipe))
    np.testing.assert_allclose(network.vector - before, (alone.vector - before) / 4, atol=1e-6)


def squared_error(logits, targets):
    error = logits - targets
    return np.sum(error**2, axis=0) / 2, error


@pytest.mark.parametrize("first_target", [100, 0])
def test_a_large_loss_of_ones_own_diverges_only_if_the_steps_blow_it_up(first_target, starter):
    recipe = Recipe([Dense(1)], batch_size=1, shuffle=False, learning_rate=1e-9)
    data = starter.images[:50], [first_target, *[100.0] * 49]
    *_, last = train(recipe.build(), *data, recipe, loss=squared_error)
    assert last.loss == pytest.approx(5000, rel=0.1)
    with pytest.raises(Diverged, match="learning rate of 1 is too high"):
        list(train(recipe.build(), *data, recipe.replace(learning_rate=1), loss=squared_error))


def test_a_loss_that_is_nan_from_the_start_is_not_blamed_on_the_learning_rate(starter):
    with pytest.raises(Diverged, match="before any update"):
        next(train(SMALL.build(), starter.images[:2], [np.nan, 1], SMALL, loss=squared_error))


@pytest.mark.parametrize("name", ["classic", "quick"])
@pytest.mark.parametrize("rate", [5000, 1e30])
def test_a_diverging_run_names_the_learning_rate(name, rate, starter):
    with pytest.raises(Diverged, match="learning rate of"):
        trained(RECIPES[name].replace(learning_rate=rate, epochs=1), starter, 2000)


def test_labels_out_of_range_are_refused(starter):
    with pytest.raises(DigitlabError, match="0 to 9"):
        next(train(SMALL.build(), starter.images[:2], np.array([1, 10]), SMALL))


def test_a_bad_setting_is_named():
    with pytest.raises(DigitlabError, match="batch_size"):
        SMALL.replace(batch_size=0)


def test_adam_matches_its_textbook_form(rng):
    vector, expected, mean, square = np.zeros(5), np.zeros(5), 0, 0
    step = OPTIMISERS["adamw"](vector).step
    for t, gradient in enumerate(rng.normal(size=(8, 5)), start=1):
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        expected -= 0.1 * mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.99**t)) + 1e-8)
        step(gradient, 0.1)
    np.testing.assert_allclose(vector, expected)


@pytest.mark.parametrize("name", ["linear", "cosine"])
def test_schedules_warm_up_and_then_fall_to_zero(name):
    rates = [SCHEDULES[name](done) for done in (0, 0.1, 0.15, 0.6, 1)]
    assert rates[0] == rates[-1] == 0
    assert rates[1] < rates[2] > rates[3]


def centres(images):
    mass = images.sum(axis=(1, 2))
    return np.array([images.sum(axis=axis) @ np.arange(28) / mass for axis in (2, 1)]).T


def test_shifts_fill_their_range_and_differ_within_a_batch(rng):
    dots = np.zeros((1000, 28, 28), np.uint8)
    dots[:, 13:15, 13:15] = 255
    moves = centres(RECIPES["classic"].augmentation.apply(dots, rng)) - 13.5
    assert 2.5 < np.abs(moves).max() < 3.05
    assert len(np.unique(moves[:32, 0].round(3))) > 28


def test_rotations_stay_within_their_range(rng):
    dots = np.zeros((64, 28, 28), np.uint8)
    dots[:, 13:15, 22:24] = 255
    down, across = (centres(Augmentation(rotate=15).apply(dots, rng)) - 13.5).T
    assert 12 < np.abs(np.degrees(np.arctan2(down, across))).max() < 15.3


def test_oblong_images_turn_about_their_own_centre(rng):
    dots = np.zeros((32, 10, 40), np.uint8)
    dots[:, 4:6, 19:21] = 255
    turned = Augmentation(rotate=90).apply(dots, rng)
    assert (turned[:, 4:6, 19:21] > 0.6).all()


@pytest.mark.parametrize("kind", ["scale", "shear", "elastic", "pen"])
def test_each_variation_changes_the_image_and_keeps_it_its_own(kind, starter, rng):
    images = starter.images[:45]
    varied = Augmentation(**{kind: 0.3}).apply(images, rng).reshape(45, -1)
    originals = images.reshape(45, -1) / 255
    assert varied.dtype == np.float32
    assert not np.allclose(varied, originals, atol=0.05)
    assert np.mean(np.corrcoef(varied, originals)[:45, 45:].argmax(axis=1) == range(45)) > 0.8


@pytest.mark.parametrize("updates_at_a_time", [1, 2, 3, 5])
def test_a_checkpoint_lets_training_go_on_as_if_it_had_never_stopped(
    updates_at_a_time, starter, monkeypatch
):
    monkeypatch.setattr("nn.engine.batches.CHUNK_PIXELS", 200 * 784)
    recipe = RECIPES["quick"].replace(
        layers=[Dense(32), BatchNorm(), ReLU(), Dropout(0.2), Dense(10)], batch_size=100, epochs=3
    )
    whole, updates = trained(recipe, starter, 450)
    images, labels = starter.images[:450], starter.labels[:450]
    network, losses = recipe.build(), []
    state = TrainingState(network, recipe)
    while len(losses) < len(updates):
        with closing(train(network, images, labels, recipe, state=state)) as loop:
            losses += [update.loss for update in islice(loop, updates_at_a_time)]
        network, state = pickle.loads(pickle.dumps((network, state)))
    assert losses == [update.loss for update in updates]
    assert np.array_equal(network.logits(images), whole.logits(images))
    assert [epoch["loss"] for epoch in network.history] == [e["loss"] for e in whole.history]
