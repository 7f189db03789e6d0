"""The public routes. docs/api.md and openapi.json describe them."""

from pathlib import Path
from typing import Any

from flask import Blueprint, Response

from nn.errors import DigitlabError
from nn.reading import read, read_many
from nn.store.registry import DEFAULT, SHIPPED_NAMES
from nn.web.bodies import many_images, one_image
from nn.web.catalogue import catalogue, requested_model

routes = Blueprint("api", __name__)


@routes.post("/predict")
def predict() -> dict[str, Any]:
    name, network = requested_model()
    return read(one_image(), network).as_dict(name)


@routes.post("/predict/batch")
def predict_batch() -> dict[str, Any]:
    name, network = requested_model()
    entries = many_images()
    readings = iter(read_many([e for e in entries if not isinstance(e, DigitlabError)], network))
    results = [e if isinstance(e, DigitlabError) else next(readings) for e in entries]
    return {
        "results": [
            {"error": str(result)} if isinstance(result, DigitlabError) else result.as_dict(name)
            for result in results
        ]
    }


@routes.get("/models")
def list_models() -> dict[str, Any]:
    listed = []
    for name in catalogue().paths():
        try:
            network = catalogue().network(name)
        except (DigitlabError, OSError):
            continue  # The lab's list shows what is wrong with it.
        facts = {"parameters": network.vector.size, "outputs": network.outputs}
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
