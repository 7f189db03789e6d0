"""Tables, in the Markdown that docs/performance.md uses."""

import os
import platform
from collections.abc import Callable
from statistics import median
from time import perf_counter

from threadpoolctl import threadpool_info

# PyTorch's best allocator settings. Only the peers get them.
PEER_ENVIRONMENT = dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(2**30))


def table(title: str, *headings: str) -> None:
    kernels = {library.get("architecture") for library in threadpool_info()} - {None}
    print(f"\n{title} ({os.cpu_count()} cores, {platform.machine()}, BLAS: {', '.join(kernels)})\n")
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The median, in seconds."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)
