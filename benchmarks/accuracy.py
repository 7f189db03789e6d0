"""Real handwriting, from file to text on one core, beside RapidOCR.

    make bench ONLY=accuracy ARGS=FOLDER

docs/models.md says what the folder holds. A set that is not there is left out.
"""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median
from string import digits
from time import perf_counter
from typing import NamedTuple, TypeVar

from benchmarks.handwriting import NOT_A_DIGIT, Case, cases
from benchmarks.ocr_peer import Recogniser
from benchmarks.report import duration, row, table
from nn.engine.parallel import tune_for_serving
from nn.reading import read

Result = TypeVar("Result")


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


def answers(case: Case, unlabelled: str, peer: Recogniser | None) -> list[Answer]:
    """Ours, and then the peer's."""
    reading, seconds = clocked(read, case.file)
    text = NOT_A_DIGIT if reading.status == "not_a_digit" else re.sub(unlabelled, "", reading.text)
    ours = Answer(text == case.label, reading.status == "ok", seconds)
    if not peer:
        return [ours]
    box = replace(reading.runs[0], characters=reading.digits).box if reading.runs else None
    text, seconds = clocked(peer.read, case.file, box)
    return [ours, Answer(text == case.label, True, seconds)]


def summary(found: list[Answer]) -> tuple[str, float]:
    right = sum(each.is_right for each in found)
    share = f"{right / len(found):.2%}" if len(found) >= 100 else str(right)
    return share, median(each.seconds for each in found)


def main(folder: Path) -> None:
    if not (present := [each for each in SETS if (folder / each.file).exists()]):
        sys.exit(f"{folder} holds none of the sets: {', '.join(each.file for each in SETS)}.")
    tune_for_serving()
    headings = "set", "images", "right", "called `ok`", "wrong among those", "time"
    table("Real handwriting", *headings, "RapidOCR: right", "time", "ratio")
    for file, characters, unlabelled in present:
        peer = Recogniser(characters) if characters else None
        both = [answers(case, unlabelled, peer) for case in cases(folder / file)]
        ours, *theirs = map(list, zip(*both, strict=True))
        called_ok = [each for each in ours if each.is_ok]
        wrong, (right, seconds) = sum(not each.is_right for each in called_ok), summary(ours)
        cells = [len(ours), right, len(called_ok), wrong, duration(seconds), "", "", ""]
        for right, peers_seconds in map(summary, theirs):
            cells[-3:] = right, duration(peers_seconds), f"{peers_seconds / seconds:.1f}x"
        row(file.partition(".")[0], *cells)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "."))
