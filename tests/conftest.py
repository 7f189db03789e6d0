import os

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from nn.data import load
from nn.engine.layers import Conv, Dense, ReLU
from nn.model.network import Network
from nn.store import registry
from nn.web import create_app
from tests.server import with_key

# The tests run side by side, so BLAS's own threads would only compete with them for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for the processes that the tests start
threadpool_limits(1)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has an empty user folder, and none of this machine's settings."""
    for name in [name for name in os.environ if name.startswith("DIGITLAB_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DIGITLAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def starter():
    return load("starter")


@pytest.fixture(scope="session")
def starter_test():
    return load("starter", part="test")


@pytest.fixture
def shapes_model():
    """An untrained model named "shapes" in the user's folder, as unlike ours as can be."""
    layers = [Conv(4, (3, 5), stride=2), ReLU(), Dense(3)]
    network = Network(layers, size=(20, 32), classes=["circle", "square", "star"])
    return registry.save_new(network, "shapes")


@pytest.fixture
def client():
    """The app as gunicorn would run it: with the lab off."""
    return create_app().test_client()


@pytest.fixture
def serve():
    """Return a function that makes the app as `digitlab serve` does."""
    apps = []

    def make(host="127.0.0.1", **options):
        apps.append(create_app(host, **options))
        apps[-1].config["LISTENING"] = host, 5000
        return apps[-1]

    yield make
    for app in apps:
        if lab := app.extensions.get("lab"):
            lab.close()


@pytest.fixture
def lab(serve):
    """The owner's browser, which has been to the printed link."""
    return with_key(serve())
