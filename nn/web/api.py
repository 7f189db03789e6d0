"""The public routes, which docs/api.md and openapi.json describe."""

from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, current_app

from nn.model.digits import DIGITS
from nn.pictures.decode import Source
from nn.store.registry import DEFAULT, SHIPPED_NAMES
from nn.text.errors import DigitlabError
from nn.web.bodies import batch_images, one_image
from nn.web.catalogue import catalogue, requested_model
from nn.web.readers import fits_batch, readers
from nn.web.replies import encode_json, stream_json_list
from nn.web.resources import cpu_slot

routes = Blueprint("api", __name__)

BATCH_THREADS = 2  # This keeps the workers busy, and leaves a CPU slot for other requests.


@routes.post("/predict")
def predict() -> dict[str, Any]:
    """Read one image."""
    name, network = requested_model()
    with cpu_slot():
        source = one_image()
    (reply,) = readers().replies([source], name, network)
    if isinstance(reply, DigitlabError):
        raise reply
    return reply


@routes.post("/predict/batch")
def predict_batch() -> Response:
    """Read several images, a part at a time, so that other requests are served in between."""
    name, network = requested_model()
    with cpu_slot():
        entries = batch_images()
    parts: list[list[Source | DigitlabError]] = []
    for entry in entries:
        if parts and fits_batch([*parts[-1], entry]):
            parts[-1].append(entry)
        else:
            parts.append([entry])
    app_context = current_app.app_context

    def read_part(part: list[Source | DigitlabError]) -> list[bytes]:
        with app_context():
            sources = [entry for entry in part if not isinstance(entry, DigitlabError)]
            replies = iter(readers().replies(sources, name, network))
            results = (each if isinstance(each, DigitlabError) else next(replies) for each in part)
            return [encode_json(r if isinstance(r, dict) else {"error": str(r)}) for r in results]

    with ThreadPoolExecutor(BATCH_THREADS) as pool:
        return stream_json_list("results", chain.from_iterable(pool.map(read_part, parts)))


@routes.get("/models")
def list_models() -> dict[str, Any]:
    """List the models that `?model=` may name."""
    models = []
    for name in catalogue().listed_names():
        try:
            network = catalogue().network(name)
        except (DigitlabError, OSError):
            continue  # The Models view shows what is wrong with it.
        models.append(
            {
                "name": name,
                "shipped": name in SHIPPED_NAMES,
                "parameters": network.vector.size,
                "outputs": network.outputs,
                # A digit model's further outputs are refusals, which `probabilities` leaves out.
                "classes": network.classes[:DIGITS] if network.reads_digits else network.classes,
            }
        )
    return {"default": DEFAULT, "models": models}


@routes.get("/healthz")
def health() -> dict[str, str]:
    """Say that the server is up."""
    return {"status": "ok"}


@routes.get("/openapi.json")
def openapi() -> Response:
    """Return the API's description."""
    document = Path(__file__).with_name("openapi.json").read_bytes()
    return Response(document, mimetype="application/json")
