"""What each speed trick saves: the same work with the trick, and with it switched off."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.engine import STRIPS, line_epoch
from benchmarks.race import ROUNDS, epoch, measure, medians
from benchmarks.report import duration, row, table

CNN_EPOCH = "`cnn`, 8,000 images", "ours", epoch("cnn") | {"count": 8000}
CLASSIC_EPOCH = "an epoch of `classic`", "ours", epoch("classic")
PREDICTION = (
    "10,000 predictions by `cnn`",
    "ours_reading",
    {"model": "cnn", "images": 10_000, "repeats": 3},
)


def main(folder: Path) -> None:
    lines = f"the line network, {STRIPS} strips", "ours_lines", line_epoch(folder)
    trials = [
        ("Winograd's algorithm", "winograd", CNN_EPOCH),
        ("threads in training", "threads", CNN_EPOCH),
        ("threads in prediction", "threads", PREDICTION),
        ("one thread for BLAS", "blas_limit", CNN_EPOCH),
        ("keeping freed memory", "kept_memory", lines),
        ("augmenting in chunks", "chunks", CLASSIC_EPOCH),
        ("preparing the next batches on a thread", "prefetching", CLASSIC_EPOCH),
    ]
    table("Speed tricks", "trick", "work", "with it", "without it", "switching it off costs")
    for title, trick, (work, contestant, job) in trials:
        rounds = [
            (measure(contestant, job), measure(contestant, job | {"without": trick}))
            for _ in range(ROUNDS)
        ]
        on, off = (medians(list(results))["seconds"] for results in zip(*rounds, strict=True))
        row(title, work, duration(on), duration(off), f"{off / on - 1:.0%}")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
