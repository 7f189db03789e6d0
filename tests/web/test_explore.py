"""Explore's figures against the engine, and its limits."""

import base64
import io
import zipfile

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial.distance import cdist

import nn
from nn import Conv, Dense, Network, ReLU
from nn.explore import embedding, tsne
from nn.explore.pruning import prunable_weights, prune
from nn.explore.robustness import CHANGES
from nn.explore.sample import MAX_IMAGES, sample_for
from nn.store import registry
from tests.drawings import SHAPES, encode, png


def save_shapes(folder):
    """Train a model named "shapes", of 20x32 images, and return the zip of its images."""
    rng, path = np.random.default_rng(0), folder / "shapes.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, strokes in SHAPES.items():
            for index in range(12):
                wobbly = [np.add(stroke, rng.normal(0, 2, np.shape(stroke))) for stroke in strokes]
                archive.writestr(f"{name}/{index}.png", png(wobbly, scale=1, pen=6, margin=10))
    data, recipe = nn.data.load(path, size=(20, 32)), nn.Recipe([Dense(16), ReLU(), Dense(3)])
    registry.save_new(nn.fit(recipe, data, epochs=60, progress=False), "shapes")
    return path


def as_prepared_input(image):
    return {"pixels": image.ravel().tolist(), "prepared": True}


def decode_images(text, size=(28, 28)):
    return np.frombuffer(base64.b64decode(text), np.uint8).reshape(-1, *size)


def upload(client, content, name, model="shapes"):
    file = {"file": (io.BytesIO(content), name)}
    return client.post(f"/lab/explore/images?model={model}", data=file)


@pytest.fixture(scope="module")
def classic():
    return nn.load("classic")


@pytest.fixture(scope="module")
def sample(classic, starter_test):
    return sample_for(classic, starter_test)


def test_the_gradient_of_tsne_matches_finite_differences(rng):
    p = tsne.affinities(tsne.squared_distances(rng.normal(size=(12, 5)))).astype(float)
    places, step = rng.normal(size=(12, 2)), 1e-6 * rng.normal(size=(12, 2))

    def divergence(places):
        q = 1 / (1 + cdist(places, places, "sqeuclidean")) - np.eye(12)
        return np.sum(p[p > 0] * np.log(p[p > 0] / (q / q.sum())[p > 0]))

    assert p.sum() == pytest.approx(1)
    change = (divergence(places + step) - divergence(places - step)) / 2
    assert np.sum(tsne.kl_gradient(places, p) * step) == pytest.approx(change, rel=1e-4)


def test_the_map_shows_the_engines_values_and_the_classes_come_apart(lab, classic, sample):
    sent = lab.get("/lab/explore/model?model=classic").json
    assert sent["layers"] == ["input", "dense", "output"]
    assert np.array_equal(decode_images(sent["sample"]["pixels"]), sample.images)
    hidden, logits = (output.T for output in classic.forward(sample.images / 255).outputs[1:])
    on_the_map = []
    for layer, values in enumerate([sample.images.reshape(len(sample), -1), hidden, logits]):
        found = lab.get(f"/lab/explore/map?model=classic&layer={layer}").json
        apart = cdist(values, values).argsort(axis=1)
        alike = np.mean(sample.labels[apart[:, 1]] == sample.labels)
        assert found["alike"] == pytest.approx(alike, abs=2 / len(sample))
        near = cdist(found["places"], found["places"]).argsort(axis=1)[:, 1:11]
        assert np.mean((near == apart[:, 1:2]).any(axis=1)) > 0.75  # Neighbours stay together.
        on_the_map.append(np.mean(sample.labels[near] == sample.labels[:, None]))

        route = f"/lab/explore/map?model=classic&layer={layer}"
        yours = lab.post(route, json=as_prepared_input(sample.images[5])).json
        assert yours["neighbours"] == apart[5, :6].tolist()
        assert yours["pulls"][0] == pytest.approx(1)
    assert on_the_map == sorted(on_the_map)


def test_a_wide_layer_is_projected_with_its_distances_nearly_kept(sample):
    network, images = Network([Conv(8, 3), ReLU(), Dense(10)]), sample.images[:40]
    whole = network.forward(images / 255).outputs[1].reshape(-1, 40).T
    narrow = embedding.extract_features(network, 1, images)
    assert narrow.shape[1] == embedding.MAX_FEATURES < whole.shape[1]
    assert np.allclose(cdist(narrow, narrow), cdist(whole, whole), rtol=0.1)


def test_each_change_does_what_its_axis_says(sample):
    image = sample.images[:1]

    def changed(name, amount, image=image):
        return CHANGES[name].apply(image, amount)[0].astype(float)

    for name in CHANGES:
        assert np.array_equal(changed(name, name == "scale"), image[0])
    assert np.array_equal(changed("rotation", 90), np.rot90(image[0], -1))
    assert np.allclose(
        changed("rotation", 30), ndimage.rotate(image[0], -30, reshape=False, order=1), atol=1
    )
    assert np.array_equal(changed("shift", 3)[:, 3:], image[0, :, :-3])
    assert changed("scale", 0.7).sum() == pytest.approx(0.49 * image.sum(), rel=0.05)
    grey = np.full((1, 28, 28), 128, np.uint8)
    assert changed("noise", 0.1, grey).std() == pytest.approx(25.5, rel=0.1)
    stem = np.zeros((1, 28, 28), np.uint8)
    stem[:, 4:24, 12:16] = 255
    for wider in (-2, -0.5, 1, 3):
        assert changed("pen", wider, stem)[14].sum() / 255 == pytest.approx(4 + wider, abs=0.02)


@pytest.mark.parametrize("name", CHANGES)
def test_robustness_is_the_engines_accuracy(name, lab, classic, sample):
    route, change = f"/lab/explore/robustness?model=classic&change={name}", CHANGES[name]
    for amount, accuracy in lab.get(route).json["points"]:
        assert accuracy == classic.accuracy(change.apply(sample.images, amount), sample.labels)
    yours = lab.post(route, json=as_prepared_input(sample.images[0])).json
    images = decode_images(yours["pixels"])
    assert np.array_equal(images[-1:], change.apply(sample.images[:1], change.amounts[-1]))
    assert [each["answer"] for each in yours["readings"]] == classic.classify(images).tolist()


def test_the_augmented_twin_is_the_more_robust(lab):
    for change, amount in [("rotation", 40), ("shift", 5), ("scale", 1.5)]:
        route = f"/lab/explore/robustness?change={change}&model=twin:"
        plain, augmented = (
            dict(lab.get(route + twin).json["points"]) for twin in ("plain", "augmented")
        )
        assert augmented[amount] > plain[amount] + 0.1
        assert max(plain.values()) > 0.9


def test_pruning_zeroes_the_smallest_weights_and_nothing_else():
    network = Network([Conv(4, 3), nn.BatchNorm(), ReLU(), Dense(10)])
    network.params[-1]["bias"][:] = 1e-9
    original, left = network.vector.copy(), prune(network, 0.35)
    before, after = (
        np.concatenate([w.ravel() for w in prunable_weights(n)]) for n in (network, left)
    )
    assert np.array_equal(network.vector, original)
    assert (after == 0).sum() == (left.vector != original).sum() == round(0.35 * before.size)
    assert np.abs(before[after == 0]).max() <= np.abs(after[after != 0]).min()


def test_pruning_takes_just_its_share_of_weights_that_are_equal():
    network = Network([Dense(10)])
    network.vector[:] = 1
    assert (prunable_weights(prune(network, 0.35))[0] == 0).mean() == 0.35


def test_the_pruning_curve_is_the_engines_and_starts_level(lab, classic, sample):
    points = dict(lab.get("/lab/explore/pruning?model=classic").json["points"])
    left = prune(classic, 0.9)
    assert points[0] == classic.accuracy(sample.images, sample.labels)
    assert points[0.9] == left.accuracy(sample.images, sample.labels)
    assert points[0.25] > points[0] - 0.02 > points[0.95]
    route = "/lab/explore/pruning?model=classic&share=0.9"
    yours = lab.post(route, json=as_prepared_input(sample.images[0])).json
    assert np.allclose(yours["reading"]["shares"], left.predict(sample.images[0])[0])
    assert lab.post(route).json["left"] == [
        [np.count_nonzero(w), w.size] for w in prunable_weights(left)
    ]


@pytest.mark.parametrize("model", ["cnn", "classic"])
def test_a_small_change_fools_the_engine_and_half_of_it_does_not(model, lab):
    network, drawing = nn.load(model), {"image": base64.b64encode(png("7")).decode()}
    found = lab.post(f"/lab/explore/fool?model={model}", json=drawing).json
    before, after = (np.reshape(found[key]["pixels"], (28, 28)) for key in ("before", "after"))
    assert network.classify([before, after]).tolist() == [7, found["target"]]
    assert np.allclose(found["after"]["shares"], network.predict(after)[0])
    assert network.predict((before + after) // 2)[0, found["target"]] < 0.5
    assert np.linalg.norm(after - before) < 0.5 * np.linalg.norm(before)


def test_for_a_linear_model_the_change_is_near_the_true_smallest(lab):
    network = Network([Dense(2)], classes=["a", "b"])
    weights, image = network.params[0]["weights"], np.full((28, 28), 128, np.uint8)
    network.params[0]["bias"][:, 0] = [12, 0] - weights @ image.ravel() / 255
    registry.save_new(network, "linear")
    found = lab.post("/lab/explore/fool?model=linear", json=as_prepared_input(image)).json
    smallest = (12 + np.log(0.55 / 0.45)) / np.linalg.norm(weights[1] - weights[0])
    size = np.linalg.norm(np.subtract(found["after"]["pixels"], image.ravel()) / 255)
    assert smallest <= size < 1.03 * smallest


def test_a_dead_network_is_mapped_and_cannot_be_fooled(lab, sample):
    registry.save_new(Network([Dense(4), ReLU(), Dense(10)], initialisation=None), "dead")
    assert np.isfinite(lab.get("/lab/explore/map?model=dead&layer=1").json["places"]).all()
    found = lab.post(
        "/lab/explore/fool?model=dead&target=3", json=as_prepared_input(sample.images[0])
    )
    assert found.json["after"] is None


def test_results_go_by_the_weights_and_never_by_the_name(lab, classic):
    def curve(network):
        path = registry.save_new(network, "mine")
        points = lab.get("/lab/explore/pruning?model=mine").json["points"]
        path.unlink()
        return points

    assert curve(classic) != curve(Network([Dense(256), nn.Sigmoid(), Dense(10)]))


def test_a_large_model_gets_fewer_images_and_a_huge_one_is_refused(lab, starter_test):
    large = Network([Conv(64, 3), Conv(64, 3), Dense(10)])
    assert 20 < len(sample_for(large, starter_test)) < MAX_IMAGES
    registry.save_new(Network([Dense(101)]), "many")
    registry.save_new(Network([Conv(4, 3)]), "places")
    assert "at most 100 classes" in lab.get("/lab/explore/model?model=many").json["error"]
    assert "each place" in lab.get("/lab/explore/map?model=places").json["error"]


@pytest.mark.parametrize(
    ("route", "words"),
    [
        ("map?layer=3", "no layer 3"),
        ("robustness?change=blur", "one of rotation"),
        ("pruning?share=nan", "from 0 to 0.95"),
        ("fool?target=10", "no output 10"),
    ],
)
def test_a_question_out_of_range_is_refused(route, words, lab, sample):
    reply = lab.post(
        f"/lab/explore/{route}&model=classic", json=as_prepared_input(sample.images[0])
    )
    assert (reply.status_code, words in reply.json["error"]) == (400, True)


def test_explore_needs_the_lab(client):
    assert client.get("/lab/explore/map").status_code == 403


def test_own_classes_are_tested_on_the_images_of_whoever_sent_them(serve, tmp_path):
    images = save_shapes(tmp_path)
    app = serve(models=["shapes"])
    sender, other = app.test_client(), app.test_client()
    for browser in (sender, other):
        browser.get("/")
    assert upload(sender, images.read_bytes(), "../My shapes.ZIP").json == {"count": 36}
    sent = sender.get("/lab/explore/model?model=shapes").json
    assert (sent["sample"]["data"], sent["comparable"]) == ("My shapes.zip", ["shapes"])
    truth = nn.evaluate(nn.load("shapes"), nn.data.load(images, size=(20, 32)))
    assert sender.get("/lab/mistakes?model=shapes").json["confusion"] == truth.confusion.tolist()
    assert other.get("/lab/explore/model?model=shapes").json["sample"] is None
    assert other.get("/lab/explore/map?model=shapes").status_code == 400


def file_bytes(save, **contents):
    file = io.BytesIO()
    save(file, **contents)
    return file.getvalue()


def save_zip(file, names, image=None):
    with zipfile.ZipFile(file, "w") as archive:
        for name in names:
            archive.writestr(name, image or png("7"))


def test_unfit_test_images_are_refused_and_the_earlier_ones_stay(lab, tmp_path, monkeypatch):
    upload(lab, save_shapes(tmp_path).read_bytes(), "shapes.zip")
    monkeypatch.setattr("nn.explore.sample.TEST_FILE_MAX_BYTES", 2**20)
    many = np.zeros((80_000, 2, 2), np.uint8)
    for content, name, words in [
        (b"", "a.txt", "come as a .zip"),
        (b"junk", "a.npz", "damaged"),
        (b"a,b\n1,2\n", "a.csv", "a.csv: It has no row"),
        (b"\n" * 80_000, "a.csv", "more than 70,000"),
        (
            file_bytes(np.savez_compressed, x=many, y=many[:, 0, 0]),
            "a.npz",
            "more than 70,000",
        ),
        (file_bytes(np.savez_compressed, x=np.zeros(2**20)), "a.npz", "1 MB, unpacked"),
        (file_bytes(save_zip, names=["a.png", "b.png"]), "a.zip", "folder for each class"),
        (file_bytes(save_zip, names=["b.npz"]), "a.zip", "damaged"),
        (file_bytes(save_zip, names=["cat/1.png", "star/1.png"]), "a.zip", "no class 'cat'"),
        (file_bytes(save_zip, names=["circle/1.png", "star/1.png"]), "a.zip", "at least 5"),
    ]:
        error = upload(lab, content, name).json["error"]
        assert words in error
        assert "/" not in error
    assert lab.get("/lab/explore/model?model=shapes").json["sample"]["data"] == "shapes.zip"


def test_an_image_that_was_prepared_for_another_size_is_read_as_a_drawing(lab, sample, tmp_path):
    save_shapes(tmp_path)
    for route in ("/inspect", "/lab/explore/fool"):
        assert (
            lab.post(f"{route}?model=shapes", json=as_prepared_input(sample.images[0])).status_code
            == 200
        )


def test_a_zip_of_large_pictures_is_refused_before_any_is_decoded(lab, shapes_model, monkeypatch):
    names = [f"{name}/{index}.png" for name in ("circle", "star") for index in range(3)]
    content = file_bytes(save_zip, names=names, image=encode(Image.new("1", (5000, 5000))))
    monkeypatch.delattr("PIL.ImageFile.ImageFile.load")
    reply = upload(lab, content, "a.zip")
    assert (reply.status_code, "pixels" in reply.json["error"]) == (413, True)


def test_a_zip_of_test_images_waits_for_neither_another_upload_nor_an_experiment(lab, tmp_path):
    images, shared = save_shapes(tmp_path), lab.application.extensions["resources"]
    with shared.uploads.hold(), shared.experiments.hold():
        assert upload(lab, images.read_bytes(), "shapes.zip").json == {"count": 36}
