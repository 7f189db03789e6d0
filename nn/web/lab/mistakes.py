"""What a model gets wrong on the test digits."""

from functools import lru_cache
from hashlib import sha256
from math import ceil
from typing import Any

import numpy as np
from flask import Blueprint, request

from nn.data import Dataset
from nn.engine.arrays import Array
from nn.engine.network import Network
from nn.engine.shapes import count_multiplications
from nn.evaluation import Evaluation, of_digits
from nn.web.catalogue import requested_digit_model
from nn.web.turns import Allowance
from nn.web.visitors import the_lab

routes = Blueprint("mistakes", __name__)
SLICE_MULTIPLICATIONS = 4e9  # about a tenth of a second
ONE_SLICE_AT_A_TIME = Allowance(1)


@routes.get("/mistakes")
def mistakes() -> dict[str, Any]:
    """The confusion matrix, and `count` images from one of its cells, or else from the errors."""
    datasets = the_lab().datasets
    data = datasets.get(datasets.best(), "test")
    found = evaluated(requested_digit_model()[1], data)
    label, answer = (request.args.get(name, -1, type=int) for name in ("label", "answer"))
    in_cell = (found.labels == label) & (found.answers == answer)
    matching = np.flatnonzero(found.labels != found.answers if label < 0 else in_cell)
    count = max(request.args.get("count", 48, type=int), 0)
    surest = matching[np.argsort(-found.confidences[matching], kind="stable")][:count]
    images = [
        {
            "pixels": data.images[index].ravel(),
            "label": found.labels[index],
            "answer": found.answers[index],
            "confidence": found.confidences[index],
        }
        for index in surest
    ]
    return found.as_dict() | {"data": data.name, "matching": len(matching), "images": images}


def evaluated(network: Network, data: Dataset) -> Evaluation:
    """A slice at a time, so that a large model holds up nobody. All who ask share the slices."""
    numbers = b"".join(array.tobytes() for params in network.params for array in params.values())
    slices = slices_so_far(network.layers, sha256(numbers).digest(), data.name)
    size = ceil(SLICE_MULTIPLICATIONS / count_multiplications(network.layers))
    while len(slices) * size < len(data):
        with ONE_SLICE_AT_A_TIME.taking():
            if len(images := data.images[len(slices) * size :][:size]):
                slices.append(network.predict(images))
    return of_digits(np.concatenate(slices), data.labels.astype(int))


@lru_cache(maxsize=64)
def slices_so_far(*model_and_data: object) -> list[Array]:
    return []
