"""The routes of Teach: keeping a visitor's corrections, and learning from them."""

from typing import Annotated

import msgspec
import numpy as np
from flask import Blueprint

from nn.lab.examples import Example
from nn.lab.teaching import warm_up
from nn.model.digits import DIGITS, SIDE
from nn.store import registry
from nn.text.errors import DigitlabError
from nn.web.bodies import from_base64, json_body
from nn.web.catalogue import RUN_PREFIX, requested_digit_model, requested_model
from nn.web.learn import Pixels
from nn.web.replies import Json
from nn.web.resources import cpu_slot
from nn.web.visitors import current_lab, workspace

routes = Blueprint("teaching", __name__)


class Correction(msgspec.Struct):
    """A drawing, and the digit that the visitor says it is."""

    label: Annotated[int, msgspec.Meta(ge=0, lt=DIGITS)]
    image: str | None = None  # the drawing, as for /predict
    shape: Annotated[int, msgspec.Meta(ge=0)] | None = None  # None is the whole drawing.
    pixels: Pixels | None = None  # or else the network's input, as it stands

    def to_example(self) -> Example:
        """Return the example to keep."""
        if self.pixels:
            return Example(self.label, np.array(self.pixels, np.uint8).reshape(SIDE, SIDE))
        if self.image:
            drawing, network = from_base64(self.image), requested_model()[1]
            return Example.from_drawing(drawing, self.label, self.shape, network)
        raise DigitlabError('An example needs "image", in base64, or "pixels".')


@routes.get("/examples")
def list_examples() -> Json:
    """List the visitor's examples, and the files that are damaged."""
    kept, unreadable = workspace().examples.load_all()
    listed = [{"id": each.id, "label": each.label, "pixels": each.image.ravel()} for each in kept]
    return {"examples": listed, "unreadable": unreadable}


@routes.post("/examples")
@cpu_slot()
def keep_example() -> Json:
    """Keep a correction as an example. If `is_new`, deleting it would undo that exactly."""
    example = json_body(Correction).to_example()
    kept, replaced = workspace(to_add_to=True).examples.keep(example)
    old_label = next((old.label for old in replaced if old.label != kept.label), None)
    is_new = kept is example and not replaced
    return {"id": kept.id, "label": kept.label, "replaced": old_label, "is_new": is_new}


@routes.delete("/examples/<example_id>")
def remove_example(example_id: str) -> Json:
    """Delete an example."""
    workspace().examples.remove(example_id)
    return {}


@routes.post("/examples/<example_id>/restore")
def restore_example(example_id: str) -> Json:
    """Undo the deletion of an example."""
    workspace().examples.restore(example_id)
    return {}


@routes.post("/teach")
def teach() -> Json:
    """Fine-tune a copy of a model on the examples. The job goes on if the browser leaves."""
    name, network = requested_digit_model()
    stem = "run" if name.startswith(RUN_PREFIX) else name.partition("-taught")[0]
    return workspace().teach(network, name, f"{registry.to_valid_name(stem)}-taught")


@routes.get("/teach")
def show_teaching() -> Json:
    """Say how the visitor's latest teaching is going, or how it ended."""
    if workspace().examples.files:  # Teach is open, and has something to learn from.
        current_lab().scheduler.long_jobs.warm_up(warm_up)
    return vars(workspace().teaching)
