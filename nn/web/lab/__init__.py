"""The lab's routes. All that changes state is here, behind `visitors.guard_lab`."""

from flask import Blueprint

from nn.web.lab import mistakes, models, runs, teaching

routes = Blueprint("lab", __name__, url_prefix="/lab")
for module in (runs, models, mistakes, teaching):
    routes.register_blueprint(module.routes)
