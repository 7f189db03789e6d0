"""Our morphology gives what scipy's does."""

import numpy as np
import pytest
from scipy import ndimage

from nn.reading import morphology


@pytest.mark.parametrize("name", ["dilation", "erosion", "closing", "opening"])
def test_any_window_gives_the_same_as_in_scipy(name):
    grey = np.random.default_rng(0).integers(256, size=(17, 30), dtype=np.uint8)
    for image in (grey, grey.T / 255, grey > 40):
        for window in [(1, 1), (2, 3), (1, 8), (9, 1), (13, 21), (40, 5)]:
            wanted = getattr(ndimage, f"grey_{name}")(image, window, mode="nearest")
            assert np.array_equal(getattr(morphology, name)(image, window), wanted)
