"""Matrix products, cut to the size that BLAS does best.

OpenBLAS first copies both matrices into a layout of its own. With AVX-512 it skips that for small
products, which then run up to twice as fast. So a product of middling size is made in slabs.
"""

from functools import lru_cache

import numpy as np

from nn.engine.arrays import Array
from nn.speed.threads import blas

SKIP_THE_COPY = {"SkylakeX", "Cooperlake", "SapphireRapids"}  # OpenBLAS's names for its kernels
SMALL = 1_000_000  # multiplications
SMALL_RESULT = 1200  # values: above that, rows times rows is slow without the copy
MIN_ROWS = 8
SLIGHT = 8  # A matrix so many times smaller than the other is worth laying out afresh.


def times(a: Array, b: Array, out: Array | None = None) -> Array:
    """`a @ b`, for matrices or stacks of them. `out` must lie in one block of memory."""
    (*stack, rows, depth), columns = a.shape, b.shape[-1]
    if depth == 1 and a.ndim == b.ndim == 2:
        return np.dot(a, b, out)  # One image's outer product, at which `@` is several times slower.
    slabs = count_slabs(rows, depth, columns, b.strides[-1] > b.itemsize)
    if slabs == 1:
        return np.matmul(a, b, out)
    if b.size * SLIGHT <= a.size:
        b = np.ascontiguousarray(b)
    out = out if out is None else out.reshape(*out.shape[:-2], slabs, -1, columns)
    product = np.matmul(a.reshape(*stack, slabs, -1, depth), b[..., np.newaxis, :, :], out)
    return product.reshape(*product.shape[:-3], rows, columns)


@lru_cache(maxsize=1024)
def count_slabs(rows: int, depth: int, columns: int, is_transposed: bool) -> int:
    most = SMALL // (depth * columns)
    if is_transposed:
        most = min(most, SMALL_RESULT // columns)
    fitting = [height for height in range(MIN_ROWS, min(most, rows) + 1) if rows % height == 0]
    if most >= rows or not fitting:
        return 1
    kernels = {library.get("architecture") for library in blas().info()}
    return rows // fitting[-1] if kernels & SKIP_THE_COPY else 1
