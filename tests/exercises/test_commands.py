import json
import time

import pytest
from click.testing import CliRunner

from nn.cli import main
from nn.exercises import files
from nn.exercises.checker import Result
from nn.exercises.program import EXERCISES, TOO_SLOW
from tests.exercises.files import file_with


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_exercises_writes_stubs_and_never_overwrites(tmp_path):
    path = tmp_path / "mine.py"
    assert run("exercises", path, "--lang", "es").exit_code == 0
    assert "# 2. La sigmoide" in path.read_text("utf-8")
    path.write_text("my work")
    refused = run("exercises", path)
    assert (refused.exit_code, path.read_text()) == (1, "my work")
    assert "exists already" in refused.output


def test_a_right_file_passes_as_windows_saves_it(tmp_path):
    (tmp_path / "helpers.py").write_text("SCALE = 255")
    source = "from helpers import SCALE\nimport os; os.write(1, b'noise')\n" + file_with(
        as_rows="print('hello'); return images.reshape(-1, 784) / SCALE"
    )
    text = source.replace("\n", "\r\n").encode("utf-8-sig") + "# niño".encode("cp1252")
    (tmp_path / "mine.py").write_bytes(text)
    done = run("check", tmp_path / "mine.py", "--json")
    reply = json.loads(done.output)
    assert (done.exit_code, list(reply)) == (0, list(EXERCISES))
    assert reply["softmax"] == {"passed": True, "message": "That is right."}
    assert reply["as_rows"]["output"] == "hello\n"
    assert sorted(path.name for path in tmp_path.glob("*.py*")) == ["helpers.py", "mine.py"]


def test_the_report_explains_each_failure_and_stays_text(tmp_path):
    source = file_with(
        sigmoid="print('\\x1b[2J'); return 1 / (1 + np.exp(z))", layer="return input()"
    )
    (tmp_path / "mine.py").write_text(source)
    done = run("check", tmp_path / "mine.py", "--hints")
    assert done.exit_code == 1
    for words in "curve falls", "\\x1b[2J", "EOFError", "11 of 13 are right", "`np.exp(a)` is e":
        assert words in done.output
    assert "checker.py" not in done.output


def test_code_that_ends_its_process_fails_one_exercise(tmp_path):
    (tmp_path / "mine.py").write_text(file_with(layer="import os; os._exit(0)"))
    results, _ = files.check_file(tmp_path / "mine.py")
    assert [name for name, result in results.items() if not result.passed] == ["layer"]
    assert "ended the Python process" in results["layer"].message


def test_code_that_hangs_outside_a_loop_fails_one_exercise(tmp_path, monkeypatch):
    asleep = tmp_path / "asleep"
    body = f"import time; open({str(asleep)!r}, 'w').close(); time.sleep(1000)"
    (tmp_path / "mine.py").write_text(file_with(train_one_epoch=body))
    # The clock jumps once the code is asleep, so that the test need not wait.
    monkeypatch.setattr(files, "monotonic", lambda: 1000 * asleep.exists())
    results, _ = files.check_file(tmp_path / "mine.py")
    failures = {name: result.message for name, result in results.items() if not result.passed}
    assert failures == {"train_one_epoch": TOO_SLOW}


def test_a_folder_gives_a_table(tmp_path):
    (tmp_path / "ana").mkdir()
    (tmp_path / "ana" / "mine.py").write_text(file_with(neuron="return 0", softmax="pass"))
    (tmp_path / "bo.py").write_text(file_with(), encoding="utf-16")
    (tmp_path / "._bo.py").write_bytes(b"\0 what macOS leaves in a zip")
    done = run("check", tmp_path)
    rows = [line.split() for line in done.output.splitlines()[1:4]]
    assert done.exit_code == 1
    assert rows[0] == ["ana/mine.py", *"✓✓✗✓·✓✓✓✓✓✓✓✓", "11/13"]
    assert rows[1] == ["bo.py", *"✗" * 13, "0/13"]
    assert rows[2] == ["✓", *"1101011111111"]
    assert "UTF-8" in run("check", tmp_path / "bo.py").output


def test_watch_checks_again_after_each_save(tmp_path, monkeypatch):
    path, saves = tmp_path / "mine.py", [None, "second version", None]
    path.write_text("first")

    def check_file(file, seconds):
        return dict.fromkeys(EXERCISES, Result("failed", file.read_text())), ""

    def wait(seconds):
        if not saves:
            raise KeyboardInterrupt
        if text := saves.pop(0):
            path.write_text(text)

    monkeypatch.setattr(files, "check_file", check_file)
    monkeypatch.setattr(time, "sleep", wait)
    lines = run("check", path, "--watch", "--json").stdout.splitlines()
    messages = [json.loads(line)["softmax"]["message"] for line in lines]
    assert messages == ["first", "second version"]


@pytest.mark.parametrize(("arguments", "words"), [(["--help"], "RUNS each file"), ([], "no .py")])
def test_check_says_what_it_does_and_what_is_missing(tmp_path, arguments, words):
    assert words in run("check", tmp_path, *arguments).output
