"""What the tests of the lab have in common."""

import io
from itertools import cycle
from pathlib import Path

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from nn.speed.workers import WorkerPool
from tests.server import eventually

FIXTURES = Path(__file__).parents[1] / "fixtures"
MODEL = (FIXTURES / "model-format-1.npz").read_bytes()
ELSEWHERE = "192.0.2.7"  # The test client only claims this address. Nothing is sent to it.
ONE_LAYER = [{"kind": "dense", "neurons": 10}]


class SharedWorker(WorkerPool):
    def stop(self):
        """Stay up for the next test, since starting a process takes longer than most tests."""


SHARED_WORKERS = [SharedWorker() for _ in range(3)]  # two for time slices, one for long jobs


@pytest.fixture(autouse=True)
def shared_workers(monkeypatch):
    """Let every app in a module that imports this fixture use the same worker processes."""
    workers = cycle(SHARED_WORKERS)
    monkeypatch.setattr("nn.lab.scheduler.MAX_WORKERS", 2)
    monkeypatch.setattr("nn.lab.scheduler.FairPool.warm_up", lambda *_: None)
    monkeypatch.setattr("nn.lab.scheduler.WorkerPool", lambda *_: next(workers))


def browser(app, link="/", address="127.0.0.1"):
    """Return a new visitor who has opened a link."""
    client = app.test_client()
    client.environ_base["REMOTE_ADDR"] = address
    client.get(link, follow_redirects=True)
    return client


def dense_layers(*neurons, activation="sigmoid"):
    hidden = [[{"kind": "dense", "neurons": count}, {"kind": activation}] for count in neurons]
    return sum(hidden, []) + ONE_LAYER


def start_run(client, recipe="classic", **settings):
    """Start a run of one epoch, and return its id."""
    form = {"recipe": recipe, "settings": {"epochs": 1} | settings}
    return client.post("/lab/runs", json=form).json["id"]


def start_tiny_run(client, **settings):
    return start_run(client, **{"layers": ONE_LAYER, "augmentation": {}} | settings)


def get_run(client, run):
    return client.get(f"/lab/runs/{run}").json


def wait_for_end(client, run):
    """Return the run once it is no longer running."""
    without_points = f"/lab/runs/{run}?losses=9999&accuracies=9999"
    eventually(lambda: client.get(without_points).json["state"] != "running")
    return get_run(client, run)


def upload(client, data, name):
    # Left to itself, the test client would spool a large file to disk and never close it.
    boundary, body = encode_multipart({"file": FileStorage(io.BytesIO(data), name)})
    content_type = f'multipart/form-data; boundary="{boundary}"'
    return client.post("/lab/models/upload", data=body, content_type=content_type)


def own_models(client):
    return [each["name"] for each in client.get("/lab/models").json["models"] if not each["fixed"]]


def keep_example(client, shade=255):
    return client.post("/lab/examples", json={"pixels": [shade] * 784, "label": 1})
