"""The commands train, evaluate and export, and what all commands share."""

import csv
import io
import json
import socket
import subprocess
import sys

import onnx
import pytest
from click.testing import CliRunner

from nn import load
from nn.cli import main
from tests.engine import shapes
from tests.server import ROOT

TRAIN = ("train", "classic", "--data", "starter", "--epochs", "1")


@pytest.fixture
def digitlab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.png").write_text("oops")
    return lambda *words, **options: CliRunner().invoke(
        main, words, catch_exceptions=False, **options
    )


def test_training_saves_under_fresh_names_that_evaluate_knows(digitlab):
    assert "starter sample" in digitlab(*TRAIN).stderr
    digitlab(*TRAIN, "--batch-size", "16", "--lr", "0.2", "--seed", "3")
    report = json.loads(digitlab("evaluate", "classic-2", "--data", "starter", "--json").stdout)
    assert report["accuracy"] > 0.5
    assert sum(map(sum, report["confusion"])) == report["count"] == 2000
    table = digitlab("evaluate", "classic-1", "--data", "starter").stdout
    assert "starter sample" in table
    assert len([line for line in table.splitlines() if line.endswith("%")]) == 10


def test_training_never_overwrites_unasked(digitlab, tmp_path):
    result = digitlab(*TRAIN, "--out", "bad.png")
    assert (result.exit_code, (tmp_path / "bad.png").read_text()) == (1, "oops")
    digitlab(*TRAIN, "--out", "bad.png", "--force", "--seed", "7")
    assert load("bad.png").about["seed"] == 7


def test_a_diverged_or_interrupted_run_leaves_no_file(digitlab, tmp_path, monkeypatch):
    assert "learning rate of 1e+09" in digitlab(*TRAIN, "--lr", "1e9", "--out", "new/m.npz").stderr

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    assert digitlab(*TRAIN, "--out", "new/m.npz").exit_code == 1
    assert not list((tmp_path / "new").iterdir())


def test_shapes_in_folders_are_learned_evaluated_and_exported_by_name(digitlab, tmp_path, rng):
    shapes.write_folders(tmp_path / "shapes", 8, rng)
    shapes.write_folders(tmp_path / "later", 5, rng, ["square", "star"])
    trained = digitlab("train", "quick", "--data", "shapes")
    assert "24 examples of 3 classes" in trained.stderr
    assert "digitlab predict IMAGE --model quick-1" in trained.stdout
    report = json.loads(digitlab("evaluate", "quick-1", "--data", "later", "--json").stdout)
    assert (report["classes"], report["per_class"]) == (list(shapes.NAMES), [None, 1, 1])
    assert "circle square  star" in digitlab("evaluate", "quick-1", "--data", "later").stdout
    assert "no class '0'" in digitlab("evaluate", "quick-1", "--data", "starter").stderr
    assert (
        "no class 'square'" in digitlab("train", "quick", "--from", "cnn", "--data", "later").stderr
    )
    digitlab("export", "quick-1", "shapes.onnx")
    assert json.loads(onnx.load("shapes.onnx").metadata_props[0].value) == list(shapes.NAMES)


def test_a_size_is_kept_in_the_model(digitlab, tmp_path, rng):
    shapes.write_folders(tmp_path / "shapes", 2, rng)
    digitlab("train", "cnn", "--data", "shapes", "--size", "24x32", "--epochs", "1")
    assert load("cnn-1").size == (24, 32)
    result = digitlab("evaluate", "cnn-1", "--data", "shapes", "--training-accuracy")
    assert "of 6 from shapes" in result.stdout


def test_training_goes_on_from_a_model_and_writes_its_history(digitlab, tmp_path):
    digitlab(*TRAIN, "--out", "first.npz")
    more = "--data", "starter", "--validation", "starter", "--history", "history.csv"
    digitlab("train", "first.npz", *more)
    first, second = csv.DictReader(io.StringIO((tmp_path / "history.csv").read_text()))
    assert float(second["loss"]) < float(first["loss"]) == load("first.npz").history[0]["loss"]
    assert float(second["validation_accuracy"]) > 0.5
    assert len(load("classic-1").history) == 2
    assert "history.csv exists" in digitlab("train", "first.npz", *more).stderr
    assert "Recipes: classic" in digitlab("train", "quik").stderr


def test_export(digitlab, tmp_path):
    assert digitlab("export", "cnn", "cnn.onnx").exit_code == 0
    assert b"probabilities" in (tmp_path / "cnn.onnx").read_bytes()
    assert "exists" in digitlab("export", "classic", "cnn.onnx").stderr


def test_a_taken_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = subprocess.run(
            [sys.executable, "-m", "nn", "serve", "--port", str(port)],
            cwd=ROOT,
            capture_output=True,
            text=True,
        )
    assert (result.returncode, f"Port {port} is taken" in result.stderr) == (1, True)
