"""The routes of the inside view: a reading with the whole network, and a closer look at a part."""

from collections.abc import Sequence
from math import prod
from typing import Annotated, Any

import numpy as np
from flask import Blueprint, request
from msgspec import Meta, Struct

from nn.engine.arrays import Array, as_float
from nn.engine.losses import softmax
from nn.inside.evidence import explain_lead
from nn.inside.neuron import Place, describe_neuron
from nn.inside.overview import overview
from nn.inside.preparation import describe_line, describe_picture, describe_steps, fine_input
from nn.inside.stages import Trace, Unit, switch_off
from nn.model.digits import DIGITS, REFUSE_ABOVE, SIDE
from nn.model.network import Network
from nn.pictures.decode import Source, decode
from nn.pictures.formats import pages
from nn.reading import Character
from nn.reading.reader import read_picture
from nn.reading.single import read_prepared
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web.bodies import ImageBody, is_json, json_body, one_image
from nn.web.catalogue import requested_model
from nn.web.resources import cpu_slot, resources

routes = Blueprint("inspect", __name__)

UnitsOff = Annotated[tuple[Unit, ...], Meta(max_length=2048)]


class Drawing(ImageBody):
    """A JSON body with the image on the page's pad."""

    prepared: bool = False  # whether the image already is a network's input, as in a test set

    def prepared_input(self, network: Network) -> Array | None:
        """Return the image if it is ready to be this network's input, or else None."""
        if not self.prepared:
            return None
        image = np.asarray(decode(self.source()).image.convert("L"))
        return image if image.shape == network.size else None


class InspectRequest(Drawing):
    """The JSON body of /inspect. Like /predict, the route also takes a bare image file."""

    shape: Annotated[int, Meta(ge=0)] | None = None  # the character to trace, or the first digit
    off: UnitsOff = ()
    preparation: bool = False  # whether to send pictures of the steps before the network


class CloserRequest(Struct):
    """The JSON body of /inspect/closer."""

    input: bytes  # the grey levels that /inspect gave, in base64
    off: UnitsOff = ()
    neuron: Unit | None = None
    place: Place | None = None
    why: int | None = None  # the class to explain


class PageRequest(Struct):
    """The JSON body of /inspect/page."""

    document: str


@routes.post("/inspect")
@cpu_slot()
def inspect() -> dict[str, Any]:
    """Answer as /predict does, and add one character's way through the network."""
    name, network = requested_model()
    body = json_body(InspectRequest) if is_json() else InspectRequest()
    ablated = switch_off(network, body.off)
    if (prepared := body.prepared_input(network)) is not None:
        (reading,) = read_prepared(prepared[None], ablated)
    else:
        picture = decode(body.source() if is_json() else one_image())
        reading = read_picture(picture, ablated, original=network)

    characters = reading.digits
    index = choose_character(characters, body.shape)
    reply: dict[str, Any] = reading.as_dict(name) | {
        "classes": network.shown_classes,
        "reads_digits": network.reads_digits,
        "size": network.size,
        "shape": index,
    }
    if index is not None:
        character = characters[index]
        has_steps = is_read_by_model(character) and prepared is None and not network.whole_pictures
        if body.preparation:
            steps = describe_steps(reading, character) if has_steps else {}
            reply["preparation"] = {"line": describe_line(reading, character), "steps": steps}
        if has_steps and network.size == (SIDE, SIDE):
            reply["fine_input"] = fine_input(character)
        if is_read_by_model(character):
            return reply | trace_character(character, network, body.off)
    # There is nothing to trace, but the page still draws the network's shape.
    return reply | {"layers": overview(Trace(network, np.zeros(network.size, np.float32)), 0)}


@routes.post("/inspect/closer")
@cpu_slot()
def closer() -> dict[str, Any]:
    """Describe one neuron, or explain one class, for an input that /inspect has returned."""
    _, network = requested_model()
    body = json_body(CloserRequest)
    if len(body.input) != prod(network.size):
        raise DigitlabError(say("That input is not of this model's size. Draw again."))
    image = as_float(np.frombuffer(body.input, np.uint8).reshape(network.size))
    reply = {}
    if body.neuron:
        reply["neuron"] = describe_neuron(Trace(network, image, body.off), *body.neuron, body.place)
    if body.why is not None:
        reply["why"] = explain_lead(switch_off(network, body.off), image, body.why)
    return reply


@routes.post("/inspect/picture")
@cpu_slot()
def picture() -> dict[str, Any]:
    """Return one `?page=` of an uploaded file as a picture that any browser can show.

    A file of several pages is held for a while as a `document`, so that it is sent only once.
    """
    if not isinstance(source := one_image(), bytes):
        return describe_page([source])
    all_pages = pages(source)
    key = resources().documents.add(all_pages) if len(all_pages) > 1 else None
    return describe_page(all_pages) | {"document": key}


@routes.post("/inspect/page")
@cpu_slot()
def page() -> dict[str, Any]:
    """Return one `?page=` of a document that /inspect/picture was sent."""
    return describe_page(resources().documents.get(json_body(PageRequest).document))


def describe_page(all_pages: Sequence[Source]) -> dict[str, Any]:
    """Return the picture of the page that the request asks for, and the number of pages."""
    number = request.args.get("page", 1, type=int)
    if not 1 <= number <= len(all_pages):
        raise DigitlabError(f"The file has no page {number}.")
    return describe_picture(decode(all_pages[number - 1])) | {"pages": len(all_pages)}


def choose_character(characters: list[Character], wanted: int | None) -> int | None:
    """Return the index of the character to trace: the wanted one, or else the first digit."""
    if not characters:
        return None
    if wanted is not None:
        return min(wanted, len(characters) - 1)
    return next((index for index, each in enumerate(characters) if is_read_by_model(each)), 0)


def is_read_by_model(character: Character) -> bool:
    """Return whether the model decided this character. Signs are read by the line network."""
    is_refused = character.is_unknown and character.not_a_digit > REFUSE_ABOVE
    return is_refused or character.prediction is not None


def trace_character(character: Character, network: Network, off: UnitsOff) -> dict[str, Any]:
    """Describe one character's way through the network.

    `outputs` is the network's own softmax, and `shares` is what decided the answer. They differ
    only if the line network voted.
    """
    trace = Trace(network, as_float(character.image), off)
    logits = trace.forward.logits[:, 0]
    outputs, answer = softmax(logits), character.prediction
    if answer is None:  # The model refused, so take the likelier of its two ways of refusing.
        answer = DIGITS + int(character.outputs[DIGITS:].argmax())
    return {
        "input": character.image.ravel(),
        "logits": logits,
        "outputs": outputs,
        "shares": character.outputs,
        "answer": answer,
        "voted": not np.allclose(outputs, character.outputs, atol=5e-5),
        "tipped": character.tipped,
        "layers": overview(trace, answer),
    }
