"""Training and reading, beside PyTorch, scikit-learn and ONNX Runtime."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.contestants import Job
from benchmarks.race import HEADINGS, measure, medians, race, report
from benchmarks.report import row, table, timed
from nn import RECIPES


def epoch(name: str, **changes: object) -> Job:
    recipe = RECIPES[name].replace(epochs=1, real_handwriting=False, **changes)
    return {"recipe": recipe.as_dict()}


def digitlab(*words: str) -> str:
    command = [sys.executable, "-m", "nn", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def from_the_command(folder: Path) -> tuple[Job, Job]:
    """Start, load, train, save and test, for each of three seeds. Ours takes two commands."""
    ours, theirs = [], []
    for seed in range(3):
        model, result = str(folder / f"quick-{seed}.npz"), {}

        def ours_whole(seed: int = seed, model: str = model, result: Job = result) -> None:
            digitlab("train", "quick", "--seed", str(seed), "--out", model)
            result["accuracy"] = json.loads(digitlab("evaluate", model, "--json"))["accuracy"]

        ours.append({"seconds": timed(ours_whole)} | result)
        recipe = RECIPES["quick"].replace(seed=seed).as_dict()
        job = {"recipe": recipe, "threads": os.cpu_count(), "cold": str(folder / "peer.pt")}
        peer = measure("pytorch", job)
        theirs.append(peer | {"seconds": peer["process"]})
    return medians(ours), medians(theirs)


def main() -> None:
    table("The engine: time and accuracy", *HEADINGS)
    augmented, plain = epoch("classic"), epoch("classic", augmentation={})
    work = "`classic` epoch, augmented"
    report(work, "scipy, image by image", *race("ours", "image_by_image", augmented))
    report(work, "PyTorch", *race("ours", "pytorch", augmented))
    report("`classic` epoch, plain", "scikit-learn", *race("ours", "scikit_learn", plain))
    quick = race("ours", "pytorch", epoch("quick"), rounds=5)
    report("`quick` epoch, augmented", "PyTorch", *quick)
    with TemporaryDirectory() as folder:
        report("from the command to a tested `quick`", "PyTorch", *from_the_command(Path(folder)))
        model = f"{folder}/quick-0.npz"
        digitlab("export", model, f"{model}.onnx")
        one = {"model": model, "images": 1, "repeats": 3000}
        report(
            "one image through `quick`", "PyTorch", *race("ours_reading", "pytorch_reading", one)
        )
        many = {"model": model, "images": 10_000, "repeats": 7}
        work = "10,000 images through `quick`"
        report(work, "ONNX Runtime", *race("ours_reading", "onnx_runtime", many))
    ours, theirs = (side["megabytes"] for side in quick)
    work = "peak memory, training `quick`"
    row(work, "PyTorch", f"{ours:.0f} MB", f"{theirs:.0f} MB", f"{theirs / ours:.2f}x")


if __name__ == "__main__":
    main()
