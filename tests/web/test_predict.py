"""The answers of /predict and /predict/batch, and the models that give them."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nn.store import registry
from tests.constant_model import always
from tests.drawings import data_url, png
from tests.web.bodies import PIXELS, SEVEN, chunked, form, upload


@pytest.mark.parametrize(
    "body",
    [
        lambda: {"json": {"image": data_url(SEVEN)}},
        lambda: {"json": {"image": base64.encodebytes(SEVEN).decode()}},
        lambda: {"json": {"pixels": PIXELS.tolist()}},
        lambda: {"json": {"pixels": (1 - PIXELS.ravel() / 255).tolist()}},
        lambda: {"data": {"file": upload(SEVEN)}},
        lambda: {"data": {"image": upload(SEVEN)}},
        lambda: {"json": {"image": f"\n  {data_url(SEVEN)}\n"}},
        lambda: form(("file", None, SEVEN)),
        lambda: form(("image", None, data_url(SEVEN).encode())),
        lambda: form(("image", None, b"a title"), ("file", "7.png", SEVEN)),
        lambda: chunked(SEVEN),
        lambda: {"data": SEVEN, "content_type": "image/png"},
        lambda: {"data": SEVEN, "content_type": "application/x-www-form-urlencoded"},
        lambda: {"data": json.dumps({"image": data_url(SEVEN)})},
    ],
)
def test_every_body_form(body, client):
    reply = client.post("/predict", **body()).json
    assert (reply["status"], reply["text"], reply["prediction"]) == ("ok", "7", 7)
    (digit,) = reply["digits"]
    fields = {"character", "prediction", "confidence", "probabilities", "not_a_digit", "box"}
    assert (set(digit), digit["character"]) == (fields, "7")
    (number,) = reply["numbers"]
    assert (number["text"], number["line"], number["box"]) == ("7", 0, digit["box"])
    assert (reply["model"], reply["probabilities"]) == ("cnn", digit["probabilities"])
    assert sum(reply["probabilities"]) == pytest.approx(1)
    assert reply["confidence"] == pytest.approx(
        digit["probabilities"][7] * (1 - digit["not_a_digit"])
    )


def test_a_blank(client):
    assert client.post("/predict?model=classic", json={"pixels": [0] * 784}).json == {
        "status": "empty",
        "text": "",
        "prediction": None,
        "confidence": None,
        "model": "classic",
        "probabilities": None,
        "numbers": [],
        "digits": [],
        "rotation": 0,
        "tables": [],
    }


def test_a_model_of_other_classes_is_listed_with_them(lab):
    registry.save_new(always(1, ["circle", "星", "=1+1"]), "shapes")
    classes = {model["name"]: model["classes"] for model in lab.get("/models").json["models"]}
    assert classes["shapes"] == ["circle", "星", "=1+1"]
    assert classes["cnn"] == classes["classic"] == list("0123456789")


def test_a_model_of_other_classes_reads_the_image_as_one_shape(lab):
    registry.save_new(always(1, ["circle", "星 shape", "=1+1"]), "shapes")
    reply = lab.post("/predict?model=shapes", data=png("42")).json
    assert (reply["status"], reply["text"], reply["prediction"]) == ("ok", "星 shape", 1)
    assert reply["probabilities"] == pytest.approx([0, 1, 0], abs=0.001)
    assert [each["character"] for each in reply["digits"]] == ["星 shape"]


def test_a_dangling_link_is_no_model(lab, home):
    (home / "models").mkdir(parents=True)
    (home / "models/gone.npz").symlink_to(home / "nowhere.npz")
    assert lab.post("/predict?model=gone", data=SEVEN).status_code == 404
    assert [model["name"] for model in lab.get("/models").json["models"]] == ["cnn", "classic"]
    assert lab.get("/lab/models").status_code == 200


def assert_same_answer(found, alone):
    assert all(found.get(key) == alone.get(key) for key in ("text", "status", "error"))
    for one, other in zip(found.get("digits", []), alone.get("digits", []), strict=True):
        np.testing.assert_allclose(one["probabilities"], other["probabilities"], atol=1e-4)


def test_a_batch_answers_in_order_and_a_bad_image_fails_alone(client):
    images = [SEVEN, SEVEN[:99], png("3.14"), png("★"), b"text", png("20")]
    as_json = {"images": [*map(data_url, images), 5, {"pixels": PIXELS.tolist()}]}
    *results, wrong_type, pixels = client.post("/predict/batch", json=as_json).json["results"]
    assert ("error" in wrong_type, pixels["text"]) == (True, "7")
    as_files = client.post("/predict/batch", data={"file": list(map(upload, images))})
    for batch in (results, as_files.json["results"]):
        for image, result in zip(images, batch, strict=True):
            assert_same_answer(result, client.post("/predict", data=image).json)


def test_a_part_with_no_file_name_keeps_its_place_in_a_batch(client):
    padded = png("2") + bytes(600_000)  # Past what Flask allows a text field.
    body = form(
        ("file", "1.png", png("1")),
        ("note", None, b"no image"),
        ("file", None, padded),
        ("file", None, b"3.png"),
        ("scan", None, png("4")),
        ("image", "5.png", png("5")),
    )
    results = client.post("/predict/batch", **body).json["results"]
    assert [result.get("text") for result in results] == ["1", "2", None, "4", "5"]
    cut_short = body | {"data": body["data"][:-50]}
    assert "malformed" in client.post("/predict/batch", **cut_short).json["error"]


def test_answers_given_side_by_side_match_those_given_alone(client):
    def ask(image):
        return client.application.test_client().post("/predict", data=image).json

    images = [png(text) for text in ("1", "42", "★", "3.14", "9")]
    with ThreadPoolExecutor(8) as pool:
        for found, alone in zip(
            pool.map(ask, images * 20), list(map(ask, images)) * 20, strict=True
        ):
            assert_same_answer(found, alone)
