"""The routes of the Explore view. They are the lab's, and so behind `visitors.guard_lab`."""

from flask import Blueprint

from nn.web.explore import experiments, mistakes, uploads

routes = Blueprint("explore", __name__, url_prefix="/lab")
routes.register_blueprint(mistakes.routes)
for module in (experiments, uploads):
    routes.register_blueprint(module.routes, url_prefix="/explore")
