"""From a recipe and data to a trained model: the checks before the loop, and the work around it."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.random import default_rng
from numpy.typing import ArrayLike

from nn.engine.arrays import Array, as_bytes
from nn.engine.batches import Batch, batches_per_chunk, mini_batches
from nn.engine.gradcheck import check_layers
from nn.engine.losses import Loss, softmax
from nn.engine.progress import Progress, TrainingState
from nn.engine.training import loss_and_gradient, run_epochs
from nn.model.digits import CLASS_NAMES
from nn.model.network import Network
from nn.model.recipes import RECIPES, Recipe
from nn.speed.data_parallel import data_parallel
from nn.speed.threads import prefetch
from nn.text.errors import DigitlabError
from nn.training.calibration import WARM_UP_STEPS, calibrate, warm_up_statistics
from nn.training.fingerprints import record_fingerprints
from nn.training.labels import Images, LabelledImages, as_labelled, build_network, name_outputs
from nn.training.progress_bar import run_with_progress_bar

if TYPE_CHECKING:
    from nn.data import Dataset

Validation: TypeAlias = "tuple[ArrayLike, ArrayLike] | Dataset | None"
Synthesised: TypeAlias = "tuple[Dataset, Dataset]"  # to train on, and held back to calibrate on

MIN_UPDATES = 120


class TrainingData(NamedTuple):
    """What a network learns from, how that is cut into batches, and what calibrates it after."""

    images: Array
    labels: Array
    mini_batches: Callable[..., Iterator[Batch]] = mini_batches
    calibrate: Callable[[Network], object] = lambda network: None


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

    `settings` change the recipe. With a `loss` of your own, the last layer is left as it is,
    unless you give `classes`.
    """
    data = as_labelled(images, labels)
    if isinstance(recipe, str):
        recipe = named_recipe(recipe, len(data.images), **settings)
    recipe = recipe.replace(**settings)
    keeps_last_layer = loss and classes is None
    network = recipe.build(data.size) if keeps_last_layer else build_network(recipe, data, classes)
    updates = train(network, data, None, recipe, threads, validation=validation, loss=loss)
    if progress:
        run_with_progress_bar(updates, network)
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
    """Train the network in place, and yield a record of each update.

    A Dataset may stand for `images` and `labels`. Without a recipe, the network goes on with the
    one that it was trained with. The same recipe and seed give the same weights on any number of
    `threads`.

    With a `state`, a later call goes on from where this one was stopped. Such calls can share one
    result of `add_synthetic_digits`, which is slow, as `synthesised`.
    """
    if not network.vector.flags.writeable:
        raise DigitlabError("This network is shared, and so read-only. Train its `copy()`.")
    recipe, data = recipe or recorded_recipe(network), as_labelled(images, labels, network.size)
    name_outputs(network, data)
    pixels, targets = training_arrays(network, data, loss)
    held_out = None if validation is None else validation_arrays(network, validation, loss)
    check_layers(network, pixels)
    if loss or not network.reads_digits:  # The model records only what was really done.
        recipe = recipe.replace(real_handwriting=False)
    examples = TrainingData(pixels, targets)
    if not loss:
        examples = add_made_up_examples(examples, data.dataset, network, recipe, synthesised)

    state = state or TrainingState(network, recipe)
    if state.step == 0:
        record_data(network, data)
    for progress in run_on_threads(state, examples, recipe, loss, threads):
        if progress.step == progress.steps:
            if state.began_untrained and progress.steps < WARM_UP_STEPS:
                warm_up_statistics(network, examples.images, default_rng(recipe.seed))
            examples.calibrate(network)
        if progress.epoch_done and held_out:
            network.history[-1] |= validate(network, *held_out, loss or recipe.loss_function)
        yield progress


def run_on_threads(
    state: TrainingState,
    examples: TrainingData,
    recipe: Recipe,
    loss: Loss | None,
    threads: int | None,
) -> Iterator[Progress]:
    """Run the engine's loop, with threads for a batch's shards and one for the next batches."""
    images, labels, batches = examples.images, examples.labels, examples.mini_batches
    if threads != 1:
        batches = prefetch(batches, batches_per_chunk(images, recipe))
    with data_parallel(loss_and_gradient, threads) as compute_gradient:
        yield from run_epochs(
            state.network, images, labels, recipe, loss, compute_gradient, state, batches
        )


def named_recipe(name: str, count: int, **settings: Any) -> Recipe:
    """Return one of RECIPES, with more epochs if `count` images would give it too few updates."""
    if name not in RECIPES:
        raise DigitlabError(f"There is no recipe named {name!r}. Choose from {', '.join(RECIPES)}.")
    recipe = RECIPES[name].replace(**settings)
    enough = ceil(MIN_UPDATES / ceil(max(count, 1) / recipe.batch_size))
    return recipe if "epochs" in settings else recipe.replace(epochs=max(recipe.epochs, enough))


def recorded_recipe(network: Network) -> Recipe:
    """Return the recipe that the network was last trained with."""
    if "recipe" not in network.about:
        raise DigitlabError("This network records no recipe, so training needs to be given one.")
    return Recipe(network.layers).replace(**network.about["recipe"] | {"layers": network.layers})


def record_data(network: Network, data: LabelledImages) -> None:
    """Add the data's name and fingerprints to the network's record of what it was trained on."""
    if data.dataset is not None:
        name = data.dataset.name
        earlier = network.about.get("data", name)
        is_same = earlier.split(", then ")[-1] == name
        network.about["data"] = earlier if is_same else f"{earlier}, then {name}"
    if data.images.dtype == np.uint8:
        record_fingerprints(network, data.images)


def training_arrays(
    network: Network, data: LabelledImages, loss: Loss | None
) -> tuple[Array, Array]:
    """Return the images that the network can learn from, and the targets for its loss."""
    if data.dataset is not None:
        kept = drop_unlearnable(data.dataset, network)
        data = data if kept is data.dataset else as_labelled(kept, None)
    return data.images, data.targets(network, for_own_loss=bool(loss))


def validation_arrays(network: Network, given: Any, loss: Loss | None) -> tuple[Array, Array]:
    """Return the images and targets of `(images, labels)` or of a Dataset."""
    images, labels = given if isinstance(given, tuple | list) and len(given) == 2 else (given, None)
    try:
        return training_arrays(network, as_labelled(images, labels, network.size), loss)
    except DigitlabError as error:
        raise DigitlabError(f"In the validation data: {error}") from error


def drop_unlearnable(data: "Dataset", network: Network) -> "Dataset":
    """Return the dataset, without its non-digits if a model of digits has no output for them."""
    are_digits = data.classes == CLASS_NAMES[: len(data.classes)]
    if are_digits and network.reads_digits:
        return keep_first_classes(data, network.outputs)
    return data


def keep_first_classes(data: "Dataset", count: int) -> "Dataset":
    """Return the part of the dataset that belongs to its first `count` classes."""
    is_kept = data.labels < count
    return data if is_kept.all() else data.subset(is_kept)


def add_made_up_examples(
    real: TrainingData,
    dataset: "Dataset | None",
    network: Network,
    recipe: Recipe,
    synthesised: "Synthesised | None",
) -> TrainingData:
    """Add synthesised handwriting to digits if the recipe asks, and scribbles to other drawings."""
    if recipe.real_handwriting:
        dataset, rng = dataset and drop_unlearnable(dataset, network), default_rng(recipe.seed)
        enriched, held = synthesised or add_synthetic_digits(
            dataset, real.images, real.labels, network.outputs, rng
        )
        on_held_back = partial(calibrate, images=held.images, labels=held.labels)
        return TrainingData(enriched.images, enriched.labels, calibrate=on_held_back)
    if dataset is not None and not (network.reads_digits or network.whole_pictures):
        from nn.training.outliers import Outliers  # It needs Pillow, which arrays alone do not.

        outliers = Outliers(real.images, real.labels, recipe)
        return TrainingData(real.images, real.labels, outliers.mini_batches, outliers.calibrate)
    return real


def add_synthetic_digits(
    data: "Dataset | None", images: Array, labels: Array, outputs: int, rng: np.random.Generator
) -> Synthesised:
    """Return the digits with synthesised handwriting added, and a part that is held back."""
    from nn.data.dataset import Dataset, concatenate_datasets
    from nn.synthesis.enrichment import enrich, hold_back, redraw_strokes

    if data is None:
        data = Dataset.anonymous("", as_bytes(images), labels)
    data, held = hold_back(data, rng)
    enriched = enrich(data, rng)
    held = concatenate_datasets([held, redraw_strokes(held, rng)])
    return keep_first_classes(enriched, outputs), keep_first_classes(held, outputs)


def validate(network: Network, images: Array, labels: Array, loss: Loss) -> dict[str, float]:
    """Return the validation loss, and the accuracy if the labels are classes."""
    logits = network.logits(images)
    as_in_training = logits.transpose(1, 3, 2, 0) if network.is_fully_convolutional else logits.T
    scores = {"validation_loss": float(loss(as_in_training, labels)[0].mean())}
    if labels.shape == logits.shape[:-1] and labels.dtype.kind in "iu":
        scores["validation_accuracy"] = float(np.mean(network.decide(softmax(logits)) == labels))
    return scores
