"""Real handwriting, from file to text on one core, beside RapidOCR.

    make bench ONLY=accuracy ARGS=FOLDER

docs/models.md says what the folder holds. A set that is not there is left out.
"""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median
from string import digits
from time import perf_counter
from typing import NamedTuple, TypeVar

from benchmarks.handwriting import NOT_A_DIGIT, cases
from benchmarks.ocr_peer import AS_SHIPPED, TRIMMED, Recogniser
from benchmarks.report import duration, row, table
from nn.reading import read
from nn.speed.threads import tune_for_serving

Result = TypeVar("Result")

A_TURN = 50  # images, so that each reader has the cache to itself, as it would in use


class Set(NamedTuple):
    file: str
    characters: str | None = digits  # None if the peer, which reads one line, cannot take part
    unlabelled: str = "$^"  # what the labels leave out, and so is left out of the answers


SETS = (
    Set("drawn.jsonl.gz"),
    Set("scans.zip"),
    Set("uploads.zip"),
    Set("numbers.jsonl.gz"),
    Set("signs.jsonl.gz", digits + ".,-+/=()", unlabelled=" "),
    Set("cheques.zip", unlabelled=r"\D"),
    Set("grids.zip", None, unlabelled=" "),
    Set("pages.zip", None, unlabelled=" "),
    Set("doodles.jsonl.gz", None),
)


class Answer(NamedTuple):
    is_right: bool
    is_ok: bool
    seconds: float


def clocked(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    start = perf_counter()
    return work(*arguments), perf_counter() - start


def answers(file: Path, characters: str | None, unlabelled: str) -> list[list[Answer]]:
    """Ours, and then the peer's at each width. They take turns, a few images at a time."""
    peers = [Recogniser(characters, width) for width in (AS_SHIPPED, TRIMMED) if characters]
    ours: list[Answer] = []
    theirs: list[list[Answer]] = [[] for _ in peers]
    coming = cases(file)
    while some := list(islice(coming, A_TURN)):
        boxes = []
        for case in some:
            reading, seconds = clocked(read, case.file)
            text = re.sub(unlabelled, "", reading.text)
            text = NOT_A_DIGIT if reading.status == "not_a_digit" else text
            ours.append(Answer(text == case.label, reading.status == "ok", seconds))
            whole = reading.runs and replace(reading.runs[0], characters=reading.digits)
            boxes.append(whole.box if whole else None)
        for peer, found in zip(peers, theirs, strict=True):
            for case, box in zip(some, boxes, strict=True):
                text, seconds = clocked(peer.read, case.file, box)
                found.append(Answer(text == case.label, True, seconds))
    return [ours, *theirs]


def summary(found: list[Answer]) -> tuple[str, float]:
    right = sum(each.is_right for each in found)
    share = f"{right / len(found):.2%}" if len(found) >= 100 else str(right)
    return share, median(each.seconds for each in found)


def main(folder: Path) -> None:
    if not (present := [each for each in SETS if (folder / each.file).exists()]):
        sys.exit(f"{folder} holds none of the sets: {', '.join(each.file for each in SETS)}.")
    tune_for_serving()
    headings = "set", "images", "right", "called `ok`", "wrong among those", "time"
    peers = "RapidOCR: right", "time", "ratio", f"trimmed to {TRIMMED}: right", "time", "ratio"
    table("Real handwriting", *headings, *peers)
    for file, characters, unlabelled in present:
        ours, *theirs = answers(folder / file, characters, unlabelled)
        called_ok = [each for each in ours if each.is_ok]
        wrong, (right, seconds) = sum(not each.is_right for each in called_ok), summary(ours)
        cells = [len(ours), right, len(called_ok), wrong, duration(seconds)]
        for right, peers_seconds in map(summary, theirs):
            cells += right, duration(peers_seconds), f"{peers_seconds / seconds:.1f}x"
        row(file.partition(".")[0], *cells, *[""] * (0 if theirs else len(peers)))


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "."))
