"""The Flask app: the page, the public API and the lab."""

import os
from collections.abc import Sequence

import click
from flask import Flask
from werkzeug.serving import is_running_from_reloader

from nn.pictures.memory import share_one_heap
from nn.speed.threads import tune_for_serving
from nn.store.files import ASSETS
from nn.web import (
    access,
    api,
    assets,
    exercises,
    inspect,
    language,
    learn,
    links,
    page,
    replies,
    resources,
    spreadsheet,
)
from nn.web.catalogue import Catalogue
from nn.web.readers import Readers


def create_app(
    host: str | None = None,
    models: Sequence[str] = (),
    *,
    with_class: bool = False,
    url: str | None = None,
) -> Flask:
    """Create the app.

    `host` is the address that `digitlab serve` listens on. `models` are names or files to offer
    beside the shipped models. With `with_class`, students can join by a link. `url` is the
    address at which a proxy offers the server.
    """
    app = Flask(__name__, static_folder=assets.STATIC, template_folder=ASSETS / "templates")
    tune_for_serving()
    share_one_heap()
    flask_run = access.flask_run_options()
    access.install(app, flask_run.get("host", host), with_class, url and links.public_url(url))
    replies.install(app)
    language.install(app)
    assets.install(app)
    page.install(app, allowed_origins=list_from_environment("DIGITLAB_ORIGINS"))
    for module in (api, exercises, inspect, learn, spreadsheet):
        app.register_blueprint(module.routes)
    app.extensions["readers"] = Readers()

    models = [*list_from_environment("DIGITLAB_MODELS"), *models]
    if app.config["LAB"] == "off":
        app.extensions["catalogue"] = Catalogue(models)
    else:
        install_lab(app, models, with_class)
        if flask_run and not is_running_from_reloader():
            scheme = "https" if flask_run["cert"] else "http"
            local_url = links.server_url(flask_run["host"], flask_run["port"], scheme)
            click.echo(f" * Your own lab is at {links.key_link(app, local_url)}")
    resources.install(app)  # This comes last, so that a refused request's body is never read.
    return app


def install_lab(app: Flask, models: Sequence[str], with_class: bool) -> None:
    """Add the lab to the app. It is imported here, so a server without a lab never loads it."""
    from nn.web import explore, lab, visitors

    app.extensions["catalogue"] = visitors.LabCatalogue(models)
    visitors.install(app, with_class)
    app.register_blueprint(lab.routes)
    app.register_blueprint(explore.routes)


def list_from_environment(variable: str) -> list[str]:
    """Return the items of an environment variable that has commas between them."""
    return [item.strip() for item in os.environ.get(variable, "").split(",") if item.strip()]
