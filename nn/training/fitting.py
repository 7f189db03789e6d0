"""From a recipe and data to a finished model: the one entry for library, command line and lab."""

from collections import deque
from collections.abc import Generator, Sequence
from math import ceil
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nn.engine.arrays import Array, as_float
from nn.engine.losses import Loss, softmax
from nn.engine.progress import Progress, TrainingState
from nn.engine.training import loss_of, run_epochs
from nn.model.digits import CLASS_NAMES
from nn.model.network import Network
from nn.model.recipes import RECIPES, Recipe
from nn.text.errors import DigitlabError
from nn.training.calibration import SETTLING_STEPS, calibrate, settle_statistics
from nn.training.labels import (
    Images,
    as_dataset,
    checked,
    name_outputs,
    network_for,
    pixels_of,
    unpacked,
)
from nn.training.progress_bar import run_to_end

if TYPE_CHECKING:
    from nn.data import Dataset

Validation: TypeAlias = "tuple[ArrayLike, ArrayLike] | Dataset | None"
Synthesised: TypeAlias = "tuple[Dataset, Dataset]"  # to train on, and held back to calibrate on

MIN_UPDATES = 120


def fit(
    recipe: Recipe | str,
    images: Images,
    labels: ArrayLike | None = None,
    *,
    validation: Validation = None,
    classes: Sequence[str] | None = None,
    loss: Loss | None = None,
    threads: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> Network:
    """Build the recipe's network to fit the data, train it to the end, and return it.

    `settings` change the recipe. With a `loss` of your own, only `classes` refit the last layer.
    """
    count, height, width = pixels_of(images, labels).shape
    recipe = named_recipe(recipe, count, **settings) if isinstance(recipe, str) else recipe
    recipe = recipe.replace(**settings)
    if loss and classes is None:
        network = recipe.build((height, width))
    else:
        network = network_for(recipe, images, labels, classes)
    updates = train(network, images, labels, recipe, threads, validation=validation, loss=loss)
    if progress:
        run_to_end(updates, network)
    else:
        deque(updates, maxlen=0)
    return network


def train(
    network: Network,
    images: Images,
    labels: Any = None,
    recipe: Recipe | None = None,
    threads: int | None = None,
    *,
    validation: Validation = None,
    loss: Loss | None = None,
    state: TrainingState | None = None,
    synthesised: "Synthesised | None" = None,
) -> Generator[Progress, None, None]:
    """Train the network in place, one update for each record taken.

    A Dataset may stand for `images` and `labels`. Without a recipe, the network goes on by the
    one that it was trained with. The same recipe, seed and threads give the same weights.

    A `state` lets a later call go on from where this one was left. Such calls can share one
    result of `with_synthesis`, which is slow, as `synthesised`.
    """
    if not network.vector.flags.writeable:
        raise DigitlabError("This network is shared, and so read-only. Train its `copy()`.")
    recipe, data = recipe or recorded_recipe(network), as_dataset(images, labels)
    if data and data.whole_pictures and not network.history:
        network.name_classes(network.class_names, whole_pictures=True)
    name_outputs(network, labels if data is None else data.classes)
    if data is not None:
        images = data = learnable(data, network)
    pixels, labels = checked(network, *unpacked(images, labels, network.classes), bool(loss))
    if validation is not None:
        validation = checked_validation(network, validation, bool(loss))
    if data is not None:
        record_data(network, data)

    rng, held = np.random.default_rng(recipe.seed), None
    if recipe.real_handwriting and network.reads_digits and not loss:
        enriched, held = synthesised or with_synthesis(data, pixels, labels, network.outputs, rng)
        pixels, labels = enriched.images, enriched.labels
    else:  # Only digits can be synthesised, and the model records what was really done.
        recipe = recipe.replace(real_handwriting=False)

    state = state or TrainingState(network, recipe, threads)
    for progress in run_epochs(network, pixels, labels, recipe, loss, state=state):
        if state.began_untrained and progress.step == progress.steps < SETTLING_STEPS:
            settle_statistics(network, pixels, np.random.default_rng(recipe.seed))
        if held is not None and progress.step == progress.steps:
            calibrate(network, held.images, held.labels)
        if progress.epoch_done and validation is not None:
            network.history[-1] |= validate(network, *validation, loss or loss_of(recipe))
        yield progress


def named_recipe(name: str, count: int, **settings: Any) -> Recipe:
    """One of RECIPES. Their epochs suit MNIST, so `count` images get more if they are few."""
    if name not in RECIPES:
        raise DigitlabError(f"There is no recipe named {name!r}. Choose from {', '.join(RECIPES)}.")
    recipe = RECIPES[name].replace(**settings)
    enough = ceil(MIN_UPDATES / ceil(max(count, 1) / recipe.batch_size))
    return recipe if "epochs" in settings else recipe.replace(epochs=max(recipe.epochs, enough))


def recorded_recipe(network: Network) -> Recipe:
    if "recipe" not in network.about:
        raise DigitlabError("This network records no recipe, so training needs to be given one.")
    return Recipe(network.layers).replace(**network.about["recipe"] | {"layers": network.layers})


def record_data(network: Network, data: "Dataset") -> None:
    earlier = network.about.get("data", data.name)
    is_same = earlier.split(", then ")[-1] == data.name
    network.about["data"] = earlier if is_same else f"{earlier}, then {data.name}"


def learnable(data: "Dataset", network: Network) -> "Dataset":
    """A model of digits that cannot refuse leaves out the non-digits among digits."""
    are_digits = data.classes == CLASS_NAMES[: len(data.classes)]
    return within(data, network.outputs) if are_digits and network.reads_digits else data


def within(data: "Dataset", classes: int) -> "Dataset":
    known = data.labels < classes
    return data if known.all() else data.subset(known)


def with_synthesis(
    data: "Dataset | None", images: Array, labels: Array, outputs: int, rng: np.random.Generator
) -> Synthesised:
    """The digits, and synthesised handwriting beside them."""
    from nn.data.dataset import Dataset, joined
    from nn.synthesis.enrichment import enrich, hold_back, redrawn

    if data is None:
        grey = np.rint(as_float(images).clip(0, 1) * 255).astype(np.uint8)
        data = Dataset.anonymous("", grey, labels)
    data, held = hold_back(data, rng)
    return within(enrich(data, rng), outputs), within(joined([held, redrawn(held, rng)]), outputs)


def checked_validation(network: Network, given: Any, for_own_loss: bool) -> tuple[Array, Array]:
    is_pair = isinstance(given, tuple | list) and len(given) == 2
    try:
        if not is_pair:
            as_dataset(given, None)
            given = unpacked(learnable(given, network), None, network.classes)
        return checked(network, given[0], given[1], for_own_loss)
    except DigitlabError as error:
        raise DigitlabError(f"In the validation data: {error}") from error


def validate(network: Network, images: Array, labels: Array, loss: Loss) -> dict[str, float]:
    logits = network.logits(images)
    batch_last = logits.transpose(1, 3, 2, 0) if network.is_fully_convolutional else logits.T
    found = {"validation_loss": float(loss(batch_last, labels)[0].mean())}
    if labels.shape == logits.shape[:-1] and labels.dtype.kind in "iu":
        found["validation_accuracy"] = float(np.mean(network.decide(softmax(logits)) == labels))
    return found
