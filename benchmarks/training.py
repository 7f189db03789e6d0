"""An epoch of `classic` and of `quick`, and the whole wait for a tested model, beside PyTorch."""

import compileall
import csv
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nn
from benchmarks.contestants import Job
from benchmarks.race import HEADINGS, ROUNDS, epoch, measure, medians, race, report
from benchmarks.report import row, table, timed


def digitlab(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "nn", *map(str, words)], check=True, capture_output=True)


def ours_from_the_command(seed: int, folder: Path) -> Job:
    """Start, load MNIST, train, test and save."""
    history = folder / "history.csv"
    files = "--out", folder / "quick.npz", "--history", history, "--force"
    command = partial(digitlab, "train", "quick", "--seed", seed, "--validation", "mnist", *files)
    seconds = timed(command)
    *_, last_epoch = csv.DictReader(history.read_text().splitlines())
    return {"seconds": seconds, "accuracy": float(last_epoch["validation_accuracy"])}


def pytorch_from_the_command(seed: int, folder: Path, threads: int) -> Job:
    recipe = nn.RECIPES["quick"].replace(seed=seed).as_dict()
    job = {"recipe": recipe, "threads": threads, "cold": str(folder / "quick.pt")}
    result = measure("pytorch", job)
    return result | {"seconds": result["process"]}


def main(folder: Path) -> None:
    compileall.compile_dir(nn.__path__[0], quiet=1)  # pip has done the same for PyTorch.
    table("Training: time and accuracy", *HEADINGS)
    report("an epoch of `classic`", "PyTorch", *race("ours", "pytorch", epoch("classic"), rounds=2))
    ours, theirs = race("ours", "pytorch", epoch("quick"), rounds=2)
    report("an epoch of `quick`", "PyTorch", ours, theirs)
    memory = [f"{side['megabytes']:.0f} MB" for side in (ours, theirs)]
    row("its peak memory", "PyTorch", *memory, f"{theirs['megabytes'] / ours['megabytes']:.2f}x")

    our_runs, their_runs = [], []
    for seed in range(ROUNDS):
        our_runs.append(ours_from_the_command(seed, folder))
        their_runs.append(pytorch_from_the_command(seed, folder, theirs["threads"]))
    work = "from the command to a tested `quick`"
    report(work, "PyTorch", medians(our_runs), medians(their_runs))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
