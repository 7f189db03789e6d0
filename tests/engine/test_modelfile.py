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

from nn import Conv, Dense, DigitlabError, MaxPool, Network, load, save
from nn.store import modelfile
from nn.store.limits import UPLOADED_MODEL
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
    return modelfile.read_upload(io.BytesIO(data), "m.npz")


@pytest.mark.parametrize("version", range(1, modelfile.FORMAT + 1))
def test_every_released_format_loads(version, starter_test):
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
    on_disk = (tmp_path / "no suffix").stat().st_size
    assert modelfile.saved_size(network) == pytest.approx(on_disk, rel=0.05)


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


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return file.getvalue()


def test_the_unpacked_size_is_limited():
    with pytest.raises(TooLarge, match="20 MB, unpacked"):
        read(zipped({"header.npy": bytes(UPLOADED_MODEL.total_bytes + 1)}))


def test_compression_that_cannot_be_bounded_is_refused():
    with pytest.raises(DigitlabError, match="ordinary zip"):
        read(zipped({"header.npy": b"{}"}, zipfile.ZIP_BZIP2))


def with_history(epochs):
    network = Network([Dense(10)])
    network.history.extend([{}] * epochs)
    return network


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: with_history(100_000), "header past the limit of 256 kB"),
        (lambda: with_history(3001), "more than 3,000 epochs"),
        (lambda: Network([Conv(80, 1), MaxPool(32), Dense(2)], size=(128, 128)), "activations"),
        (lambda: Network([Conv(20, 1), Conv(1, 28, padding=14), Dense(10)]), "patches"),
        (lambda: Network([Dense(1), Dense(1001)]), "classes"),
        (lambda: Network([Conv(4, 3)]), "no one answer"),
    ],
)
def test_an_upload_has_tighter_limits_than_a_file_on_the_users_disk(build, cause, tmp_path):
    network, path = build(), tmp_path / "m.npz"
    save(network, path)
    assert load(path).layers == network.layers
    with pytest.raises(DigitlabError, match=cause):
        read(path.read_bytes())


def test_the_cost_is_checked_before_any_weights_are_read():
    layers = [{"kind": "dense", "neurons": 10_000}, {"kind": "dense", "neurons": 10}]
    header = json.dumps({"format": 2, "layers": layers}).encode()
    with pytest.raises(TooLarge, match="parameters"):
        read(npz(header=np.frombuffer(header, np.uint8)))


def test_a_damaged_file_is_described_without_a_librarys_words():
    middle = GOOD.index(b"NUMPY") + 200
    with pytest.raises(DigitlabError) as refusal:
        read(GOOD[:middle] + b"noise" + GOOD[middle + 5 :])
    assert str(refusal.value) == "m.npz is truncated or damaged. Copy or download it again."


@given(st.integers(0, len(GOOD) - 1), st.binary(min_size=1, max_size=8))
def test_a_corrupted_file_is_refused_or_loads_unchanged(place, noise):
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
