"""Requests that overlap are read in worker processes."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
import pytest

from nn.web import create_app
from nn.web import readers as module
from nn.web.readers import Readers
from tests.drawings import encode, on_white, png
from tests.server import eventually
from tests.web.test_predict import assert_same_answer

FILES = [png("7"), png("2027"), png("3.14"), png("7")[:200], b"%PDF"]


@pytest.fixture(scope="module")
def readers():
    """Readers with one worker that is ready, and with another request always under way."""
    readers = Readers(1)
    readers.requests += 1
    eventually(readers.warmed_up)
    yield readers
    readers.close()


@pytest.fixture
def app(readers):
    app = create_app()
    app.extensions["readers"] = readers
    return app


@pytest.fixture
def read_in_server(monkeypatch):
    """The images that the server has read itself. The worker has its own, unpatched function."""
    sources, read_batch = [], module.read_batch

    def record(batch, network):
        sources.extend(batch)
        return read_batch(batch, network)

    monkeypatch.setattr(module, "read_batch", record)
    return sources


def predict(app, file):
    response = app.test_client().post("/predict", data=file)
    return response.status_code, response.json


def test_each_request_gets_the_answer_that_it_would_get_alone(app, read_in_server):
    without_workers = create_app()
    alone = [predict(without_workers, file) for file in FILES]
    read_in_server.clear()
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda file: predict(app, file), FILES * 10))
    for (status, reply), (lone_status, lone_reply) in zip(together, alone * 10, strict=True):
        assert (status, reply.keys()) == (lone_status, lone_reply.keys())
        assert_same_answer(reply, lone_reply)
    assert read_in_server == []


def test_requests_that_wait_for_a_worker_go_together_unless_their_models_differ(app, monkeypatch):
    readers, batches = app.extensions["readers"], []
    submit, go_on = readers.pool.submit, Event()
    monkeypatch.setattr(readers.pool, "submit", lambda *job: batches.append(job) or submit(*job))
    readers.senders.submit(go_on.wait)
    with ThreadPoolExecutor(4) as pool:
        asked = []
        for digit, model in zip("7254", ["cnn", "cnn", "cnn", "classic"], strict=True):
            post = app.test_client().post
            asked.append(pool.submit(post, f"/predict?model={model}", data=png(digit)))
            eventually(lambda: len(readers.waiting) == len(asked))
        go_on.set()
    assert [each.result().json["text"] for each in asked] == list("7254")
    assert [(len(sources), name) for _, sources, name in batches] == [(3, "cnn"), (1, "classic")]


def test_a_large_image_is_left_to_the_server(app, read_in_server):
    small, many_pixels = (encode(on_white("5").resize((side, side))) for side in (300, 900))
    many_bytes = small + bytes(module.MAX_SMALL_BYTES)
    assert len(many_pixels) < module.MAX_SMALL_BYTES
    for file in (small, many_pixels, many_bytes):
        assert predict(app, file)[1]["text"] == "5"
    assert read_in_server == [many_pixels, many_bytes]


def test_no_request_is_lost_with_a_worker(app, readers):
    worker = psutil.Process(readers.pool.call(os.getpid))
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda _: predict(app, FILES[1])[1]["text"], range(40))
        worker.kill()
        assert set(replies) == {"2027"}


def test_the_server_reads_alone_if_the_system_allows_no_worker(app, monkeypatch):
    def refuse(*args, **options):
        raise OSError(errno.EAGAIN, "Resource temporarily unavailable")

    monkeypatch.setattr("nn.speed.workers.ProcessPoolExecutor", refuse)
    app.extensions["readers"] = Readers(1)
    app.extensions["readers"].requests += 1
    assert predict(app, FILES[1])[1]["text"] == "2027"
