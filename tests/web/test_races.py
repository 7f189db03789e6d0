"""Each race's words, claim by claim, against what its runs really do."""

import numpy as np
import pytest

from nn.lab.experiments import EXPERIMENTS
from tests.web.lab_helpers import shared_workers as shared_workers
from tests.web.lab_helpers import (
    wait_for_end,
)


def losses(run, start=0, stop=1):
    """Return the losses between two fractions of the way through a run."""
    points = np.array(run["losses"])
    done = points[:, 0] / run["steps"]
    return points[(start < done) & (done <= stop), 3]


def accuracies(run, images):
    """Return a run's accuracy after each of these numbers of images."""
    points = np.array(run["accuracies"])
    return np.interp(images, points[:, 1], points[:, 3])


def batch_size_claims(one, some, many):
    runs, along = (one, some, many), np.arange(5000, 45000, 5000)
    noise = [np.diff(losses(run, 0.5)).std() for run in runs]
    return {
        "see the same images": len({run["losses"][-1][1] for run in runs}) == 1,
        "makes the most updates": one["step"] > some["step"] > many["step"],
        "learns most from each image": all(accuracies(one, along) > accuracies(some, along)),
        "ends best": one["accuracy"] > max(some["accuracy"], many["accuracy"]),
        "its loss is the noisiest": noise[0] > noise[1] > noise[2],
        "it ends last": many["accuracy"] < some["accuracy"],
    }


def learning_rate_claims(slow, fast):
    return {
        "32 times fewer updates": round(slow["losses"][-1][1] / slow["step"]) == 32,
        "it crawls": losses(slow, 0.9).mean() > losses(fast, 0.2, 0.3).mean(),
        "can take ten times the step": fast["accuracy"] > slow["accuracy"] + 0.05,
    }


def gradient_noise_claims(run):
    cosine = {size: mean for size, mean, _, _ in run["noise"]}
    noise = {size: np.tan(np.arccos(mean)) for size, mean in cosine.items()}
    return {
        "After one epoch": run["epoch"] == 1,
        "barely better than a guess": 0 < cosine[1] < 0.25,
        "with the square root of the size": noise[16] / noise[256] == pytest.approx(4, rel=0.3),
        "halving it takes four times": noise[256] / noise[1024] == pytest.approx(2, rel=0.2),
    }


def initialisation_claims(he, small):
    return {
        "the loss sits at 2.3": np.allclose(losses(small), 2.3, atol=0.05),
        "which is guessing": small["accuracy"] < 0.15,
        "the loss falls at once": losses(he, 0.02, 0.05).mean() < 1.5,
    }


def augmentation_claims(plain, varied):
    return {
        "drives its loss far lower": losses(plain, 0.9).mean() < 0.1 * losses(varied, 0.9).mean(),
        "fails when the strokes move": plain["accuracy"] < 0.7,
        "reads the moved digits well": varied["accuracy"] > 0.9,
    }


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_race_shows_what_its_words_promise(name, lab):
    runs = [
        wait_for_end(lab, run["id"]) for run in lab.post(f"/lab/experiments/{name}").json["runs"]
    ]
    assert {run["state"] for run in runs} == {"done"}
    for words, holds in globals()[name.replace("-", "_") + "_claims"](*runs).items():
        assert words in EXPERIMENTS[name].look_for
        assert holds, words
