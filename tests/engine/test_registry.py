import os
import time

import pytest

import nn
from nn import Dense, DigitlabError, Network
from nn.store import registry


def test_load_takes_a_name_and_gives_a_network_of_ones_own():
    nn.load("classic").vector[:] = 0
    assert nn.load("classic").vector.any()
    assert registry.open_model("classic").vector.any()
    with pytest.raises(FileNotFoundError, match="cnn, classic"):
        nn.load("nobody")


@pytest.fixture
def rival(home, monkeypatch):
    """Another process, which saves as mine-1 while this one is still writing."""
    path = home / "models" / "mine-1.npz"
    monkeypatch.setattr(os, "fsync", lambda _: path.write_text("theirs"))
    return path


def test_a_name_taken_during_a_save_is_refused(rival):
    with pytest.raises(DigitlabError, match="already a model"):
        registry.save_new(Network([Dense(10)]), "mine-1")
    assert rival.read_text() == "theirs"
    assert list(rival.parent.iterdir()) == [rival]


def test_a_fresh_name_taken_during_a_save_gives_way_to_the_next(rival):
    assert registry.save_fresh(Network([Dense(10)]), "mine").stem == "mine-2"
    assert rival.read_text() == "theirs"


def test_a_dangling_link_is_no_model_but_keeps_its_name(home, lab):
    (home / "models").mkdir(parents=True)
    (home / "models" / "mine-1.npz").symlink_to(home / "gone.npz")
    assert "mine-1" not in registry.everything()
    assert lab.get("/lab/models/mine-1/file").status_code == 404
    assert registry.save_fresh(Network([Dense(10)]), "mine").stem == "mine-2"


def test_a_save_clears_away_only_the_drafts_of_old_crashes(tmp_path):
    crashed, in_use, foreign = (tmp_path / f".{stem}.part" for stem in ("a" * 32, "b" * 32, "mine"))
    for path in (crashed, in_use, foreign):
        path.touch()
    for path in (crashed, foreign):
        os.utime(path, (0, time.time() - 3600))
    nn.save(Network([Dense(10)]), tmp_path / "m.npz")
    assert set(tmp_path.glob("*.part")) == {in_use, foreign}
