"""The lab's routes. All that changes state is here, behind `visitors.guard_lab`."""

from flask import Blueprint

from nn.web.lab import classroom, models, runs, teaching

routes = Blueprint("lab", __name__, url_prefix="/lab")
for module in (runs, models, teaching, classroom):
    routes.register_blueprint(module.routes)
routes.register_blueprint(classroom.students_routes)
