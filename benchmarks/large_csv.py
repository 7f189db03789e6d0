"""A CSV of 420,000 images, ten times the size of Kaggle's, loaded by digitlab and by pandas."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import duration, row, table
from nn.data import load
from tests.data.samples import HEADER, csv, rows_of

COPIES = 42  # of the starter sample
LOADERS = {
    "digitlab": "from nn.data import load; load(path)",
    "pandas, as bytes": "import pandas; pandas.read_csv(path, dtype='u1').to_numpy()",
}
PROGRAM = """
import resource, sys, time
path, start = sys.argv[1], time.perf_counter()
{}
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def main() -> None:
    data = load("starter")
    rows = csv(rows_of(data))
    size = (
        f"{COPIES * len(data):,} rows, whose images are {COPIES * data.images.nbytes // 10**6} MB"
    )
    table(f"A CSV of {size}", "loaded by", "time", "peak memory")
    with TemporaryDirectory() as folder:
        path = Path(folder, "train.csv")
        with path.open("w") as file:
            file.writelines([csv([HEADER]), *[rows] * COPIES])
        for name, code in LOADERS.items():
            command = [sys.executable, "-c", PROGRAM.format(code), str(path)]
            seconds, kilobytes = subprocess.check_output(command).split()
            row(name, duration(float(seconds)), f"{int(kilobytes) * 1024 // 10**6:,} MB")


if __name__ == "__main__":
    main()
