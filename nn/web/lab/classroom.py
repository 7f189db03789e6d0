"""The teacher's routes: the board with its ranking, the rounds, and the running of the class."""

import io
from typing import Annotated

import msgspec
import segno
from flask import Blueprint, Response, current_app, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden

from nn.lab.classroom import Classroom
from nn.lab.datasets import data_title
from nn.lab.homework import Homework
from nn.lab.register import Student
from nn.lab.results import Facts, as_stored
from nn.lab.rounds import DATA, MAX_TITLE_LENGTH, SETTINGS, Round, rank
from nn.lab.workspace import Workspace
from nn.model.recipes import RECIPES
from nn.text.errors import DigitlabError, NotFound
from nn.text.messages import say
from nn.web.bodies import json_body
from nn.web.lab.drawings import describe_data
from nn.web.lab.form import TrainForm
from nn.web.lab.runs import new_points
from nn.web.links import join_links
from nn.web.replies import Json
from nn.web.visitors import current_lab, refuse, role

routes = Blueprint("class", __name__, url_prefix="/class")


AWAY_SECONDS = 15  # A student's open page calls the server every few seconds.
MAX_RANKED_ON_BOARD = 200
QR_STYLE: Json = {"border": 3, "light": "white", "omitsize": True}
FIELDS_FOR_TEACHER = {
    *("id", "label", "race", "data", "request", "rank", "name"),
    *("state", "waiting", "error", "diagnosis", "step", "steps", "seconds", "accuracy"),
}


class RecipeRequest(msgspec.Struct):
    """The Train form that the teacher sends to the class."""

    fields: dict[str, str | None]


class RoundRequest(msgspec.Struct, forbid_unknown_fields=True):
    """A new round. The epochs of its `form` are the most that a run may have."""

    form: TrainForm
    free: list[str]
    title: Annotated[str, msgspec.Meta(max_length=MAX_TITLE_LENGTH)] = ""
    fields: dict[str, str | None] | None = None  # the same form, to send to the students


def classroom() -> Classroom:
    """Return the server's class, or raise NotFound if it has none."""
    if not (running := current_lab().classroom):
        raise NotFound(say("No class is running. Start one with `digitlab serve --class`."))
    return running


def allow_only_students() -> ResponseReturnValue | None:
    """Refuse anyone who is not in the class."""
    return None if role() == "student" else refuse(say("You are not in this class."))


@routes.before_request
def allow_only_teacher() -> None:
    """Refuse anyone but the server's owner."""
    if role() != "owner":
        raise Forbidden(say("Only the teacher can see or change the class."))


@routes.get("")
def show_class() -> Json:
    """Return the class's code, its links, its students, its rounds and one ranking."""
    links, contest, students = class_links(), requested_round(), classroom().students()
    ranking = requested_ranking(contest)
    return {
        "code": classroom().code,
        "links": list(links),
        "adapters": links,
        "students": [describe_student(*each) for each in students],
        "rounds": [describe_round(each) for each in classroom().rounds],
        "round": contest and contest.number,
        "ranking": [
            for_teacher(run) | {"choices": contest and contest.describe_choices(run)}
            for run in ranking[:MAX_RANKED_ON_BOARD]
        ],
        "has_unsaved": not all(own.runs.retry_saving() for *_, own in students),
    }


def class_links() -> dict[str, str]:
    """Return each link by which students can join, with the name of its network adapter."""
    code = classroom().code
    return join_links(current_app, code) if code else {}


def describe_student(student_id: str, student: Student, own: Workspace) -> Json:
    """Return all that the teacher sees of a student. visitor.html tells the student the same."""
    return {
        "id": student_id,
        "name": student.name,
        "is_here": own.idle_seconds < AWAY_SECONDS,
        "runs": [for_teacher(run.as_dict()) for run in own.runs.all()],
        "chapters": student.chapters,
        "exercises": student.exercises,
        "handed_in": [file.path.name for file in Homework(own).files()],
    }


def for_teacher(run: Facts) -> Json:
    """Return those facts about a student's run that the teacher sees."""
    return {name: value for name, value in run.items() if name in FIELDS_FOR_TEACHER}


def describe_round(contest: Round) -> Json:
    """Return a round's name and its rules in words."""
    return {
        "number": contest.number,
        "name": contest.name,
        "rules": contest.describe_rules(),
        "is_open": not contest.ended,
    }


def requested_round() -> Round | None:
    """Return the round that `?round=` names, or by default the latest. "all" is no round."""
    rounds, wanted = classroom().rounds, request.args.get("round")
    if not wanted:
        return rounds[-1] if rounds else None
    contest = next((each for each in rounds if str(each.number) == wanted), None)
    if not contest and wanted != "all":
        raise NotFound(say("This class has no such round."))
    return contest


def runs_by_student() -> list[list[Facts]]:
    """Return each student's runs and results, each with the student's name and id."""
    by_student = []
    for key, student, own in classroom().students():
        whose = {"name": student.name, "student": key}
        by_student.append([run.as_dict() | whose for run in own.runs.history().values()])
    return by_student


def requested_ranking(contest: Round | None) -> list[Facts]:
    """Return a round's ranking: of every run, or with `?ranked=best` of each student's best."""
    return rank(runs_by_student(), contest, only_best=request.args.get("ranked") == "best")


@routes.get("/rounds/choices")
def list_round_choices() -> Json:
    """List the data that a round can name, and the settings that it can leave free."""
    return {"data": DATA, "settings": SETTINGS}


@routes.post("/rounds")
def start_round() -> Json:
    """Start a round, and put its recipe into every student's form."""
    body = json_body(RoundRequest)
    recipe, data = body.form.to_recipe(), body.form.data or "starter"
    if data not in DATA:
        raise DigitlabError(f"A round's data is one of {', '.join(DATA)}.")
    if not set(body.free) <= SETTINGS.keys():
        raise DigitlabError(f"A round's free settings are among {', '.join(SETTINGS)}.")
    data_title(data)  # This refuses MNIST if it is not here yet.
    if data == "pool" and (problem := describe_data(data)["problem"]):
        raise DigitlabError(problem)
    free = [name for name in SETTINGS if name in body.free]
    is_shipped = recipe == RECIPES[body.form.recipe].replace(epochs=recipe.epochs)
    rules = Round(body.title.strip(), data, recipe.epochs, as_stored(recipe), free, is_shipped)
    classroom().start_round(rules)
    if body.fields:
        classroom().send_recipe(body.fields)
    return describe_round(classroom().rounds[-1])


@routes.post("/rounds/end")
def end_round() -> Json:
    """End the open round."""
    classroom().end_round()
    return {}


@routes.get("/qr.svg")
def qr_code() -> Response:
    """Send one of the class's links as a QR code."""
    if (link := request.args.get("link", "")) not in class_links():
        raise NotFound(say("That is not this class's link."))
    file = io.BytesIO()
    segno.make_qr(link, error="m").save(file, "svg", **QR_STYLE)
    return Response(file.getvalue(), mimetype="image/svg+xml")


def personal_link(student_id: str, url: str) -> Json:
    """Return the link that brings a student's work to another device, and its QR code."""
    link = f"{url}?me={classroom().student(student_id).secret}"
    return {"link": link, "qr": segno.make_qr(link, error="m").svg_data_uri(**QR_STYLE)}


@routes.route("/students/<student_id>/link", methods=["GET", "POST"])
def give_link(student_id: str) -> Json:
    """Return a student's personal link, on the network of a join `?link=`. A POST renews it."""
    if request.method == "POST":
        classroom().renew_link(student_id)
    links, wanted = class_links(), request.args.get("link", "")
    join_link = wanted if wanted in links else next(iter(links), "")
    return personal_link(student_id, join_link.partition("?")[0])


def workspace_holding(run_id: str) -> Workspace:
    """Return the workspace of the student who has this run, or its result."""
    for *_, own in classroom().students():
        if run_id in own.runs.history():
            return own
    raise NotFound(say("No student has that run now."))


@routes.get("/runs/<run_id>")
def show_run(run_id: str) -> Json:
    """Return a student's run with its charts, but nothing of the network itself."""
    runs = workspace_holding(run_id).runs
    run = runs.history().get(run_id) or runs.get(run_id)
    facts = run.as_dict()
    return for_teacher(facts) | {"recipe": facts["recipe"]} | new_points(run)


@routes.post("/runs/<run_id>/stop")
def stop_run(run_id: str) -> Json:
    """Stop a student's run."""
    return for_teacher(workspace_holding(run_id).runs.command(run_id, "stop").as_dict())


@routes.post("/recipe")
def send_recipe() -> Json:
    """Offer the teacher's Train form to every student, and say how many they are."""
    classroom().send_recipe(json_body(RecipeRequest).fields)
    return {"students": len(classroom().entries)}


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
