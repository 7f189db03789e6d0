"""The Flask app: the page, the public API, and the lab."""

import mimetypes
import os
from collections.abc import Sequence

import click
from flask import Flask, Response
from werkzeug.serving import is_running_from_reloader

from nn.lab import Lab
from nn.pictures.memory import share_one_heap
from nn.speed.threads import tune_for_serving
from nn.store.files import ASSETS
from nn.web import (
    access,
    api,
    explore,
    inspect,
    key,
    lab,
    language,
    learn,
    links,
    replies,
    resources,
    spreadsheet,
    visitors,
)
from nn.web.catalogue import Catalogue
from nn.web.page import page
from nn.web.readers import Readers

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


def create_app(
    host: str | None = None, models: Sequence[str] = (), *, with_class: bool = False
) -> Flask:
    """`host` is the address that `digitlab serve` binds. `models` are offered beside ours."""
    app = Flask(__name__, static_folder=ASSETS / "static", template_folder=ASSETS / "templates")
    flask_run = access.flask_run_options()
    access.install(app, flask_run.get("host", host), with_class)
    if app.config["LAB"] != "off":
        key.install(app)
        if flask_run and not is_running_from_reloader():
            scheme = "https" if flask_run["cert"] else "http"
            address = links.server_url(flask_run["host"], flask_run["port"], scheme)
            click.echo(f" * Your own lab is at {links.key_link(app, address)}")
    for suffix, kind in STATIC_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app.extensions["catalogue"] = Catalogue([*listed("DIGITLAB_MODELS"), *models])
    app.extensions["lab"] = Lab(with_class=with_class)
    app.extensions["readers"] = Readers()
    tune_for_serving()

    replies.install(app)
    language.install(app)
    app.add_url_rule("/", view_func=page)
    for module in (api, inspect, learn, spreadsheet, lab, explore):
        app.register_blueprint(module.routes)
    app.before_request(visitors.guard_lab)
    resources.install(app)
    share_one_heap()
    if origins := listed("DIGITLAB_ORIGINS"):
        access.allow_origins(app, origins)

    @app.after_request
    def secure(response: Response) -> Response:
        for name, value in SECURITY_HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return app


def listed(variable: str) -> list[str]:
    return [item.strip() for item in os.environ.get(variable, "").split(",") if item.strip()]
