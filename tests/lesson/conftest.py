import numpy as np
import pytest

from nn.reading.single import as_input
from nn.web import create_app
from tests.drawings import png


@pytest.fixture(scope="package")
def digit():
    return {"pixels": as_input(png("5")).ravel().tolist(), "label": 5}


@pytest.fixture
def image(digit):
    return np.reshape(digit["pixels"], (28, 28)) / 255


@pytest.fixture(scope="package")
def client():
    """Share one app with the lab off, so that the lesson's small networks are trained once."""
    return create_app().test_client()


@pytest.fixture
def ask(client, digit):
    """Return a function that fetches a figure's numbers for a drawn 5."""

    def reply(figure, **settings):
        response = client.post(f"/learn/{figure}", json=digit | settings)
        assert response.status_code == 200, response.json
        return response.json

    return reply
