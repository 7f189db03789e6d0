"""The routes of the Explore view, which are part of the lab.

GET runs an experiment on the test images, and POST runs it on the visitor's drawing.
"""

from base64 import b64encode
from contextlib import suppress

import numpy as np
from flask import Blueprint, request

from nn.engine.arrays import Array
from nn.explore.adversarial import find_adversarial_example
from nn.explore.embedding import extract_features
from nn.explore.pruning import FRACTIONS, prunable_weights, prune
from nn.explore.robustness import CHANGES, TWINS, Change
from nn.explore.sample import read_test_images, sample_for
from nn.inside.stages import stage_kinds
from nn.inside.tiles import tiles
from nn.lab.runs import Run
from nn.lab.trainer import weight_pictures
from nn.model.digits import DIGITS
from nn.model.network import Network
from nn.pictures.decode import decode
from nn.reading.single import as_input, resize_whole_picture
from nn.store.limits import check_explorable
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web.bodies import json_body, uploaded_file
from nn.web.catalogue import RUN_PREFIX, catalogue, requested_model
from nn.web.experiments import (
    Experiment,
    find_test_images,
    keep_test_images,
    requested_network,
    task_of,
    weights_digest,
)
from nn.web.inspect import Drawing
from nn.web.replies import Json
from nn.web.resources import cpu_slot, resources
from nn.web.visitors import workspace

MAX_WEIGHTS_SHOWN = 18 * 28 * 28

routes = Blueprint("explore", __name__, url_prefix="/lab")


@routes.get("/explore/model")
def describe_model() -> Json:
    """Return what all experiments need to know, and the sample of test images if there is one."""
    network = requested_network()
    data = find_test_images(network)
    sample = data and sample_for(network, data)
    return {
        "classes": network.shown_classes,
        "reads_digits": network.reads_digits,
        "size": network.size,
        "version": weights_digest(network),  # A run's version changes as it trains.
        "layers": stage_kinds(network),
        "comparable": comparable_models(network),
        "sample": sample
        and {"data": sample.name, "labels": sample.labels, "pixels": to_base64(sample.images)},
    }


@routes.post("/explore/images")
def upload_test_images() -> Json:
    """Take test images for a model of the visitor's own classes, whose file holds none."""
    check_explorable(network := requested_model()[1])
    if network.reads_digits:
        raise DigitlabError("A model of digits is tested on MNIST's, so it takes no images.")
    name, content = uploaded_file()
    owner = workspace(to_add_to=True)
    with resources().uploads.hold():
        data = read_test_images(content, name, network)
    keep_test_images(owner, network, data)
    return {"count": len(data)}


@routes.get("/explore/map")
def show_map() -> Json:
    """Return each test image's position, and how often its nearest neighbour is of its class."""
    experiment = Experiment()
    embedding = experiment.embedding(request.args.get("layer", 0, type=int))
    labels = experiment.sample.labels
    return {
        "places": embedding.positions.astype(float).round(4),
        "alike": np.mean(labels[embedding.nearest] == labels),
    }


@routes.post("/explore/map")
def place_drawing() -> Json:
    """Return the test images that are most like the drawing, for the page to place it between."""
    experiment, layer = Experiment(), request.args.get("layer", 0, type=int)
    embedding, network = experiment.embedding(layer), experiment.network
    with cpu_slot():
        (features,) = extract_features(network, layer, requested_drawing(network)[None])
        neighbours, weights = embedding.find_neighbours(features)
    return {"neighbours": neighbours, "pulls": weights}


@routes.get("/explore/robustness")
def robustness_curve() -> Json:
    """Return the accuracy at each amount of a change."""
    experiment, change = Experiment(), requested_change()
    network, sample = experiment.network, experiment.sample

    def accuracy(amount: float) -> float:
        return network.accuracy(change.apply(sample.images, amount), sample.labels)

    return {
        "points": experiment.accuracy_curve(change, change.amounts, accuracy),
        "count": len(sample),
        "augmentation": (network.about.get("recipe") or {}).get("augmentation"),
    }


@routes.post("/explore/robustness")
def change_drawing() -> Json:
    """Return the drawing at each amount of a change, with the network's answers."""
    network, change = requested_network(), requested_change()
    with cpu_slot():
        image = requested_drawing(network)
        images = np.concatenate([change.apply(image[None], amount) for amount in change.amounts])
        return {
            "amounts": change.amounts,
            "pixels": to_base64(images),
            "classes": network.shown_classes,
            "readings": classify(network, images),
        }


@routes.get("/explore/pruning")
def pruning_curve() -> Json:
    """Return the accuracy as more and more of the weights are zeroed."""
    experiment = Experiment()
    network, sample = experiment.network, experiment.sample

    def accuracy(fraction: float) -> float:
        return prune(network, fraction).accuracy(sample.images, sample.labels)

    return {"points": experiment.accuracy_curve("pruning", FRACTIONS, accuracy)}


@routes.post("/explore/pruning")
def read_with_pruned_network() -> Json:
    """Return the weights that pruning leaves, and their answer for the drawing if there is one."""
    if not 0 <= (fraction := request.args.get("share", 0.0, type=float)) <= FRACTIONS[-1]:
        raise DigitlabError(f"The share is from 0 to {FRACTIONS[-1]}.")
    original = requested_network()
    with cpu_slot():
        network = prune(original, fraction)
        has_drawing = bool(request.get_data())
        return {
            "reading": classify(network, requested_drawing(network))[0] if has_drawing else None,
            "left": [(np.count_nonzero(each), each.size) for each in prunable_weights(network)],
            "weights": tiles(weight_pictures(network), MAX_WEIGHTS_SHOWN),
        }


@routes.post("/explore/fool")
def fool_network() -> Json:
    """Change the drawing until it is read as `target`, by default the second likeliest class."""
    network = requested_network()
    classes = DIGITS if network.reads_digits else network.outputs
    if (target := request.args.get("target", -1, type=int)) >= classes:
        raise DigitlabError(say("The network has no output {subject}.", subject=target))
    with cpu_slot():
        image = requested_drawing(network)
        (before,) = classify(network, image)
        if target < 0:
            is_answer = np.arange(classes) == before["answer"]
            target = int(np.where(is_answer, -1, before["shares"][:classes]).argmax())
        reply = {"target": target, "before": before | {"pixels": image.ravel()}, "after": None}
        if target != before["answer"]:
            changed = find_adversarial_example(network, image, target)
            if changed is not None:
                reply["after"] = classify(network, changed)[0] | {"pixels": changed.ravel()}
    return reply


@routes.get("/mistakes")
def list_mistakes() -> Json:
    """Return the confusion matrix, and the surest images in one cell or among all errors."""
    experiment = Experiment()
    data, result = experiment.data, experiment.evaluate()
    label, answer = (request.args.get(name, -1, type=int) for name in ("label", "answer"))
    in_cell = (result.labels == label) & (result.answers == answer)
    matching = np.flatnonzero(result.labels != result.answers if label < 0 else in_cell)
    count = max(request.args.get("count", 48, type=int), 0)
    surest = matching[np.argsort(-result.confidences[matching], kind="stable")][:count]
    images = [
        {
            "pixels": data.images[index].ravel(),
            "label": result.labels[index],
            "answer": result.answers[index],
            "confidence": result.confidences[index],
        }
        for index in surest
    ]
    return result.as_dict() | {"data": data.name, "matching": len(matching), "images": images}


def requested_change() -> Change:
    """Return the change that `?change=` names."""
    if (name := request.args.get("change")) not in CHANGES:
        raise DigitlabError(f"The change is one of {', '.join(CHANGES)}.")
    return CHANGES[name]


def requested_drawing(network: Network) -> Array:
    """Return the request's image, prepared as the network's input."""
    drawing = json_body(Drawing)
    if (image := drawing.prepared_input(network)) is not None:
        return image
    if network.whole_pictures:
        return resize_whole_picture(decode(drawing.source()), network.size)
    return as_input(drawing.source(), network.size)


def comparable_models(network: Network) -> list[str]:
    """Return the names of the visitor's models and runs that have the same test images."""
    task, keys = task_of(network), network.about.get("held_back", [])
    is_for_mnist = network.reads_digits and not keys
    names = list(TWINS) if is_for_mnist else []
    for name in catalogue().paths():
        with suppress(DigitlabError, OSError):  # The Models view shows what is wrong with it.
            other = catalogue().network(name)
            if (task_of(other), other.about.get("held_back", [])) == (task, keys):
                names.append(name)
    for run in workspace().runs.all():
        if not isinstance(run, Run):  # Its network was lost in a restart.
            continue
        if drawn := run.request.drawings:
            is_alike = (drawn.classes, list(drawn.held_back_keys)) == (network.classes, keys)
        else:
            is_alike = is_for_mnist
        if is_alike:
            names.append(RUN_PREFIX + run.id)
    return names


def classify(network: Network, images: Array) -> list[Json]:
    """Return each image's probabilities and answer. A refusal is its likeliest kind of refusal."""
    probabilities = network.predict(images)
    answers = network.decide(probabilities)
    if network.reads_digits and network.outputs > DIGITS:
        answers = np.where(answers < DIGITS, answers, DIGITS + probabilities[:, DIGITS:].argmax(1))
    return [
        {"shares": shares, "answer": answer}
        for shares, answer in zip(probabilities, answers, strict=True)
    ]


def to_base64(images: Array) -> str:
    """Encode images for the page, with a byte for each pixel."""
    return b64encode(images.tobytes()).decode()
