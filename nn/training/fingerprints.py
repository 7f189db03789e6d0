"""Recognise the images that a network was trained on, so that they never pass for a test.

An image's fingerprint is a checksum of its pixels. A model keeps the smallest MAX_FINGERPRINTS of
them, which are a random sample of its training images however many those were. For any image whose
fingerprint is that small, the sample says for certain whether it was among them.
"""

import zlib

import numpy as np

from nn.engine.arrays import Array
from nn.model.network import Network

MAX_FINGERPRINTS = 1000
FINGERPRINT_TYPE = np.dtype(">u4")


def fingerprints_of(images: Array) -> Array:
    """Return a 32-bit checksum for each uint8 image."""
    return np.array([zlib.crc32(image) for image in np.ascontiguousarray(images)], FINGERPRINT_TYPE)


def recorded_fingerprints(network: Network) -> Array:
    """Return the fingerprints that a network records. An older model has none."""
    try:
        return np.frombuffer(bytes.fromhex(network.about["fingerprints"]), FINGERPRINT_TYPE)
    except (KeyError, ValueError):
        return np.array([], FINGERPRINT_TYPE)


def record_fingerprints(network: Network, images: Array) -> None:
    """Record in the network that it is trained on these images, beside any earlier ones."""
    both = np.union1d(recorded_fingerprints(network), fingerprints_of(images))
    network.about["fingerprints"] = both[:MAX_FINGERPRINTS].astype(FINGERPRINT_TYPE).tobytes().hex()


def share_trained_on(network: Network, images: Array) -> float | None:
    """Estimate what share of the images the network trained on. None means that it is unknown."""
    recorded, found = recorded_fingerprints(network), fingerprints_of(images)
    if not len(recorded):
        return None
    if len(recorded) == MAX_FINGERPRINTS:
        found = found[found <= recorded.max()]
    return float(np.isin(found, recorded).mean()) if len(found) else 0.0
