"""Many people and few workers: fair shares of time, and identical runs that train once."""

from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from unittest import mock

import numpy as np
import pytest

from nn import RECIPES, train
from nn.data import load
from nn.lab import trainer
from nn.lab.scheduler import FairPool
from tests.server import eventually
from tests.web.lab_helpers import browser, dense_layers, get_run, start_run, wait_for_end
from tests.web.lab_helpers import shared_workers as shared_workers

SMALL = {"layers": dense_layers(16), "augmentation": {}}
ENDLESS = SMALL | {"epochs": 100, "batch_size": 1}


class Person:
    pass


@pytest.fixture
def app(serve, monkeypatch):
    """An app with one worker."""
    monkeypatch.setattr("nn.lab.scheduler.MAX_WORKERS", 1)
    return serve()


def served_in_order(pool, costs):
    """Queue `(owner, seconds)` jobs behind a busy worker, and return who is served when."""
    order = []

    def ask(owner, seconds):
        with pool.borrow(owner):
            order.append(owner)
            clock.return_value += seconds

    with (
        mock.patch("nn.lab.scheduler.perf_counter", return_value=0) as clock,
        ThreadPoolExecutor(len(costs)) as threads,
        pool.borrow(Person()),
    ):
        for queued, cost in enumerate(costs, 1):
            threads.submit(ask, *cost)
            eventually(lambda queued=queued: len(pool.queue) == queued)
    return order


def test_long_time_slices_are_paid_for_by_their_owner_alone():
    heavy, light = Person(), Person()
    order = served_in_order(FairPool(1), [(heavy, 3.5)] * 2 + [(light, 1)] * 5)
    assert order == [heavy, light, light, light, light, heavy, light]


def test_a_newcomer_has_saved_up_no_time():
    pool, early, late = FairPool(1), Person(), Person()
    served_in_order(pool, [(early, 1)] * 9)
    assert served_in_order(pool, [(late, 1)] * 4 + [(early, 1)]).index(early) == 2


def test_a_run_waits_only_for_other_people_and_says_so(app):
    ada, bo = browser(app), browser(app)
    with app.extensions["lab"].scheduler.slices.borrow(Person()):
        for seed in range(6):
            start_run(ada, seed=seed, **ENDLESS)
        run = start_run(bo, **SMALL)
        eventually(lambda: get_run(bo, run)["waiting"])
        assert (get_run(bo, run)["state"], get_run(bo, run)["step"]) == ("running", 0)
    assert (wait_for_end(bo, run)["state"], get_run(bo, run)["waiting"]) == ("done", False)
    assert {each["state"] for each in ada.get("/lab/runs").json["runs"]} == {"running"}


def test_a_poll_waits_for_news_unless_the_run_is_waiting_or_paused(app, monkeypatch):
    monkeypatch.setattr("nn.lab.scheduler.MAX_SECONDS_TO_WAIT", None)
    ada = browser(app)
    with app.extensions["lab"].scheduler.slices.borrow(Person()):
        run = start_run(ada, **ENDLESS)
        eventually(lambda: get_run(ada, run)["waiting"])
        assert ada.get(f"/lab/runs/{run}?after=0").json["step"] == 0
    step = ada.get(f"/lab/runs/{run}?after=0").json["step"]
    assert ada.get(f"/lab/runs/{run}?after={step}").json["step"] > step > 0
    step = ada.post(f"/lab/runs/{run}/pause").json["step"]
    assert ada.get(f"/lab/runs/{run}?after={step}").json["step"] == step


def test_identical_runs_share_their_training_and_nothing_else(app):
    people = [browser(app) for _ in range(4)]
    with app.extensions["lab"].scheduler.slices.borrow(Person()):
        runs = [start_run(each, seed=int(each is people[3]), **SMALL) for each in people]
        people[0].post(f"/lab/runs/{runs[0]}/pause")
    second, third, other = (
        wait_for_end(*pair) for pair in list(zip(people, runs, strict=True))[1:]
    )
    assert second["losses"] == third["losses"]  # with their clocks
    assert second["losses"][-1][3] != other["losses"][-1][3]
    assert people[0].post(f"/lab/runs/{runs[0]}/step").json["step"] == 1
    people[0].post(f"/lab/runs/{runs[0]}/resume")
    assert wait_for_end(people[0], runs[0])["losses"][-1][3] == second["losses"][-1][3]


def test_a_shared_race_outlives_whoever_began_it(app):
    ada, bo = browser(app), browser(app)
    with app.extensions["lab"].scheduler.slices.borrow(Person()):
        hers, his = (
            each.post("/lab/experiments/initialisation").json["runs"] for each in (ada, bo)
        )
        for run in hers:
            ada.delete(f"/lab/runs/{run['id']}")
    assert [wait_for_end(bo, run["id"])["state"] for run in his] == ["done", "done"]


def test_large_networks_fill_a_workspace_sooner(lab):
    for _ in range(6):
        lab.post(f"/lab/runs/{start_run(lab, layers=dense_layers(2500))}/stop")
    asked = {"recipe": "classic"}
    assert "save or remove a run" in lab.post("/lab/runs", json=asked).json["error"]


def test_synthesised_handwriting_trains_as_it_does_anywhere_else(tmp_path, monkeypatch):
    data = load("starter").subset(np.s_[:60])
    monkeypatch.setattr(trainer, "load_split", lambda _: (data, data))
    monkeypatch.setattr(trainer, "load_validation", lambda *_: data)
    recipe = RECIPES["classic"].replace(layers=dense_layers(16), epochs=1, real_handwriting=True)
    checkpoint, handwriting = tmp_path / "checkpoint", tmp_path / "handwriting"
    trainer.synthesise_handwriting("starter", 10, recipe.seed, handwriting)
    request = trainer.RunRequest(recipe, "starter")
    files = trainer.SliceFiles(None, checkpoint, handwriting)
    threads = cycle([1, 1, 2])  # A change makes the next slice start from its checkpoint.
    while not trainer.train_time_slice(request, files, 0, next(threads)).outcome:
        files = files._replace(old_checkpoint=checkpoint)
    network = recipe.build()
    list(train(network, data, recipe=recipe))
    assert np.array_equal(trainer.load_network(checkpoint)[0].vector, network.vector)
