"""A student's own routes: their name, their progress, their personal link and their homework."""

import msgspec
from flask import Blueprint, current_app, request

from nn.exercises.texts import load_exercises
from nn.lab.homework import CODE_FILE, Homework, encode_code
from nn.lab.rounds import Round, best_first
from nn.text.errors import DigitlabError, NotFound
from nn.text.messages import join_messages, say
from nn.web.bodies import json_body
from nn.web.catalogue import catalogue
from nn.web.lab.classroom import allow_only_students, classroom, describe_round, personal_link
from nn.web.language import language_code
from nn.web.learn import lesson
from nn.web.replies import Json
from nn.web.visitors import browser_id, workspace

routes = Blueprint("student", __name__, url_prefix="/class/me")
routes.before_request(allow_only_students)


class NicknameRequest(msgspec.Struct):
    """The nickname that a student has typed."""

    nickname: str


class ProgressRequest(msgspec.Struct, forbid_unknown_fields=True):
    """Chapters that a student has opened, and whether each exercise that they checked passed."""

    chapters: set[str] = set()
    exercises: dict[str, bool] = {}


class DraftRequest(msgspec.Struct):
    """The code in a student's browser, and the code that it last had from the server."""

    source: str | None = None
    base: str | None = None


class HandInRequest(msgspec.Struct, forbid_unknown_fields=True):
    """Either the name of one of the student's saved models, or their code."""

    model: str | None = None
    code: str | None = None


@routes.route("", methods=["GET", "POST"])
def me() -> Json:
    """Return the student's name, and the teacher's recipe and round. A POST sets the nickname."""
    workspace()  # Asking for the workspace marks the student as present.
    if request.method == "POST":
        classroom().rename(browser_id(), json_body(NicknameRequest).nickname)
    student = classroom().student(browser_id())
    recipe, rounds = classroom().recipe, classroom().rounds
    return {
        "name": student.name,
        "nickname": student.nickname,
        # A browser applies each id once. Someone who joins afresh has a new number, so gets it too.
        "recipe": recipe and {"fields": recipe.fields, "id": f"{recipe.id}-{student.number}"},
        "round": describe_standing(rounds[-1]) if rounds and not rounds[-1].ended else None,
        "collection": classroom().pool.is_open,
    }


def describe_standing(contest: Round) -> Json:
    """Return the open round with the student's best accuracy, and why their last run is out."""
    runs = [run.as_dict() for run in workspace().runs.history().values()]
    tries = sorted(filter(contest.was_open_for, runs), key=lambda run: run["started"])
    best = best_first(tries, contest)
    return describe_round(contest) | {
        "best": best[0]["accuracy"] if best else None,
        "broken": join_messages(", ", contest.broken_rules(tries[-1]) if tries else []),
    }


@routes.post("/progress")
def record_progress() -> Json:
    """Add to the student's progress through the lesson and the exercises."""
    body = json_body(ProgressRequest)
    chapters = {chapter.name for chapter in lesson()}
    exercises = {exercise.name for exercise in load_exercises(language_code())}
    if unknown := (body.chapters - chapters) | (body.exercises.keys() - exercises):
        raise DigitlabError(f"There is no chapter or exercise named {min(unknown)!r:.80}.")
    classroom().record_progress(browser_id(), body.chapters, body.exercises)
    return {}


@routes.get("/link")
def show_link() -> Json:
    """Return the student's personal link, at the address by which they reach the server."""
    url = current_app.config["PUBLIC_URL"]
    return personal_link(browser_id(), f"{url}/" if url else request.url_root)


@routes.post("/draft")
def sync_draft() -> Json:
    """Keep the student's code for their other devices, and return the code that is kept."""
    body = json_body(DraftRequest)
    return {"source": Homework(workspace()).sync_draft(body.source, body.base)}


@routes.route("/files", methods=["GET", "POST"])
def hand_in() -> Json:
    """List what the student has handed in. A POST first hands in a copy of a model, or code."""
    homework = Homework(workspace())
    if request.method == "POST":
        homework.hand_in(*requested_file(json_body(HandInRequest)))
    return {"files": [{"name": file.path.name, "time": file.time} for file in homework.files()]}


def requested_file(body: HandInRequest) -> tuple[str, bytes]:
    """Return the name and the content of the file to hand in."""
    if body.code and body.model is None:
        return CODE_FILE, encode_code(body.code)
    if body.model is None or body.code is not None:
        raise DigitlabError('Hand in either a "model", by its name, or "code".')
    if body.model in catalogue().public:
        raise NotFound(say("Only a model that you have saved can be handed in."))
    path = catalogue().path(body.model)
    return path.name, path.read_bytes()


@routes.delete("/files/<name>")
def take_back(name: str) -> Json:
    """Take back a file that was handed in."""
    Homework(workspace()).take_back(name)
    return {}
