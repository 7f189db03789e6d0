"""What the inside view draws: /predict's answer with the whole network, and a closer look."""

from math import prod
from typing import Annotated, Any

import numpy as np
from flask import Blueprint
from msgspec import Meta, Struct

from nn.engine.arrays import Array, as_float
from nn.engine.losses import softmax
from nn.inside.evidence import why
from nn.inside.neuron import neuron
from nn.inside.overview import overview
from nn.inside.picture import shown
from nn.inside.preparation import fine_input, line_of, preparation
from nn.inside.stages import Trace, Unit, silenced
from nn.model.digits import DIGITS, REFUSE_ABOVE, SIDE
from nn.model.network import Network
from nn.pictures.decode import decode
from nn.reading import Character, read
from nn.reading.single import read_prepared
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web.bodies import ImageBody, is_json, json_body, one_image
from nn.web.catalogue import requested_model
from nn.web.turns import turn

routes = Blueprint("inspect", __name__)

Off = Annotated[tuple[Unit, ...], Meta(max_length=2048)]


class Drawing(ImageBody):
    prepared: bool = False  # The image is a network's input as it stands, as in a test set.

    def as_it_stands(self, network: Network) -> Array | None:
        """None if it is yet to be prepared, as it is for a network of another size."""
        if not self.prepared:
            return None
        image = np.asarray(decode(self.source()).image.convert("L"))
        return image if image.shape == network.size else None


class Question(Drawing):
    shape: Annotated[int, Meta(ge=0)] | None = None  # which to look into; None is the first digit
    off: Off = ()
    preparation: bool = False


class CloserQuestion(Struct):
    input: bytes  # The grey levels that /inspect gave, in base64.
    off: Off = ()
    neuron: Unit | None = None
    place: tuple[int, int] | None = None  # (y, x) in that unit's map
    why: int | None = None  # the class to explain


@routes.post("/inspect")
@turn()
def inspect() -> dict[str, Any]:
    name, network = requested_model()
    question = json_body(Question) if is_json() else None
    source = question.source() if question else one_image()
    question = question or Question()
    reader = silenced(network, question.off)
    image = question.as_it_stands(network)
    question.prepared = image is not None
    reading = read(source, reader) if image is None else read_prepared(image, reader)

    reply: dict[str, Any] = reading.as_dict(name) | {
        "classes": network.shown_classes,
        "reads_digits": network.reads_digits,
        "size": network.size,
        "shape": None,
    }
    character = None
    if characters := reading.digits:
        first = next((at for at, each in enumerate(characters) if is_models_word(each)), 0)
        reply["shape"] = (
            first if question.shape is None else min(question.shape, len(characters) - 1)
        )
        character = characters[reply["shape"]]
    if character and question.preparation:
        has_steps = is_models_word(character) and is_prepared_here(network, question)
        steps = preparation(reading, character) if has_steps else {}
        reply["preparation"] = {"line": line_of(reading, character), "steps": steps}
    if character and is_models_word(character):
        return reply | look_into(character, network, question)
    unlit = Trace(network, np.zeros(network.size, np.float32))
    return reply | {"layers": overview(unlit, 0)}


@routes.post("/inspect/closer")
@turn()
def closer() -> dict[str, Any]:
    network, question = requested_model()[1], json_body(CloserQuestion)
    if len(question.input) != prod(network.size):
        raise DigitlabError(say("That input is not of this model's size. Draw again."))
    image = as_float(np.frombuffer(question.input, np.uint8).reshape(network.size))
    found = {}
    if question.neuron:
        trace = Trace(network, image, question.off)
        found["neuron"] = neuron(trace, *question.neuron, question.place)
    if question.why is not None:
        found["why"] = why(silenced(network, question.off), image, question.why)
    return found


@routes.post("/inspect/picture")
@turn()
def picture() -> dict[str, Any]:
    return shown(decode(one_image()))


def is_models_word(character: Character) -> bool:
    """Signs are the line network's to read. The model's bars would only contradict it."""
    is_refused = character.is_unknown and character.not_a_digit > REFUSE_ABOVE
    return is_refused or character.prediction is not None


def is_prepared_here(network: Network, question: Question) -> bool:
    return not question.prepared and not network.whole_pictures


def look_into(character: Character, network: Network, question: Question) -> dict[str, Any]:
    """One character's way through the network.

    `outputs` is the network's own softmax. `shares` is what decided: the same, but for a vote.
    """
    trace = Trace(network, as_float(character.image), question.off)
    logits = trace.forward.logits[:, 0]
    outputs, answer = softmax(logits), character.prediction
    if answer is None:  # the likelier of the two ways to refuse
        answer = DIGITS + int(character.outputs[DIGITS:].argmax())
    found: dict[str, Any] = {
        "input": character.image.ravel(),
        "logits": logits,
        "outputs": outputs,
        "shares": character.outputs,
        "answer": answer,
        "voted": not np.allclose(outputs, character.outputs, atol=5e-5),
        "tipped": character.tipped,
        "layers": overview(trace, answer),
    }
    if is_prepared_here(network, question) and network.size == (SIDE, SIDE):
        found["fine_input"] = fine_input(character)
    return found
