"""The Flask app: the page, the public API, and the lab."""

import mimetypes
import os
from collections.abc import Sequence

from flask import Flask, Response, render_template

from nn.engine import parallel
from nn.lab import Lab
from nn.store.files import ASSETS
from nn.web import access, api, inspect, lab, language, replies, turns
from nn.web.catalogue import Catalogue

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
# Python asks Windows's registry, where .js is often text/plain. Browsers refuse such a module.
STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(host: str | None = None, models: Sequence[str] = ()) -> Flask:
    """`host` is the address that `digitlab serve` binds. `models` are offered beside ours."""
    app = Flask(__name__, static_folder=ASSETS / "static", template_folder=ASSETS / "templates")
    app.config["LAB"] = access.lab_mode(host)
    for suffix, kind in STATIC_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app.extensions["catalogue"] = Catalogue([*listed("DIGITLAB_MODELS"), *models])
    app.extensions["lab"] = Lab()
    parallel.tune_for_serving()

    replies.install(app)
    language.install(app)
    for blueprint in (api.routes, inspect.routes, lab.routes):
        app.register_blueprint(blueprint)
    app.before_request(access.guard_lab)
    turns.install(app)
    if origins := listed("DIGITLAB_ORIGINS"):
        access.allow_origins(app, origins)

    @app.get("/")
    def page() -> str:
        return render_template("index.html", lab=access.lab_is_open())

    @app.after_request
    def secure(response: Response) -> Response:
        response.headers.extend(SECURITY_HEADERS)
        return response

    return app


def listed(variable: str) -> list[str]:
    return [item.strip() for item in os.environ.get(variable, "").split(",") if item.strip()]
