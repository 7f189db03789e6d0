"""Requests that overlap are read in worker processes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from nn.web import create_app
from nn.web.readers import Readers
from tests.drawings import encode, on_white, png
from tests.server import eventually

FILES = [png("7"), png("2027"), png("3.14"), png("7")[:200], b"%PDF"]


@pytest.fixture
def app():
    """With one worker, which is up, and with another request always under way."""
    app = create_app()
    readers = app.extensions["readers"] = Readers(1)
    readers.under_way.append(None)
    assert ask(app, FILES[0])[0] == 200
    (worker,) = eventually(lambda: readers.started)
    yield app
    worker.close()


def ask(app, file):
    response = app.test_client().post("/predict", data=file)
    return response.status_code, response.json


def test_each_request_gets_the_answer_that_it_would_get_alone(app, monkeypatch):
    alone = [ask(create_app(), file) for file in FILES]
    monkeypatch.delattr("nn.web.readers.reply_for")  # The server itself can now read nothing.
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda file: ask(app, file), FILES * 10)) == alone * 10


def test_a_large_image_is_left_to_the_server(app):
    assert ask(app, encode(on_white("5").resize((900, 900))))[1]["text"] == "5"


def test_no_request_is_lost_with_a_worker(app):
    (worker,) = app.extensions["readers"].started
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda _: ask(app, FILES[1])[1]["text"], range(40))
        worker.process.kill()
        assert set(replies) == {"2027"}
