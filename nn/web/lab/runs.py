"""Training in the page: its data, recipes, runs and experiments."""

from typing import Any

import msgspec
import numpy as np
from flask import Blueprint, request

from nn.engine.arrays import Array
from nn.engine.augmentation import Augmentation
from nn.engine.shapes import count_parameters
from nn.inside.tiles import tiles
from nn.lab.datasets import Name
from nn.lab.experiments import EXPERIMENTS
from nn.lab.limits import check_limits
from nn.lab.record import Order
from nn.lab.run import Run
from nn.lab.runs import Command
from nn.lab.script import script_of
from nn.lab.wording import name_of
from nn.model.recipes import RECIPES, Recipe
from nn.text.errors import DigitlabError, NotFound
from nn.text.messages import say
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

    def labelled_order(self) -> tuple[Order, str]:
        recipe, data = self.checked_recipe(), self.data or the_lab().datasets.best()
        label = name_of(recipe, RECIPES[self.recipe])
        if data == "mnist":
            label = say("{name}, all of MNIST", name=label)
        return Order(recipe, data), label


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
    order, label = json_body(RunRequest).labelled_order()
    return started([Run(label, order, the_lab().datasets.get(order.data, "train").name)])[0]


@routes.post("/script")
def script() -> dict[str, Any]:
    order, label = json_body(RunRequest).labelled_order()
    _, held_back = the_lab().datasets.split(order.data)
    return {"script": script_of(order, label, len(held_back))}


@routes.post("/experiments/<name>")
def start_experiment(name: str) -> dict[str, Any]:
    if name not in EXPERIMENTS:
        raise NotFound(f"The experiment is one of {', '.join(EXPERIMENTS)}.")
    data_name, recipes = the_lab().datasets.get("starter", "train").name, EXPERIMENTS[name].runs
    new = [Run(label, Order(recipes[label], "starter", name), data_name) for label in recipes]
    return {"runs": started(new)}


def started(new: list[Run]) -> list[dict[str, Any]]:
    runs = workspace(to_add_to=True).runs
    runs.start(new)
    return [runs.describe(run) for run in new]


@routes.get("/runs")
def list_runs() -> dict[str, Any]:
    runs = workspace().runs
    return {"runs": [runs.describe(run) for run in runs.all()]}


@routes.get("/runs/<run_id>")
def show_run(run_id: str) -> dict[str, Any]:
    """The page says what it has: so many `losses` and `accuracies`, and `weights_at` a step."""
    runs = workspace().runs
    run = runs.get(run_id)
    reply = runs.describe(run)  # First, so that a run reported as done comes with its last points.
    reply |= new_points(run)
    shown = request.args.get("weights")
    if shown and request.args.get("weights_at", type=int) != reply["step"]:
        now, first = run.weights()
        reply["weights"] = tiles(now - first if shown == "change" else now, now.size)
    return reply


def new_points(run: Run) -> dict[str, Array]:
    return run.points_after(*(request.args.get(name, 0, int) for name in ("losses", "accuracies")))


@routes.post("/runs/<run_id>/<any(pause, resume, stop):command>")
def command_run(run_id: str, command: Command) -> dict[str, Any]:
    runs = workspace().runs
    return runs.describe(runs.command(run_id, command))


@routes.post("/runs/<run_id>/step")
def step_run(run_id: str) -> dict[str, Any]:
    return workspace().runs.step(run_id)


@routes.delete("/runs/<run_id>")
def remove_run(run_id: str) -> dict[str, Any]:
    workspace().runs.remove(run_id)
    return {}
