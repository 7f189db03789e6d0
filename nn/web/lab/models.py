"""The visitor's models: list, save, upload, download and delete."""

import io
from pathlib import Path
from typing import Any

import msgspec
from flask import Blueprint, Response, request, send_file

from nn.model.network import Network
from nn.store import modelfile, registry
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web.bodies import json_body
from nn.web.catalogue import catalogue
from nn.web.visitors import workspace

routes = Blueprint("models", __name__)


class Saving(msgspec.Struct):
    run: str
    name: str


@routes.get("/models")
def list_models() -> dict[str, Any]:
    return {"models": [describe(name) for name in catalogue().paths()]}


def describe(name: str) -> dict[str, Any]:
    entry = {"name": name, "fixed": name in catalogue().public}
    try:
        network = catalogue().network(name)
    except (DigitlabError, OSError) as error:
        return entry | {"error": str(error)}
    return (
        network.about
        | entry
        | {
            "layers": network.layers,
            "parameters": network.vector.size,
            "size": network.size,
            "classes": network.shown_classes,
            "reads_digits": network.reads_digits,
        }
    )


@routes.post("/models")
def save_run() -> dict[str, Any]:
    saving = json_body(Saving)
    name = saving.name.strip()
    workspace().runs.get(saving.run).save(name, store)
    return {"name": name}


@routes.post("/models/upload")
def upload() -> dict[str, Any]:
    """Under the file's own name, with a number added if that is taken."""
    if (file := request.files.get("file")) is None:
        raise DigitlabError('Send the model in the field "file".')
    network = modelfile.read(io.BytesIO(file.read()), file.filename or say("The upload"))
    name = registry.fit_name(Path(file.filename or "").stem)
    own = workspace(to_add_to=True)
    is_taken = registry.is_taken(name, own.models) or name in catalogue().public
    return {"name": (own.save_fresh if is_taken else own.save_new)(network, name)}


def store(network: Network, name: str) -> str:
    if name in catalogue().public:
        raise DigitlabError(
            say("{name} comes with this server and cannot be changed. Pick a new name.", name=name)
        )
    return workspace(to_add_to=True).save_new(network, name)


@routes.get("/models/<name>/file")
def download(name: str) -> Response:
    return send_file(catalogue().path(name).resolve(), as_attachment=True)


@routes.delete("/models/<name>")
def delete(name: str) -> dict[str, Any]:
    if name in catalogue().public:
        raise DigitlabError(say("{name} comes with this server and cannot be deleted.", name=name))
    catalogue().path(name).unlink()
    for run in workspace().runs.all():
        run.saves.pop(name, None)
    return {}
