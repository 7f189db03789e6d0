import errno
import os
import time

import pytest

import nn
from nn import Dense, DigitlabError, Network
from nn.store import registry
from nn.text.messages import Message


def test_load_takes_a_name_and_gives_a_private_copy():
    nn.load("classic").vector[:] = 0
    assert nn.load("classic").vector.any()
    assert registry.open_model("classic").vector.any()
    with pytest.raises(FileNotFoundError, match="cnn, classic"):
        nn.load("nobody")


@pytest.fixture
def competing_file(home, monkeypatch):
    """Make another process seem to save as mine-1 while this one is still writing."""
    path = home / "models" / "mine-1.npz"
    monkeypatch.setattr(os, "fsync", lambda _: path.write_text("theirs"))
    return path


def test_a_name_taken_during_a_save_is_refused(competing_file):
    with pytest.raises(DigitlabError, match="already a model"):
        registry.save_new(Network([Dense(10)]), "mine-1")
    assert competing_file.read_text() == "theirs"
    assert list(competing_file.parent.iterdir()) == [competing_file]


def test_a_fresh_name_taken_during_a_save_gives_way_to_the_next(competing_file):
    assert registry.save_numbered(Network([Dense(10)]), "mine").stem == "mine-2"
    assert competing_file.read_text() == "theirs"


def test_a_dangling_link_is_no_model_but_keeps_its_name(home, lab):
    (home / "models").mkdir(parents=True)
    (home / "models" / "mine-1.npz").symlink_to(home / "gone.npz")
    assert "mine-1" not in registry.list_models()
    assert lab.get("/lab/models/mine-1/file").status_code == 404
    assert registry.save_numbered(Network([Dense(10)]), "mine").stem == "mine-2"


def test_a_save_clears_away_only_the_drafts_of_old_crashes(tmp_path):
    crashed, in_use, foreign = (tmp_path / f".{stem}.part" for stem in ("a" * 32, "b" * 32, "mine"))
    for path in (crashed, in_use, foreign):
        path.touch()
    for path in (crashed, foreign):
        os.utime(path, (0, time.time() - 3600))
    nn.save(Network([Dense(10)]), tmp_path / "m.npz")
    assert set(tmp_path.glob("*.part")) == {in_use, foreign}


def test_a_full_disk_names_the_file_and_leaves_no_draft(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full_disk:
        full_disk.setattr(os, "fsync", fail)
        with pytest.raises(OSError, match=r"No space left.*mine\.npz"):
            registry.save_new(Network([Dense(10)]), "mine", tmp_path)
    assert not any(tmp_path.iterdir())
    assert registry.save_new(Network([Dense(10)]), "mine", tmp_path).exists()


def test_a_file_in_the_way_of_the_folder_is_not_a_taken_name(tmp_path):
    (tmp_path / "models").touch()
    with pytest.raises(FileExistsError):
        registry.save_numbered(Network([Dense(10)]), "mine", tmp_path / "models")


@pytest.mark.parametrize("name", ["मेरा मॉडल", "โมเดลที่หนึ่ง", "niño", "console", "v1.2", "𠮷" * 60])
def test_a_name_may_be_in_any_script(name, tmp_path):
    registry.save_new(Network([Dense(10)]), name, tmp_path)
    assert name in registry.list_models(tmp_path)
    assert registry.to_valid_name(name) == name[:50]


@pytest.mark.parametrize(
    "name",
    [
        *("", "a" * 61, ".a", "a.", "a/b", "a\n", "\u0301a"),
        *("\u3164", "a\u200bb", "a\ufe0f", "a\u202eb"),
        *("con", "AUX", "nul.txt", "com1", "lpt²", "prn .x"),
    ],
)
def test_invisible_and_reserved_names_are_refused_but_can_be_made_valid(name, tmp_path):
    with pytest.raises(DigitlabError, match="name"):
        registry.save_new(Network([Dense(10)]), name, tmp_path)
    assert registry.save_new(Network([Dense(10)]), registry.to_valid_name(name), tmp_path).exists()


def test_a_name_is_taken_whatever_its_case_or_the_form_of_its_accents(tmp_path):
    registry.save_new(Network([Dense(10)]), "café", tmp_path)
    with pytest.raises(registry.NameTaken) as refusal:
        registry.save_new(Network([Dense(10)]), "CAFE\u0301", tmp_path)
    assert isinstance(str(refusal.value), Message)  # The page can translate it.


def test_a_model_is_loaded_once_until_its_file_changes(tmp_path):
    path = tmp_path / "m.npz"
    nn.save(Network([Dense(10)]), path)
    assert registry.open_model("cnn") is registry.open_model("cnn")
    assert registry.open_model(path) is registry.open_model(path)
    nn.save(Network([Dense(3)]), path)
    assert registry.open_model(path).outputs == 3
