"""Training in the page: its data, recipes, runs and experiments."""

from typing import Any

import msgspec
import numpy as np
from flask import Blueprint, request

from nn.engine.augmentation import Augmentation
from nn.engine.recipes import RECIPES, Recipe
from nn.engine.shapes import count_parameters
from nn.errors import DigitlabError, NotFound
from nn.inside.tiles import tiles
from nn.lab.datasets import Name
from nn.lab.experiments import EXPERIMENTS, runs_of
from nn.lab.run import Run
from nn.lab.runs import Command, check_limits
from nn.lab.wording import name_of
from nn.messages import say
from nn.web.bodies import json_body
from nn.web.visitors import the_lab, workspace

routes = Blueprint("runs", __name__)
PREVIEWED = 8


class RunRequest(msgspec.Struct, forbid_unknown_fields=True):
    recipe: str
    settings: dict[str, Any] = {}  # changes to the recipe
    data: Name | None = None

    def checked_recipe(self) -> Recipe:
        if self.recipe not in RECIPES:
            raise DigitlabError(f"The recipe is one of {', '.join(RECIPES)}.")
        recipe = RECIPES[self.recipe].replace(**self.settings)
        check_limits(recipe)
        return recipe


@routes.get("/recipes")
def recipes() -> dict[str, Any]:
    experiments = {
        name: {"title": each.title, "look_for": each.look_for, "axis": each.axis}
        for name, each in EXPERIMENTS.items()
    }
    return {"recipes": RECIPES, "experiments": experiments}


@routes.post("/preview")
def preview() -> dict[str, Any]:
    """The size of the network that is asked for, and a digit as its training would vary it."""
    recipe, rng = json_body(RunRequest).checked_recipe(), np.random.default_rng()
    digit = rng.choice(the_lab().datasets.get("starter", "train").images, 1)
    varied = recipe.augmentation.apply(digit.repeat(PREVIEWED - 1, axis=0), rng)
    images = np.concatenate([Augmentation().apply(digit, rng), varied])
    return {"parameters": count_parameters(recipe.layers), "images": tiles(images, images.size)}


@routes.route("/data", methods=["GET", "POST"])
def data() -> dict[str, Any]:
    if request.method == "POST":
        the_lab().datasets.fetch()
    return the_lab().datasets.as_dict()


@routes.post("/runs")
def start_run() -> dict[str, Any]:
    asked, lab = json_body(RunRequest), the_lab()
    recipe, data = asked.checked_recipe(), asked.data or lab.datasets.best()
    label = name_of(recipe, RECIPES[asked.recipe])
    if data == "mnist":
        label = say("{name}, all of MNIST", name=label)
    run = Run(label, recipe, *lab.datasets.split(data))
    workspace(to_add_to=True).runs.start([run])
    return run.as_dict()


@routes.post("/experiments/<name>")
def start_experiment(name: str) -> dict[str, Any]:
    if name not in EXPERIMENTS:
        raise NotFound(f"The experiment is one of {', '.join(EXPERIMENTS)}.")
    runs = runs_of(name, *the_lab().datasets.split("starter"))
    workspace(to_add_to=True).runs.start(runs)
    return {"runs": [run.as_dict() for run in runs]}


@routes.get("/runs")
def list_runs() -> dict[str, Any]:
    return {"runs": [run.as_dict() for run in workspace().runs.all()]}


@routes.get("/runs/<run_id>")
def show_run(run_id: str) -> dict[str, Any]:
    """`losses` and `accuracies` in the query say how many points the page has already."""
    run = workspace().runs.get(run_id)
    reply = run.as_dict()  # First, so that a run reported as done comes with its last points.
    for name, points in (("losses", run.losses), ("accuracies", run.accuracies)):
        reply[name] = points[request.args.get(name, 0, type=int) :]
    if shown := request.args.get("weights"):
        weights = run.weights() - (run.first_weights if shown == "change" else 0)
        reply["weights"] = tiles(weights, weights.size)
    return reply


@routes.post("/runs/<run_id>/<any(pause, resume, stop):command>")
def command_run(run_id: str, command: Command) -> dict[str, Any]:
    return workspace().runs.command(run_id, command).as_dict()


@routes.post("/runs/<run_id>/step")
def step_run(run_id: str) -> dict[str, Any]:
    return workspace().runs.get(run_id).step()


@routes.delete("/runs/<run_id>")
def remove_run(run_id: str) -> dict[str, Any]:
    workspace().runs.remove(run_id)
    return {}
