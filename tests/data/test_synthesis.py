"""The synthetic characters that the `cnn` recipe trains on."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageFont

from nn import RECIPES
from nn.data.dataset import Dataset, concatenate_datasets
from nn.data.fonts import render_font
from nn.data.strokes import draw_strokes, normalise
from nn.model.digits import DIGITS, OTHER, SEVERAL
from nn.store.registry import open_model
from nn.synthesis import enrichment, sketches
from nn.synthesis.enrichment import enrich, hold_back
from nn.training.fitting import train

DIGIT_KINDS = ("digits", "cut digits", "straight digits")
OTHER_KINDS = {"letters": OTHER, "straight letters": OTHER, "scribbles": OTHER, "numbers": SEVERAL}


def test_a_writer_is_wholly_on_one_side(starter, rng):
    data = replace(starter, writers=(np.arange(len(starter)) % 40).astype(str))
    kept, held = hold_back(data, rng)
    assert len(set(held.writers)) == 4
    assert not set(kept.writers) & set(held.writers)
    assert len(kept) + len(held) == len(data)


def test_synthesis_repeats_from_a_seed(starter):
    few = starter.subset(np.s_[:100])
    first, again = (enrich(few, np.random.default_rng(5)) for _ in range(2))
    assert np.array_equal(first.images, again.images)
    assert set(first.labels) == set(range(12))


def synthesise_only(kind, monkeypatch, sources, rng):
    """Return one image of this kind for each real image, and none of any other kind."""
    for name in enrichment.SYNTHETIC_SHARES:
        monkeypatch.setitem(enrichment.SYNTHETIC_SHARES, name, int(name == kind))
    return enrichment.to_dataset(enrichment.synthesise(sources, rng))


def assert_digits_match_labels(data):
    """Check the labels with `classic`, which has seen no synthetic image."""
    answers = open_model("classic").predict(data.images).argmax(axis=1)
    commonest = [np.bincount(answers[data.labels == digit]).argmax() for digit in range(DIGITS)]
    assert commonest == list(range(DIGITS))


@pytest.mark.parametrize("kind", DIGIT_KINDS)
def test_synthetic_digits_show_their_labels(kind, monkeypatch, starter, rng):
    assert_digits_match_labels(synthesise_only(kind, monkeypatch, starter.subset(np.s_[:400]), rng))


@pytest.mark.parametrize(("kind", "label"), OTHER_KINDS.items())
def test_synthetic_non_digits_show_their_labels(kind, label, monkeypatch, starter, rng):
    made = synthesise_only(kind, monkeypatch, starter.subset(np.s_[:60]), rng)
    assert set(made.labels) == {label}
    assert np.mean(open_model("cnn").predict(made.images).argmax(axis=1) == label) > 0.8


def test_digits_in_another_ink_or_hand_keep_their_labels(starter, rng):
    few = starter.subset(np.s_[:150])
    assert_digits_match_labels(enrichment.with_canvas_ink(few, rng))
    drawings = {index: sketches.digit(label, rng) for index, label in enumerate(few.labels)}
    assert_digits_match_labels(enrichment.redraw_strokes(replace(few, drawings=drawings), rng))


def test_printed_digits_show_their_labels():
    font = render_font(ImageFont.load_default(size=20))
    digits = font.subset(font.labels < DIGITS)
    assert open_model("cnn").accuracy(digits.images, digits.labels) > 0.95


def test_rebalancing_drops_the_doodles_that_are_digits(starter, starter_test, rng, monkeypatch):
    monkeypatch.setattr(enrichment, "EASY_SHARE_KEPT", 1)
    zeros = starter_test.images[starter_test.labels == 0][:30]
    potatoes = Dataset("", zeros, np.full(30, OTHER), np.full(30, "potato"))
    scribbles = enrichment.to_dataset(
        (draw_strokes(sketches.scribble(rng)), OTHER) for _ in range(400)
    )
    kept = enrichment.rebalance(concatenate_datasets([starter, potatoes, scribbles]), 0, rng)
    assert np.sum(kept.writers == "potato") <= 5
    assert np.sum(kept.labels == OTHER) > 0.9 * len(scribbles)
    assert np.sum(kept.labels < DIGITS) == len(starter)


def test_rebalancing_leaves_the_harder_digits(starter, rng):
    kept, classic = enrichment.rebalance(starter, 0, rng), open_model("classic")
    before, after = (np.sum(classic.classify(d.images) != d.labels) for d in (starter, kept))
    assert len(kept) < 0.8 * len(starter)
    assert after > 0.85 * before


def test_rebalancing_repeats_the_real_digits_that_might_be_refused(starter, rng):
    scribbles = enrichment.to_dataset(
        (draw_strokes(sketches.scribble(rng)), OTHER) for _ in range(400)
    )
    doubtful = Dataset("", scribbles.images[:5], np.full(5, 8), np.full(5, "doubtful"))
    kept = enrichment.rebalance(concatenate_datasets([doubtful, starter, scribbles]), 3, rng)
    assert np.sum(kept.writers == "doubtful") == 3 * enrichment.DOUBTFUL_COPIES + 2


def test_a_doodle_made_symmetrical_is_its_own_mirror_image(rng):
    doodle = sketches.make_symmetrical(normalise(sketches.scribble(rng)), rng)
    xs = np.sort(np.concatenate(doodle)[:, 0])
    assert np.ptp(xs + xs[::-1]) < 1e-9 < np.ptp(xs)


def test_the_cnn_recipe_learns_from_digits_alone(starter, starter_test):
    recipe = RECIPES["cnn"].replace(epochs=1)
    network = recipe.build()
    list(train(network, starter.subset(np.s_[:1500]), recipe=recipe))
    assert network.accuracy(starter_test.images, starter_test.labels) > 0.85
