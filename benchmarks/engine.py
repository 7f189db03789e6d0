"""The large networks beside PyTorch, and the rest beside scipy, scikit-learn and ONNX Runtime."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.contestants import Job
from benchmarks.race import HEADINGS, epoch, race, report
from benchmarks.report import table
from benchmarks.training import digitlab
from nn import RECIPES
from nn.data import load
from nn.store import registry
from nn.synthesis.lines.samples import collect_samples
from nn.synthesis.lines.training import LINES, line_batches
from nn.synthesis.lines.typeface import load_typefaces

CNN_IMAGES, STRIPS = 12_000, 768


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
    models = {"quick": folder / "quick.npz", "cnn": shutil.copy(registry.find("cnn"), folder)}
    digitlab("train", "quick", "--out", models["quick"])
    for model in models.values():
        digitlab("export", model, f"{model}.onnx")
    for name, images, repeats in (("quick", 1, 3000), ("cnn", 1, 1000), ("quick", 10_000, 7)):
        job = {"model": str(models[name]), "images": images, "repeats": repeats}
        work = f"{images:,} images" if images > 1 else "one image"
        both = race("ours_reading", "onnx_runtime", job)
        report(f"{work} through `{name}`", "ONNX Runtime", *both)


def main() -> None:
    table("The engine: time and accuracy", *HEADINGS)
    augmented, plain = epoch("classic"), epoch("classic", augmentation={})
    both = race("ours", "image_by_image", augmented)
    report("`classic` epoch, augmented", "scipy, image by image", *both)
    report("`classic` epoch, plain", "scikit-learn", *race("ours", "scikit_learn", plain))
    with TemporaryDirectory() as folder:
        race_the_large_networks(Path(folder))
        race_reading(Path(folder))


if __name__ == "__main__":
    main()
