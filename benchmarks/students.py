"""A server with a class, and clients that ask it what the page asks, as often as the page does.

static/js/lib/runs.js has the pace.
"""

import io
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPConnection
from tempfile import TemporaryDirectory
from threading import Event, Thread, local
from time import perf_counter
from typing import Any

import numpy as np
import psutil
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks.report import duration
from benchmarks.servers import drawings

POLL, CALM_POLL, MEMBERSHIP_POLL, BOARD_POLL = 0.25, 1, 3, 1
JSON = "application/json"
FRAME = 1 / 60
PEN_DOWN, PEN_UP = (0.5, 1.5), (1, 3)  # seconds, to write a digit and to look at the answer

Run = dict[str, Any]


class Over(Exception):
    """The lesson has ended, or its time is up."""


class Browser:
    """A cookie, and a connection for each thread, which is kept open."""

    def __init__(self, port: int, link: str, over: Event) -> None:
        self.port, self.over, self.cookie, self.own = port, over, "", local()
        self.first_point: float | None = None  # when it first had a loss to chart
        self.send("GET", link)
        self.send("GET", "/")
        self.own.connection.close()  # It opens again if this thread asks for more.

    def send(self, method: str, path: str, body: object = None, kind: str = JSON) -> bytes:
        if self.over.is_set():
            raise Over
        headers = {"Cookie": self.cookie, "Content-Type": kind}
        content = json.dumps(body).encode() if body and kind == JSON else body
        is_reused = hasattr(self.own, "connection")
        if not is_reused:
            self.own.connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            self.own.connection.request(method, path, content, headers)
            response = self.own.connection.getresponse()
        except ConnectionError:
            del self.own.connection
            if is_reused:  # The server had closed it. A browser opens another without a word.
                return self.send(method, path, body, kind)
            raise
        reply = response.read()
        if cookie := response.getheader("Set-Cookie"):
            self.cookie = cookie.partition(";")[0]
        if response.status >= 400:
            raise RuntimeError(f"{method} {path}: {response.status} {reply[:200].decode().strip()}")
        return reply

    def get(self, path: str) -> Any:
        return json.loads(self.send("GET", path))

    def post(self, path: str, body: object = None) -> Any:
        return json.loads(self.send("POST", path, body))

    def upload(self, path: str, name: str, content: bytes) -> None:
        boundary, body = encode_multipart({"file": FileStorage(io.BytesIO(content), name)})
        self.send("POST", path, body, f'multipart/form-data; boundary="{boundary}"')

    def wait(self, seconds: float) -> None:
        if self.over.wait(seconds):
            raise Over

    def open_form(self, data: str = "starter") -> None:
        self.get("/lab/recipes")
        self.get("/lab/data")
        self.post("/lab/preview", {"recipe": "classic", "data": data})

    def start(self, data: str = "starter", recipe: str = "classic", **settings: Any) -> str:
        asked = {"recipe": recipe, "data": data, "settings": settings}
        return self.post("/lab/runs", asked)["id"]

    def fetch(self, run_id: str, known: Run | None, query: str = "") -> Run:
        """The run, with its points as counts."""
        had = {name: known[name] if known else 0 for name in ("losses", "accuracies")}
        run = self.get(
            f"/lab/runs/{run_id}?losses={had['losses']}&accuracies={had['accuracies']}{query}"
        )
        if run["error"]:
            raise RuntimeError(run["error"])
        if run["losses"] and self.first_point is None:
            self.first_point = perf_counter()
        return run | {name: had[name] + len(run[name]) for name in had}

    def follow(self, run_id: str, until: Callable[[Run], object] = lambda run: False) -> None:
        """The Train view."""
        run = self.fetch(run_id, None, "&weights=change")
        self.get("/lab/runs")
        while run["state"] == "running" and not until(run):
            self.wait(pace_for([run]) if run["waiting"] else 0.001)
            query = "&weights=change&weights_at={step}&after={step}".format(**run)
            run = self.fetch(run_id, run, query)
        self.get("/lab/runs")

    def race(self, name: str) -> None:
        """The Race view."""
        self.get("/lab/runs")
        self.post(f"/lab/experiments/{name}")
        known: dict[str, Run] = {}
        while True:
            runs = self.get("/lab/runs")["runs"]
            for run in runs:
                old = known.get(run["id"])
                if not old or old["step"] != run["step"] or run["error"]:
                    known[run["id"]] = self.fetch(run["id"], old)
            if all(run["state"] == "done" for run in runs):
                return
            self.wait(pace_for(runs))

    def draw(self, images: list[str], latencies: list[float], seed: int) -> None:
        """The Draw view: while the pen moves, each answer is followed by the next question."""
        rng = random.Random(seed)
        self.wait(rng.uniform(0, PEN_UP[1]))
        while True:
            pen_up = perf_counter() + rng.uniform(*PEN_DOWN)
            while (asked := perf_counter()) < pen_up:
                self.send("POST", "/inspect?model=cnn", {"image": rng.choice(images)})
                latencies.append(perf_counter() - asked)
                self.wait(FRAME - latencies[-1])
            self.wait(rng.uniform(*PEN_UP))

    def keep_asking(self, path: str, seconds: float) -> None:
        self.wait(random.uniform(0, seconds))
        while True:
            self.send("GET", path)
            self.wait(seconds)


def pace_for(runs: list[Run]) -> float:
    moving = sum(r["state"] == "running" and not (r["waiting"] and r["step"]) for r in runs)
    return min(POLL * moving, CALM_POLL) or CALM_POLL


class Lesson:
    """A teacher who watches the board, and students who have joined."""

    def __init__(self, server: psutil.Popen, count: int, deadline: float) -> None:
        self.server, self.deadline, self.over = server, deadline, Event()
        self.errors: list[Exception] = []
        self.latencies: list[float] = []
        self.most_memory = 0
        printed = "".join(server.stdout.readline() for _ in range(3))
        (port, key_link), (_, join_link) = re.findall(r":(\d+)(/\?\S+)", printed)
        self.joined = partial(Browser, int(port), join_link, self.over)
        self.students = [self.joined() for _ in range(count)]
        self.teacher = Browser(int(port), key_link, self.over)

    def keep_pages_open(self) -> None:
        self.meanwhile(self.teacher.keep_asking, "/lab/class", BOARD_POLL)
        for student in self.students:
            self.meanwhile(student.keep_asking, "/lab/class/me", MEMBERSHIP_POLL)

    def meanwhile(self, work: Callable[..., object], *args: Any) -> Thread:
        def guarded() -> None:
            try:
                work(*args)
            except Exception as error:
                if not (isinstance(error, Over) or self.over.is_set()):
                    self.errors.append(error)

        thread = Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def everyone(self, work: Callable[[Browser, int], object]) -> float:
        """`work(student, number)` for all at once. Returns the seconds until the last is done."""
        self.began = perf_counter()
        threads = [self.meanwhile(work, each, n) for n, each in enumerate(self.students)]
        self.wait_for(threads)
        return perf_counter() - self.began

    def wait_for(self, threads: list[Thread]) -> None:
        for thread in threads:
            thread.join(max(self.deadline - perf_counter(), 0))
        if self.errors:
            raise RuntimeError(f"{len(self.errors)} errors, the first: {self.errors[0]}")
        if any(thread.is_alive() for thread in threads):
            raise TimeoutError(f"not done after {duration(perf_counter() - self.began)}")

    def a_third_draw(self) -> None:
        images = drawings(20)
        for seed, student in enumerate(self.students[::3]):
            self.meanwhile(student.draw, images, self.latencies, seed)

    def watch_memory(self) -> None:
        while not self.over.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                family = [self.server, *self.server.children(recursive=True)]
                self.most_memory = max(self.most_memory, sum(p.memory_info().rss for p in family))

    def times(self, seconds: float) -> str:
        first = max(student.first_point or np.inf for student in self.students) - self.began
        return f"last first point after {duration(first)}; all done in {duration(seconds)}"

    def p95(self) -> str:
        return f"{duration(np.percentile(self.latencies, 95))} of {len(self.latencies):,} requests"


@contextmanager
def start_lesson(
    students: int, seconds: float = 600, home: str | None = None, polling: bool = True
) -> Iterator[Lesson]:
    """Run a fresh `digitlab serve --class` on loopback, for a lesson of at most so many seconds."""
    command = [sys.executable, "-m", "nn", "serve", "--class", "--host=127.0.0.1", "--port=0"]
    with TemporaryDirectory() as fresh_home:
        environment = os.environ | {"DIGITLAB_HOME": home or fresh_home}
        server = psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        lesson = None
        try:
            lesson = Lesson(server, students, perf_counter() + seconds)
            if polling:
                lesson.keep_pages_open()
            yield lesson
        finally:
            if lesson:
                lesson.over.set()
            server.terminate()
            server.communicate()
