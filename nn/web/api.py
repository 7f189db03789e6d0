"""The public routes, which docs/api.md and openapi.json describe."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, current_app

from nn.model.digits import DIGITS
from nn.pictures.decode import Source
from nn.store.registry import DEFAULT, SHIPPED_NAMES
from nn.text.errors import DigitlabError
from nn.web.bodies import batch_images, one_image
from nn.web.catalogue import catalogue, requested_model
from nn.web.readers import readers
from nn.web.replies import encode_json, stream_json_list
from nn.web.resources import cpu_slot

routes = Blueprint("api", __name__)

BATCH_THREADS = 4  # enough to keep the reader processes busy


@routes.post("/predict")
def predict() -> dict[str, Any]:
    """Read one image."""
    name, network = requested_model()
    with cpu_slot():
        source = one_image()
    return readers().reply(source, name, network)


@routes.post("/predict/batch")
def predict_batch() -> Response:
    """Read several images. Each waits for a CPU slot, so other requests are served in between."""
    name, network = requested_model()
    with cpu_slot():
        entries = batch_images()
    app_context = current_app.app_context

    def read_entry(entry: Source | DigitlabError) -> bytes:
        if isinstance(entry, DigitlabError):
            return encode_json({"error": str(entry)})
        try:
            with app_context():
                return encode_json(readers().reply(entry, name, network))
        except DigitlabError as error:
            return encode_json({"error": str(error)})

    with ThreadPoolExecutor(BATCH_THREADS) as pool:
        return stream_json_list("results", pool.map(read_entry, entries))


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
