"""The routes of Train and Race: data, recipes, runs and experiments."""

from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
from flask import Blueprint, request

from nn.engine.arrays import Array
from nn.engine.augmentation import Augmentation
from nn.engine.shapes import count_parameters
from nn.inside.tiles import tiles
from nn.lab.datasets import DatasetName
from nn.lab.descriptions import name_run
from nn.lab.experiments import EXPERIMENTS
from nn.lab.form import check_recipe, form_choices
from nn.lab.results import Result
from nn.lab.runs import Command, Run
from nn.lab.script import write_script
from nn.lab.trainer import RunRequest
from nn.model.recipes import RECIPES, Recipe
from nn.text.errors import DigitlabError, NotFound
from nn.text.messages import say
from nn.web.bodies import json_body
from nn.web.visitors import the_lab, workspace

routes = Blueprint("runs", __name__)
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
        recipe, data = self.to_recipe(), self.data or the_lab().datasets.best()
        label = name_run(recipe, RECIPES[self.recipe])
        if data == "mnist":
            label = say("{name}, all of MNIST", name=label)
        return label, RunRequest(recipe, data)


@routes.get("/recipes")
def list_choices() -> dict[str, Any]:
    """List the recipes, the experiments, and all that the Train form offers."""
    experiments = {
        name: {"title": each.title, "look_for": each.look_for, "axis": each.axis}
        for name, each in EXPERIMENTS.items()
    }
    return {"recipes": RECIPES, "experiments": experiments} | form_choices()


@routes.post("/preview")
def preview() -> dict[str, Any]:
    """Return the size of the form's network, and a digit as its training would vary it."""
    recipe, rng = json_body(TrainForm).to_recipe(), np.random.default_rng()
    digit = rng.choice(the_lab().datasets.get("starter", "train").images, 1)
    varied = recipe.augmentation.apply(digit.repeat(PREVIEW_VARIATIONS, axis=0), rng)
    images = np.concatenate([Augmentation().apply(digit, rng), varied])
    return {"parameters": count_parameters(recipe.layers), "images": tiles(images, images.size)}


@routes.route("/data", methods=["GET", "POST"])
def data() -> dict[str, Any]:
    """Say which data the server has. A POST also starts the download of MNIST."""
    if request.method == "POST":
        the_lab().datasets.fetch()
    return the_lab().datasets.as_dict()


@routes.post("/script")
def copy_as_python() -> dict[str, Any]:
    """Return the form as a Python script."""
    label, run_request = json_body(TrainForm).to_run()
    _, held_back = the_lab().datasets.split(run_request.data)
    return {"script": write_script(run_request, label, len(held_back))}


@routes.post("/runs")
def start_run() -> dict[str, Any]:
    """Start the run that the form asks for."""
    label, run_request = json_body(TrainForm).to_run()
    return start_runs({label: run_request}, run_request.data)[0]


@routes.post("/experiments/<name>")
def start_experiment(name: str) -> dict[str, Any]:
    """Start the runs of a race."""
    if name not in EXPERIMENTS:
        raise NotFound(f"The experiment is one of {', '.join(EXPERIMENTS)}.")
    recipes = EXPERIMENTS[name].runs
    requests = {label: RunRequest(recipe, "starter", name) for label, recipe in recipes.items()}
    return {"runs": start_runs(requests, "starter")}


def start_runs(requests: dict[str, RunRequest], data: DatasetName) -> list[dict[str, Any]]:
    """Start a run for each label and request, and return what the page shows of them."""
    title = the_lab().datasets.get(data, "train").name
    return [run.as_dict() for run in workspace(to_add_to=True).runs.start(requests, title)]


@routes.get("/runs")
def list_runs() -> dict[str, Any]:
    """List the visitor's runs."""
    return {"runs": [run.as_dict() for run in workspace().runs.all()]}


@routes.get("/runs/<run_id>")
def show_run(run_id: str) -> dict[str, Any]:
    """Return a run, with the points and the weights that the page does not have yet.

    The page says what it has: so many `losses` and `accuracies`, and the `weights_at` a step.
    """
    run = workspace().runs.get(run_id)
    reply = run.as_dict()  # This goes first, so that a run that is done comes with its last points.
    reply |= new_points(run)
    wanted = request.args.get("weights")
    if wanted and request.args.get("weights_at", type=int) != reply["step"]:
        with suppress(DigitlabError):  # A run whose checkpoint is lost still has its charts.
            weights, first = run.weights()
            shown = weights - first if wanted == "change" else weights
            reply["weights"] = tiles(shown, shown.size)
    return reply


def new_points(run: Run | Result) -> dict[str, Array]:
    """Return the points of a run's charts that come after those which the request counts."""
    curves = zip(("losses", "accuracies"), run.curves(), strict=True)
    return {name: points[request.args.get(name, 0, int) :] for name, points in curves}


@routes.post("/runs/<run_id>/<any(pause, resume, stop):command>")
def command_run(run_id: str, command: Command) -> dict[str, Any]:
    """Pause, resume or stop a run."""
    return workspace().runs.command(run_id, command).as_dict()


@routes.post("/runs/<run_id>/step")
def step_run(run_id: str) -> dict[str, Any]:
    """Make one update in a paused run, and explain it."""
    return workspace().runs.step(run_id)


@routes.delete("/runs/<run_id>")
def remove_run(run_id: str) -> dict[str, Any]:
    """Stop a run and forget it."""
    workspace().runs.remove(run_id)
    return {}
