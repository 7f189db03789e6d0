"""Training in the lab, against the same training in Python: `make bench ONLY=lab`.

The lab is timed from POST /lab/runs until a client that polls as the page does sees the run done.
Its server is fresh, and the Train form has been open for a moment. Python is timed for `nn.fit`
alone: it has its data loaded, has trained before, and measures no accuracy.
"""

import argparse
from functools import partial
from statistics import median
from typing import Any

from benchmarks.report import duration, row, table, timed
from benchmarks.students import Browser, start_lesson
from nn import RECIPES, fit
from nn.lab.datasets import DatasetName
from nn.lab.trainer import load_split
from nn.speed.threads import usable_cores
from nn.speed.workers import WorkerPool

SECONDS_ON_FORM = 1.5
# (recipe, data, epochs, rounds). Fewer epochs than the recipe's only make the lab look worse.
LONE_RUNS: list[tuple[str, DatasetName, int, int]] = [
    ("classic", "starter", RECIPES["classic"].epochs, 1),
    ("quick", "starter", RECIPES["quick"].epochs, 5),
    ("classic", "mnist", 4, 1),
    ("quick", "mnist", RECIPES["quick"].epochs, 1),
]


def in_python(data: DatasetName, recipe: str, threads: int | None = None, **settings: Any) -> None:
    fit(RECIPES[recipe], load_split(data)[0], threads=threads, progress=False, **settings)


def in_lab(browser: Browser, data: DatasetName, recipe: str, **settings: Any) -> None:
    browser.follow(browser.start(data, recipe, **settings))


def compare(work: str, lab: float, python: float, note: str = "") -> None:
    row(work, duration(lab), duration(python), f"{lab / python:.2f}", note)


def lone_runs(repeats: int) -> None:
    in_python("starter", "quick", epochs=1)
    with start_lesson(1) as lesson:
        (student,), form_data = lesson.students, None
        for recipe, data, epochs, rounds in LONE_RUNS:
            load_split(data)
            if data != form_data:
                student.open_form(form_data := data)
                student.wait(SECONDS_ON_FORM)
            sides = partial(in_lab, student), in_python
            times = [
                [timed(partial(side, data, recipe, epochs=epochs, seed=seed)) for side in sides]
                for seed in range(rounds * repeats)
            ]
            lab, python = map(median, zip(*times, strict=True))
            compare(f"`{recipe}` on `{data}`, {epochs} epochs", lab, python)


def whole_class(students: int, epochs: int) -> None:
    pool, train = WorkerPool(usable_cores()), partial(in_python, "starter", "classic", 1)

    def bare(count: int, epochs: int) -> None:
        for job in [pool.submit(partial(train, seed=n, epochs=epochs)) for n in range(count)]:
            job.result()

    bare(2 * usable_cores(), 1)
    python = timed(partial(bare, students, epochs))
    pool.stop()
    with start_lesson(students) as lesson:
        lesson.everyone(lambda student, _: student.open_form())
        lesson.teacher.wait(SECONDS_ON_FORM)
        lab = lesson.everyone(
            lambda each, n: in_lab(each, "starter", "classic", seed=n, epochs=epochs)
        )
        work = f"{students} students with their own seeds, `classic`, {epochs} epochs"
        compare(work, lab, python, lesson.times(lab))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=("lone", "class"), default=("lone", "class"))
    parser.add_argument("--repeats", type=int, default=1, help="of each lone run")
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--epochs", type=int, default=RECIPES["classic"].epochs, help="in class")
    asked = parser.parse_args()
    table("The lab against Python", "work", "the lab", "Python", "times as long", "")
    if "lone" in asked.rows:
        lone_runs(asked.repeats)
    if "class" in asked.rows:
        whole_class(asked.students, asked.epochs)


if __name__ == "__main__":
    main()
