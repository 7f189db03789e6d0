"""The synthetic lines, and pages, and the training of the reader's networks on them."""

from itertools import groupby, islice

import numpy as np
import pytest
from click.testing import CliRunner

import nn
from nn.cli import main
from nn.reading.line_network import ALPHABET, COLUMN_WIDTH, decode_strip, line_network
from nn.store.files import WEIGHTS_FOLDER
from nn.store.registry import open_shipped
from nn.synthesis.lines.samples import collect_samples, thin
from nn.synthesis.lines.training import LINES, line_batches
from nn.synthesis.lines.typeface import load_typefaces
from nn.synthesis.pages.training import mask_batches


@pytest.fixture(scope="module")
def some_batches(starter):
    def make(seed, count):
        rng, typefaces = np.random.default_rng(seed), load_typefaces(None)
        samples = collect_samples(starter.subset(np.s_[:400]), typefaces, rng)
        return list(islice(line_batches(samples, typefaces, 16, rng), count))

    return make


def test_lines_repeat_from_a_seed_and_use_the_whole_alphabet(some_batches):
    first, again = some_batches(1, 12), some_batches(1, 1)
    assert np.array_equal(first[0][0], again[0][0])
    assert set(np.concatenate([labels for _, labels in first]).ravel()) == set(range(len(ALPHABET)))


def test_each_label_is_where_the_shipped_network_sees_that_character(some_batches):
    right = windows = 0
    for strips, labels in some_batches(2, 2):
        for strip, columns in zip(strips, labels, strict=True):
            windows += sum(bool(symbol) for symbol, _ in groupby(columns))
            for found in (each for segment in decode_strip(strip) for each in segment.detections):
                right += ALPHABET[columns[int(found.x / COLUMN_WIDTH)]] == found.character
    assert right > 0.8 * windows


def test_thinning_leaves_the_middle_of_a_stroke():
    bar = np.pad(np.ones((5, 20), bool), 2)
    rows, columns = np.nonzero(thin(bar))
    assert np.median(rows) == 4
    assert len(set(columns)) > 14
    assert len(rows) < 26


def test_the_command_trains_a_network_like_the_shipped_one(starter, tmp_path):
    data, out = tmp_path / "few.npz", tmp_path / "lines.npz"
    np.savez(data, x=starter.images[:200], y=starter.labels[:200])
    words = "train-lines", "--data", str(data), "--steps", "12", "--out", str(out)
    assert CliRunner().invoke(main, words, catch_exceptions=False).exit_code == 0
    network = nn.load(out)
    assert network.layers == line_network().layers == LINES.layers
    assert network.about["history"][-1]["loss"] < network.about["history"][0]["loss"] / 2


def test_the_command_goes_on_from_a_line_network_and_from_no_other(starter, tmp_path):
    data, out = tmp_path / "few.npz", tmp_path / "lines.npz"
    np.savez(data, x=starter.images[:200], y=starter.labels[:200])
    words = "train-lines", "--data", data, "--steps", "1", "--lr", "1e-6", "--out", out, "--from"
    refused = CliRunner().invoke(main, map(str, [*words, WEIGHTS_FOLDER / "cnn.npz"]))
    assert "is not a line network" in refused.output
    assert CliRunner().invoke(main, map(str, [*words, WEIGHTS_FOLDER / "lines.npz"])).exit_code == 0
    assert 0 < np.abs(nn.load(out).vector - line_network().vector).max() < 1e-5


def test_the_command_trains_a_mask_network_like_the_shipped_one(starter, tmp_path):
    data, out = tmp_path / "few.npz", tmp_path / "mask.npz"
    np.savez(data, x=starter.images[:200], y=starter.labels[:200])
    words = "train-lines", "--network", "mask", "--data", data, "--steps", "2", "--out", out
    assert CliRunner().invoke(main, map(str, words), catch_exceptions=False).exit_code == 0
    assert nn.load(out).layers == open_shipped("mask").layers


def test_each_label_of_a_page_is_where_the_shipped_network_sees_writing(starter):
    rng, typefaces = np.random.default_rng(3), load_typefaces(None)
    samples = collect_samples(starter.subset(np.s_[:100]), typefaces, rng)
    sheets, labels = next(mask_batches(samples, typefaces, 12, rng))
    writing, ink = labels.swapaxes(0, 1)
    agreed = np.where(open_shipped("mask").logits(sheets) > 0, writing, ink - writing)
    assert 0.1 < writing.sum() / ink.sum() < 0.8
    assert agreed.sum() > 0.9 * ink.sum()


def test_all_shipped_weights_stay_under_5_mb():
    assert sum(path.stat().st_size for path in WEIGHTS_FOLDER.glob("*.npz")) < 5_000_000
