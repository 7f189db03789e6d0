"""The commands train, evaluate and export, and what all commands share."""

import csv
import errno
import io
import json
import os
import socket
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import onnx
import pytest
from click.testing import CliRunner

from nn import load, save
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


@pytest.fixture
def shapes_folder(tmp_path, rng):
    shapes.write_folders(tmp_path / "shapes", 3, rng)
    return tmp_path / "shapes"


TRAIN_SHAPES = ("train", "classic", "--data", "shapes", "--epochs", "1")


def test_training_images_do_not_pass_for_a_test(digitlab, shapes_folder, tmp_path, rng):
    assert "would be no test" in digitlab(*TRAIN_SHAPES, "--validation", "shapes").stderr
    digitlab(*TRAIN_SHAPES, "--out", "m.npz")
    shapes_folder.rename(tmp_path / "test")
    refused = digitlab("evaluate", "m.npz", "--data", "test", "--json")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "All of the images from test are training images" in refused.stderr
    words = "evaluate", "m.npz", "--data", "test", "--training-accuracy"
    assert "This is no test" in digitlab(*words).stdout
    assert json.loads(digitlab(*words, "--json").stdout)["trained_on"] == 1

    shapes.write_folders(shapes_folder, 3, rng)  # These are new images under the old name.
    fresh = digitlab("evaluate", "m.npz", "--data", "shapes")
    assert (fresh.exit_code, "no test" in fresh.output) == (0, False)
    assert "About 50%" in digitlab("evaluate", "m.npz", "--data", "shapes", "--data", "test").stderr


def test_an_older_model_is_doubted_by_the_name_of_its_data(digitlab, shapes_folder):
    digitlab(*TRAIN_SHAPES, "--out", "m.npz")
    network = load("m.npz")
    del network.about["fingerprints"]
    save(network, "m.npz")
    assert "This may be no test" in digitlab("evaluate", "m.npz", "--data", "shapes").stdout


def test_a_full_disk_is_noticed_before_training(digitlab, shapes_folder, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(total=10**9, free=100))
    result = digitlab(*TRAIN_SHAPES, "--out", "m.npz")
    assert "no room for the model" in result.stderr
    assert "epoch 1" not in result.output


@pytest.mark.parametrize(("failures", "folder"), [(1, "home"), (2, "temporary")])
def test_a_disk_that_fills_up_during_training_loses_no_model(
    failures, folder, digitlab, shapes_folder, tmp_path, monkeypatch
):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    full = OSError(errno.ENOSPC, "No space left on device")
    monkeypatch.setattr("os.fsync", Mock(side_effect=[full] * failures + [None]))
    result = digitlab(*TRAIN_SHAPES, "--out", "m.npz")
    (rescued,) = (tmp_path / folder).rglob("*.npz")
    assert f"No space left on device. It is saved as {rescued} instead" in result.stderr
    assert (result.exit_code, len(load(rescued).history)) == (1, 1)


@pytest.mark.skipif(os.name != "posix", reason="Windows allows no such file")
def test_no_command_prints_an_escape_sequence_from_a_name(digitlab, shapes_folder, tmp_path):
    name = "\x1b]0;title\x07\x9b2J\u202e"
    (shapes_folder / "star").rename(shapes_folder / name)
    (shapes_folder / f"{name}.txt").touch()
    (shapes_folder / f"{name}.png").touch()
    model = f"{name}.npz"
    for words in (
        (*TRAIN_SHAPES, "--out", model),
        (*TRAIN_SHAPES, "--out", model),
        ("evaluate", model, "--data", "shapes", "--training-accuracy"),
        ("predict", "shapes", "--model", model),
        ("predict", "shapes", "--model", model, "--csv"),
        ("predict", "shapes", "--model", name),
        ("export", model, f"{name}.onnx"),
        ("export", model, "a.onnx", name),
    ):
        output = digitlab(*words, color=True).output
        assert r"\x1b]0;title\x07" in output
        assert output.replace("\n", "").isprintable()


def test_import_makes_a_users_layer_known(tmp_path, shapes_folder):
    (tmp_path / "mine.py").write_text(
        "import nn\n"
        "class MyReLU(nn.ReLU): pass\n"
        "layers = [nn.Dense(4), MyReLU(), nn.Dense(3)]\n"
        "nn.save(nn.Network(layers, classes=['circle', 'square', 'star']), 'mine.npz')\n"
    )
    # A layer stays known once it is defined, so this needs a process of its own.
    result = subprocess.run(
        [
            sys.executable,
            "-m",
            "nn",
            "predict",
            "shapes",
            "--model",
            "mine.npz",
            "--import",
            "mine.py",
        ],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert (result.stderr, len(result.stdout.splitlines())) == ("", 9)


@pytest.mark.parametrize("command", [("train", "quick"), ("evaluate", "cnn"), ("predict", "a.png")])
def test_a_failing_import_points_to_the_users_line(command, digitlab, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "broken.py").write_text("import nn\n\nnn.Dense(oops)\n")
    result = digitlab(*command, "--import", "broken.py")
    assert result.exit_code == 1
    assert "broken.py, line 3: NameError: name 'oops' is not defined" in result.stderr
