"""The numbers that the inside view is sent must add up to the network's own values."""

import base64

import numpy as np
import pytest
from PIL import ExifTags, Image

from nn import Conv, Dense, Dropout, MaxPool, Network, ReLU, Tanh
from nn.inside import evidence
from nn.inside.evidence import integrated_gradients
from nn.inside.neuron import describe_neuron
from nn.inside.stages import Trace
from nn.pictures.decode import decode
from nn.store import registry
from nn.web.bodies import from_base64
from tests.drawings import data_url, encode, photo, png, write
from tests.sheets import pdf

UNUSUAL_NETWORKS = {
    "wide": [Dense(2000), ReLU(), Dense(10)],
    "bare": [Dense(10)],
    "odd": [
        MaxPool(),
        Conv(300, 4, 2),
        Tanh(),
        MaxPool(),
        MaxPool(),
        Dropout(),
        Dense(9),
        Dense(11),
    ],
    "strided": [
        Conv(3, (5, 3), 1, stride=(2, 1)),
        MaxPool((1, 3)),
        Conv(4, 3, stride=2),
        Dense(10),
    ],
    "deep": [*[Conv(24, 3, 1), ReLU()] * 12, Dense(10)],
}


@pytest.fixture(params=["cnn", "classic", *UNUSUAL_NETWORKS])
def model(request):
    if request.param in UNUSUAL_NETWORKS:
        registry.save_new(Network(UNUSUAL_NETWORKS[request.param]), request.param)
    return request.param


@pytest.fixture
def inspect(lab):
    def ask(model, text="3", **question):
        body = {"image": data_url(png(text))} | question
        return lab.post("/inspect", json=body, query_string={"model": model})

    return ask


@pytest.fixture
def closer(lab, inspect):
    """Return a function that inspects a 3, and adds a closer look at its input to the reply."""

    def ask(model, off=(), **question):
        reply = inspect(model, off=off).json
        body = {"input": to_base64(reply["input"]), "off": off} | question
        return reply | lab.post("/inspect/closer", json=body, query_string={"model": model}).json

    return ask


def to_base64(greys):
    return base64.b64encode(bytes(greys)).decode()


def unpack_tiles(tiles):
    values = np.frombuffer(base64.b64decode(tiles["data"]), np.int8).reshape(tiles["shape"])
    return values * tiles["scale"] / 127


def test_it_answers_as_predict_does_and_stays_small(model, inspect, lab):
    response = inspect(model, preparation=True)
    predicted = lab.post(f"/predict?model={model}", data=png("3")).json
    assert predicted.items() <= response.json.items()
    assert len(response.data) < 100_000


def test_every_stage_shows_its_own_values_and_arithmetic(model, inspect, closer):
    reply = inspect(model).json
    expected = registry.open_model(model).logits(np.array(reply["input"], np.uint8))[0]
    np.testing.assert_allclose(reply["logits"], expected, atol=1e-4)
    for index, stage in list(enumerate(reply["layers"]))[1:]:
        values = unpack_tiles(stage["values"])
        unit, y, x = map(int, np.unravel_index(np.abs(values).argmax(), values.shape))
        found = closer(model, neuron=[index, unit], place=[y, x])["neuron"]
        products = sum(value * weight for value, weight in found["terms"]) + found["rest"]["sum"]
        assert products + (found["bias"] or 0) == pytest.approx(
            found["chain"][0]["value"], abs=1e-3
        )
        assert found["chain"][-1]["value"] == pytest.approx(values[unit, y, x], rel=0.01)


def test_the_last_links_are_the_answers_largest_terms(closer):
    reply = closer("classic", neuron=[2, 3])
    links = sorted((share for _, _, share in reply["layers"][-1]["links"]), key=abs, reverse=True)
    terms = [value * weight for value, weight in reply["neuron"]["terms"]]
    np.testing.assert_allclose(links[:6], terms, rtol=1e-4)
    assert {target for _, target, _ in reply["layers"][-1]["links"]} == {3}


@pytest.mark.parametrize("model", ["cnn", "strided"], indirect=True)
def test_the_receptive_field_is_the_input_that_reaches_a_neuron(model, closer):
    reply = closer(model, neuron=[2, 1], place=[3, 2])
    x, y, width, height = reply["neuron"]["field"]
    network, image = registry.open_model(model), np.reshape(reply["input"], (28, 28)) / 255
    patch = np.zeros((28, 28), bool)
    patch[max(y, 0) : y + height, max(x, 0) : x + width] = True

    def weighted_sum(image):
        found = describe_neuron(Trace(network, image.astype(np.float32)), 2, 1, (3, 2))
        return found["chain"][0]["value"]

    assert not patch.all()
    assert weighted_sum(np.where(patch, image, 1)) == pytest.approx(weighted_sum(image), abs=1e-5)
    assert weighted_sum(np.where(patch, 1, image)) != pytest.approx(weighted_sum(image), abs=1e-5)


def test_a_first_layer_neurons_patch_is_its_inputs(closer):
    reply = closer("cnn", neuron=[1, 4])
    x, y, width, height = reply["neuron"]["field"]
    patch = np.reshape(reply["input"], (28, 28))[y : y + height, x : x + width] / 255
    np.testing.assert_allclose(unpack_tiles(reply["neuron"]["inputs"])[0], patch, atol=0.01)


def test_downstream_of_a_neuron_that_is_off_the_input_is_0_and_the_weight_stays(closer):
    before = closer("classic", neuron=[2, 3])["neuron"]
    unit = int(unpack_tiles(before["inputs"]).argmax())
    after = closer("classic", neuron=[2, 3], off=[[1, unit]])["neuron"]
    assert unpack_tiles(after["inputs"])[unit] == 0
    assert after["weights"] == before["weights"]
    assert after["silent"] == pytest.approx(unpack_tiles(before["weights"])[unit, 0], abs=0.01)


def test_switching_a_neuron_off_takes_out_its_term_for_that_request_only(inspect):
    before = inspect("classic").json
    source, _, share = max(before["layers"][-1]["links"], key=lambda link: link[2])
    after = inspect("classic", off=[[1, source]]).json
    assert after["logits"][3] == pytest.approx(before["logits"][3] - share, abs=1e-4)
    assert after["probabilities"][3] < before["probabilities"][3]
    assert inspect("classic").json == before


@pytest.mark.parametrize("name", ["cnn", "classic"])
def test_the_head_start_and_the_heat_map_add_up_to_the_lead_over_the_runner_up(name, closer):
    reply, network = closer(name, why=3), registry.open_model(name)
    why, logits = reply["why"], np.array(reply["logits"])
    rival = int(logits.argsort()[-2])
    blank = network.logits(np.zeros(784))[0]
    assert (why["subject"], why["rival"]) == (3, rival)
    assert why["head_start"] == pytest.approx(blank[3] - blank[rival], abs=1e-3)
    gained = logits[3] - logits[rival] - why["head_start"]
    assert why["for"] + why["against"] == pytest.approx(gained, abs=1e-3)
    image = np.reshape(reply["input"], (28, 28)).astype(np.float32) / 255
    assert integrated_gradients(network, image, 3, rival).sum() == pytest.approx(gained, rel=0.15)
    assert not unpack_tiles(why["shares"])[0][image == 0].any()


def test_the_heat_map_is_of_the_network_without_the_neurons_that_are_off(closer):
    reply = closer("classic", why=3, off=[[1, unit] for unit in range(100)])
    logits, why = reply["logits"], reply["why"]
    assert why["lead"] == pytest.approx(logits[3] - logits[why["rival"]], abs=1e-3)
    assert why["lead"] != pytest.approx(closer("classic", why=3)["why"]["lead"], abs=0.1)


def test_switching_off_an_inactive_neuron_keeps_the_vote_in_a_number(inspect):
    strokes = write("925", gap=-10)  # Only the vote gets the 9 right.
    before = inspect("cnn", strokes).json
    hidden = [
        unpack_tiles(inspect("cnn", strokes, shape=n).json["layers"][5]["values"]) for n in range(3)
    ]
    inactive = int(np.abs(hidden).sum(axis=0).argmin())
    assert (before["text"], before["tipped"]) == ("925", True)
    assert not np.any([values[inactive] for values in hidden])

    after = inspect("cnn", strokes, off=[[5, inactive]]).json
    assert (after["text"], after["voted"]) == (before["text"], True)
    assert after["confidence"] == pytest.approx(before["confidence"], abs=1e-4)
    np.testing.assert_allclose(after["shares"], before["shares"], atol=1e-4)

    # Neurons that are active still count, through the model's half of the vote.
    all_off = inspect("cnn", strokes, off=[[5, unit] for unit in range(192)]).json
    assert all_off["digits"][0]["probabilities"] != before["digits"][0]["probabilities"]


def test_a_large_network_gets_the_same_heat_map_in_smaller_batches(monkeypatch, starter_test):
    network, image = registry.open_model("cnn"), starter_test.images[0] / np.float32(255)
    at_once = integrated_gradients(network, image, 3, 5)
    monkeypatch.setattr(evidence, "MAX_BATCH_VALUES", 1_000_000)
    np.testing.assert_allclose(integrated_gradients(network, image, 3, 5), at_once, atol=1e-3)


def test_a_network_that_is_too_large_to_explain_is_refused(lab):
    layers = [Conv(400, 1), MaxPool(32), Dense(2)]
    registry.save_new(Network(layers, size=(128, 128)), "wide")
    body = {"input": to_base64([0] * 128**2), "why": 0}
    response = lab.post("/inspect/closer?model=wide", json=body)
    assert response.status_code == 413
    assert "activations" in response.json["error"]


@pytest.mark.parametrize("route", ["predict", "inspect", "inspect/closer"])
def test_a_network_that_scores_each_place_is_refused(route, lab):
    registry.save_new(Network([Conv(4, 3)]), "places")
    response = lab.post(f"/{route}?model=places", data=png("3"))
    assert response.status_code == 400
    assert "no one answer" in response.json["error"]


def test_a_picture_comes_back_upright_with_its_own_size_and_its_bare_paper(client):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    upright = photo(size=(600, 450), light=lambda x, y: 1 - 0.5 * x)
    file = encode(upright.transpose(Image.Transpose.ROTATE_90), "WEBP", exif=exif)
    reply = client.post("/inspect/picture", data=file).json
    image, paper = (decode(from_base64(reply[part])).image for part in ("image", "paper"))
    assert (reply["width"], reply["height"]) == image.size == upright.size
    shades = np.asarray(paper.convert("L"))
    assert np.abs(shades - 225 * np.linspace(1, 0.5, paper.width)).max() < 12


def test_a_file_of_several_pages_is_sent_once_and_held_under_a_secret_key(client):
    file = pdf(Image.new("L", (90, 60), 255), Image.new("L", (60, 90), 255))
    key, other = (client.post("/inspect/picture", data=file).json["document"] for _ in range(2))
    assert key != other
    reply = client.post("/inspect/page?page=2", json={"document": key}).json
    assert reply["width"] < reply["height"] and reply["pages"] == 2
    assert client.post("/inspect/page?page=3", json={"document": key}).status_code == 400
    assert client.post("/inspect/page", json={"document": key[:-1]}).status_code == 404
    assert client.post("/inspect/picture", data=png("3")).json["document"] is None


def test_choosing_a_shape_looks_into_that_one(inspect):
    assert [np.argmax(inspect("cnn", "47", shape=n).json["logits"]) for n in (0, 1, 9)] == [4, 7, 7]


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ({"neuron": [9, 0]}, "no layer 9"),
        ({"neuron": [1, 999]}, "no such neuron"),
        ({"why": 3, "off": [[0, 0]]}, "hidden layers"),
        ({"why": 3, "off": [[1, -1]]}, "no neuron -1"),
        ({"why": 12}, "no output 12"),
        ({"why": 3, "input": to_base64([0] * 783)}, "size"),
        ({"why": 3, "input": "?"}, "base64"),
    ],
)
def test_a_closer_look_at_what_is_not_there(question, words, client):
    response = client.post("/inspect/closer", json={"input": to_base64([0] * 784)} | question)
    assert response.status_code == 400
    assert words in response.json["error"]
