"""The map, robustness, pruning and fooling. GET is for the test images, and POST for a drawing."""

from base64 import b64encode
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from flask import Blueprint, request

from nn.engine.arrays import Array
from nn.explore.atlas import Map, values_at
from nn.explore.fooling import fooled
from nn.explore.pruning import SHARES, pruned, weights_of
from nn.explore.robustness import CHANGES, Change
from nn.inside.stages import kinds_of
from nn.inside.tiles import tiles
from nn.lab.trainee import weight_pictures
from nn.model.digits import DIGITS
from nn.model.network import Network
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web.catalogue import catalogue
from nn.web.explore.shared import Shared, fingerprint
from nn.web.explore.subject import Subject, drawing_for, requested_network, requested_subject
from nn.web.explore.uploads import task_of
from nn.web.turns import turn

routes = Blueprint("experiments", __name__)

Reply = dict[str, Any]
maps: Shared[Map] = Shared(48)  # of at most 2.5 MB each
accuracies: Shared[float] = Shared(8192)
MAX_WEIGHTS_SHOWN = 18 * 28 * 28


@routes.get("/model")
def model() -> Reply:
    """What every part needs to know, and the sample of test images if there are any."""
    network = requested_network()
    subject = Subject.of(network)
    sample = subject and subject.sample
    return {
        "classes": network.shown_classes,
        "reads_digits": network.reads_digits,
        "size": network.size,
        "version": fingerprint(network).numbers.hex(),  # A run's changes as it trains.
        "layers": kinds_of(network),
        "comparable": comparable_with(network),
        "sample": sample
        and {"data": sample.name, "labels": sample.labels, "pixels": packed(sample.images)},
    }


def comparable_with(network: Network) -> list[str]:
    """The visitor's models that can be tested on the same images."""
    names = []
    for name in catalogue().paths():
        with suppress(DigitlabError, OSError):  # Models shows what is wrong with it.
            if task_of(catalogue().network(name)) == task_of(network):
                names.append(name)
    return names


@routes.get("/map")
def whole_map() -> Reply:
    subject = requested_subject()
    found, labels = requested_map(subject), subject.sample.labels
    return {
        "places": found.places.astype(float).round(4),
        "alike": np.mean(labels[found.nearest] == labels),
    }


@routes.post("/map")
def drawing_on_map() -> Reply:
    subject = requested_subject()
    found, network = requested_map(subject), subject.network
    with turn():
        values = values_at(network, requested_layer(), drawing_for(network)[None])
        return found.locate(values[0])


def requested_layer() -> int:
    return request.args.get("layer", 0, type=int)


def requested_map(subject: Subject) -> Map:
    """The map of the pixels is the same for every model, and all the others start from it."""
    network, images, layer = subject.network, subject.sample.images, requested_layer()

    def map_of(layer: int, start: Array | None = None) -> Map:
        return Map.of(values_at(network, layer, images), start)

    of_pixels = maps.get((subject.data_key, images.shape), partial(map_of, 0))
    if layer == 0:
        return of_pixels
    return maps.get((subject.key, layer), partial(map_of, layer, of_pixels.places))


@routes.get("/robustness")
def robustness() -> Reply:
    subject, change = requested_subject(), requested_change()
    network, sample = subject.network, subject.sample

    def accuracy(amount: float) -> float:
        return network.accuracy(change.apply(sample.images, amount), sample.labels)

    return {
        "points": curve((subject.key, change), change.amounts, accuracy),
        "count": len(sample),
        "augmentation": (network.about.get("recipe") or {}).get("augmentation"),
    }


@routes.post("/robustness")
def drawing_changed() -> Reply:
    network, change = requested_network(), requested_change()
    with turn():
        image = drawing_for(network)
        images = np.concatenate([change.apply(image[None], amount) for amount in change.amounts])
        return {
            "amounts": change.amounts,
            "pixels": packed(images),
            "classes": network.shown_classes,
            "readings": readings(network, images),
        }


def requested_change() -> Change:
    if (name := request.args.get("change")) not in CHANGES:
        raise DigitlabError(f"The change is one of {', '.join(CHANGES)}.")
    return CHANGES[name]


@routes.get("/pruning")
def pruning() -> Reply:
    subject = requested_subject()
    network, sample = subject.network, subject.sample

    def accuracy(share: float) -> float:
        return pruned(network, share).accuracy(sample.images, sample.labels)

    return {"points": curve((subject.key, pruned), SHARES, accuracy)}


@routes.post("/pruning")
@turn()
def drawing_read_by_pruned() -> Reply:
    """With no drawing, it still tells what is left of the weights."""
    if not 0 <= (share := request.args.get("share", 0.0, type=float)) <= SHARES[-1]:
        raise DigitlabError(f"The share is from 0 to {SHARES[-1]}.")
    network = pruned(requested_network(), share)
    return {
        "reading": readings(network, drawing_for(network))[0] if request.get_data() else None,
        "left": [(np.count_nonzero(weights), weights.size) for weights in weights_of(network)],
        "weights": tiles(weight_pictures(network), MAX_WEIGHTS_SHOWN),
    }


@routes.post("/fool")
@turn()
def fool() -> Reply:
    """With no `target`, it is the class that comes second."""
    network = requested_network()
    image = drawing_for(network)
    (before,) = readings(network, image)
    choices = DIGITS if network.reads_digits else network.outputs
    if (target := request.args.get("target", -1, type=int)) >= choices:
        raise DigitlabError(say("The network has no output {subject}.", subject=target))
    if target < 0:
        rivals = np.where(np.arange(choices) == before["answer"], -1, before["shares"][:choices])
        target = int(rivals.argmax())
    reply = {"target": target, "before": before | {"pixels": image.ravel()}, "after": None}
    if target == before["answer"] or (other := fooled(network, image, target)) is None:
        return reply
    return reply | {"after": readings(network, other)[0] | {"pixels": other.ravel()}}


def curve(key: Hashable, xs: tuple[float, ...], accuracy: Callable[[float], float]) -> list[Any]:
    """Each point takes a turn of its own."""
    return [(x, accuracies.get((key, x), partial(accuracy, x))) for x in xs]


def readings(network: Network, images: Array) -> list[Reply]:
    """For each image, the probabilities and the answer. A refusal is the likelier of the two."""
    probabilities = network.predict(images)
    answers = network.decide(probabilities)
    if network.reads_digits and network.outputs > DIGITS:
        answers = np.where(answers < DIGITS, answers, DIGITS + probabilities[:, DIGITS:].argmax(1))
    return [
        {"shares": shares, "answer": answer}
        for shares, answer in zip(probabilities, answers, strict=True)
    ]


def packed(images: Array) -> str:
    """Grey levels, a byte for each."""
    return b64encode(images.tobytes()).decode()
