"""The public routes. docs/api.md and openapi.json describe them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, current_app

from nn.model.digits import DIGITS
from nn.pictures.decode import Source
from nn.store.registry import DEFAULT, SHIPPED_NAMES
from nn.text.errors import DigitlabError
from nn.web.bodies import many_images, one_image
from nn.web.catalogue import catalogue, has_workspace, lent_models, requested_model
from nn.web.readers import PLACES, WORKERS, Reply, readers
from nn.web.replies import FastJson, long_list
from nn.web.turns import turn

routes = Blueprint("api", __name__)


@routes.post("/predict")
def predict() -> dict[str, Any]:
    name, network = requested_model()
    with turn():
        source = one_image()
    return readers().reply(source, name, network)


@routes.post("/predict/batch")
def predict_batch() -> Response:
    name, network = requested_model()
    reply = partial(readers().reply, name=name, network=network)
    with turn():
        entries = many_images()

    app = current_app.app_context

    def result(entry: Source | DigitlabError) -> bytes:
        """Each image waits for a turn of its own, so other requests get theirs in between."""
        with app():
            return FastJson.encoder.encode(reply_or_error(entry, reply))

    with ThreadPoolExecutor(WORKERS * PLACES) as pool:
        return long_list("results", pool.map(result, entries))


def reply_or_error(entry: Source | DigitlabError, reply: Callable[[Source], Reply]) -> Reply:
    if isinstance(entry, DigitlabError):
        return {"error": str(entry)}
    try:
        return reply(entry)
    except DigitlabError as error:
        return {"error": str(error)}


@routes.get("/models")
def list_models() -> dict[str, Any]:
    listed = []
    # A guest's page offers only what it can look into. A program has no cookie.
    for name in catalogue().paths() | ({} if has_workspace() else lent_models()):
        try:
            network = catalogue().network(name)
        except (DigitlabError, OSError):
            continue  # The lab's list shows what is wrong with it.
        # A digit model's further outputs are its refusals, which `probabilities` leaves out.
        classes = network.classes[:DIGITS] if network.reads_digits else network.classes
        facts = {"parameters": network.vector.size, "outputs": network.outputs, "classes": classes}
        listed.append({"name": name, "shipped": name in SHIPPED_NAMES} | facts)
    return {"default": DEFAULT, "models": listed}


@routes.get("/healthz")
def health() -> dict[str, str]:
    return {"status": "ok"}


@routes.get("/openapi.json")
def openapi() -> Response:
    return Response(
        Path(__file__).with_name("openapi.json").read_bytes(), mimetype="application/json"
    )
