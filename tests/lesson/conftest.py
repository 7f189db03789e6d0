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


@pytest.fixture
def ask(digit):
    """A figure's numbers for a drawn 5, from a server that has no lab."""
    client = create_app().test_client()

    def reply(figure, **settings):
        response = client.post(f"/learn/{figure}", json=digit | settings)
        assert response.status_code == 200, response.json
        return response.json

    return reply
