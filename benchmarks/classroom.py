"""A class on one server: `make bench ONLY=class`. It stops itself within six minutes.

Every trial has a fresh `digitlab serve --class` on loopback, so its workers start cold.
"""

import argparse
import io
import zipfile
from contextlib import AbstractContextManager
from functools import cache
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from benchmarks.report import duration, row, table
from benchmarks.servers import drawings
from benchmarks.students import Browser, Lesson, start_lesson
from nn import RECIPES, Conv, Dense, MaxPool, ReLU
from nn.lab.runs import MAX_ACTIVE, MAX_KEPT

SHORT_EPOCHS = 3  # where only a ratio of times matters
BUSY_SECONDS = 12
DRAWN_CLASSES, DRAWINGS_EACH = ("star", "moon", "house"), 12


def settings(**changes: Any) -> dict[str, Any]:
    return RECIPES["classic"].replace(**changes).as_dict()


# Within 2% of the limits on parameters and on multiplications, for an image and for a batch.
LARGEST = settings(
    layers=[
        *(Conv(80, padding=1), ReLU(), Conv(48, padding=1), ReLU(), MaxPool()),
        *(Dense(205), ReLU(), Dense(10)),
    ],
    optimiser="adamw",
    learning_rate=0.001,
    batch_size=270,
    epochs=100,
)
WIDE = settings(layers=[Dense(2470), ReLU(), Dense(10)], learning_rate=0.01, epochs=100)
MAX_ACTIVATIONS = settings(layers=RECIPES["cnn"].layers, batch_size=1000, epochs=100)
TINY = settings(layers=[Dense(10)], augmentation={}, epochs=1)


class Trials:
    def __init__(self, students: int, many: int, seconds: float) -> None:
        self.count, self.many, self.deadline = students, many, perf_counter() + seconds
        self.racing, self.short_runs = cache(self.racing), cache(self.short_runs)

    def lesson(self, count: int, home: str | None = None) -> AbstractContextManager[Lesson]:
        if perf_counter() > self.deadline:
            raise TimeoutError("no time was left for it")
        return start_lesson(count, self.deadline - perf_counter(), home)

    def classic(self) -> str:
        with self.lesson(self.count) as lesson:
            return lesson.times(lesson.everyone(lambda each, _: each.follow(each.start())))

    def racing(self) -> tuple[float, str]:
        with self.lesson(self.count) as lesson:
            lesson.a_third_draw()
            return lesson.everyone(lambda student, _: student.race("batch-size")), lesson.p95()

    def race(self) -> str:
        return f"all done in {duration(self.racing()[0])}"

    def draw(self) -> str:
        def train(student: Browser, number: int) -> None:
            until = perf_counter() + BUSY_SECONDS
            student.follow(student.start(seed=number, epochs=100), lambda _: perf_counter() > until)

        with self.lesson(self.count) as lesson:
            lesson.a_third_draw()
            lesson.everyone(train)
            busy = lesson.p95()
        return f"p95 {self.racing()[1]} in the race; {busy} while all train with their own seeds"

    def short_runs(self, count: int, beside_largest: bool = False) -> float:
        with self.lesson(count) as lesson:
            if beside_largest:
                greedy = lesson.joined()
                lesson.meanwhile(greedy.follow, greedy.start(**LARGEST))
            return lesson.everyone(
                lambda student, n: student.follow(student.start(seed=n, epochs=SHORT_EPOCHS))
            )

    def largest(self) -> str:
        alone, beside = self.short_runs(self.count), self.short_runs(self.count, True)
        return f"{beside / alone:.2f} times as long: {duration(beside)} against {duration(alone)}"

    def scale(self) -> str:
        few, many = self.short_runs(self.count), self.short_runs(self.many)
        return (
            f"no error; {many / few:.2f} times as long for {self.many / self.count:.2f} times the "
            f"students: {duration(many)} against {duration(few)}"
        )

    def course(self) -> str:
        """Draw, train on the pool and hand in. Then kill the server, and count what is left."""
        images = drawings(len(DRAWN_CLASSES) * 10)
        accuracies: dict[str, float] = {}

        def draw(student: Browser, number: int) -> None:
            student.post("/lab/class/me", {"nickname": f"otter {number}"})
            for index in range(DRAWINGS_EACH):
                label = DRAWN_CLASSES[index % len(DRAWN_CLASSES)]
                image = images[(number * len(DRAWN_CLASSES) + index) % len(images)]
                student.post("/lab/sets/pool/drawings", {"image": image, "label": label})

        def train_and_hand_in(student: Browser, number: int) -> None:
            student.follow(run := student.start(data="pool", seed=number, epochs=SHORT_EPOCHS))
            accuracies[run] = student.get(f"/lab/runs/{run}")["accuracy"]
            student.post("/lab/models", {"run": run, "name": "mine"})
            student.post("/lab/class/me/files", {"model": "mine"})
            student.post("/lab/class/me/files", {"code": f"# by student {number}"})

        with TemporaryDirectory() as home:
            with self.lesson(self.count, home) as lesson:
                classes = [{"name": name} for name in DRAWN_CLASSES]
                lesson.teacher.post("/lab/sets/pool/classes", {"classes": classes})
                seconds = lesson.everyone(draw)
                form = {"recipe": "classic", "data": "pool", "settings": {"epochs": SHORT_EPOCHS}}
                lesson.teacher.post("/lab/class/rounds", {"form": form, "free": ["seed"]})
                seconds += lesson.everyone(train_and_hand_in)
                lesson.over.set()
                lesson.server.kill()
            with self.lesson(0, home) as lesson:
                teacher = lesson.teacher
                drawn = sum(each["count"] for each in teacher.get("/lab/sets/pool")["classes"])
                results = sum(
                    run["accuracy"] == accuracies[run["id"]]
                    and bool(teacher.get(f"/lab/class/runs/{run['id']}")["losses"])
                    for run in teacher.get("/lab/class")["ranking"]
                )
                archive = zipfile.ZipFile(io.BytesIO(teacher.send("GET", "/lab/class/work.zip")))
        files = sum(name.endswith((".npz", ".py")) for name in archive.namelist())
        return (
            f"{drawn} of {self.count * DRAWINGS_EACH} drawings, {results} of {self.count} results "
            f"and {files} of {2 * self.count} files are there; the work took {duration(seconds)}"
        )

    def memory(self) -> str:
        def start_and_pause(student: Browser, **recipe: Any) -> str:
            student.follow(run := student.start(**recipe), until=lambda run: run["step"])
            student.post(f"/lab/runs/{run}/pause")
            return run

        def fill(student: Browser, number: int) -> None:
            seeds = iter(range(number * MAX_KEPT, (number + 1) * MAX_KEPT))
            for _ in range((MAX_KEPT - MAX_ACTIVE) // MAX_ACTIVE):
                for run in [
                    student.start(**TINY | {"seed": next(seeds)}) for _ in range(MAX_ACTIVE)
                ]:
                    student.follow(run)
            for run in [
                student.start(**WIDE | {"seed": next(seeds)}) for _ in range(MAX_ACTIVE - 1)
            ]:
                student.follow(run, until=lambda run: run["step"])
                student.post(f"/lab/runs/{run}/pause")

        def strain(student: Browser, number: int) -> None:
            if number < 2:
                run = start_and_pause(student, **MAX_ACTIVATIONS | {"seed": number})
                student.post(f"/lab/runs/{run}/step")
                student.get(f"/lab/mistakes?model=run:{run}")
            else:
                student.wait(1)  # The two above have their first turns first.
                student.start(**LARGEST | {"seed": number})

        with self.lesson(self.count) as lesson:
            lesson.meanwhile(lesson.watch_memory)
            lesson.everyone(fill)
            lesson.a_third_draw()
            lesson.everyone(strain)
            return f"{lesson.most_memory / 1e9:.2f} GB at the peak"


# name: (what, reach).
ROWS = {
    "classic": (
        "all start `classic` on the starter sample at once",
        "a first point within 3 s; all done within 60 s",
    ),
    "race": ("all start race 1 at once", "all done within 60 s"),
    "draw": ("a third of them draw meanwhile", "p95 of `/inspect` under 150 ms"),
    "largest": ("one more starts the largest network allowed", "at most 1.3 times as long"),
    "memory": ("memory, all processes, with every limit reached", "under 2 GB"),
    "scale": ("{many} students", "no error, and time grows in proportion"),
    "course": ("all draw, train on the pool and hand in; then `kill -9`", "nothing is lost"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--many", type=int, default=100, help="students in the row `scale`")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--seconds", type=float, default=345, help="for all rows together")
    asked = parser.parse_args()
    trials = Trials(asked.students, asked.many, asked.seconds)
    table(f"A class of {asked.students}", "", "reach", "measured")
    for name in asked.rows:
        try:
            measured = getattr(trials, name)()
        except Exception as error:  # The other rows are still worth having.
            measured = f"**failed:** {error!r}"
        row(ROWS[name][0].format(many=asked.many), ROWS[name][1], measured)


if __name__ == "__main__":
    main()
