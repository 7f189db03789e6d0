"""Whole A4 sheets, against RapidOCR's detector and recogniser on the same cores."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain

import cv2
import numpy as np
from rapidocr import RapidOCR
from threadpoolctl import threadpool_limits

from benchmarks.report import duration, row, table, timed
from nn.reading import read
from tests.drawings import encode
from tests.sheets import a4_sheet, photograph, stock_list

Reader = Callable[[bytes], list[str]]

ROUNDS = 3
# These make RapidOCR several times quicker, and it still reads these sheets' large digits.
TUNED = {
    "Global.max_side_len": 960,
    "Det.limit_side_len": 640,
    "Rec.rec_img_shape": [3, 48, 96],
    "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
}


def ours(file: bytes) -> list[str]:
    return [number.text for number in read(file).numbers]


def rapid_ocr(threads: int, settings: dict[str, object]) -> Reader:
    always = {
        "Global.use_cls": False,  # The sheets are upright.
        "Global.log_level": "error",
        "EngineConfig.onnxruntime.intra_op_num_threads": threads,
    }
    peer = RapidOCR(params=always | settings)
    return lambda file: " ".join(peer(file).txts).split()


def race(work: str, readers: list[Reader], file: bytes, numbers: Counter[str]) -> None:
    found = [(Counter(reader(file)) & numbers).total() for reader in readers]  # This warms up too.
    rounds = [[timed(partial(reader, file)) for reader in readers] for _ in range(ROUNDS)]
    times = np.median(rounds, axis=0)
    results = (f"{duration(time)}, {count}" for time, count in zip(times, found, strict=True))
    row(work, *results, *(f"{time / times[0]:.2f}x" for time in times[1:]))


def main() -> None:
    rows = stock_list()
    page, numbers = a4_sheet(rows), Counter(filter(str.isdigit, chain(*rows)))
    files = {"a scan": encode(page), "a photo": encode(photograph(page).convert("RGB"), "JPEG")}
    title = (
        f"An A4 sheet of 60 cells: the time, and how many of {numbers.total()} numbers are right"
    )
    table(title, "sheet", "ours", "RapidOCR", "RapidOCR, tuned", "ratio", "ratio to the tuned")
    for threads, cores in enumerate(("one core", "two cores"), start=1):
        cv2.setNumThreads(threads)
        readers = [ours, rapid_ocr(threads, {}), rapid_ocr(threads, TUNED)]
        with threadpool_limits(threads):
            for name, file in files.items():
                race(f"{name}, {cores}", readers, file, numbers)


if __name__ == "__main__":
    main()
