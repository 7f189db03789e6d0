"""Whatever is sent, the reply is JSON: an answer, or the cause of the refusal."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from nn.pictures.formats import FORMATS
from nn.store.files import WEIGHTS_FOLDER
from tests.drawings import data_url, encode, on_white
from tests.web.bodies import PIXELS, SEVEN, upload


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "empty"),
        (SEVEN[:200], 400, "truncated"),
        (b'{"image": ', 400, "not valid JSON"),
        (b"{}", 400, '"image"'),
        (b"[1]", 400, "object"),
        (b'{"image": "%%%"}', 400, "base64"),
        (json.dumps({"pixels": [0] * 783}), 400, "783"),
        (json.dumps({"pixels": [[0] * 27] * 28}), 400, "28 rows of 28"),
        (json.dumps({"pixels": [float("nan")] * 784}), 400, "NaN"),
        (json.dumps({"pixels": [300] * 784}), 400, "0 to 255"),
        (json.dumps({"pixels": [-1] * 784}), 400, "0 to 255"),
        (json.dumps({"pixels": ["1"] * 784}), 400, "pixels"),
        (b"[" * 5000, 413, "nested"),
        (json.dumps({"pixels": [0] * 300_000}), 413, "values"),
        (encode(Image.new("1", (20000, 20000))), 413, "megapixels"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", 415, "PNG, JPEG, WebP"),
        (b"\0\0\0\x18ftypheic" + bytes(40), 400, "damaged"),
        (
            encode(on_white("1"), "TIFF", save_all=True, append_images=[on_white("2")]),
            400,
            "2 pages",
        ),
        (json.dumps({"image": data_url(b"{\\rtf1}")}), 415, "PNG, JPEG, WebP"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_body_gets_its_cause(body, status, cause, client):
    response = client.post("/predict", data=body)
    assert response.status_code == status
    assert cause in response.json["error"]


def test_every_error_is_json(client):
    too_long = {"environ_overrides": {"CONTENT_LENGTH": str(65 * 2**20)}, "data": b"x"}
    for response, status in (
        (client.get("/nowhere"), 404),
        (client.get("/predict"), 405),
        (client.post("/predict", **too_long), 413),
        (client.post("/predict?model=nobody", data=SEVEN), 404),
        (client.post("/predict?model=weights/cnn.npz", data=SEVEN), 404),
        (client.post("/predict", data={"other": upload(SEVEN)}), 400),
    ):
        assert (response.status_code, list(response.json)) == (status, ["error"])


def assert_valid_reply(response):
    assert response.status_code in (200, 400, 413, 415)
    for shape in response.json.get("digits", []):
        assert sum(shape["probabilities"]) == pytest.approx(1)
        assert 0 <= shape["confidence"] <= 1


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=9),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(
            st.sampled_from(["image", "images", "pixels", "neuron", "off", "why"]), inner
        )
    ),
)


@given(st.sampled_from(["/predict", "/predict/batch", "/inspect"]), JSON)
def test_no_json_breaks_the_server(client, path, body):
    assert_valid_reply(client.post(path, data=json.dumps(body), content_type="application/json"))


@given(
    st.sampled_from(FORMATS),
    st.integers(0, 400),
    st.binary(min_size=1, max_size=4),
)
def test_no_corrupted_image_breaks_the_server(client, kind, place, noise):
    good = encode(Image.fromarray(PIXELS), kind)
    assert_valid_reply(
        client.post("/predict", data=good[:place] + noise + good[place + len(noise) :])
    )


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=60)), st.integers(1, 6))
def test_every_valid_image_gets_an_answer(client, pixels, zoom):
    image = Image.fromarray(pixels.repeat(zoom, 0).repeat(zoom, 1))
    response = client.post("/inspect", data=encode(image))
    assert response.status_code == 200
    assert_valid_reply(response)


def test_a_fully_convolutional_model_breaks_no_route(lab, home):
    (home / "models").mkdir()
    shutil.copy(WEIGHTS_FOLDER / "lines.npz", home / "models")
    assert "each place" in lab.post("/predict?model=lines", data=SEVEN).json["error"]
    body = {"image": data_url(SEVEN), "images": [data_url(SEVEN)], "label": 7, "input": ""}
    prefixes = ("/predict", "/models", "/inspect", "/lab/models", "/lab/explore", "/lab/mistakes")
    for rule in lab.application.url_map.iter_rules():
        if rule.rule.startswith((*prefixes, "/lab/examples", "/lab/teach")) and not rule.arguments:
            for method in rule.methods & {"GET", "POST"}:
                response = lab.open(f"{rule}?model=lines&change=shift", method=method, json=body)
                assert response.status_code < 500, rule
