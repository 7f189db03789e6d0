"""The path that a pen took, recovered from an image, so that any other pen can take it again."""

import numpy as np
from PIL import Image

from nn.engine.arrays import Array

RING = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))  # from north
ZOOM = 2
IMAGES_AT_ONCE = 64  # which stay in the cache


def removable(sides: tuple[tuple[int, ...], ...]) -> Array:
    """For each pattern of eight neighbours: can the pixel go without cutting a stroke short?"""
    ring = np.arange(256)[:, np.newaxis] >> np.arange(8) & 1
    count, arcs = ring.sum(axis=1), (ring < np.roll(ring, 1, axis=1)).sum(axis=1)
    is_exposed = ~np.any([ring[:, side].all(axis=1) for side in sides], axis=0)
    return (count >= 3) & (count <= 6) & (arcs == 1) & is_exposed


PEELINGS = removable(((0, 2, 4), (2, 4, 6))), removable(((0, 2, 6), (0, 4, 6)))


def thinned(ink: Array) -> Array:
    """Zhang and Suen's thinning: peel the strokes from two sides in turn. `ink` has a margin."""
    pixels, width = ink.ravel().astype(np.uint8), ink.shape[-1]
    left, before = np.flatnonzero(pixels), 0
    while len(left) != before:
        before = len(left)
        for may_go in PEELINGS:
            pattern = sum(pixels[left + y * width + x] << bit for bit, (y, x) in enumerate(RING))
            pixels[left[may_go[pattern]]] = 0
            left = left[~may_go[pattern]]
    return pixels.reshape(ink.shape)


def skeletons(images: Array) -> list[Array]:
    """For each uint8 image, the (x, y) points along the middle of its strokes."""
    paths = []
    for start in range(0, len(images), IMAGES_AT_ONCE):
        some = np.pad(images[start : start + IMAGES_AT_ONCE], ((0, 0), (2, 2), (2, 2)))
        column = Image.fromarray(np.concatenate(some))
        large = column.resize((ZOOM * column.width, ZOOM * column.height), Image.Resampling.BICUBIC)
        ink = np.asarray(large).reshape(len(some), -1, large.width) > 135
        paths += [np.argwhere(path.T).astype(np.float32) for path in thinned(ink)]
    return paths
