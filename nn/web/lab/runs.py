"""The routes of the runs of Train and Race."""

from contextlib import suppress

from flask import Blueprint, request

from nn.engine.arrays import Array
from nn.inside.tiles import tiles
from nn.lab.experiments import EXPERIMENTS
from nn.lab.results import Result
from nn.lab.runs import Command, Run
from nn.lab.trainer import RunRequest
from nn.text.errors import DigitlabError, NotFound
from nn.web.bodies import json_body
from nn.web.lab.form import TrainForm
from nn.web.replies import Json
from nn.web.visitors import workspace

routes = Blueprint("runs", __name__)


@routes.post("/runs")
def start_run() -> Json:
    """Start the run that the form asks for."""
    label, run_request = json_body(TrainForm).to_run()
    return start_runs({label: run_request})[0]


@routes.post("/experiments/<name>")
def start_experiment(name: str) -> Json:
    """Start the runs of a race."""
    if name not in EXPERIMENTS:
        raise NotFound(f"The experiment is one of {', '.join(EXPERIMENTS)}.")
    recipes = EXPERIMENTS[name].runs
    requests = {label: RunRequest(recipe, "starter", name) for label, recipe in recipes.items()}
    return {"runs": start_runs(requests)}


def start_runs(requests: dict[str, RunRequest]) -> list[Json]:
    """Start a run for each label and request, and return what the page shows of them."""
    return [run.as_dict() for run in workspace(to_add_to=True).runs.start(requests)]


@routes.get("/runs")
def list_runs() -> Json:
    """List the visitor's runs."""
    return {"runs": [run.as_dict() for run in workspace().runs.all()]}


@routes.get("/runs/<run_id>")
def show_run(run_id: str) -> Json:
    """Return a run, with the points and the weights that the page does not have yet.

    The page says what it has: so many `losses` and `accuracies`, and the `weights_at` a step.
    With `after` a step, the reply waits a moment until a run that is training has moved on.
    """
    run = workspace().runs.get(run_id)
    if isinstance(run, Run) and (step := request.args.get("after", type=int)) is not None:
        run.scheduler.wait_past(run, step)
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
def command_run(run_id: str, command: Command) -> Json:
    """Pause, resume or stop a run."""
    return workspace().runs.command(run_id, command).as_dict()


@routes.post("/runs/<run_id>/step")
def step_run(run_id: str) -> Json:
    """Make one update in a paused run, and explain it."""
    return workspace().runs.step(run_id)


@routes.delete("/runs/<run_id>")
def remove_run(run_id: str) -> Json:
    """Stop a run and forget it."""
    workspace().runs.remove(run_id)
    return {}
