"""Networks and conditions that nothing was tuned for."""

import subprocess
import sys

from benchmarks.engine import epoch
from benchmarks.race import HEADINGS, measure, race, report
from benchmarks.report import duration, row, table
from nn import Conv, Dense, MaxPool, ReLU

SMALL_KERNELS = [Conv(16), ReLU(), MaxPool(), Conv(32), ReLU(), MaxPool(), Dense(10)]
LAYOUTS = {
    "784-64-32-10": epoch("classic", layers=[Dense(64), ReLU(), Dense(32), ReLU(), Dense(10)]),
    "784-800-10": epoch("classic", layers=[Dense(800), ReLU(), Dense(10)]),
    "3x3 kernels, 16 and 32 maps": epoch("quick", layers=SMALL_KERNELS),
    "`classic`, batch 1, 10,000 images": epoch("classic", batch_size=1, learning_rate=0.01)
    | {"count": 10_000},
    "`classic`, batch 8": epoch("classic", batch_size=8),
    "`classic`, batch 512": epoch("classic", batch_size=512),
    "`quick`, batch 8, 10,000 images": epoch("quick", batch_size=8) | {"count": 10_000},
    "`quick`, batch 512": epoch("quick", batch_size=512),
}


def main() -> None:
    table("Other layouts, one epoch", *HEADINGS)
    for name, job in LAYOUTS.items():
        report(name, "PyTorch", *race("ours", "pytorch", job, rounds=1))

    table("One epoch", "recipe", "MNIST", "with one core taken", "ten times the images")
    for name in ("classic", "quick"):
        alone, tenfold = (
            measure("ours", epoch(name)),
            measure("ours", epoch(name) | {"count": 600_000}),
        )
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
            try:
                crowded = measure("ours", epoch(name))
            finally:
                hog.kill()
        cells = [
            f"{duration(r['seconds'])}, {r['megabytes']:.0f} MB" for r in (alone, crowded, tenfold)
        ]
        row(f"`{name}`", *cells)


if __name__ == "__main__":
    main()
