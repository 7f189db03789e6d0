"""`digitlab predict`."""

import csv
import gzip
import io
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from nn import save
from nn.cli import main
from nn.cli.predict import csv_lines, describe
from nn.speed.workers import WorkerPool
from nn.store.registry import open_model
from tests.constant_model import always
from tests.data.samples import PIXEL_NAMES, put
from tests.data.samples import csv as csv_text
from tests.drawings import encode, on_white, png
from tests.server import ROOT
from tests.sheets import STOCK, pdf, sheet

posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows allows no such file")


@pytest.fixture
def predict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans").mkdir()
    for name, content in {"7.png": png("7"), "=1.png": png("42"), "star.png": png("★")}.items():
        (tmp_path / name).write_bytes(content)
        (tmp_path / "scans" / name).write_bytes(content)
    (tmp_path / "scans/.DS_Store").write_text("stray")
    (tmp_path / "bad.png").write_text("oops")
    return lambda *words, **options: CliRunner().invoke(
        main, ["predict", *words], catch_exceptions=False, **options
    )


def csv_rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode(), newline="")))


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_files_folders_and_standard_input_are_read(predict):
    result = predict("7.png", "scans", "-", "--json", input=png("5"))
    assert [row["text"] for row in json_lines(result)] == ["7", "7", "42", "", "5"]
    assert (result.exit_code, result.stderr) == (0, "")  # A refusal is an answer.


def test_it_goes_on_past_a_bad_file_and_then_fails(predict, tmp_path):
    (tmp_path / "bare").mkdir()
    result = predict("bad.png", "gone.png", "bare", "7.png", "--model", "classic")
    assert result.stdout.startswith("7.png: 7 ")
    assert "bad.png: That is not an image" in result.stderr
    assert "gone.png: The file cannot be read" in result.stderr
    assert "bare: That is a folder, with no image" in result.stderr
    assert result.exit_code == 1


def test_a_long_list_is_shared_among_processes_and_keeps_its_order(predict, monkeypatch):
    words = "scans", "bad.png", "scans", "gone.png", "scans", "--csv"
    monkeypatch.setattr("nn.speed.workers.BATCH_SIZE", 2)
    monkeypatch.setattr("nn.cli.inputs.default_threads", lambda: 1)
    alone, shares = predict(*words), []

    class PatientPool(WorkerPool):
        """Waits for each job, so that the workers are sure to have started in time to help."""

        def submit(self, function, share, *rest):
            shares.append(len(share))
            job = super().submit(function, share, *rest)
            job.result()
            return job

    monkeypatch.setattr("nn.cli.inputs.default_threads", lambda: 2)
    monkeypatch.setattr("nn.speed.workers.WorkerPool", PatientPool)
    shared = predict(*words)
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)
    assert sum(shares) >= 4


def test_an_unknown_model_lists_the_known_ones(predict):
    assert "cnn, classic" in predict("7.png", "--model", "nobody").stderr


def test_a_folder_is_read_at_any_depth_and_the_rest_is_named(predict, tmp_path):
    deeper = tmp_path / "post/deeper.png"
    (deeper / ".cache").mkdir(parents=True)
    for name, kind in {"1.jfif": "JPEG", "2.HEIC": "HEIF", "3.avif": "AVIF"}.items():
        (deeper / name).write_bytes(encode(on_white(name[0]), kind))
    (deeper / "bill.txt").write_text("42")
    result = predict("post", "--json")
    assert [row["text"] for row in json_lines(result)] == ["1", "2", "3"]
    assert "bill.txt: passed over" in result.stderr
    assert ".cache: passed over" in result.stderr
    assert result.exit_code == 0


def test_each_page_of_a_tiff_has_its_result(predict, tmp_path):
    tiff = encode(on_white("1"), "TIFF", save_all=True, append_images=map(on_white, ["25", "3"]))
    (tmp_path / "fax.tif").write_bytes(tiff)
    rows = csv_rows(predict("fax.tif", "7.png", "--csv"))
    assert [(row["file"], row["page"], row["text"]) for row in rows] == [
        ("fax.tif", "1", "1"),
        ("fax.tif", "2", "25"),
        ("fax.tif", "3", "3"),
        ("7.png", "", "7"),
    ]
    assert [row["page"] for row in json_lines(predict("--json", input=tiff))] == [1, 2, 3]
    assert "fax.tif, page 2: 25 " in predict("fax.tif").stdout


def test_by_number_gives_a_row_for_each_number(predict, tmp_path):
    (tmp_path / "two.png").write_bytes(png("12\n45"))
    (reply,) = json_lines(predict("two.png", "--json"))
    result = predict("two.png", "star.png", "bad.png", "--csv", "--by-number")
    rows = csv_rows(result)
    assert [(row["file"], row["line"], row["text"]) for row in rows] == [
        ("two.png", "0", "12"),
        ("two.png", "1", "45"),
    ]
    for row, number in zip(rows, reply["numbers"], strict=True):
        assert list(map(int, row["box"].split())) == number["box"]
        assert float(row["confidence"]) == pytest.approx(number["confidence"], abs=1e-4)
    assert ("bad.png" in result.stderr, result.exit_code) == (True, 1)
    assert "goes with --csv" in predict("two.png", "--by-number").stderr


@pytest.mark.parametrize("by_number", [False, True])
def test_no_text_runs_as_a_formula_and_numbers_stay_numbers(by_number):
    def cell(text):
        row = {"file": "a.png", "text": text, "numbers": [{"text": text, "box": (0, 0, 1, 1)}]}
        (line,) = csv_lines(row, ["file", "line", "text"], by_number)
        return next(csv.reader([line]))[2]

    for text in ("-5", "+5", "-3.5", "-3,5", "-.5", "-5%", "-1,234.50", "007", "3-1", 'a,"b"'):
        assert cell(text) == text
    for text in ("=1+1", "=5", "-5+3", "+1/2", "-(4)", "-5 3", "-5\n3", "@SUM(A1)", " =A1", "-e1"):
        assert cell(text) == f"'{text}"


def test_a_models_own_class_is_named_and_is_no_formula(predict):
    save(always(0, ["=SUM(A1)", "star"]), "shapes.npz")
    words = ("star.png", "--model", "shapes.npz")
    assert predict(*words).stdout.startswith("star.png: =SUM(A1)  ")
    for options in (["--csv"], ["--csv", "--by-number"]):
        assert [row["text"] for row in csv_rows(predict(*words, *options))] == ["'=SUM(A1)"]


def test_no_file_name_runs_as_a_formula(predict):
    rows = csv_rows(predict("=1.png", "bad.png", "-", "--csv", input=png("5")))
    assert [(row["file"], row["text"]) for row in rows] == [
        ("./=1.png", "42"),
        ("bad.png", ""),
        ("-", "5"),
    ]
    assert "not an image" in rows[1]["error"]


@posix_only
@pytest.mark.parametrize("name", ["a\r=1+1.png", "a\n=1+1.png", 'a",=1+1.png'])
def test_a_file_name_stays_in_its_cell(name, predict, tmp_path):
    (tmp_path / name).write_bytes(png("7"))
    assert [(row["file"], row["text"]) for row in csv_rows(predict(name, "--csv"))] == [(name, "7")]


def test_a_doubtful_reading_says_so_and_a_line_break_is_no_slash():
    row = {"file": "a.png", "status": "unsure", "text": "17/20\n5", "confidence": 0.5}
    assert describe(row) == "a.png: 17/20 | 5  50.0%  (unsure)"


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "数字.png").write_bytes(png("7"))
    result = subprocess.run(
        [sys.executable, "-m", "nn", "predict", "--csv", "数字.png", "无.png"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)},
        capture_output=True,
        encoding="utf-8",
    )
    assert "数字.png,ok,7," in result.stdout
    assert result.stderr.startswith("无.png: The file cannot be read")


@pytest.mark.parametrize("name", ["test.csv", "bare.csv.gz", "labelled.csv", "x.npz", "both.npz"])
def test_each_row_of_a_table_has_its_answer(name, predict, starter_test, tmp_path):
    images = starter_test.images[:15].copy()
    images[3] = 0
    rows = images.reshape(15, -1).tolist()
    put(tmp_path / "test.csv", csv_text([PIXEL_NAMES, *rows]))
    put(tmp_path / "bare.csv.gz", gzip.compress(csv_text(rows).encode()))
    put(tmp_path / "labelled.csv", csv_text([["label", *PIXEL_NAMES], *(["", *r] for r in rows)]))
    np.savez(tmp_path / "x.npz", digits=images / 255)
    np.savez(tmp_path / "both.npz", x_train=images[:2], y_train=[1, 2], x_test=images)
    expected = list(map(str, open_model().classify(images)))
    expected[3] = ""

    replies = json_lines(predict(name, "--json"))
    assert [(reply["row"], reply["text"]) for reply in replies] == list(enumerate(expected, 1))
    assert replies[3]["status"] == "empty"
    table = csv_rows(predict("7.png", name, "--csv"))
    assert [(row["row"], row["text"]) for row in table[:2]] == [("", "7"), ("1", expected[0])]
    assert predict(name).stdout.startswith(f"{name}, row 1: {expected[0]}  ")


def test_a_bad_table_is_reported_like_any_bad_file(predict, tmp_path):
    put(tmp_path / "short.csv", csv_text([PIXEL_NAMES, [0] * 784, [0] * 700]))
    result = predict("short.csv", "gone.npz", "7.png")
    assert "short.csv: Row 3 has 700 values" in result.stderr
    assert "gone.npz cannot be read" in result.stderr
    assert (result.exit_code, result.stdout[:8]) == (1, "7.png: 7")


def test_a_file_that_is_only_in_icloud_is_named(predict, tmp_path):
    (tmp_path / "scans/.8.png.icloud").touch()
    assert ".8.png.icloud: passed over, as it is a file that iCloud" in predict("scans").stderr


@posix_only
def test_a_file_name_cannot_forge_a_line_of_output(predict, tmp_path):
    (tmp_path / "a\nb.png: 1\r.png").write_bytes(png("7"))
    assert predict("a\nb.png: 1\r.png").stdout.startswith(r"a\nb.png: 1\r.png: 7 ")


def test_a_pdf_of_three_sheets_becomes_one_csv(predict, tmp_path):
    narrow = sheet([["25", "73"], ["", "345"]], (170, 170), (480, 300))
    (tmp_path / "post").mkdir()
    pages = sheet(STOCK[1:3]), narrow.rotate(90, expand=True), on_white("42")
    (tmp_path / "post/stock.pdf").write_bytes(pdf(*pages))
    result = predict("post", "--table")
    assert re.sub(r"\?+", "?", result.stdout).replace("\\", "/").splitlines() == [
        "file,page,table,row,check,1,2,3",
        "post/stock.pdf,1,1,1,1,?,37,",
        "post/stock.pdf,1,1,2,1,?,,452",
        "post/stock.pdf,2,1,1,,25,73,",
        "post/stock.pdf,2,1,2,,,345,",
    ]
    assert "page 3: no ruled table" in result.stderr and result.exit_code == 0
