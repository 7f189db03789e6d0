"""What a model gets wrong on the test digits."""

from functools import lru_cache
from typing import Any

import numpy as np
from flask import Blueprint, request

from nn.engine.network import Network
from nn.evaluation import Evaluation, evaluate
from nn.lab.datasets import Datasets, Name
from nn.web.catalogue import requested_digit_model
from nn.web.visitors import the_lab

routes = Blueprint("mistakes", __name__)


@routes.get("/mistakes")
def mistakes() -> dict[str, Any]:
    """The confusion matrix, and `count` images from one of its cells, or else from the errors."""
    datasets = the_lab().datasets
    data = datasets.get(datasets.best(), "test")
    found = evaluated(requested_digit_model()[1], datasets, datasets.best())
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


@lru_cache(maxsize=4)
def evaluated(network: Network, datasets: Datasets, name: Name) -> Evaluation:
    data = datasets.get(name, "test")
    return evaluate(network, data.images, data.labels)
