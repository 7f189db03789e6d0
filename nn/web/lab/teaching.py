"""Keeping a visitor's corrections, when they ask, and learning from them."""

from typing import Annotated, Any

import msgspec
import numpy as np
from flask import Blueprint

from nn.lab.examples import Example
from nn.lab.teaching import teach_and_mark
from nn.model.digits import DIGITS, SIDE
from nn.store import registry
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web.bodies import from_base64, json_body
from nn.web.catalogue import RUN_PREFIX, requested_digit_model, requested_model
from nn.web.resources import cpu_slot
from nn.web.visitors import the_lab, workspace

routes = Blueprint("teaching", __name__)
Byte = Annotated[int, msgspec.Meta(ge=0, le=255)]
Pixels = Annotated[list[Byte], msgspec.Meta(min_length=SIDE * SIDE, max_length=SIDE * SIDE)]


class Correction(msgspec.Struct):
    label: Annotated[int, msgspec.Meta(ge=0, lt=DIGITS)]
    image: str | None = None  # the drawing, as for /predict
    shape: Annotated[int, msgspec.Meta(ge=0)] | None = None  # None is the whole drawing.
    pixels: Pixels | None = None  # or else the network's input, as it stands

    def example(self) -> Example:
        if self.pixels:
            return Example(self.label, np.array(self.pixels, np.uint8).reshape(SIDE, SIDE))
        if self.image:
            return Example.of(from_base64(self.image), self.label, self.shape, requested_model()[1])
        raise DigitlabError('An example needs "image", in base64, or "pixels".')


@routes.get("/examples")
def list_examples() -> dict[str, Any]:
    kept, unreadable = workspace().examples.kept()
    listed = [{"id": each.id, "label": each.label, "pixels": each.image.ravel()} for each in kept]
    return {"examples": listed, "unreadable": unreadable}


@routes.post("/examples")
@cpu_slot()
def keep_example() -> dict[str, Any]:
    example = json_body(Correction).example()
    kept, replaced = workspace(to_add_to=True).examples.keep(example)
    old_label = next((old.label for old in replaced if old.label != kept.label), None)
    return {"id": kept.id, "label": kept.label, "replaced": old_label}


@routes.delete("/examples/<example_id>")
def remove_example(example_id: str) -> dict[str, Any]:
    workspace().examples.remove(example_id)
    return {}


@routes.post("/examples/<example_id>/restore")
def restore_example(example_id: str) -> dict[str, Any]:
    workspace().examples.restore(example_id)
    return {}


@routes.post("/teach")
def learn() -> dict[str, Any]:
    (name, original), lab, own = requested_digit_model(), the_lab(), workspace()
    if not (examples := own.examples.kept()[0]):
        raise DigitlabError(
            say("There are no examples yet. Draw a digit and correct its answer first.")
        )
    with lab.scheduler.long_jobs.worker_for(own.runs) as worker:
        taught, marks = worker.call(teach_and_mark, original, examples)
    stem = "run" if name.startswith(RUN_PREFIX) else name.partition("-taught")[0]
    return {"name": own.save_fresh(taught, f"{registry.fit_name(stem)}-taught")} | marks
