"""Training and reading, beside PyTorch, scikit-learn and ONNX Runtime."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.contestants import Job
from benchmarks.race import HEADINGS, measure, medians, race, report
from benchmarks.report import row, table, timed
from nn import RECIPES
from nn.data import load
from nn.store import registry
from nn.synthesis.lines.samples import collect_samples
from nn.synthesis.lines.training import LINES, line_batches
from nn.synthesis.lines.typeface import load_typefaces

CNN_IMAGES, STRIPS = 12_000, 768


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


def line_epoch(folder: Path) -> Job:
    rng, typefaces = np.random.default_rng(0), load_typefaces(None)
    made = line_batches(collect_samples(load("starter"), typefaces, rng), typefaces, STRIPS, rng)
    ink, labels = next(made)
    np.savez(folder / "strips.npz", (255 * ink).astype(np.uint8), labels)
    return {"recipe": LINES.replace(epochs=1).as_dict(), "strips": str(folder / "strips.npz")}


def race_the_large_networks(folder: Path) -> None:
    lines = line_epoch(folder)
    cnn = epoch("cnn", augmentation=RECIPES["quick"].augmentation) | {"count": CNN_IMAGES}
    for cores, words in ((1, "one core"), (2, "two cores")):
        both = race("ours", "pytorch", cnn | {"cores": cores})
        report(f"`cnn`, {CNN_IMAGES:,} images, {words}", "PyTorch", *both)
        both = race("ours_lines", "pytorch_lines", lines | {"cores": cores})
        report(f"the line network, {STRIPS} strips, {words}", "PyTorch", *both)


def race_reading(folder: Path) -> None:
    models = {"quick": folder / "quick-0.npz", "cnn": shutil.copy(registry.find("cnn"), folder)}
    for model in models.values():
        digitlab("export", str(model), f"{model}.onnx")
    for name, images, repeats in (("quick", 1, 3000), ("cnn", 1, 1000), ("quick", 10_000, 7)):
        job = {"model": str(models[name]), "images": images, "repeats": repeats}
        work = f"{images:,} images" if images > 1 else "one image"
        both = race("ours_reading", "onnx_runtime", job)
        report(f"{work} through `{name}`", "ONNX Runtime", *both)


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
        race_the_large_networks(Path(folder))
        race_reading(Path(folder))
    ours, theirs = (side["megabytes"] for side in quick)
    work = "peak memory, training `quick`"
    row(work, "PyTorch", f"{ours:.0f} MB", f"{theirs:.0f} MB", f"{theirs / ours:.2f}x")


if __name__ == "__main__":
    main()
