"""What the teacher downloads: a ranking as CSV, and all that was handed in as one zip."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, send_file

from nn.lab.homework import Homework
from nn.lab.results import Facts
from nn.lab.rounds import rank
from nn.store.registry import fold_name, to_valid_name
from nn.text.messages import join_messages, say
from nn.web.lab.classroom import (
    allow_only_teacher,
    classroom,
    requested_ranking,
    requested_round,
    runs_by_student,
)
from nn.web.language import translated
from nn.web.spreadsheet import csv_for_visitor

routes = Blueprint("exports", __name__, url_prefix="/class")
routes.before_request(allow_only_teacher)

STUDENTS_FILE = "students.csv"
STATES = {
    "running": say("running"),
    "paused": say("paused"),
    "done": say("done"),
    "stopped": say("stopped"),
}


@routes.get("/ranking.csv")
def export_ranking() -> Response:
    """Send the ranking that the board shows for the same `?round=` and `?ranked=`."""
    contest = requested_round()
    headings = [
        *(say("Rank"), say("Student"), say("Run"), say("Accuracy"), say("State")),
        *(say("Seconds"), say("Updates"), say("Data"), say("Settings")),
    ]
    rows = [
        [
            *(run["rank"], run["name"], run["label"], round(run["accuracy"], 4), status_of(run)),
            *(round(run["seconds"], 2), run["step"], run["data"]),
            join_messages(" · ", run["summary"]),
        ]
        for run in requested_ranking(contest)
    ]
    name = f"digitlab-round-{contest.number}.csv" if contest else "digitlab-class.csv"
    file = io.BytesIO(as_csv([headings, *rows]))
    return send_file(file, "text/csv", as_attachment=True, download_name=name)


def status_of(run: Facts) -> str:
    """Return a ranked run's state in the board's words."""
    if run["diagnosis"]:
        return say("did not learn")
    return say("waiting for its turn") if run["waiting"] else STATES[run["state"]]


def as_csv(rows: Iterable[Iterable[Any]]) -> bytes:
    """Return a CSV file in the visitor's language."""
    cells = ([translated(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return csv_for_visitor(cells).encode()


@routes.get("/work.zip")
def export_work() -> Response:
    """Send each student's files in a folder of their name, and a CSV with a row for each."""
    rounds, runs = classroom().rounds, runs_by_student()
    best = [
        {run["student"]: round(run["accuracy"], 4) for run in rank(runs, each, only_best=True)}
        for each in rounds
    ]
    rows: list[list[Any]] = [
        [
            *(say("Student"), say("Folder"), say("Handed in"), say("Last handed in")),
            *(say("Chapters opened"), say("Exercises solved"), *(each.name for each in rounds)),
        ]
    ]
    paths: dict[str, Path] = {}  # by their names in the zip
    taken = {STUDENTS_FILE}
    for student_id, student, own in classroom().students():
        files, folder = Homework(own).files(), free_folder(student.name, student.number, taken)
        paths |= {f"{folder}/{file.path.name}": file.path for file in files}
        last = f"{datetime.fromtimestamp(files[-1].time):%Y-%m-%d %H:%M}" if files else ""
        rows.append(
            [
                *(student.name, folder if files else "", " · ".join(f.path.name for f in files)),
                *(last, len(student.chapters), sum(student.exercises.values())),
                *(accuracies.get(student_id) for accuracies in best),
            ]
        )
    headers = {"Content-Disposition": "attachment; filename=digitlab-class.zip"}
    return Response(stream_zip(as_csv(rows), paths), mimetype="application/zip", headers=headers)


def free_folder(name: str, number: int, taken: set[str]) -> str:
    """Return a student's name as a folder that any system allows, and add it to those `taken`."""
    folder = to_valid_name(translated(name), fallback=str(number))
    if fold_name(folder) in taken:
        folder = f"{folder} ({number})"  # A valid name has no brackets, so this one is free.
    taken.add(fold_name(folder))
    return folder


class Chunks(list[bytes]):
    """A file that only collects what is written to it."""

    def write(self, chunk: bytes) -> int:
        """Collect one piece."""
        self.append(chunk)
        return len(chunk)

    def flush(self) -> None:
        """Do nothing, since nothing is buffered."""

    close = flush


def stream_zip(students_csv: bytes, paths: dict[str, Path]) -> Iterator[bytes]:
    """Yield a zip one file at a time, so that it needs neither much memory nor a free disk."""
    chunks = Chunks()
    with zipfile.ZipFile(chunks, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(STUDENTS_FILE, students_csv)
        for name, path in paths.items():
            with suppress(FileNotFoundError):  # The file has just been taken back.
                archive.write(path, name)
            yield from chunks
            chunks.clear()
    yield from chunks
