"""The app under gunicorn and from a cold start, beside the usual stack, and a long mixed soak."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.report import duration, row, table
from benchmarks.servers import (
    OURS,
    OURS_IN_WORKERS,
    USUAL,
    USUAL_IN_WORKERS,
    Client,
    drawings,
    started,
)
from benchmarks.service import CLIENTS, ROUNDS, compare
from tests.drawings import encode, photo, png

SOAK = 50_000


def first_answer(command: tuple[str, ...]) -> float:
    with started(command) as server:
        return server.first_answer


def side_by_side() -> None:
    singles = [json.dumps({"image": image}).encode() for image in drawings(256)]
    table("The deployed service", "measure", "ours", "the usual stack", "ratio")
    with started(OURS_IN_WORKERS) as ours, started(USUAL_IN_WORKERS) as usual:
        for clients in CLIENTS:
            compare(f"two gunicorn workers, {clients} at once", [ours, usual], singles, clients, 1)
    starts = [[first_answer(OURS), first_answer(USUAL)] for _ in range(ROUNDS)]
    mine, theirs = np.median(starts, axis=0)
    work = "from the command to the first answer"
    row(work, duration(mine), duration(theirs), f"{theirs / mine:.2f}x")


def matches(found: dict, alone: dict) -> bool:
    if "results" in found:
        return all(map(matches, found["results"], alone["results"]))
    pairs = zip(found.get("digits", []), alone.get("digits", []), strict=False)
    return all(found.get(key) == alone.get(key) for key in ("text", "error")) and all(
        np.allclose(one["probabilities"], other["probabilities"], rtol=0, atol=1e-4)
        for one, other in pairs
    )


def soak() -> None:
    images = drawings(80)
    files = [
        png("2027"),
        png("3.14"),
        png("★"),
        png("7")[:200],
        b"%PDF",
        encode(photo(size=(400, 300)), "JPEG"),
    ]
    cases = [("/predict", json.dumps({"image": image}).encode()) for image in images]
    cases += [(path, file) for file in files for path in ("/predict", "/predict?model=classic")]
    cases += [("/inspect", files[0]), ("/models", None)]
    table(f"{SOAK:,} mixed requests from 8 clients", "wrong or failed", "memory after each fifth")
    with started() as server, ThreadPoolExecutor(8) as pool:
        answers = [Client(server.port).send(*case) for case in cases]
        alone = [(status, json.loads(reply)) for status, reply in answers]
        cases.append(("/predict/batch", json.dumps({"images": images[:8]}).encode()))
        alone.append((200, {"results": [reply for _, reply in alone[:8]]}))

        def count_wrong(seed: int) -> int:
            client, wrong = Client(server.port), 0
            for index in np.random.default_rng(seed).integers(len(cases), size=SOAK // 40):
                status, reply = client.send(*cases[index])
                wrong += status != alone[index][0] or not matches(
                    json.loads(reply), alone[index][1]
                )
            return wrong

        fifths = [
            (sum(pool.map(count_wrong, range(8 * n, 8 * n + 8))), server.megabytes)
            for n in range(5)
        ]
    row(sum(wrong for wrong, _ in fifths), ", ".join(f"{size:.0f}" for _, size in fifths) + " MB")


if __name__ == "__main__":
    side_by_side()
    soak()
