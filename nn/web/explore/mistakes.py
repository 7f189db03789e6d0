"""What a model gets wrong on its test images."""

from typing import Any

import numpy as np
from flask import Blueprint, request

from nn.engine.arrays import Array
from nn.explore.sample import read_in_a_moment
from nn.training.evaluation import Evaluation, of_digits
from nn.web.explore.shared import ONE_SLICE_AT_A_TIME, Shared
from nn.web.explore.subject import Subject, requested_subject

routes = Blueprint("mistakes", __name__)
slices_so_far: Shared[list[Array]] = Shared(64)


@routes.get("/mistakes")
def mistakes() -> dict[str, Any]:
    """The confusion matrix, and `count` images from one of its cells, or else from the errors."""
    subject = requested_subject()
    data, found = subject.data, evaluated(subject)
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


def evaluated(subject: Subject) -> Evaluation:
    """A slice at a time, so that a large model holds up nobody. All who ask share the slices."""
    network, data = subject.network, subject.data
    slices, size = slices_so_far.get(subject.key, list), read_in_a_moment(network)
    while len(slices) * size < len(data):
        with ONE_SLICE_AT_A_TIME.hold():
            if len(images := data.images[len(slices) * size :][:size]):
                slices.append(network.predict(images))
    probabilities, labels = np.concatenate(slices), data.labels.astype(int)
    if network.reads_digits:
        return of_digits(probabilities, labels)
    return Evaluation(network.classes, labels, probabilities.argmax(1), probabilities.max(1))
