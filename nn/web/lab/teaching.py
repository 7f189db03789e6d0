"""Keeping a visitor's corrections, when they ask, and learning from them."""

from typing import Annotated, Any

import msgspec
import numpy as np
from flask import Blueprint

from nn.digits import DIGITS, SIDE
from nn.errors import DigitlabError
from nn.lab import examples
from nn.lab.teaching import teach
from nn.store import registry
from nn.web.bodies import json_body
from nn.web.catalogue import RUN_PREFIX, requested_model, the_lab

routes = Blueprint("teaching", __name__)
Byte = Annotated[int, msgspec.Meta(ge=0, le=255)]


class Correction(msgspec.Struct):
    pixels: Annotated[list[Byte], msgspec.Meta(min_length=SIDE * SIDE, max_length=SIDE * SIDE)]
    label: Annotated[int, msgspec.Meta(ge=0, lt=DIGITS)]


@routes.get("/examples")
def list_examples() -> dict[str, Any]:
    kept, unreadable = examples.kept()
    listed = [{"id": each.id, "label": each.label, "pixels": each.image.ravel()} for each in kept]
    return {"examples": listed, "unreadable": unreadable}


@routes.post("/examples")
def keep_example() -> dict[str, Any]:
    correction = json_body(Correction)
    image = np.array(correction.pixels, np.uint8).reshape(SIDE, SIDE)
    return {"id": examples.keep(image, correction.label)}


@routes.delete("/examples/<example_id>")
def remove_example(example_id: str) -> dict[str, Any]:
    examples.remove(example_id)
    return {}


@routes.post("/teach")
def learn() -> dict[str, Any]:
    (name, original), (kept, _) = requested_model(), examples.kept()
    if not kept:
        raise DigitlabError("There are no examples yet. Draw a digit and correct its answer first.")
    images, labels = np.array([e.image for e in kept]), np.array([e.label for e in kept], np.uint8)
    datasets = the_lab().datasets
    taught = teach(original, images, labels, datasets.get("starter", "train"))
    stem = "run" if name.startswith(RUN_PREFIX) else name.partition("-taught")[0]
    path = registry.save_new(taught, registry.fresh_name(f"{registry.fit_name(stem)}-taught"))
    test = datasets.get("starter", "test")
    return {
        "name": path.stem,
        "examples": [network.accuracy(images, labels) for network in (original, taught)],
        "starter": [network.accuracy(test.images, test.labels) for network in (original, taught)],
    }
