import base64
import io
import json
import mimetypes
import time
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from nn.errors import DigitlabError
from nn.pictures.formats import FORMATS
from nn.store import registry
from nn.web import create_app, turns
from tests.drawings import data_url, encode, on_white, png
from tests.stubborn import always

SEVEN = png("7")
PIXELS = np.asarray(on_white("7", scale=0.2, pen=2, margin=4).resize((28, 28)))


def upload(data):
    return io.BytesIO(data), "digit.png"


def form(*parts):
    """A multipart body of (field, file name or None, content)."""
    body = b""
    for field, name, content in parts:
        named = f'; filename="{name}"' if name else ""
        head = f'--edge\r\nContent-Disposition: form-data; name="{field}"{named}\r\n\r\n'
        body += head.encode() + content + b"\r\n"
    return {"data": body + b"--edge--\r\n", "content_type": "multipart/form-data; boundary=edge"}


def chunked(data):
    """As `flask run` and gunicorn hand on a body of unknown length."""
    return {
        "data": data,
        "headers": {"Transfer-Encoding": "chunked"},
        "environ_overrides": {"wsgi.input_terminated": True},
    }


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
        (json.dumps({"image": data_url(b"%PDF-1.7")}), 415, "PNG, JPEG, WebP"),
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


def test_a_chunked_body_is_read_up_to_the_limit_and_refused_past_it(monkeypatch):
    monkeypatch.setattr(turns, "MOST_BODY_BYTES", len(SEVEN))
    client = create_app().test_client()
    assert client.post("/predict", **chunked(SEVEN)).json["text"] == "7"
    assert client.post("/predict", **chunked(SEVEN + bytes(9))).status_code == 413


def test_few_images_are_read_at_once_however_many_arrive(client, monkeypatch):
    reading, counts = [], []

    def slowly(_):
        reading.append(None)
        counts.append(len(reading))
        time.sleep(0.01)
        reading.pop()
        raise DigitlabError("Seen.")

    def ask(path):
        other = client.application.test_client()
        return other.post(path, **form(("file", "7.png", SEVEN))).text

    monkeypatch.setattr("nn.pictures.formats.open_image", slowly)
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(ask, ["/predict", "/predict/batch", "/inspect"] * 8))
    assert all("Seen." in reply for reply in replies)
    assert max(counts) <= turns.READINGS_AT_ONCE


def test_a_large_body_waits_for_room_and_a_small_one_does_not(client):
    def ask(data):
        return client.application.test_client().post("/predict", data=data).status_code

    with ThreadPoolExecutor() as pool:
        with turns.BODY_MEGABYTES.taking(63):
            assert ask(bytes(2**20)) == 415  # It gives its megabyte back, though it fails.
            assert ask(SEVEN + bytes(2**20)) == 200
            large = pool.submit(ask, SEVEN + bytes(2 * 2**20))
            assert (ask(SEVEN), wait([large], 0.2).done) == (200, set())
        assert large.result() == 200


def test_running_out_of_memory_is_the_servers_fault(client, monkeypatch):
    def exhausted(_):
        raise MemoryError

    monkeypatch.setattr("nn.pictures.formats.open_image", exhausted)
    response = client.post("/predict", data=SEVEN)
    assert (response.status_code, "memory" in response.json["error"]) == (503, True)


def test_a_batch_has_a_limit(client):
    response = client.post("/predict/batch", json={"images": [""] * 257})
    assert response.status_code == 413
    assert "256" in response.json["error"]


def test_answers_given_side_by_side_match_those_given_alone(client):
    def ask(image):
        return client.application.test_client().post("/predict", data=image).json

    images = [png(text) for text in ("1", "42", "★", "3.14", "9")]
    with ThreadPoolExecutor(8) as pool:
        for found, alone in zip(
            pool.map(ask, images * 20), list(map(ask, images)) * 20, strict=True
        ):
            assert_same_answer(found, alone)


def test_no_other_origin_is_allowed_unless_the_operator_names_it(client, monkeypatch):
    def allowed(client, path, origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return client.options(path, headers=headers).headers.get("Access-Control-Allow-Origin")

    assert allowed(client, "/predict", "https://a.example") is None
    monkeypatch.setenv("DIGITLAB_ORIGINS", "https://a.example, https://b.example")
    opened = create_app("127.0.0.1").test_client()
    assert allowed(opened, "/predict/batch", "https://a.example") == "https://a.example"
    assert allowed(opened, "/predict", "https://a.example.org") is None
    assert allowed(opened, "/lab/runs", "https://a.example") is None


@pytest.mark.parametrize(
    ("setting", "origin"),
    [
        ("HTTP://A.Example:80/", "http://a.example"),
        ("https://a.example:443/app", "https://a.example"),
        ("https://a.example:80", "https://a.example:80"),
        ("http://[::1]:8080", "http://[::1]:8080"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_an_origin_is_allowed_however_the_operator_writes_it(setting, origin, monkeypatch):
    monkeypatch.setenv("DIGITLAB_ORIGINS", setting)
    response = create_app().test_client().post("/predict", headers={"Origin": origin})
    assert response.headers["Access-Control-Allow-Origin"] == origin


def test_an_origin_that_could_never_match_is_refused(monkeypatch):
    monkeypatch.setenv("DIGITLAB_ORIGINS", "a.example")
    with pytest.raises(DigitlabError, match="needs a scheme"):
        create_app()


def test_scripts_are_javascript_whatever_the_system_says():
    mimetypes.add_type("text/plain", ".js")
    with create_app().test_client().get("/static/js/main.js") as response:
        assert response.mimetype == "text/javascript"


def test_the_page_has_a_strict_policy(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def assert_sound(response):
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
    assert_sound(client.post(path, data=json.dumps(body), content_type="application/json"))


@given(
    st.sampled_from(FORMATS),
    st.integers(0, 400),
    st.binary(min_size=1, max_size=4),
)
def test_no_corrupted_image_breaks_the_server(client, kind, place, noise):
    good = encode(Image.fromarray(PIXELS), kind)
    assert_sound(client.post("/predict", data=good[:place] + noise + good[place + len(noise) :]))


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=60)), st.integers(1, 6))
def test_every_valid_image_gets_an_answer(client, pixels, zoom):
    image = Image.fromarray(pixels.repeat(zoom, 0).repeat(zoom, 1))
    response = client.post("/inspect", data=encode(image))
    assert response.status_code == 200
    assert_sound(response)
