"""The limits on what the server takes in, and on how much it does at once."""

import time
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest

from nn import Dense, Network
from nn.speed.concurrency import Cache, Limiter, size_in_bytes
from nn.text.errors import DigitlabError
from nn.web import create_app, resources
from tests.web.bodies import SEVEN, chunked, form


def test_a_chunked_body_is_read_up_to_the_limit_and_refused_past_it(monkeypatch):
    monkeypatch.setattr(resources, "MAX_BODY_BYTES", len(SEVEN))
    client = create_app().test_client()
    assert client.post("/predict", **chunked(SEVEN)).json["text"] == "7"
    assert client.post("/predict", **chunked(SEVEN + bytes(9))).status_code == 413


def test_a_batch_has_a_limit(client):
    response = client.post("/predict/batch", json={"images": [""] * 257})
    assert response.status_code == 413
    assert "256" in response.json["error"]


def test_few_images_are_read_at_once_however_many_arrive(client, monkeypatch):
    reading, counts = [], []

    def open_slowly(_):
        reading.append(None)
        counts.append(len(reading))
        time.sleep(0.01)
        reading.pop()
        raise DigitlabError("Seen.")

    def ask(path):
        other = client.application.test_client()
        return other.post(path, **form(("file", "7.png", SEVEN))).text

    monkeypatch.setattr("nn.pictures.formats.open_image", open_slowly)
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(ask, ["/predict", "/predict/batch", "/inspect"] * 8))
    assert all("Seen." in reply for reply in replies)
    assert max(counts) <= resources.CPU_SLOTS


def test_a_large_body_waits_for_room_and_a_small_one_does_not(client):
    def ask(data):
        return client.application.test_client().post("/predict", data=data).status_code

    with ThreadPoolExecutor() as pool:
        with client.application.extensions["resources"].body_megabytes.hold(63):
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


def test_a_limiter_lets_nothing_pass_at_once_and_too_much_run_alone():
    limiter = Limiter(2)

    def borrow(amount):
        with limiter.hold(amount):
            return amount

    with ThreadPoolExecutor() as pool:
        with limiter.hold():
            large = pool.submit(borrow, 5)
            assert (borrow(0), wait([large], 0.1).done) == (0, set())
        assert large.result() == 5


def test_threads_share_one_computation_and_old_results_make_room():
    cache, computed = Cache(max_bytes=250_000), []

    def ask(key):
        def compute():
            time.sleep(0.01)  # The other threads arrive meanwhile.
            computed.append(key)
            return key, np.zeros(100_000, np.uint8)

        return cache.get(key, compute)[0]

    with ThreadPoolExecutor(30) as pool:
        assert set(pool.map(ask, "a" * 30)) == {"a"}
    assert list(map(ask, "bca")) == ["b", "c", "a"]
    assert computed == ["a", "b", "c", "a"]


def test_a_cache_keeps_neither_an_error_nor_a_result_that_is_too_large():
    cache = Cache(max_bytes=1000)
    with pytest.raises(ZeroDivisionError):
        cache.get("key", lambda: 1 / 0)
    assert cache.get("key", lambda: bytes(2000)) == bytes(2000)
    assert cache.get("key", lambda: "small") == "small"


def test_a_networks_size_counts_its_weights_once_and_its_history_in_full():
    network = Network([Dense(100), Dense(10)])
    assert size_in_bytes(network) == pytest.approx(network.vector.nbytes, rel=0.05)
    network.about["history"] = [{} for _ in range(100_000)]
    assert size_in_bytes(network) > 5_000_000
