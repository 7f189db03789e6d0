"""The class: the teacher's routes, and the two of a student."""

import io
from typing import Any

import msgspec
import segno
from flask import Blueprint, Response, current_app, request, send_file
from werkzeug.exceptions import Forbidden

from nn.lab import board
from nn.lab.classroom import Classroom, student_in
from nn.lab.runs import Runs
from nn.text.errors import NotFound
from nn.text.messages import joined, say
from nn.text.spreadsheet import csv_file
from nn.web.bodies import json_body
from nn.web.lab.runs import new_points
from nn.web.language import translated
from nn.web.links import join_links
from nn.web.visitors import browser_id, role, the_lab, workspace

routes = Blueprint("class", __name__, url_prefix="/class")
students_routes = Blueprint("student", __name__, url_prefix="/class/me")


class Naming(msgspec.Struct):
    nickname: str


class Sending(msgspec.Struct):
    fields: dict[str, str | None]


def classroom() -> Classroom:
    if not (running := the_lab().classroom):
        raise NotFound(say("No class is running. Start one with `digitlab serve --class`."))
    return running


@students_routes.before_request
def students_only() -> None:
    if role() != "student":
        raise Forbidden(say("You are not in this class."))


@students_routes.route("", methods=["GET", "POST"])
def me() -> dict[str, Any]:
    workspace()  # which counts as being here
    if request.method == "POST":
        classroom().rename(browser_id(), json_body(Naming).nickname)
    register = classroom().register
    student = student_in(register, browser_id())
    return {"name": student.name, "nickname": student.nickname, "recipe": register.recipe}


@routes.before_request
def teacher_only() -> None:
    if role() != "owner":
        raise Forbidden(say("Only the teacher can see or change the class."))


@routes.get("")
def show_class() -> dict[str, Any]:
    code, students = classroom().register.code, board.roll(classroom())
    return {
        "code": code,
        "links": join_links(current_app, code) if code else [],
        "students": students,
        "ranking": ranking(students),
    }


def ranking(students: list[board.Entry]) -> list[board.Entry]:
    return board.ranking(students, best_only=request.args.get("ranked") == "best")


@routes.get("/ranking.csv")
def export_ranking() -> Response:
    rows = [
        [
            *(say("Rank"), say("Student"), say("Run"), say("Accuracy"), say("State")),
            *(say("Seconds"), say("Updates"), say("Data"), say("Settings")),
        ]
    ]
    rows += [
        [
            *(run["rank"], run["name"], run["label"], round(run["accuracy"], 4), run["state"]),
            *(round(run["seconds"], 2), run["step"], run["data"], joined(" · ", run["summary"])),
        ]
        for run in ranking(board.roll(classroom()))
    ]
    cells = ([translated(c) if isinstance(c, str) else c for c in row] for row in rows)
    file = io.BytesIO(csv_file(cells).encode())
    return send_file(file, "text/csv", as_attachment=True, download_name="digitlab-class.csv")


@routes.get("/qr.svg")
def qr_code() -> Response:
    code = classroom().register.code
    if not code or (link := request.args.get("link", "")) not in join_links(current_app, code):
        raise NotFound(say("That is not this class's link."))
    file = io.BytesIO()
    segno.make_qr(link, error="m").save(file, "svg", border=3, light="white", omitsize=True)
    return Response(file.getvalue(), mimetype="image/svg+xml")


def runs_holding(run_id: str) -> Runs:
    for *_, own in classroom().students():
        if any(run.id == run_id for run in own.runs.all()):
            return own.runs
    raise NotFound(say("No student has that run now."))


@routes.get("/runs/<run_id>")
def show_run(run_id: str) -> dict[str, Any]:
    """As /lab/runs/<id>, but with nothing of the network itself."""
    run = (runs := runs_holding(run_id)).get(run_id)
    return board.shown(runs, run) | {"recipe": run.recipe} | new_points(run)


@routes.post("/runs/<run_id>/stop")
def stop_run(run_id: str) -> dict[str, Any]:
    runs = runs_holding(run_id)
    return board.shown(runs, runs.command(run_id, "stop"))


@routes.post("/recipe")
def send_recipe() -> dict[str, Any]:
    classroom().send(json_body(Sending).fields)
    return {}


@routes.post("/code")
def change_code() -> dict[str, Any]:
    classroom().change_code()
    return {}


@routes.delete("/students/<student_id>")
def remove_student(student_id: str) -> dict[str, Any]:
    classroom().remove(student_id)
    return {}


@routes.delete("")
def end_class() -> dict[str, Any]:
    classroom().end()
    return {}
