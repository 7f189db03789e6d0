"""Running our contestant and a peer alternately, each in its own process."""

import json
import os
import subprocess
import sys
from statistics import median
from time import perf_counter

from benchmarks.contestants import Job
from benchmarks.report import PEER_ENVIRONMENT, duration, row
from nn import RECIPES
from nn.data import mnist

ROUNDS = 3
HEADINGS = ("work", "peer", "ours", "the peer's", "ratio")


def epoch(name: str, **changes: object) -> Job:
    recipe = RECIPES[name].replace(epochs=1, real_handwriting=False, **changes)
    return {"recipe": recipe.as_dict()}


def measure(contestant: str, job: Job) -> Job:
    folder = str(mnist.local_copy() or mnist.download())
    command = [sys.executable, "-m", "benchmarks.contestants", contestant]
    environment = os.environ | ({} if contestant.startswith("ours") else PEER_ENVIRONMENT)
    start = perf_counter()
    done = subprocess.run(
        [*command, json.dumps(job | {"mnist": folder})],
        env=environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout) | {"process": perf_counter() - start}


def medians(results: list[Job]) -> Job:
    return {key: median(result[key] for result in results) for key in results[0]}


def race(ours: str, peer: str, job: Job, rounds: int = ROUNDS) -> tuple[Job, Job]:
    """The medians of both. The peer runs at the count of threads that suits it best."""
    counts = [1] if peer == "image_by_image" else sorted({1, job.get("cores", os.cpu_count())})
    our_results = [measure(ours, job)]
    trials = {count: measure(peer, job | {"threads": count}) for count in counts}
    best = min(trials, key=lambda count: trials[count]["seconds"])
    their_results = [trials[best]]
    for _ in range(rounds - 1):
        our_results.append(measure(ours, job))
        their_results.append(measure(peer, job | {"threads": best}))
    return medians(our_results), medians(their_results) | {"threads": best}


def report(work: str, peer: str, ours: Job, theirs: Job) -> None:
    cells = [
        duration(side["seconds"]) + (f", {side['accuracy']:.2%}" if "accuracy" in side else "")
        for side in (ours, theirs)
    ]
    row(work, peer, *cells, f"{theirs['seconds'] / ours['seconds']:.2f}x")
