"""IDX and npz files."""

import gzip

import numpy as np
import pytest

from nn import DigitlabError
from nn.data import load
from nn.reading.single import as_input
from tests.data.samples import assert_same, csv, idx, names_in, put


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_an_idx_folder_has_two_parts(suffix, few, tmp_path, monkeypatch):
    parts = {"train": few.subset(np.s_[:8]), "t10k": few.subset(np.s_[8:])}
    for name, data in parts.items():
        for kind, array in (("images-idx3", data.images), ("labels-idx1", data.labels)):
            content = gzip.compress(idx(array)) if suffix else idx(array)
            (tmp_path / f"{name}-{kind}-ubyte{suffix}").write_bytes(content)
    assert_same(load(tmp_path), parts["train"])
    monkeypatch.setenv("DIGITLAB_MNIST", str(tmp_path))
    assert_same(load("mnist", part="test"), parts["t10k"])


def test_idx_files_of_one_name_stay_in_their_own_parts(few, tmp_path):
    parts = {"train": few.subset(np.s_[:8]), "test": few.subset(np.s_[8:])}
    for name, data in parts.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "images.idx3-ubyte").write_bytes(idx(data.images))
        (tmp_path / name / "labels.idx1-ubyte").write_bytes(idx(data.labels))
    for name, data in parts.items():
        assert_same(load(tmp_path, part=name), data)


def test_keras_npz_and_repeated_sources(few, tmp_path):
    path = tmp_path / "mnist.npz"
    np.savez(
        path,
        x_train=few.images,
        y_train=few.labels,
        x_test=few.images[:2] / 255,
        y_test=few.labels[:2],
    )
    assert_same(load(path, part="test"), few.subset(np.s_[:2]))
    assert_same(load(path, path), few.subset(np.tile(range(12), 2)))


def test_inverted_arrays_are_prepared(few, tmp_path):
    np.savez(tmp_path / "paper.npz", x=255 - few.images, y=few.labels)
    data = load(tmp_path / "paper.npz")
    assert np.array_equal(data.images, [as_input(image) for image in few.images])


def test_kaggles_mnist_has_each_file_twice_and_in_a_folder_of_its_own(few, tmp_path):
    for kind, array in (("images-idx3", few.images), ("labels-idx1", few.labels)):
        name = f"train-{kind}-ubyte"
        put(tmp_path / name / name, idx(array))
        put(tmp_path / name.replace("-idx", ".idx"), idx(array))
    assert_same(load(tmp_path), few)
    assert load(tmp_path).passed_over == ()


def test_qmnists_labels_have_eight_columns(few, tmp_path):
    labels = np.full((12, 8), 4000, np.int32)
    labels[:, 0] = few.labels
    put(tmp_path / "images/qmnist-train-images-idx3-ubyte", idx(few.images))
    put(tmp_path / "labels/qmnist-train-labels-idx2-int.gz", gzip.compress(idx(labels)))
    assert_same(load(tmp_path), few)


def test_emnist_is_turned_upright_and_its_letters_named(few, tmp_path):
    stored = few.images.swapaxes(1, 2)
    for subset, labels in (("digits", few.labels), ("letters", np.arange(1, 13, dtype=np.uint8))):
        put(tmp_path / subset / f"emnist-{subset}-train-images-idx3-ubyte", idx(stored))
        put(tmp_path / subset / f"emnist-{subset}-train-labels-idx1-ubyte", idx(labels))
    assert_same(load(tmp_path / "digits"), few)
    assert names_in(load(tmp_path / "letters")) == list("ABCDEFGHIJKL")
    with pytest.raises(DigitlabError, match="several sets"):
        load(tmp_path)
    rows = [[36, *image.ravel()] for image in stored]
    data = load(put(tmp_path / "emnist-balanced-test.csv", csv(rows)))
    assert data.classes == ("a",) and np.array_equal(data.images, few.images)


NPZ_FORMS = {
    "lists": lambda x, y: {"x": x.tolist(), "y": y.tolist()},
    "one-hot": lambda x, y: {"x": x, "y": np.eye(10)[y]},
    "a column of floats": lambda x, y: {"x": x, "y": y[:, None].astype(float)},
    "text": lambda x, y: {"x": x, "y": y.astype(str)},
    "bytes": lambda x, y: {"x": x, "y": y.astype("S")},
    "floats to 255": lambda x, y: {"x": x.astype(float), "y": y},
    "flat": lambda x, y: {"X": x.reshape(-1, 784), "Y": y},
    "channels first": lambda x, y: {"images": x[:, None], "labels": y},
    "channels last": lambda x, y: {"train_images": x[..., None], "train_labels": y},
    "unnamed": lambda x, y: {"arr_0": x, "arr_1": y},
}


@pytest.mark.parametrize("form", NPZ_FORMS)
def test_an_npz_as_people_save_it(form, few, tmp_path):
    np.savez(tmp_path / "data.npz", **NPZ_FORMS[form](few.images, few.labels))
    assert_same(load(tmp_path / "data.npz"), few)


@pytest.mark.parametrize("kind", [bool, np.uint8, int])
def test_pixels_of_zero_and_one(kind, few, tmp_path):
    np.savez(tmp_path / "data.npz", x=(few.images > 99).astype(kind), y=few.labels)
    np.savez(tmp_path / "bytes.npz", x=(few.images > 99) * np.uint8(255), y=few.labels)
    assert_same(load(tmp_path / "data.npz"), load(tmp_path / "bytes.npz"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": np.array(["a"] * 12, object)}, r"astype\(str\)"),
        ({"y": np.full(12, 0.5)}, "0.5"),
        ({"y": np.ones((12, 3))}, "one-hot"),
        ({"y": np.arange(5)}, "5 labels"),
        ({"y": [*[3] * 11, 33]}, "Image 12: its label"),
        ({"x": np.full((12, 28, 28), -1)}, "image 1: .*0 to 255"),
        ({"x": np.ones((12, 600))}, "600"),
    ],
)
def test_a_wrong_array_is_explained(change, cause, few, tmp_path):
    np.savez(tmp_path / "data.npz", **{"x": few.images, "y": few.labels} | change)
    with pytest.raises(DigitlabError, match=cause):
        load(tmp_path / "data.npz")


def test_validation_arrays_are_the_test_part(few, tmp_path):
    x, y = few.images, few.labels
    np.savez(tmp_path / "data.npz", x_train=x[:8], y_train=y[:8], x_val=x[8:], y_val=y[8:], ids=y)
    data = load(tmp_path / "data.npz", part="test")
    assert_same(data, few.subset(np.s_[8:]))
    assert data.passed_over == ("ids in data.npz",)


def test_pictures_of_things_are_kept_whole_and_solid_shapes_are_not(rng, tmp_path):
    cloth, solid = np.zeros((2, 6, 28, 28), np.uint8)
    cloth[:, 2:26, 5:20] = rng.integers(90, 255, (6, 24, 15))
    solid[:, 2:26, 5:20] = 200
    for name, images in (("cloth", cloth), ("solid", solid)):
        np.savez(tmp_path / f"{name}.npz", x=images, y=["coat", "bag"] * 3)
    data = load(tmp_path / "cloth.npz")
    assert data.whole_pictures and np.array_equal(data.images, cloth)
    assert load(tmp_path / "cloth.npz", size=(14, 20)).images.shape == (6, 14, 20)
    assert np.array_equal(load(tmp_path / "solid.npz").images[0], as_input(solid[0]))


def test_digits_on_shaded_paper_are_drawings(few, tmp_path):
    photos = 190 - 0.5 * few.images + np.linspace(-60, 60, 28)
    np.savez(tmp_path / "photos.npz", x=photos, y=few.labels)
    assert not load(tmp_path / "photos.npz").whole_pictures
