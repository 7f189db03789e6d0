"""The routes of the Train form: its choices, its data, its preview and its script."""

from typing import Any

import msgspec
import numpy as np
from flask import Blueprint, request

from nn.engine.augmentation import Augmentation
from nn.engine.shapes import count_parameters
from nn.inside.tiles import tiles
from nn.lab.datasets import DRAWN_TITLES, DatasetName
from nn.lab.descriptions import name_run
from nn.lab.drawn_data import find_problem, suggest_recipe, take_snapshot
from nn.lab.experiments import EXPERIMENTS
from nn.lab.form import check_recipe, fit_to_drawings, form_choices
from nn.lab.script import write_script
from nn.lab.trainer import RunRequest, warm_up
from nn.model.recipes import QUICK, RECIPES, Recipe
from nn.store.limits import check_lab_recipe
from nn.text.errors import DigitlabError
from nn.text.messages import join_messages, say
from nn.web.access import is_at_this_machine
from nn.web.bodies import json_body
from nn.web.lab.drawings import access, describe_all_data, split_for, zip_name
from nn.web.replies import Json
from nn.web.visitors import current_lab, role

routes = Blueprint("form", __name__)
PREVIEW_VARIATIONS = 7


class TrainForm(msgspec.Struct, forbid_unknown_fields=True):
    """The Train form, as the page posts it."""

    recipe: str
    settings: dict[str, Any] = {}  # changes to the recipe
    data: DatasetName | None = None

    def to_recipe(self) -> Recipe:
        """Return the recipe that is asked for, or raise an error if the lab cannot train it."""
        if self.recipe not in RECIPES:
            raise DigitlabError(f"The recipe is one of {', '.join(RECIPES)}.")
        recipe = RECIPES[self.recipe].replace(**self.settings)
        check_recipe(recipe)
        return recipe

    def to_run(self) -> tuple[str, RunRequest]:
        """Return the label and the request of the run that is asked for."""
        recipe, data = self.to_recipe(), self.data or default_data()
        if data in DRAWN_TITLES:
            return run_on_drawings(recipe, data)
        label = name_run(recipe, RECIPES[self.recipe])
        if data == "mnist":
            label = say("{name}, all of MNIST", name=label)
        return label, RunRequest(recipe, data)


def default_data() -> DatasetName:
    """Return the data for a form that names none. Those who share the machine start small."""
    is_shared = role() != "owner" and (current_lab().classroom or not is_at_this_machine())
    return "starter" if is_shared else current_lab().datasets.best()


def run_on_drawings(recipe: Recipe, data: DatasetName) -> tuple[str, RunRequest]:
    """Return the label and the request of a run on the drawings as they are now."""
    split, title = split_for(data), DRAWN_TITLES[data]
    if problem := find_problem(split, is_own=data == "own"):
        raise DigitlabError(problem)
    fitted = fit_to_drawings(recipe, len(split.classes))
    check_lab_recipe(fitted)
    # The run is named after what differs from the settings that are suggested for so few images.
    usual = (
        suggest_recipe(len(split.training)) if recipe.name == QUICK.name else RECIPES[recipe.name]
    )
    label = join_messages(
        ", ", [name_run(fitted, fit_to_drawings(usual, len(split.classes))), title]
    )
    snapshot = take_snapshot(access(data).set, split, title, current_lab().scheduler.folder)
    return label, RunRequest(fitted, data, drawings=snapshot)


@routes.get("/recipes")
def list_choices() -> Json:
    """List the recipes, the experiments, and all that the Train form offers."""
    experiments = {
        name: {"title": each.title, "look_for": each.look_for, "axis": each.axis}
        for name, each in EXPERIMENTS.items()
    }
    return {"recipes": RECIPES, "experiments": experiments} | form_choices()


@routes.post("/preview")
def preview() -> Json:
    """Return the size of the form's network, and an image as its training would vary it."""
    form, rng = json_body(TrainForm), np.random.default_rng()
    recipe = form.to_recipe()
    # Whoever looks at the form will soon press Start.
    current_lab().scheduler.slices.warm_up(warm_up, form.data or default_data())
    digit = rng.choice(current_lab().datasets.get("starter", "train").images, 1)
    if form.data in DRAWN_TITLES and (visitor := access(form.data)).set.state.classes:
        recipe = fit_to_drawings(recipe, len(visitor.set.state.classes))
        if own := visitor.set.entries(visitor.writer):
            digit = own[rng.integers(len(own))].example.image[None]
    varied = recipe.augmentation.apply(digit.repeat(PREVIEW_VARIATIONS, axis=0), rng)
    images = np.concatenate([Augmentation().apply(digit, rng), varied])
    return {"parameters": count_parameters(recipe.layers), "images": tiles(images, images.size)}


@routes.route("/data", methods=["GET", "POST"])
def data() -> Json:
    """Say which data the server has. A POST also starts the download of MNIST."""
    if request.method == "POST":
        current_lab().datasets.fetch()
    return current_lab().datasets.as_dict() | {
        "default": default_data(),
        "drawn": describe_all_data(),
    }


@routes.post("/script")
def copy_as_python() -> Json:
    """Return the form as a Python script."""
    label, run_request = json_body(TrainForm).to_run()
    if run_request.drawings:
        if run_request.data not in ("own", "pool") or not access(run_request.data).is_manager:
            raise DigitlabError(
                say(
                    "A script needs the drawings as a file, and only the teacher can export the "
                    "class's. Choose other data."
                )
            )
        return {"script": write_script(run_request, label, zip_name(run_request.data))}
    _, held_back = current_lab().datasets.split(run_request.data)
    return {"script": write_script(run_request, label, len(held_back))}
