"""`POST /inspect`: the answer of /predict, and all that the page's inside view draws."""

from typing import Annotated, Any

import numpy as np
from flask import Blueprint
from msgspec import Meta

from nn.digits import DIGITS, SIDE
from nn.engine.arrays import as_float
from nn.engine.losses import softmax
from nn.inside.evidence import evidence
from nn.inside.neuron import neuron
from nn.inside.overview import overview
from nn.inside.preparation import preparation
from nn.inside.stages import Trace, silenced
from nn.inside.tiles import tiles
from nn.reading import read
from nn.reading.decode import from_array
from nn.reading.single import read_prepared
from nn.web.bodies import ImageBody, is_json, json_body, one_image, pixel_array
from nn.web.catalogue import requested_model
from nn.web.turns import turn

routes = Blueprint("inspect", __name__)


class Question(ImageBody):
    prepared: bool = False  # The pixels are the network's input as they stand, as in a test set.
    shape: Annotated[int, Meta(ge=0)] = 0  # which of the shapes to look into
    off: Annotated[tuple[tuple[int, int], ...], Meta(max_length=2048)] = ()  # (stage, unit)
    neuron: tuple[int, int] | None = None  # (stage, unit)
    place: tuple[int, int] | None = None  # (y, x) in that unit's map
    why: Annotated[int, Meta(ge=-1, lt=DIGITS)] | None = None  # -1 is the likeliest digit
    preparation: bool = False


@routes.post("/inspect")
@turn()
def inspect() -> dict[str, Any]:
    name, network = requested_model()
    question = json_body(Question) if is_json() else None
    source = question.source() if question else one_image()
    question = question or Question()
    network = silenced(network, question.off)
    if question.prepared and question.pixels:
        reading = read_prepared(np.asarray(from_array(pixel_array(question.pixels))), network)
    else:
        reading = read(source, network)

    chosen = min(question.shape, len(reading.digits) - 1)
    shape = reading.digits[chosen] if reading.digits else None
    pixels = shape.image if shape else np.zeros((SIDE, SIDE), np.uint8)
    image = as_float(pixels)
    trace = Trace(network, image, network.forward(image))
    logits = trace.forward.logits[:, 0]
    reply = reading.as_dict(name) | {
        "shape": chosen if shape else None,
        "input": pixels.ravel(),
        "logits": logits,
        "outputs": softmax(logits),
        "layers": overview(trace, int(logits.argmax()), question.off),
    }
    if question.neuron:
        reply["neuron"] = neuron(trace, *question.neuron, question.place)
    if shape and question.why is not None:
        digit = int(shape.outputs[:DIGITS].argmax()) if question.why < 0 else question.why
        shares = evidence(network, image, digit)
        sums = {"for": shares.clip(min=0).sum(), "against": shares.clip(max=0).sum()}
        reply["why"] = {"digit": digit, "shares": tiles(shares)} | sums
    if shape and (question.preparation or question.why is not None) and not question.prepared:
        reply["preparation"] = preparation(reading, shape)
    return reply
