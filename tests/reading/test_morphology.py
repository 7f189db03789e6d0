import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from nn.pictures.components import Components
from nn.pictures.morphology import closing, sliding


@pytest.mark.parametrize("window", [1, 3, 7, 31])
def test_windows_agree_with_scipys(window, rng):
    image = rng.integers(256, size=(20, 45, 3), dtype=np.uint8)
    expected = ndimage.minimum_filter1d(image, window, axis=1, mode="constant")
    assert np.array_equal(sliding(np.minimum, image, window, axis=1), expected)

    padded = np.pad(image, ((window, window), (window, window), (0, 0)), mode="edge")
    expected = ndimage.grey_closing(padded, (window, window, 1))[window:-window, window:-window]
    assert np.array_equal(closing(image, window), expected)


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 40), st.floats(0, 1), st.booleans())
def test_components_agree_with_scipys(seed, height, width, share, corners):
    mask = np.random.default_rng(seed).random((height, width)) < share
    found = Components(mask, corners)
    labels, count = ndimage.label(mask, np.ones((3, 3)) if corners else None)
    assert found.count == count
    assert np.array_equal(found.labels, labels)
    assert found.boxes() == ndimage.find_objects(labels)
