"""Many people, few workers: fair shares, shared runs, and processes that end."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
import requests

from nn import RECIPES, train
from nn.data import load
from nn.lab import checkpoints, jobs, trainee
from nn.lab.pool import Pool
from nn.lab.record import Order
from nn.lab.scratch import scratch_folder
from nn.web.server import MAX_CONNECTIONS, allow_open_files
from tests.server import SERVE, eventually, serving
from tests.web.test_lab import dense, ended, start

SMALL = {"layers": dense(16), "augmentation": {}}
ENDLESS = SMALL | {"epochs": 100, "batch_size": 1}


class Person:
    pass


@pytest.fixture
def app(serve, monkeypatch):
    """With one worker."""
    monkeypatch.setattr("nn.lab.scheduler.MAX_WORKERS", 1)
    return serve()


def guest(app):
    client = app.test_client()
    client.get("/")
    return client


def shown(client, run):
    return client.get(f"/lab/runs/{run}").json


def served_in_order(pool, costs):
    """Queues `(owner, CPU seconds)` behind a busy worker, then lets them all through."""
    order = []

    def ask(owner, seconds):
        with pool.worker_for(owner) as worker:
            order.append(owner)
            worker.cpu_seconds += seconds

    with ThreadPoolExecutor(len(costs)) as threads, pool.worker_for(Person()):
        for queued, cost in enumerate(costs, 1):
            threads.submit(ask, *cost)
            eventually(lambda queued=queued: len(pool.queue) == queued)
    return order


def test_long_turns_are_paid_for_by_their_owner_alone():
    heavy, light = Person(), Person()
    order = served_in_order(Pool(1), [(heavy, 3.5)] * 2 + [(light, 1)] * 5)
    assert order == [heavy, light, light, light, light, heavy, light]


def test_a_newcomer_has_saved_up_no_time():
    pool, early, late = Pool(1), Person(), Person()
    served_in_order(pool, [(early, 1)] * 9)
    assert served_in_order(pool, [(late, 1)] * 4 + [(early, 1)]).index(early) == 2


def test_a_run_waits_only_for_other_people_and_says_so(app):
    ada, bo = guest(app), guest(app)
    with app.extensions["lab"].scheduler.turns.worker_for(Person()):
        for seed in range(6):
            start(ada, seed=seed, **ENDLESS)
        run = start(bo, **SMALL)
        eventually(lambda: shown(bo, run)["waiting"])
        assert (shown(bo, run)["state"], shown(bo, run)["step"]) == ("running", 0)
    assert (ended(bo, run)["state"], shown(bo, run)["waiting"]) == ("done", False)
    assert {each["state"] for each in ada.get("/lab/runs").json["runs"]} == {"running"}


def test_identical_runs_share_their_training_and_nothing_else(app):
    people = [guest(app) for _ in range(4)]
    with app.extensions["lab"].scheduler.turns.worker_for(Person()):
        runs = [start(each, seed=int(each is people[3]), **SMALL) for each in people]
        people[0].post(f"/lab/runs/{runs[0]}/pause")
    second, third, other = (ended(*pair) for pair in list(zip(people, runs, strict=True))[1:])
    assert second["losses"] == third["losses"]  # with their clocks
    assert second["losses"][-1][3] != other["losses"][-1][3]
    assert people[0].post(f"/lab/runs/{runs[0]}/step").json["step"] == 1
    people[0].post(f"/lab/runs/{runs[0]}/resume")
    assert ended(people[0], runs[0])["losses"][-1][3] == second["losses"][-1][3]


def test_a_shared_race_outlives_whoever_began_it(app):
    ada, bo = guest(app), guest(app)
    with app.extensions["lab"].scheduler.turns.worker_for(Person()):
        hers, his = (
            each.post("/lab/experiments/initialisation").json["runs"] for each in (ada, bo)
        )
        for run in hers:
            ada.delete(f"/lab/runs/{run['id']}")
    assert [ended(bo, run["id"])["state"] for run in his] == ["done", "done"]


def test_a_worker_that_dies_fails_one_run(app):
    lab, (worker,) = guest(app), app.extensions["lab"].scheduler.turns.workers
    runs = [start(lab, seed=seed, **ENDLESS) for seed in range(2)]
    eventually(lambda: all(shown(lab, run)["step"] for run in runs))
    psutil.Process(worker.call(os.getpid)).kill()
    eventually(lambda: "failed" in [shown(lab, run)["state"] for run in runs])
    failed, other = sorted((shown(lab, run) for run in runs), key=lambda run: run["state"])
    assert "ended unexpectedly" in failed["error"]
    eventually(lambda: shown(lab, other["id"])["step"] > other["step"])
    assert shown(lab, other["id"])["state"] == "running"


def test_removing_a_run_removes_its_files(lab):
    before = set(scratch_folder().iterdir())
    run = ended(lab, start(lab, **SMALL))["id"]
    eventually(lambda: len(set(scratch_folder().iterdir()) - before) == 1)
    lab.delete(f"/lab/runs/{run}")
    assert set(scratch_folder().iterdir()) <= before


def test_large_networks_fill_a_workspace_sooner(lab):
    for _ in range(6):
        lab.post(f"/lab/runs/{start(lab, layers=dense(2500))}/stop")
    asked = {"recipe": "classic"}
    assert "save or remove a run" in lab.post("/lab/runs", json=asked).json["error"]


def test_synthesised_handwriting_trains_as_it_does_anywhere_else(tmp_path, monkeypatch):
    data = load("starter").subset(np.s_[:60])
    for module in (trainee, jobs):
        monkeypatch.setattr(module, "split", lambda _: (data, data))
    monkeypatch.setattr(trainee, "validation", lambda *_: data)
    recipe = RECIPES["classic"].replace(layers=dense(16), epochs=1, real_handwriting=True)
    extra, checkpoint, before = tmp_path / "extra", tmp_path / "checkpoint", None
    jobs.synthesise("starter", 10, recipe.seed, extra)
    order = Order(recipe, "starter")
    while not jobs.take_turn(order, jobs.Files(before, checkpoint, extra), 0).ending:
        before = checkpoint
    network = recipe.build()
    list(train(network, data, recipe=recipe))
    assert np.array_equal(checkpoints.network_in(checkpoint)[0].vector, network.vector)


SERVERS = {
    "serve": SERVE,
    "flask": ("flask", "run", "--port", "{port}"),
    "gunicorn": ("gunicorn", "--threads", "8", "--bind", "127.0.0.1:{port}", "app:app"),
}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("server", "ending"),
    [("serve", "terminate"), ("serve", "kill"), ("flask", "terminate"), ("gunicorn", "terminate")],
)
def test_workers_come_with_the_first_run_and_go_with_the_server(server, ending, tmp_path):
    if server == "gunicorn" and os.name == "nt":
        pytest.skip("gunicorn does not run on Windows")
    (scratch := tmp_path / "scratch").mkdir()
    with (
        serving(SERVERS[server], DIGITLAB_LAB="1", TMPDIR=str(scratch)) as (url, process),
        requests.Session() as browser,
    ):
        browser.headers["Connection"] = "close"
        for path in ("/", "/lab/runs", "/lab/mistakes?model=classic"):
            assert browser.get(url + path).ok
        parent = psutil.Process(process.pid)
        assert len(parent.children(recursive=True)) == (server == "gunicorn")
        run = browser.post(f"{url}/lab/runs", json={"recipe": "classic", "settings": ENDLESS})
        eventually(lambda: browser.get(f"{url}/lab/runs/{run.json()['id']}").json()["step"])
        family = parent.children(recursive=True)
        assert len(family) > (server == "gunicorn")
        getattr(process, ending)()
        eventually(lambda: all(map(has_ended, [parent, *family])))
    assert not list(scratch.glob("digitlab*"))


def test_stalled_uploads_hold_up_nobody():
    allow_open_files(4 * MAX_CONNECTIONS)
    with serving() as (url, _), ExitStack() as stalled:
        for _ in range(MAX_CONNECTIONS + 20):
            upload = socket.create_connection(("127.0.0.1", urlsplit(url).port))
            stalled.enter_context(upload)
            upload.sendall(b"POST /predict HTTP/1.1\r\nContent-Length: 9000000\r\n\r\nhalf")
        assert requests.get(f"{url}/healthz", timeout=60).ok
