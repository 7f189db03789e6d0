"""The routes for the visitor's models: list, save, upload, download and delete."""

import io
from math import ceil
from pathlib import Path

import msgspec
from flask import Blueprint, Response, send_file

from nn.model.network import Network
from nn.store import modelfile, registry
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web.bodies import json_body, uploaded_file
from nn.web.catalogue import catalogue
from nn.web.replies import Json, describe_disk_error
from nn.web.resources import cpu_slot
from nn.web.visitors import workspace

routes = Blueprint("models", __name__)
MAX_LISTED_EPOCHS = 200  # A longer history is thinned out, since the page only charts it.


class SaveRequest(msgspec.Struct):
    """The id of the run to save, and the new model's name."""

    run: str
    name: str


@routes.get("/models")
def list_models() -> Json:
    """List every model that the visitor has, with what its card shows."""
    return {"models": [describe_model(name) for name in catalogue().paths()]}


def describe_model(name: str) -> Json:
    """Return the facts about a model, or the reason that it cannot be opened."""
    entry = {"name": name, "fixed": name in catalogue().public}
    try:
        network = catalogue().network(name)
    except DigitlabError as error:
        return entry | {"error": str(error)}
    except OSError as error:
        return entry | {"error": describe_disk_error(error)[0]}
    facts = {
        "layers": network.layers,
        "parameters": network.vector.size,
        "size": network.size,
        "classes": network.shown_classes,
        "reads_digits": network.reads_digits,
    }
    if history := network.about.get("history"):
        every = ceil(len(history) / MAX_LISTED_EPOCHS)
        facts["history"] = history[(len(history) - 1) % every :: every]  # It ends on the last.
    return network.about | entry | facts


@routes.post("/models")
def save_run() -> Json:
    """Save a run's network as a model."""
    body = json_body(SaveRequest)
    name = body.name.strip()
    workspace().runs.get(body.run).save(name, save_model)
    return {"name": name}


def save_model(network: Network, name: str) -> None:
    """Save a network in the visitor's workspace, unless the server has a model of that name."""
    if name in catalogue().public:
        raise DigitlabError(
            say("{name} comes with this server and cannot be changed. Pick a new name.", name=name)
        )
    workspace(to_add_to=True).save_model(network, name)


@routes.post("/models/upload")
@cpu_slot()
def upload() -> Json:
    """Save an uploaded model under the file's own name, with a number added if that is taken."""
    file_name, content = uploaded_file()
    network = modelfile.read_upload(io.BytesIO(content), file_name or say("The upload"))
    name = registry.to_valid_name(Path(file_name).stem)
    own = workspace(to_add_to=True)
    is_taken = registry.is_taken(name, own.models) or name in catalogue().public
    return {"name": own.save_model(network, name, numbered=is_taken)}


@routes.get("/models/<name>/file")
def download(name: str) -> Response:
    """Send a model's file."""
    return send_file(catalogue().path(name).resolve(), as_attachment=True)


@routes.delete("/models/<name>")
def delete(name: str) -> Json:
    """Delete one of the visitor's own models."""
    if name in catalogue().public:
        raise DigitlabError(say("{name} comes with this server and cannot be deleted.", name=name))
    catalogue().path(name).unlink(missing_ok=True)  # A second click may have been quicker.
    for run in workspace().runs.all():
        run.saved_steps.pop(name, None)
    return {}
