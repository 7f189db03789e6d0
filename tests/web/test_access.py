import json
from contextlib import closing
from http.client import HTTPConnection

import pytest
import requests

from nn import Dense, Network, save
from nn.store import registry
from nn.web import create_app
from tests.drawings import png
from tests.server import SERVE, serving

FOREIGN = {
    "another host": {"environ_overrides": {"REMOTE_ADDR": "192.0.2.7"}},
    "a foreign Host": {"headers": {"Host": "localhost.example"}},
    "X-Forwarded-For": {"headers": {"X-Forwarded-For": "127.0.0.1"}},
    "Forwarded": {"headers": {"Forwarded": "for=192.0.2.7"}},
}
OTHER_SITES = [
    {"Origin": "https://site.example"},
    {"Origin": "http://localhost:9"},
    {"Origin": "null"},
    {"Sec-Fetch-Site": "cross-site"},
]


def names(client, **options):
    return [model["name"] for model in client.get("/models", **options).json["models"]]


@pytest.mark.parametrize("host", ["localhost:5000", "127.0.0.1", "[::1]:5000"])
def test_the_person_at_this_machine_is_let_in(host, serve):
    assert (
        serve()
        .test_client()
        .get("/lab/runs", headers={"Host": host, "Origin": f"http://{host}"})
        .status_code
        == 200
    )


@pytest.mark.parametrize("who", FOREIGN)
def test_nobody_else_is_and_they_see_none_of_the_users_models(who, serve):
    lab = serve().test_client()
    registry.save_new(Network([Dense(10)]), "private")
    assert lab.post("/lab/runs", json={"recipe": "quick"}, **FOREIGN[who]).status_code == 403
    assert lab.post("/predict?model=private", data=png("1"), **FOREIGN[who]).status_code == 404
    assert names(lab, **FOREIGN[who]) == ["cnn", "classic"]
    assert names(lab) == ["cnn", "classic", "private"]


@pytest.mark.parametrize("headers", OTHER_SITES)
def test_another_sites_page_is_always_refused(headers, monkeypatch):
    monkeypatch.setenv("DIGITLAB_LAB", "1")
    client = create_app().test_client()
    assert client.get("/lab/runs", **FOREIGN["another host"]).status_code == 200
    assert client.post("/lab/data", headers=headers).status_code == 403


def test_a_link_from_another_site_still_opens_the_lab_page(serve):
    assert (
        b"view-train"
        in serve().test_client().get("/", headers={"Sec-Fetch-Site": "cross-site"}).data
    )


def test_the_lab_is_off_on_a_public_address_or_on_request(monkeypatch):
    public = create_app("0.0.0.0").test_client()
    monkeypatch.setenv("DIGITLAB_LAB", "0")
    for client in (public, create_app("127.0.0.1").test_client()):
        assert client.get("/lab/runs").status_code == 403
        assert b"view-train" not in client.get("/").data


def test_the_operator_names_further_models(tmp_path, monkeypatch):
    save(Network([Dense(10)]), tmp_path / "house.npz")
    monkeypatch.setenv("DIGITLAB_MODELS", str(tmp_path / "house.npz"))
    assert names(create_app().test_client()) == ["cnn", "classic", "house"]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (SERVE, 200),
        (("flask", "run", "--port", "{port}"), 200),
        (("gunicorn", "--workers", "2", "--bind", "127.0.0.1:{port}", "app:app"), 403),
    ],
)
def test_real_servers(command, status):
    with serving(command) as (url, _):
        assert 'id="canvas"' in requests.get(url).text
        assert requests.post(f"{url}/predict", png("5")).json()["text"] == "5"
        assert requests.get(f"{url}/lab/runs").status_code == status
        assert (
            requests.get(f"{url}/lab/runs", headers={"X-Forwarded-For": "::1"}).status_code == 403
        )


def test_a_huge_body_is_refused_in_json_before_it_is_sent():
    with serving() as (url, _), closing(HTTPConnection(url.removeprefix("http://"))) as connection:
        connection.request("POST", "/predict", headers={"Content-Length": str(2**31)})
        response = connection.getresponse()
        assert (response.status, "64 MB" in json.load(response)["error"]) == (413, True)


def test_stopping_the_server_in_the_middle_of_a_run_ends_it():
    with serving() as (url, process):
        order = {"recipe": "quick", "settings": {"epochs": 100}}
        assert requests.post(f"{url}/lab/runs", json=order).ok
        process.terminate()
        assert process.wait(60) == 0
