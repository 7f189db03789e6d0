"""Clients that ask what the page asks, as often as it does. static/js/lib/runs.js has the pace."""

import json
import random
from collections.abc import Callable
from http.client import HTTPConnection
from threading import Event, local
from time import perf_counter
from typing import Any

POLL, CALM_POLL, MEMBERSHIP_POLL, BOARD_POLL = 0.25, 1, 3, 1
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

    def send(self, method: str, path: str, body: object = None) -> bytes:
        if self.over.is_set():
            raise Over
        headers = {"Cookie": self.cookie, "Content-Type": "application/json"}
        is_reused = hasattr(self.own, "connection")
        if not is_reused:
            self.own.connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            self.own.connection.request(method, path, body and json.dumps(body).encode(), headers)
            response = self.own.connection.getresponse()
        except ConnectionError:
            del self.own.connection
            if is_reused:  # The server had closed it. A browser opens another without a word.
                return self.send(method, path, body)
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

    def wait(self, seconds: float) -> None:
        if self.over.wait(seconds):
            raise Over

    def start(self, data: str = "starter", **settings: Any) -> str:
        asked = {"recipe": "classic", "data": data, "settings": settings}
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
            self.wait(pace_for([run]))
            run = self.fetch(run_id, run, f"&weights=change&weights_at={run['step']}")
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
