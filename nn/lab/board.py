"""What a teacher sees of the class: who is in, their runs, and the ranking."""

from typing import Any

from nn.lab.classroom import Classroom
from nn.lab.run import Run
from nn.lab.runs import Runs

AWAY_SECONDS = 15  # A student's page calls every few seconds.
SHOWN = {
    *("id", "label", "race", "summary", "data"),
    *("state", "waiting", "error", "diagnosis", "step", "steps", "seconds", "accuracy"),
}

Entry = dict[str, Any]


def roll(classroom: Classroom) -> list[Entry]:
    return [
        {
            "id": student_id,
            "name": student.name,
            "is_here": workspace.idle_seconds < AWAY_SECONDS,
            "runs": [shown(workspace.runs, run) for run in workspace.runs.all()],
        }
        for student_id, student, workspace in classroom.students()
    ]


def shown(runs: Runs, run: Run) -> Entry:
    return {name: value for name, value in runs.describe(run).items() if name in SHOWN}


def ranking(students: list[Entry], *, best_only: bool) -> list[Entry]:
    """By held-back accuracy. Equals share a rank, and the quicker is listed first."""
    entries = []
    for student in students:
        own = sorted(filter(is_ranked, student["runs"]), key=merit)
        entries += [run | {"name": student["name"]} for run in (own[:1] if best_only else own)]
    entries.sort(key=merit)
    ranks: dict[float, int] = {}
    for place, entry in enumerate(entries, 1):
        entry["rank"] = ranks.setdefault(entry["accuracy"], place)
    return entries


def is_ranked(run: Entry) -> bool:
    """A race is the same for everyone, and one of them is scored on other digits."""
    return run["accuracy"] is not None and not run["race"] and not run["error"]


def merit(run: Entry) -> tuple[float, float]:
    return -run["accuracy"], run["seconds"]
