import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nn import DigitlabError, load, save
from nn.store import modelfile
from nn.text.errors import TooLarge

FIXTURES = Path(__file__).parents[1] / "fixtures"
GOOD = (FIXTURES / "model-format-1.npz").read_bytes()


def altered(header=None, **changes):
    with np.load(io.BytesIO(GOOD)) as archive:
        arrays = dict(archive) | changes
    text = json.dumps(json.loads(arrays["header"].tobytes()) | (header or {}))
    file = io.BytesIO()
    np.savez(file, **arrays | {"header": np.frombuffer(text.encode(), np.uint8)})
    return file.getvalue()


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def read(data):
    return modelfile.read(io.BytesIO(data), "m.npz")


@pytest.mark.parametrize("version", range(1, modelfile.FORMAT + 1))
def test_every_format_opens_whole(version, starter_test):
    network = load(FIXTURES / f"model-format-{version}.npz")
    expected = json.loads((FIXTURES / f"model-format-{version}.json").read_text())
    np.testing.assert_allclose(network.predict(starter_test.images[0])[0], expected, atol=1e-5)
    assert network.about["history"][0]["epoch"] == 1
    assert network.about["data"] == "the MNIST starter sample"


def test_saving_and_loading_changes_nothing(tmp_path, starter_test):
    network = read(GOOD)
    save(network, tmp_path / "no suffix")
    again = load(tmp_path / "no suffix")
    assert np.array_equal(again.logits(starter_test.images), network.logits(starter_test.images))
    assert (again.layers, again.about) == (network.layers, network.about)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (GOOD[: len(GOOD) // 2], "truncated"),
        (b"hello", "not a digitlab model"),
        (npz(weights=np.zeros(3)), "not a digitlab model"),
        (altered({"format": 99, "layers": "new"}), "newer model format 99"),
        (altered({"layers": [{"kind": "lstm"}]}), "no layer named 'lstm'"),
        (
            altered(
                {
                    "layers": [{"kind": "dense", "neurons": 65536}] * 2
                    + [{"kind": "dense", "neurons": 10}]
                }
            ),
            "limit",
        ),
        (altered(**{"0.bias": np.zeros((9, 1), np.float32)}), "0.bias"),
        (altered(**{"0.bias": np.full((4, 1), np.nan, np.float32)}), "NaN"),
        (altered(**{"0.bias": np.array([print], object)}), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message_that_says_which_kind(data, cause):
    with pytest.raises(DigitlabError, match=cause):
        read(data)


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(modelfile, "MAX_BYTES", 2**20)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.npy", bytes(2**21))
    with pytest.raises(TooLarge, match="unpacked"):
        read(file.getvalue())


@given(st.integers(0, len(GOOD) - 1), st.binary(min_size=1, max_size=8))
def test_a_corrupted_file_is_refused_or_sound(place, noise):
    try:
        network = read(GOOD[:place] + noise + GOOD[place + len(noise) :])
    except DigitlabError as error:
        assert "m.npz" in str(error)
    else:
        assert np.array_equal(network.vector, read(GOOD).vector)


@pytest.mark.parametrize("fault", ["raise KeyboardInterrupt", "os._exit(9)"])
def test_dying_in_the_middle_of_a_save_loses_no_earlier_model(fault, tmp_path):
    path = tmp_path / "model.npz"
    path.write_bytes(GOOD)
    script = (
        "import os, sys, numpy, nn\n"
        "def die(file, **arrays):\n"
        f"    file.write(b'PK half'); file.flush(); {fault}\n"
        "numpy.savez = die\n"
        "nn.save(nn.load(sys.argv[1]), sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, path], capture_output=True).returncode
    assert path.read_bytes() == GOOD
    assert list(tmp_path.glob("*.npz")) == [path]
