"""Labelled images, as arrays or a Dataset, and how their labels match a network's classes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nn.engine.arrays import Array, Size
from nn.engine.layers import Dense
from nn.model import inputs
from nn.model.digits import CLASS_NAMES, DIGITS, OTHER, SIDE
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.text.errors import DigitlabError

if TYPE_CHECKING:  # nn.data needs Pillow, and a program that has its own arrays does not.
    from nn.data import Dataset

Images: TypeAlias = "ArrayLike | Dataset | LabelledImages"

MAX_CLASSES = 65536


class LabelledImages(NamedTuple):
    """Checked and converted images, a label for each, and the Dataset that they came in, if any."""

    images: Array
    labels: Array
    dataset: "Dataset | None"

    @property
    def size(self) -> Size:
        """The images' height and width."""
        return self.images.shape[1], self.images.shape[2]

    @property
    def whole_pictures(self) -> bool:
        """Whether the images are not drawings, and so were not cropped to their ink."""
        return self.dataset is not None and self.dataset.whole_pictures

    def indices(self, classes: Sequence[str]) -> Array:
        """Return the labels as indices into `classes`. A Dataset's labels are matched by name."""
        if self.dataset is None:
            return inputs.as_indices(inputs.as_labels(self.labels, len(self.images)), classes)
        used, positions = np.unique(self.labels, return_inverse=True)
        return inputs.as_indices(np.array(self.dataset.classes)[used], classes)[positions]

    def targets(self, network: Network, for_own_loss: bool) -> Array:
        """Return what the loss function is given. A user's own loss may take any numbers."""
        if network.is_fully_convolutional and not for_own_loss:
            raise DigitlabError(
                "This network ends in a convolution, which scores each place of an image. End it "
                "in a dense layer, or give a loss for such scores."
            )
        are_names = self.dataset is not None or self.labels.dtype.kind == "U"
        return self.indices(network.classes) if are_names or not for_own_loss else self.labels

    def class_names(self) -> tuple[str, ...]:
        """Return the classes in order. Numbers run from 0, so that each is its own index."""
        if self.dataset is not None:
            return self.dataset.classes
        labels = inputs.as_labels(self.labels, len(self.images))
        if labels.dtype.kind == "U":
            names = np.unique(labels).tolist()
            return tuple(sorted(names, key=int) if all(map(str.isdecimal, names)) else names)
        if labels.max() >= MAX_CLASSES:
            raise DigitlabError(
                f"The label {labels.max()} is too large to be the number of an output. To use the "
                "labels as names, pass labels.astype(str)."
            )
        return tuple(map(str, range(labels.max() + 1)))


def as_labelled(images: Any, labels: ArrayLike | None, size: Size | None = None) -> LabelledImages:
    """Check and convert images and their labels, or a Dataset. With a `size`, they must have it."""
    if isinstance(images, LabelledImages):
        return images
    dataset = images if hasattr(images, "labels") and hasattr(images, "classes") else None
    if (dataset is None) == (labels is None):
        raise DigitlabError("Give images and their labels, or else a Dataset alone.")
    array = inputs.as_array(images if dataset is None else dataset.images, "images")
    array = inputs.as_images(array, size or inputs.size_of(array))
    given: Any = labels if dataset is None else dataset.labels
    given = np.atleast_1d(inputs.as_array(given, "labels"))
    inputs.check_count(given, len(array))
    return LabelledImages(inputs.as_pixels(array), given, dataset)


def build_network(recipe: Recipe, images: Images, classes: Sequence[str] | None = None) -> Network:
    """Build the recipe's untrained network, with its input and last layer fitted to the data."""
    data = as_labelled(images, None)
    if classes is None:
        classes = data.class_names()
        if data.size == (SIDE, SIDE) and not data.whole_pictures:
            classes = with_refusals(classes, recipe)
    if len(classes) < 2:
        raise DigitlabError(
            f"Every label is {classes[0]!r}. A network needs at least two classes to tell apart."
        )
    return recipe.build(data.size, classes, data.whole_pictures)


def with_refusals(classes: Sequence[str], recipe: Recipe) -> Sequence[str]:
    """Return the classes. Digits are joined by the refusals that the recipe has outputs for."""
    last = recipe.layers[-1]
    outputs = last.neurons if isinstance(last, Dense) else 0
    can_refuse = DIGITS < outputs <= len(CLASS_NAMES)
    has_other_as_number = can_refuse and tuple(classes) == (*CLASS_NAMES[:DIGITS], str(OTHER))
    if has_other_as_number or tuple(classes) == CLASS_NAMES[: max(len(classes), DIGITS)]:
        return CLASS_NAMES[: outputs if can_refuse else DIGITS]
    return classes


def name_outputs(network: Network, data: LabelledImages) -> None:
    """Name a network's outputs after the data that it is to learn, if nobody has named them."""
    is_unnamed = network.class_names is None and not (network.reads_digits and network.history)
    names = names_in(data, network.outputs) if is_unnamed else network.class_names
    whole_pictures = network.whole_pictures or (data.whole_pictures and not network.history)
    network.name_classes(names, whole_pictures)


def names_in(data: LabelledImages, outputs: int) -> tuple[str, ...] | None:
    """Return the names that the labels give to so many outputs, or None if they may be digits."""
    numbers = tuple(map(str, range(outputs)))
    if data.dataset is None and data.labels.dtype.kind not in "US":
        return numbers if data.labels.dtype.kind in "iuf" and data.labels.max() > OTHER else None
    names = data.class_names()
    if set(names) <= {*numbers, *CLASS_NAMES}:
        return None if set(names) <= set(CLASS_NAMES) else numbers
    if len(names) != outputs:
        raise DigitlabError(
            f"The labels name {len(names)} classes ({inputs.format_names(names)}), but the "
            f"network has {outputs} outputs. nn.fit fits its last layer to them."
        )
    return names
