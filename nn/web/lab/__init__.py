"""The lab's routes, under /lab. `visitors.guard_lab` decides who may use them."""

from flask import Blueprint

from nn.web.lab import classroom, drawings, exports, form, models, runs, student, teaching

routes = Blueprint("lab", __name__, url_prefix="/lab")
for module in (form, runs, models, teaching, drawings, classroom, exports, student):
    routes.register_blueprint(module.routes)
