import numpy as np
import pytest


@pytest.fixture
def few(starter):
    return starter.subset(np.s_[:12])
