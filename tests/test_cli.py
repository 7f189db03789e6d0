import csv
import io
import json
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from nn import load
from nn.cli import main
from tests.drawings import png
from tests.server import ROOT

TRAIN = ("train", "classic", "--data", "starter", "--epochs", "1")


@pytest.fixture
def digitlab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans").mkdir()
    for name, content in {"7.png": png("7"), "=1.png": png("42"), "star.png": png("★")}.items():
        (tmp_path / name).write_bytes(content)
        (tmp_path / "scans" / name).write_bytes(content)
    (tmp_path / "scans/.DS_Store").write_text("stray")
    (tmp_path / "bad.png").write_text("oops")
    return lambda *words, **options: CliRunner().invoke(
        main, words, catch_exceptions=False, **options
    )


def test_predict_reads_files_folders_and_standard_input(digitlab):
    result = digitlab("predict", "7.png", "scans", "-", "--json", input=png("5"))
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["text"] for row in rows] == ["7", "7", "42", "", "5"]
    assert result.exit_code == 0  # A refusal is an answer.


def test_predict_goes_on_past_a_bad_file_and_then_fails(digitlab):
    result = digitlab("predict", "bad.png", "gone.png", "7.png", "--model", "classic")
    assert result.stdout.startswith("7.png: 7 ")
    assert "bad.png: That is not an image" in result.stderr
    assert "gone.png: The file cannot be read" in result.stderr
    assert result.exit_code == 1


def test_csv_holds_no_formula(digitlab):
    rows = list(
        csv.DictReader(io.StringIO(digitlab("predict", "=1.png", "bad.png", "--csv").stdout))
    )
    assert (rows[0]["file"], rows[0]["text"]) == ("./=1.png", "42")
    assert "not an image" in rows[1]["error"]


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


def test_export(digitlab, tmp_path):
    assert digitlab("export", "cnn", "cnn.onnx").exit_code == 0
    assert b"probabilities" in (tmp_path / "cnn.onnx").read_bytes()
    assert "exists" in digitlab("export", "classic", "cnn.onnx").stderr


def test_an_unknown_model_lists_the_known_ones(digitlab):
    assert "cnn, classic" in digitlab("predict", "7.png", "--model", "nobody").stderr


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
