"""Who may use the lab and the owner's models, and the key that decides it."""

import subprocess
import sys

import pytest

from nn import Dense, Network, save
from nn.store import registry
from nn.text.errors import DigitlabError
from nn.web import create_app
from tests.drawings import png
from tests.server import ROOT, key

OUTSIDERS = {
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


def model_names(client, **options):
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


@pytest.mark.parametrize("who", OUTSIDERS)
def test_an_outsider_gets_neither_the_lab_nor_the_owners_models(who, serve):
    lab = serve().test_client()
    registry.save_new(Network([Dense(10)]), "private")
    assert lab.post("/lab/runs", json={"recipe": "quick"}, **OUTSIDERS[who]).status_code == 403
    assert lab.post("/predict?model=private", data=png("1"), **OUTSIDERS[who]).status_code == 404
    assert model_names(lab, **OUTSIDERS[who]) == ["cnn", "classic"]
    assert model_names(lab) == ["cnn", "classic", "private"]


@pytest.mark.parametrize("headers", OTHER_SITES)
def test_another_sites_page_is_always_refused(headers, monkeypatch):
    monkeypatch.setenv("DIGITLAB_LAB", "1")
    client = create_app().test_client()
    assert client.get("/lab/runs", **OUTSIDERS["another host"]).status_code == 200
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
    assert model_names(create_app().test_client()) == ["cnn", "classic", "house"]


def test_a_host_name_may_hold_an_underscore(serve):
    client, host = serve().test_client(), {"Host": "teacher_pc:5000"}
    client.get("/", query_string={"key": key()}, headers=host)
    for origin, status in (("http://teacher_pc:5000", 200), ("http://other_pc:5000", 403)):
        assert client.get("/lab/runs", headers=host | {"Origin": origin}).status_code == status


def test_a_server_without_the_lab_does_not_load_it():
    program = (
        "import sys, nn.web\n"
        "client = nn.web.create_app().test_client()\n"
        "assert client.post('/predict', json={'pixels': [0] * 784}).status_code == 200\n"
        "assert client.get('/').status_code == 200\n"
        "assert client.get('/lab/runs').status_code == 403\n"
        "assert 'nn.lab' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


@pytest.mark.parametrize("damaged", [b"0123abc", bytes(48), b"\xff" + b"a" * 48])
def test_a_damaged_key_is_left_for_its_owner_to_restore(damaged, serve, home):
    home.mkdir()
    (home / "key").write_bytes(damaged)
    with pytest.raises(DigitlabError, match="is damaged. Restore it"):
        serve()
    assert (home / "key").read_bytes() == damaged


def test_a_key_that_notepad_saved_still_works(serve, home):
    home.mkdir()
    (home / "key").write_text("a" * 48 + "\r\n", "utf-8-sig")
    assert serve().config["SECRET_KEY"] == "a" * 48


def test_an_empty_key_is_replaced_with_a_warning(serve, home, caplog):
    home.mkdir()
    (home / "key").touch()
    assert serve().config["SECRET_KEY"] == key() != ""
    assert "Earlier links and cookies will not work" in caplog.text
