"""Labelled images in any form, arrays or a Dataset, brought to what one network takes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nn.engine.arrays import Array
from nn.engine.layers import Dense
from nn.model import inputs
from nn.model.digits import CLASS_NAMES, DIGITS, OTHER, SIDE
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.text.errors import DigitlabError

if TYPE_CHECKING:  # nn.data needs Pillow, and a program that has its own arrays does not.
    from nn.data import Dataset

Images: TypeAlias = "ArrayLike | Dataset"

MAX_CLASSES = 65536


def as_dataset(images: Any, labels: ArrayLike | None) -> "Dataset | None":
    """The Dataset, if that is what was given in place of images and labels."""
    is_dataset = hasattr(images, "labels") and hasattr(images, "classes")
    if is_dataset != (labels is None):
        raise DigitlabError("Give images and their labels, or else a Dataset alone.")
    return images if is_dataset else None


def unpacked(images: Any, labels: Any, classes: Sequence[str]) -> tuple[ArrayLike, ArrayLike]:
    """Images and labels. A Dataset's labels are matched to `classes` by name."""
    if (data := as_dataset(images, labels)) is None:
        return images, labels
    used, places = np.unique(data.labels, return_inverse=True)
    return data.images, inputs.as_indices(np.array(data.classes)[used], classes)[places]


def pixels_of(images: Any, labels: ArrayLike | None) -> Array:
    """The images alone, as (count, height, width)."""
    pixels = inputs.as_array(
        images if as_dataset(images, labels) is None else images.images, "images"
    )
    return inputs.as_images(pixels, inputs.size_of(pixels))


def checked(
    network: Network, images: ArrayLike, labels: ArrayLike, for_own_loss: bool = False
) -> tuple[Array, Array]:
    """Images of the network's size and range, and labels that index its classes.

    Labels for a user's own loss may be anything, and only class names among them are looked up.
    """
    images = inputs.as_images(images, network.size)
    labels = np.atleast_1d(inputs.as_array(labels, "labels"))
    inputs.check_count(labels, len(images))
    if network.is_fully_convolutional and not for_own_loss:
        raise DigitlabError(
            "This network ends in a convolution, which scores each place of an image. End it in "
            "a dense layer, or give a loss for such scores."
        )
    if not for_own_loss or labels.dtype.kind == "U":
        labels = inputs.as_indices(inputs.as_labels(labels, len(images)), network.classes)
    return inputs.as_pixels(images), labels


def network_for(
    recipe: Recipe,
    images: Images,
    labels: Any = None,
    classes: Sequence[str] | None = None,
) -> Network:
    """The recipe's untrained network, with its input and its last layer fitted to the data."""
    data, (count, height, width) = as_dataset(images, labels), pixels_of(images, labels).shape
    if classes is None:
        classes = data.classes if data is not None else classes_in(inputs.as_labels(labels, count))
        if (height, width) == (SIDE, SIDE) and not (data and data.whole_pictures):
            classes = as_digit_classes(classes, recipe)
    if len(classes) < 2:
        raise DigitlabError(
            f"Every label is {classes[0]!r}. A network needs at least two classes to tell apart."
        )
    network = recipe.build((height, width), classes)
    if data and data.whole_pictures:
        network.name_classes(classes, whole_pictures=True)
    return network


def classes_in(labels: Array) -> tuple[str, ...]:
    """Names in order, or every number up to the largest, so that a number is its own index."""
    if labels.dtype.kind == "U":
        names = np.unique(labels).tolist()
        return tuple(sorted(names, key=int) if all(map(str.isdecimal, names)) else names)
    if labels.max() >= MAX_CLASSES:
        raise DigitlabError(
            f"The label {labels.max()} is too large to be the number of an output. To use the "
            "labels as names, pass labels.astype(str)."
        )
    return tuple(map(str, range(labels.max() + 1)))


def as_digit_classes(classes: Sequence[str], recipe: Recipe) -> Sequence[str]:
    """For digits, the recipe decides whether there are outputs to refuse with."""
    last = recipe.layers[-1]
    outputs = last.neurons if isinstance(last, Dense) else 0
    can_refuse = DIGITS < outputs <= len(CLASS_NAMES)
    numbered_other = can_refuse and tuple(classes) == (*CLASS_NAMES[:DIGITS], str(OTHER))
    if numbered_other or tuple(classes) == CLASS_NAMES[: max(len(classes), DIGITS)]:
        return CLASS_NAMES[: outputs if can_refuse else DIGITS]
    return classes


def name_outputs(network: Network, labels: ArrayLike) -> None:
    """Outputs that nobody has named take the names in the labels, or else those of the digits."""
    found = np.atleast_1d(inputs.as_array(labels, "labels"))
    if network.class_names is None and found.dtype.kind in "US":
        names = classes_in(inputs.as_labels(found, len(found)))
        if not set(names) <= {*network.classes, *CLASS_NAMES}:
            if len(names) != network.outputs:
                raise DigitlabError(
                    f"The labels name {len(names)} classes ({inputs.listed(names)}), but the "
                    f"network has {network.outputs} outputs. nn.fit fits its last layer to them."
                )
            network.name_classes(names, network.whole_pictures)
    elif network.class_names is None and found.dtype.kind in "iuf" and (found > OTHER).any():
        network.name_classes([str(n) for n in range(network.outputs)], network.whole_pictures)
