"""A class's features over HTTP, at the usual size and at ten times it: `make bench ONLY=course`.

It takes about two minutes, most of which go into making the larger class.
"""

from collections.abc import Callable, Iterator
from functools import partial
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from benchmarks.report import duration, row, table, timed
from benchmarks.servers import drawings
from benchmarks.students import Browser, Lesson, start_lesson

CLASSES = {"classes": [{"name": name} for name in ("star", "moon", "house", "tree")]}
TINY = {"layers": [{"kind": "dense", "neurons": 10}], "augmentation": {}, "batch_size": 1024}
ROUND = {"form": {"recipe": "classic", "settings": TINY | {"epochs": 1}}, "free": ["seed"]}
POOL, OWN = "/lab/sets/pool", "/lab/sets/own"

Timings = Iterator[tuple[str, float]]


class Size(NamedTuple):
    students: int
    rounds: int  # Each student has one run in each.
    pooled: int  # drawings by each student
    own: int  # one person's drawings, and their examples


USUAL, TEN_TIMES = Size(30, 3, 20, 40), Size(119, 8, 50, 400)  # One more student joins.


def quickly(work: Callable[..., object], *args: object) -> float:
    return timed(partial(work, *args), repeats=5)


def draw(browser: Browser, path: str, images: list[str]) -> None:
    for index, image in enumerate(images):
        label = CLASSES["classes"][index % len(CLASSES["classes"])]["name"]
        browser.post(f"{path}/drawings", {"image": image, "label": label})


def train_on(browser: Browser, data: str) -> None:
    settings = browser.get("/lab/data")["drawn"][data]["recipe"]
    browser.follow(browser.start(data, "quick", **settings))


def contest(lesson: Lesson, size: Size) -> Timings:
    def hand_in(student: Browser, number: int) -> None:
        run = student.get("/lab/runs")["runs"][0]["id"]
        student.post("/lab/models", {"run": run, "name": "mine"})
        student.post("/lab/class/me/files", {"model": "mine"})
        student.post("/lab/class/me/files", {"code": f"# by student {number}\n" * 200})

    teacher, student = lesson.teacher, lesson.students[-1]
    yield "join", timed(lesson.joined)
    for seed in range(size.rounds):
        teacher.post("/lab/class/rounds", ROUND)
        lesson.everyone(
            lambda each, _, seed=seed: each.follow(each.start(**TINY, epochs=1, seed=seed))
        )
    lesson.everyone(hand_in)
    yield "choose a nickname", quickly(student.post, "/lab/class/me", {"nickname": "otter"})
    yield "a student's standing", quickly(student.get, "/lab/class/me")
    yield "hand in", quickly(student.post, "/lab/class/me/files", {"model": "mine"})
    run = student.get("/lab/runs")["runs"][0]["id"]
    for work, path in {
        "the board": "",
        "the board, with all runs ranked": "?round=all",
        "chart a student's run": f"/runs/{run}",
        "the ranking of all runs as CSV": "/ranking.csv?round=all",
        "all work as a zip": "/work.zip",
    }.items():
        yield work, quickly(teacher.send, "GET", f"/lab/class{path}")


def collection(lesson: Lesson, size: Size, images: list[str]) -> Timings:
    teacher, student = lesson.teacher, lesson.students[-1]
    teacher.post(f"{POOL}/classes", CLASSES)
    lesson.everyone(lambda each, n: draw(each, POOL, images[n : n + size.pooled]))
    yield "add a drawing to the collection", timed(partial(draw, student, POOL, images[-4:])) / 4
    yield "the collection's counts", quickly(student.get, POOL)
    yield "the teacher's gallery", quickly(teacher.get, f"{POOL}/drawings")
    newest = teacher.get(f"{POOL}/drawings")["drawings"][0]["id"]
    yield "one picture in it", quickly(teacher.send, "GET", f"{POOL}/drawings/{newest}.png")
    yield "export the collection", timed(partial(teacher.send, "GET", f"{POOL}/drawings.zip"))
    yield "train on the collection", timed(partial(train_on, student, "pool"))


def one_person(lesson: Lesson, size: Size, images: list[str]) -> Timings:
    def keep_examples(images: list[str]) -> None:
        for index, image in enumerate(images):
            student.post("/lab/examples", {"image": image, "label": index % 10})

    student, other, *_ = lesson.students
    student.post(f"{OWN}/classes", CLASSES)
    yield "make all one's own drawings", timed(partial(draw, student, OWN, images[: size.own]))
    yield "train on them", timed(partial(train_on, student, "own"))
    exported = student.send("GET", f"{OWN}/drawings.zip")
    yield "import them", timed(partial(other.upload, f"{OWN}/drawings.zip", "set.zip", exported))
    yield "keep all one's examples", timed(partial(keep_examples, images[: size.own]))
    yield "list them", quickly(student.get, "/lab/examples")
    yield "teach `cnn`", timed(partial(student.post, "/lab/teach?model=cnn"))


def measure(size: Size, images: list[str]) -> tuple[dict[str, float], int]:
    """Return the seconds for each kind of work, and the server's bytes of memory after it all."""
    with TemporaryDirectory() as home:
        with start_lesson(size.students, home=home, polling=False) as lesson:
            times = dict(contest(lesson, size))
            times |= collection(lesson, size, images)
            times |= one_person(lesson, size, images)
            memory = lesson.server.memory_info().rss
        start = perf_counter()
        with start_lesson(0, home=home) as lesson:
            times["restart"] = perf_counter() - start
            times["end the class"] = timed(partial(lesson.teacher.send, "DELETE", "/lab/class"))
    return times, memory


def main() -> None:
    images = drawings(TEN_TIMES.own)
    (usual, memory), (large, more_memory) = measure(USUAL, images), measure(TEN_TIMES, images)
    table(f"{USUAL} and {TEN_TIMES}", "work", "usual", "ten times", "times as long")
    for work, seconds in usual.items():
        row(work, duration(seconds), duration(large[work]), f"{large[work] / seconds:.1f}")
    megabytes = (f"{count / 1e6:.0f} MB" for count in (memory, more_memory))
    row("the server's memory", *megabytes, f"{more_memory / memory:.1f}")


if __name__ == "__main__":
    main()
