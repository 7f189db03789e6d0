"""The key, guests, and what keeps one browser's things from another."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from threading import Thread

import pytest
import requests
from werkzeug import Request, Response
from werkzeug.serving import make_server

from nn import Dense, Network
from nn.store import registry
from nn.web import create_app
from tests.drawings import data_url, png
from tests.server import ROOT, SERVE, free_port, key, owner, serving, with_key
from tests.web.lab_helpers import (
    ELSEWHERE,
    MODEL,
    browser,
    get_run,
    keep_example,
    own_models,
    start_tiny_run,
    upload,
    wait_for_end,
)
from tests.web.lab_helpers import shared_workers as shared_workers


def assert_private(holder, other):
    """Give `holder` one thing of each kind, and have `other` try every route to them."""
    model, example = (
        upload(holder, MODEL, "secret.npz").json["name"],
        keep_example(holder).json["id"],
    )
    run, own_example = start_tiny_run(holder), keep_example(other, 100).json["id"]
    assert [each["id"] for each in other.get("/lab/examples").json["examples"]] == [own_example]
    assert other.get("/lab/runs").json["runs"] == own_models(other) == []
    assert model not in other.get("/models").text
    tries = [
        other.get(f"/lab/models/{model}/file"),
        other.delete(f"/lab/models/{model}"),
        other.delete(f"/lab/examples/{example}"),
        other.post(f"/lab/examples/{example}/restore"),
        other.post("/lab/models", json={"run": run, "name": "stolen"}),
        other.get(f"/lab/runs/{run}"),
        other.delete(f"/lab/runs/{run}"),
        *(other.post(f"/lab/runs/{run}/{verb}") for verb in ("pause", "resume", "stop", "step")),
    ]
    for name in (model, f"run:{run}"):
        tries += [other.get(f"/lab/mistakes?model={name}"), other.post(f"/lab/teach?model={name}")]
        for part in ("model", "map", "robustness", "pruning"):
            tries.append(other.get(f"/lab/explore/{part}?model={name}"))
        for part in ("map", "robustness", "pruning", "fool", "images"):
            tries.append(other.post(f"/lab/explore/{part}?model={name}"))
        for route in ("/predict", "/predict/batch", "/inspect"):
            tries.append(other.post(f"{route}?model={name}", data=png("1")))
        assert holder.post(f"/predict?model={name}", data=png("1")).status_code == 200
    assert {reply.status_code for reply in tries} == {404}


def test_a_guests_things_are_theirs_alone(serve):
    app = serve()
    assert_private(browser(app), browser(app))
    assert_private(browser(app), with_key(app))


def test_digitlab_lab_1_makes_guests_who_have_nothing_of_the_owners(serve, monkeypatch):
    monkeypatch.setenv("DIGITLAB_LAB", "1")
    app = serve(host=None)
    assert_private(with_key(app), browser(app))


def test_the_key_leaves_the_address_and_lasts_across_a_restart(serve, home):
    client = serve().test_client()
    reply = client.get(f"/?view=train&key={key()}&lang=es")
    assert (reply.status_code, reply.location) == (303, "/?view=train&lang=es")
    assert re.search("HttpOnly.*SameSite=Lax", "".join(reply.headers.getlist("Set-Cookie")))
    assert key() not in str(reply.headers) + client.get("/").text
    assert os.name == "nt" or (home / "key").stat().st_mode & 0o777 == 0o600
    registry.save_new(Network([Dense(10)]), "mine")
    client.application = serve()
    assert own_models(client) == ["mine"]


@pytest.mark.parametrize("wrong", ["", "0" * 48, "ñ"])
def test_a_wrong_key_says_so_and_opens_nothing(wrong, serve, home):
    home.mkdir()
    (home / "key").write_text("")  # as a crash might leave it
    client = serve().test_client()
    registry.save_new(Network([Dense(10)]), "mine")
    reply = client.get("/", query_string={"key": wrong})
    assert (reply.status_code, "s key. Open" in reply.text, own_models(client)) == (403, True, [])


def test_the_key_works_from_anywhere_unless_the_lab_is_off(serve, monkeypatch):
    app = serve("0.0.0.0")  # A test client binds nothing.
    assert browser(app, f"/?key={key()}", ELSEWHERE).get("/lab/runs").status_code == 200
    assert browser(app, "/", ELSEWHERE).get("/lab/runs").status_code == 403
    monkeypatch.setenv("DIGITLAB_LAB", "0")
    assert with_key(serve()).get("/lab/runs").status_code == 403


def test_a_folder_that_cannot_be_written_still_serves(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("DIGITLAB_HOME", str(tmp_path / "file/home"))
    assert browser(create_app("127.0.0.1")).get("/lab/runs").status_code == 200


def test_what_a_guest_saved_comes_along_with_the_key(serve, home):
    guest = browser(serve())
    before = registry.save_new(Network([Dense(10)]), "mine").read_bytes()
    upload(guest, MODEL, "mine.npz")
    example = keep_example(guest).json["id"]
    guest.application = serve()  # even after a restart
    guest.get(f"/?key={key()}")
    assert own_models(guest) == ["mine-1", "mine"]
    assert (home / "models/mine.npz").read_bytes() == before
    assert [each["id"] for each in guest.get("/lab/examples").json["examples"]] == [example]
    assert not list((home / "guests").iterdir())


def test_a_run_knows_the_new_name_of_a_model_that_came_along_with_the_key(serve):
    guest = browser(serve())
    registry.save_new(Network([Dense(10)]), "mine")
    run = wait_for_end(guest, start_tiny_run(guest))["id"]
    guest.post("/lab/models", json={"run": run, "name": "mine"})
    guest.get(f"/?key={key()}")
    assert get_run(guest, run)["saved_as"] == "mine-1"


def test_a_models_header_counts_against_the_quota(serve, monkeypatch, tmp_path):
    monkeypatch.setattr("nn.lab.lab.MAX_BYTES", 60_000)
    guest, network = browser(serve()), Network([Dense(10)])
    network.about["data"] = "x" * 40_000
    assert network.vector.nbytes < 60_000
    file = registry.save_new(network, "wordy", tmp_path)
    assert upload(guest, file.read_bytes(), "wordy.npz").status_code == 413


def test_a_full_workspace_refuses_and_drops_nothing(serve):
    app = serve()
    guest = browser(app)
    upload(guest, MODEL, "first.npz")
    (workspace,) = app.extensions["lab"].guests.workspaces.values()
    workspace.max_bytes = workspace.used_bytes() + 100
    for reply in (upload(guest, MODEL, "second.npz"), keep_example(guest)):
        assert (reply.status_code, "delete a model" in reply.json["error"]) == (413, True)
    assert own_models(guest) == ["first"]
    guest.delete("/lab/models/first")
    assert keep_example(guest).status_code == 200


def test_only_a_guest_with_nothing_saved_gives_up_their_place(serve, monkeypatch):
    monkeypatch.setattr("nn.lab.workspace.MAX_GUESTS", 2)
    monkeypatch.setattr("nn.lab.workspace.IDLE_SECONDS_WITHOUT_RUNS", -1)
    app = serve()
    onlooker, first, second, late = (browser(app) for _ in range(4))
    assert own_models(onlooker) == []
    kept = [keep_example(guest).json["id"] for guest in (first, second)]
    assert "is full" in keep_example(late).json["error"]
    second.delete(f"/lab/examples/{kept[1]}")
    assert keep_example(late).status_code == 200
    assert len(first.get("/lab/examples").json["examples"]) == 1


@contextmanager
def bare_proxy(upstream):
    """Run a proxy like nginx with only `proxy_pass`, which changes Host and adds no header."""

    @Request.application
    def forward(request):
        headers = {name: value for name, value in request.headers if name != "Host"}
        connection = HTTPConnection(upstream.removeprefix("http://"))
        connection.request(request.method, request.full_path, request.get_data(), headers)
        reply = connection.getresponse()
        response = Response(reply.read(), reply.status, reply.getheaders())
        connection.close()
        return response

    server = make_server("127.0.0.1", 0, forward)
    Thread(target=server.serve_forever).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


def test_a_bare_proxys_visitor_can_read_with_the_owners_model_and_no_more(home):
    path = registry.save_new(Network([Dense(10)]), "mine")
    with serving() as (url, _), bare_proxy(url) as proxy, requests.Session() as visitor:
        drawing = {"image": data_url(png("7")), "label": 7}
        example = owner(url).post(f"{url}/lab/examples", json=drawing).json()["id"]
        page = visitor.get(proxy)
        assert key() not in page.text + str(page.headers)
        assert "view-class" not in page.text
        for asker in (requests, visitor):  # without a cookie, and with one
            assert asker.get(f"{proxy}/lab/examples").json()["examples"] == []
            assert '"mine"' not in asker.get(f"{proxy}/lab/models").text
            assert asker.post(f"{proxy}/predict?model=mine", png("7")).ok
            refused = [
                asker.get(f"{proxy}/lab/models/mine/file"),
                asker.delete(f"{proxy}/lab/models/mine"),
                asker.delete(f"{proxy}/lab/examples/{example}"),
                asker.post(f"{proxy}/lab/teach?model=mine"),  # It would save a copy.
                asker.post(f"{proxy}/inspect?model=mine", png("7")),  # It shows weights.
            ]
            assert {reply.status_code for reply in refused} == {404}
            assert asker.get(f"{proxy}/lab/class").status_code == 403
    assert path.exists()
    assert (home / f"examples/7/{example}.png").exists()


@pytest.mark.parametrize("command", [SERVE, ("flask", "run", "--port", "{port}")])
def test_the_link_is_printed(command):
    port = free_port()
    arguments = [sys.executable, "-m", *(word.format(port=port) for word in command)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(arguments, cwd=ROOT, **pipes) as process:
        line = next(line for line in process.stdout if "key=" in line)
        process.terminate()
    assert line.split()[-1] == f"http://127.0.0.1:{port}/?key={key()}"
