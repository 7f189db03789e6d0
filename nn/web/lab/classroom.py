"""The routes of a class: the teacher's view of it, with its ranking, and a student's own entry."""

import io
from typing import Any

import msgspec
import segno
from flask import Blueprint, Response, current_app, request, send_file
from werkzeug.exceptions import Forbidden

from nn.lab.classroom import Classroom, find_student
from nn.lab.runs import Run, Runs
from nn.text.errors import NotFound
from nn.text.messages import joined, say
from nn.web.bodies import json_body
from nn.web.lab.runs import new_points
from nn.web.language import translated
from nn.web.links import join_links_with_adapters
from nn.web.spreadsheet import csv_for_visitor
from nn.web.visitors import browser_id, role, the_lab, workspace

routes = Blueprint("class", __name__, url_prefix="/class")
student_routes = Blueprint("student", __name__, url_prefix="/class/me")

Json = dict[str, Any]

AWAY_SECONDS = 15  # A student's open page calls the server every few seconds.
FIELDS_FOR_TEACHER = {
    *("id", "label", "race", "summary", "data"),
    *("state", "waiting", "error", "diagnosis", "step", "steps", "seconds", "accuracy"),
}


class NicknameRequest(msgspec.Struct):
    """The nickname that a student has typed."""

    nickname: str


class RecipeRequest(msgspec.Struct):
    """The Train form that the teacher sends to the class."""

    fields: dict[str, str | None]


def classroom() -> Classroom:
    """Return the server's class, or raise NotFound if it has none."""
    if not (running := the_lab().classroom):
        raise NotFound(say("No class is running. Start one with `digitlab serve --class`."))
    return running


@student_routes.before_request
def allow_only_students() -> None:
    """Refuse anyone who is not in the class."""
    if role() != "student":
        raise Forbidden(say("You are not in this class."))


@student_routes.route("", methods=["GET", "POST"])
def me() -> Json:
    """Return the student's name and the teacher's latest recipe. A POST sets the nickname."""
    workspace()  # Asking for the workspace marks the student as present.
    if request.method == "POST":
        classroom().rename(browser_id(), json_body(NicknameRequest).nickname)
    register = classroom().register
    student = find_student(register, browser_id())
    return {"name": student.name, "nickname": student.nickname, "recipe": register.recipe}


@routes.before_request
def allow_only_teacher() -> None:
    """Refuse anyone but the server's owner."""
    if role() != "owner":
        raise Forbidden(say("Only the teacher can see or change the class."))


@routes.get("")
def show_class() -> Json:
    """Return the class's code, its links, its students and their ranking."""
    links, students = class_links(), list_students()
    return {
        "code": classroom().register.code,
        "links": list(links),
        "adapters": links,
        "students": students,
        "ranking": rank_runs(students),
    }


def class_links() -> dict[str, str]:
    """Return each link by which students can join, with the name of its network adapter."""
    code = classroom().register.code
    return join_links_with_adapters(current_app, code) if code else {}


def list_students() -> list[Json]:
    """Return each student's name, presence and runs."""
    return [
        {
            "id": student_id,
            "name": student.name,
            "is_here": own.idle_seconds < AWAY_SECONDS,
            "runs": [describe_for_teacher(run) for run in own.runs.all()],
        }
        for student_id, student, own in classroom().students()
    ]


def describe_for_teacher(run: Run) -> Json:
    """Return the facts about a student's run that the teacher sees."""
    return {name: value for name, value in run.as_dict().items() if name in FIELDS_FOR_TEACHER}


def rank_runs(students: list[Json]) -> list[Json]:
    """Rank the runs by accuracy, or with `?ranked=best` only each student's best run.

    Equal accuracies share a rank, and the quicker run is listed first.
    """

    def best_first(run: Json) -> tuple[float, float]:
        return -run["accuracy"], run["seconds"]

    per_student = 1 if request.args.get("ranked") == "best" else None
    ranking = []
    for student in students:
        own = sorted(filter(is_ranked, student["runs"]), key=best_first)
        ranking += [run | {"name": student["name"]} for run in own[:per_student]]
    ranking.sort(key=best_first)
    ranks: dict[float, int] = {}
    for place, run in enumerate(ranking, 1):
        run["rank"] = ranks.setdefault(run["accuracy"], place)
    return ranking


def is_ranked(run: Json) -> bool:
    """Return whether a run belongs in the ranking. A race does not: it is the same for everyone."""
    return run["accuracy"] is not None and not run["race"] and not run["error"]


@routes.get("/ranking.csv")
def export_ranking() -> Response:
    """Send the ranking as a spreadsheet."""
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
        for run in rank_runs(list_students())
    ]
    cells = ([translated(c) if isinstance(c, str) else c for c in row] for row in rows)
    file = io.BytesIO(csv_for_visitor(cells).encode())
    return send_file(file, "text/csv", as_attachment=True, download_name="digitlab-class.csv")


@routes.get("/qr.svg")
def qr_code() -> Response:
    """Send one of the class's links as a QR code."""
    if (link := request.args.get("link", "")) not in class_links():
        raise NotFound(say("That is not this class's link."))
    file = io.BytesIO()
    segno.make_qr(link, error="m").save(file, "svg", border=3, light="white", omitsize=True)
    return Response(file.getvalue(), mimetype="image/svg+xml")


def runs_holding(run_id: str) -> Runs:
    """Return the runs of the student who has this run."""
    for *_, own in classroom().students():
        if run_id in own.runs.by_id:
            return own.runs
    raise NotFound(say("No student has that run now."))


@routes.get("/runs/<run_id>")
def show_run(run_id: str) -> Json:
    """Return a student's run with its charts, but nothing of the network itself."""
    run = runs_holding(run_id).get(run_id)
    return describe_for_teacher(run) | {"recipe": run.recipe} | new_points(run)


@routes.post("/runs/<run_id>/stop")
def stop_run(run_id: str) -> Json:
    """Stop a student's run."""
    return describe_for_teacher(runs_holding(run_id).command(run_id, "stop"))


@routes.post("/recipe")
def send_recipe() -> Json:
    """Offer the teacher's Train form to every student."""
    classroom().send_recipe(json_body(RecipeRequest).fields)
    return {}


@routes.post("/code")
def change_code() -> Json:
    """Give the class a new code."""
    classroom().change_code()
    return {}


@routes.delete("/students/<student_id>")
def remove_student(student_id: str) -> Json:
    """Remove a student, and delete their work."""
    classroom().remove(student_id)
    return {}


@routes.delete("")
def end_class() -> Json:
    """End the class, and delete every student's work."""
    classroom().end()
    return {}
