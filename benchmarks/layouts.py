"""Networks and conditions that nothing was tuned for. ARGS may give the layouts' seed."""

import random
import subprocess
import sys

from benchmarks.contestants import Job
from benchmarks.race import HEADINGS, epoch, measure, race, report
from benchmarks.report import duration, row, table
from nn import BatchNorm, Conv, Dense, Layer, MaxPool, ReLU, Sigmoid

LAYOUTS = 5
IMAGES_WITH_KERNELS = 20_000  # The others get all of MNIST.
BATCH_SIZES = (8, 16, 32, 64, 128, 256, 512)


def any_layout(rng: random.Random) -> tuple[str, Job]:
    """A network and a batch size such as a student might put together, and their description."""
    kernels = [(rng.randint(4, 32), rng.choice((3, 5))) for _ in range(rng.randrange(3))]
    widths = [rng.randint(16, 512) for _ in range(rng.randint(0 if kernels else 1, 2))]
    bend = rng.choice(([ReLU()], [Sigmoid()], [BatchNorm(), ReLU()]))
    layers: list[Layer] = []
    for maps, size in kernels:
        layers += [Conv(maps, size), MaxPool(), *bend]
    for width in widths:
        layers += [Dense(width), *bend]
    like, batch = "quick" if kernels else "classic", rng.choice(BATCH_SIZES)
    words = [f"{maps} maps {size}x{size}" for maps, size in kernels]
    words += [*(f"dense {width}" for width in widths), *(type(each).__name__ for each in bend)]
    job = epoch(like, layers=[*layers, Dense(10)], batch_size=batch)
    job |= {"count": IMAGES_WITH_KERNELS} if kernels else {}
    return ", ".join([*words, f"batch {batch}"]), job


def main(seed: int) -> None:
    table(f"Layouts drawn from seed {seed}", *HEADINGS)
    rng = random.Random(seed)
    for name, job in (any_layout(rng) for _ in range(LAYOUTS)):
        report(name, "PyTorch", *race("ours", "pytorch", job))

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
    main(int(sys.argv[1]) if sys.argv[1:] else random.randrange(10_000))
