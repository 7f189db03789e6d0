from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nn.speed import products

STACKS = st.sampled_from([((), ()), ((), (3,)), ((3,), (3,))])


@given(STACKS, st.sampled_from([1, 2, 6]), st.integers(1, 9), st.integers(1, 9), st.booleans())
def test_a_product_is_the_same_in_any_slabs(stacks, slabs, depth, columns, is_transposed):
    rng = np.random.default_rng(0)
    a, b = rng.random((*stacks[0], 24, depth)), rng.random((*stacks[1], depth, columns))
    if is_transposed:
        a, b = a.mT.copy().mT, b.mT.copy().mT
    out = np.empty_like(a @ b, order="C")
    with patch.object(products, "count_slabs", return_value=slabs):  # whatever this machine's BLAS
        np.testing.assert_allclose(products.times(a, b), a @ b)
        products.times(a, b, out)
    np.testing.assert_allclose(out, a @ b)
