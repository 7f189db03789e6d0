"""The routes of a set of drawings: the visitor's own classes, or the class's collection."""

from collections import Counter
from typing import Annotated, Literal, NamedTuple

import msgspec
from flask import Blueprint, Response, request, send_file
from werkzeug.exceptions import Forbidden

from nn.lab.datasets import DRAWN_TITLES, DatasetName
from nn.lab.drawings import MAX_CLASSES, MAX_NAME_LENGTH, ME, ClassEdit, Entry, OwnSet, Split
from nn.lab.drawn_data import export_zip, find_problem, import_zip, suggest_recipe
from nn.lab.examples import example_png
from nn.lab.pool import TEACHER, Pool
from nn.lab.trainer import warm_up
from nn.reading.single import as_input
from nn.text.errors import NotFound
from nn.text.messages import say
from nn.web.bodies import from_base64, json_body, uploaded_file
from nn.web.replies import Json
from nn.web.resources import cpu_slot, resources
from nn.web.visitors import browser_id, current_lab, role, workspace

routes = Blueprint("drawings", __name__, url_prefix="/sets/<any(own, pool):name>")

SetName = Literal["own", "pool"]

LISTED_PER_CLASS = 24


class NewDrawing(msgspec.Struct):
    """A drawing, as for /predict, and the name of its class."""

    image: str
    label: str


class Relabelling(msgspec.Struct):
    """The name of the class that a drawing belongs in."""

    label: str


class Naming(msgspec.Struct):
    """All the classes that a set is to have."""

    classes: Annotated[list[ClassEdit], msgspec.Meta(max_length=10 * MAX_CLASSES)]


class Opening(msgspec.Struct):
    """Whether the collection is to take drawings."""

    is_open: bool


class Access(NamedTuple):
    """A set, who the visitor is in it, and whether they are in charge of it."""

    set: OwnSet | Pool
    writer: str
    is_manager: bool

    @property
    def visible_writer(self) -> str | None:
        """The writer whose drawings the visitor may see and change, or None for everyone's."""
        return None if self.is_manager else self.writer

    def managed(self) -> OwnSet | Pool:
        """Return the set, or raise Forbidden if the visitor is not in charge of it."""
        if not self.is_manager:
            raise Forbidden(say("Only the teacher can do that with the class's drawings."))
        return self.set

    def find(self, example_id: str) -> Entry:
        """Return a drawing that the visitor may see and change."""
        return self.set.find(example_id, self.visible_writer)


def visitors_pool() -> Pool | None:
    """Return the class's collection, if there is a class and the visitor is part of it."""
    classroom = current_lab().classroom
    return classroom.pool if classroom and role() in ("owner", "student") else None


def access(name: str, *, to_add_to: bool = False) -> Access:
    """Return the visitor's access to the set that a route or a run names."""
    if name == "own":
        return Access(workspace(to_add_to=to_add_to).own_set, ME, True)
    if not (pool := visitors_pool()):
        raise NotFound(say("The class's drawings are only for those who are in a class."))
    is_teacher = role() == "owner"
    return Access(pool, TEACHER if is_teacher else browser_id(), is_teacher)


def split_for(data: str, entries: list[Entry] | None = None) -> Split:
    """Return the split that one of DRAWN_TITLES stands for, as the visitor would train on it.

    A caller that has the set's `entries` passes them, since listing them is the slow part.
    """
    drawn, writer, _ = access(data)
    entries = entries or drawn.entries()
    if isinstance(drawn, OwnSet) or data == "pool":
        return drawn.split(entries)
    return drawn.split(entries, writer, alone=data == "pool-mine")


def describe_data(data: DatasetName, entries: list[Entry] | None = None) -> Json:
    """Return what the page needs in order to offer some drawings for training."""
    split = split_for(data, entries)
    _, training, held_back = split
    return {
        "title": DRAWN_TITLES[data],
        "classes": len(split.classes),
        "problem": find_problem(split, is_own=data == "own"),
        "recipe": suggest_recipe(len(training)),
        "training": {"drawings": len(training), "writers": len({e.writer for e in training})},
        "held_back": {"drawings": len(held_back), "writers": len({e.writer for e in held_back})},
    }


def describe_all_data() -> dict[DatasetName, Json]:
    """Describe each kind of drawings that the visitor has classes for."""
    names = [name for name in DRAWN_TITLES if name == "own" or visitors_pool()]
    return {name: describe_data(name) for name in names if access(name).set.state.classes}


@routes.get("")
def show_set(name: SetName) -> Json:
    """Return the classes with their counts, the limits, and what can be trained on."""
    drawn, writer, is_manager = access(name)
    entries = drawn.entries()
    counts = Counter(entry.name for entry in entries)
    mine = Counter(entry.name for entry in entries if entry.writer == writer)
    by_writer = Counter(entry.writer for entry in entries)
    data: list[DatasetName] = ["own"] if name == "own" else ["pool", "pool-mine", "pool-with-me"]
    return {
        "classes": [
            {"name": each, "count": counts[each], "mine": mine[each]}
            for each in drawn.state.classes.values()
        ],
        "is_open": drawn.state.is_open,
        "is_manager": is_manager,
        "writers": len(by_writer),
        "students": [
            {"id": key, "name": student, "count": by_writer[key]}
            for key, student in (writer_names() if name == "pool" and is_manager else {}).items()
        ],
        "limits": {
            "classes": MAX_CLASSES,
            "name": MAX_NAME_LENGTH,
            "mine": drawn.drawings_of(writer).max_examples,
        },
        "data": {each: describe_data(each, entries) for each in data},
    }


def writer_names() -> dict[str, str]:
    """Return what the teacher's screen calls each writer."""
    classroom = current_lab().classroom
    students = classroom.students() if classroom else []
    return {key: student.name for key, student, _ in students} | {TEACHER: say("The teacher")}


@routes.post("/classes")
def name_classes(name: SetName) -> Json:
    """Add, rename and remove classes."""
    edits = json_body(Naming).classes
    drawn = access(name, to_add_to=True).managed()
    if name == "pool" and (classroom := current_lab().classroom):
        classroom.check_running()  # The start of the next class would delete the names.
    drawn.name_classes(edits)
    return {}


@routes.post("/open")
def open_or_close(name: SetName) -> Json:
    """Let the collection take drawings, or stop it."""
    if not isinstance(pool := access(name).managed(), Pool) or not pool.state.classes:
        raise NotFound(say("There is no collection."))
    pool.save(is_open=json_body(Opening).is_open)
    return {}


@routes.delete("")
def delete_set(name: SetName) -> Json:
    """Delete the classes and all of their drawings."""
    access(name).managed().delete()
    return {}


@routes.get("/drawings")
def list_drawings(name: SetName) -> Json:
    """List the newest `count` drawings of each class. A student's list has only their own."""
    visitor = access(name)
    whose = visitor.visible_writer or request.args.get("writer") or None
    entries = visitor.set.entries(whose)
    count = request.args.get("count", LISTED_PER_CLASS, type=int)
    listed, seen = [], Counter[str]()
    for writer, label, example in sorted(entries, key=lambda e: e.example.id, reverse=True):
        seen[label] += 1
        if seen[label] <= count:
            drawing = {"id": example.id, "label": label, "is_held_back": example.is_held_back}
            listed.append(drawing | {"writer": writer})
    return {"drawings": listed, "total": len(entries), "writer": whose}


@routes.post("/drawings")
def add_drawing(name: SetName) -> Json:
    """Keep a drawing."""
    body = json_body(NewDrawing)
    with cpu_slot():
        image = as_input(from_base64(body.image))
    drawn, writer, _ = access(name)
    current_lab().scheduler.slices.warm_up(warm_up, name)  # Training comes next.
    return {"id": drawn.add(writer, body.label, image).id}


@routes.get("/drawings/<example_id>.png")
def show_drawing(name: SetName, example_id: str) -> Response:
    """Send a drawing, as the network gets it."""
    content = example_png(access(name).find(example_id).example)
    return Response(
        content, mimetype="image/png", headers={"Cache-Control": "private, max-age=600"}
    )


@routes.post("/drawings/<example_id>")
def relabel_drawing(name: SetName, example_id: str) -> Json:
    """Move a drawing to another class."""
    visitor = access(name)
    if not (visitor.is_manager or visitor.set.state.is_open):  # A round may be tested on it.
        raise Forbidden(say("The collection is closed, so only the teacher can relabel a drawing."))
    visitor.set.relabel(visitor.find(example_id), json_body(Relabelling).label)
    return {}


@routes.delete("/drawings/<example_id>")
def remove_drawing(name: SetName, example_id: str) -> Json:
    """Delete a drawing."""
    visitor = access(name)
    visitor.set.remove(visitor.find(example_id), visitor.writer)
    return {}


@routes.post("/drawings/<example_id>/restore")
def restore_drawing(name: SetName, example_id: str) -> Json:
    """Undo the deletion of a drawing."""
    drawn, writer, is_manager = access(name)
    if not is_manager:
        drawn.check_room()
    drawn.restore(example_id, writer)
    return {}


@routes.delete("/drawings")
def remove_all_of_one_writer(name: SetName) -> Json:
    """Delete all of the visitor's drawings. The teacher may name another `writer`."""
    visitor = access(name)
    writer = visitor.visible_writer or request.args.get("writer") or visitor.writer
    visitor.set.drawings_of(writer).keep_only(())
    return {}


@routes.get("/drawings.zip")
def export_drawings(name: SetName) -> Response:
    """Send the set as a zip that `--data` reads."""
    file = export_zip(split_for(name, access(name).managed().entries()))
    return send_file(file, "application/zip", as_attachment=True, download_name=zip_name(name))


def zip_name(name: str) -> str:
    """Return the name under which a set is downloaded."""
    return "my-drawings.zip" if name == "own" else "class-drawings.zip"


@routes.post("/drawings.zip")
def import_drawings(name: SetName) -> Json:
    """Add the drawings in an uploaded zip to the visitor's own set."""
    if not isinstance(own := access(name, to_add_to=True).set, OwnSet):
        raise Forbidden(say("The class's collection takes only drawings that are made here."))
    file_name, content = uploaded_file()
    with resources().uploads.hold():
        added, found = import_zip(own, file_name, content)
    return {"added": added, "found": found}
