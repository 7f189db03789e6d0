"""The browser's side of the Code view, run here in ordinary Python."""

import base64
import io
import json
import shutil

import numpy as np
import pytest

from nn.data.mnist import STARTER
from nn.exercises.browser import Session
from nn.exercises.network import Network
from nn.exercises.program import EXERCISES
from nn.exercises.texts import SOLUTION, stub_file
from nn.store import modelfile
from tests.exercises.files import file_with

SETTINGS = {"hidden": 16, "batch_size": 50, "rate": 1}
WITH_RELU = file_with(sigmoid="return np.maximum(z, 0)").replace("H * (1 - H)", "(H > 0)")


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    for path in SOLUTION, STARTER:
        shutil.copy(path, folder)
    reports = []
    session = Session(str(folder), reports.append)
    session.reports = reports
    return session


@pytest.fixture
def pixels(session):
    return session.sample.test_images[0].ravel().tolist()


def ask(session, action, **parameters):
    """Return the value that the page would get, or the template of the mistake."""
    text = session.handle(json.dumps({"action": action, **parameters}))
    reply = json.loads(text, parse_constant=pytest.fail)  # JavaScript cannot read NaN.
    return reply["value"] if "value" in reply else reply["mistake"]["message"]["template"]


def train(session, source, **settings):
    ask(session, "start_training", source=source, **SETTINGS | settings)
    return ask(session, "advance")["stage"]


@pytest.mark.parametrize("name", EXERCISES)
def test_each_exercise_has_a_figure_that_shows_the_students_own_function(session, pixels, name):
    def figure(source):
        return ask(session, "figure", source=source, name=name, pixels=pixels, label=3)

    assert figure(file_with())
    assert figure(file_with(**{name: "return np.nan"})) != figure(file_with())
    assert figure(file_with(**{name: "return 1 / 0"})) == []


def test_a_trained_network_reads_and_becomes_a_model_with_the_same_answers(session, pixels, client):
    session.reports.clear()
    epoch = train(session, file_with())
    curve = [json.loads(point) for point in session.reports]
    assert [round(at, 2) for at, _ in curve] == [tenth / 10 for tenth in range(11)]
    assert curve[-1][1] < curve[0][1] / 2
    assert epoch["accuracy"] > 0.8

    network = {"source": file_with(), "weights": epoch["weights"]}
    probabilities = ask(session, "read", pixels=pixels, **network)
    body = base64.b64decode(ask(session, "export", **network))
    model = modelfile.read_upload(io.BytesIO(client.post("/code/model", data=body).data), "model")
    assert model.reads_digits
    assert np.allclose(model.predict(session.sample.test_images[:1])[0], probabilities, atol=1e-5)
    assert client.post("/code/model", data=body[:-1]).status_code == 400
    assert client.post("/code/model", data=b"\xff" * len(body)).status_code == 400


def test_a_changed_network_still_reads_but_says_why_it_cannot_be_saved(session, pixels):
    epoch = train(session, WITH_RELU, rate=0.3)
    network = {"source": WITH_RELU, "weights": epoch["weights"]}
    assert epoch["accuracy"] > 0.8
    assert sum(ask(session, "read", pixels=pixels, **network)) == pytest.approx(1)
    assert "computes something else" in ask(session, "export", **network)


def test_a_network_with_more_layers_says_why_it_cannot_be_saved(session):
    weights = Network(None, [np.zeros((3, 784)), np.zeros(3)] * 3).to_text()
    assert "one hidden layer" in ask(session, "export", source=file_with(), weights=weights)


def test_a_training_that_blows_up_reports_no_loss(session):
    source = file_with(step_downhill="parameters[3] += np.inf")
    assert train(session, source, batch_size=500)["loss"] is None


def test_training_names_what_is_missing(session):
    assert "First write" in ask(session, "start_training", source=stub_file("en"), **SETTINGS)


def test_both_racers_get_the_same_time_and_learn(session):
    ask(session, "start_race", source=file_with(), hidden=16, seconds=0.01)
    start = standings = ask(session, "advance")["stage"]
    laps = 0
    while min(racer["images"] for racer in standings) < 2000:
        standings, laps = ask(session, "advance")["stage"], laps + 1
    assert start[0] == start[1]
    assert all(racer["seconds"] >= laps * 0.01 and racer["accuracy"] > 0.5 for racer in standings)
