"""A network as its users meet it: with named classes, checked inputs, and answers."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nn.engine.arrays import DEFAULT_SIZE, Array, Size
from nn.engine.layers import Conv, Dense, Layer, Sigmoid
from nn.engine.layers.base import Initialisation, as_layer
from nn.engine.losses import softmax
from nn.engine.sequential import Sequential
from nn.engine.shapes import shapes_through
from nn.model import inputs
from nn.model.digits import CLASS_NAMES, are_digit_classes, digit_or_refusal
from nn.speed.threads import map_batches
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.text.reprs import Displayed, one_line


class Network(Sequential, Displayed):
    """A classifier of images of one `size`, (height, width), with an output for each class.

    With `whole_pictures`, its images are only scaled, and not cropped to their ink as drawings are.
    A network that ends in a convolution scores every place in an image, and takes any size.
    """

    def __init__(
        self,
        layers: Sequence[Layer],
        seed: int = 0,
        initialisation: Initialisation | None = "he",  # None leaves the weights to be filled in.
        *,
        size: Size = DEFAULT_SIZE,
        classes: Sequence[str] | None = None,
        whole_pictures: bool = False,
    ) -> None:
        super().__init__([as_layer(layer) for layer in layers], (int(size[0]), int(size[1])))
        if not (self.layers and isinstance(self.layers[-1], Dense | Conv)):
            raise DigitlabError(
                say(
                    "A network must end in a dense layer or a convolution, with an output for each "
                    "class. The softmax is added for you."
                )
            )
        self.outputs = self.shapes[-1][1 if self.is_fully_convolutional else 0]
        self.name_classes(classes, whole_pictures)
        if initialisation:
            self.initialise(np.random.default_rng(seed), initialisation)

    @classmethod
    def from_arrays(cls, parameters: Sequence[ArrayLike]) -> "Network":
        """Make a network with a sigmoid hidden layer from `[W1, b1, W2, b2]`.

        Each weight matrix is (neurons, inputs), as in examples/from_scratch.py.
        """
        arrays = [inputs.as_array(array, "rows of an array") for array in parameters]
        shapes = [array.shape for array in arrays]
        hidden, outputs = (arrays[1].size, arrays[3].size) if len(arrays) == 4 else (0, 0)
        if shapes[1:] != [(hidden,), (outputs, hidden), (outputs,)] or shapes[0][:-1] != (hidden,):
            raise DigitlabError(
                "The parameters are [W1, b1, W2, b2], shaped (hidden, pixels), (hidden,), "
                f"(classes, hidden) and (classes,), but these are {shapes!s:.200}."
            )
        layers = Dense(hidden), Sigmoid(), Dense(outputs)
        network = cls(layers, initialisation=None, size=inputs.size_of(arrays[0]))
        with np.errstate(over="ignore"):
            network.vector[:] = np.concatenate([array.ravel() for array in arrays])
        if not np.isfinite(network.vector).all():
            raise DigitlabError("The parameters hold NaN or infinity. Did the training diverge?")
        return network

    def name_classes(self, names: Sequence[str] | None, whole_pictures: bool = False) -> None:
        """Say what the outputs stand for. This is the one place that decides `reads_digits`."""
        names = None if names is None else tuple(map(str, names))
        if names is not None and not len(names) == len(set(names)) == self.outputs:
            raise DigitlabError(
                f"The last layer has {self.outputs} outputs, so it needs as many class names, "
                f"all different. It got {len(names)}: {inputs.format_names(names)}."
            )
        self.class_names, self.whole_pictures = names, whole_pictures
        # Pictures that are not drawings, such as Fashion-MNIST's, may be labelled 0 to 9 too.
        takes_drawings = not (whole_pictures or self.is_fully_convolutional)
        self.reads_digits = takes_drawings and are_digit_classes(names, self.outputs, self.size)

    @property
    def classes(self) -> tuple[str, ...]:
        """What each output stands for. Outputs that nobody has named go by their numbers."""
        if self.reads_digits:
            return CLASS_NAMES[: self.outputs]
        return self.class_names or tuple(map(str, range(self.outputs)))

    @property
    def shown_classes(self) -> tuple[str, ...]:
        """The class names for the page, which translates digitlab's own but not a user's."""
        ours = (*"0123456789", say("not a digit"), say("several digits"))
        return ours[: self.outputs] if self.reads_digits else self.classes

    def logits(self, images: ArrayLike) -> Array:
        """Return the scores of one image or of many, as (count, classes).

        A network that ends in a convolution returns (count, rows, columns, classes).
        """
        array, size, shapes = inputs.as_array(images, "images"), self.size, self.shapes
        if self.is_fully_convolutional and array.ndim in (2, 3):
            size = array.shape[-2], array.shape[-1]
            shapes = shapes_through(self.layers, size)
        pixels = inputs.as_pixels(inputs.as_images(array, size))
        if len(pixels) == 0:
            places = shapes[-1][::2] if self.is_fully_convolutional else ()
            return np.empty((0, *places, self.outputs), np.float32)

        def batch_logits(batch: Array) -> Array:
            logits = self.forward(batch).logits
            return logits.transpose(3, 0, 2, 1) if self.is_fully_convolutional else logits.T

        return map_batches(batch_logits, pixels, shapes)

    def predict(self, images: ArrayLike) -> Array:
        """Return the probability of each class, shaped as the logits are."""
        return softmax(self.logits(images))

    def classify(self, images: ArrayLike) -> Array:
        """Return each image's class, as an index into `classes`."""
        return self.decide(self.predict(images))

    def decide(self, probabilities: Array) -> Array:
        """Return the class to answer with, for each image's probabilities."""
        return digit_or_refusal(probabilities) if self.reads_digits else probabilities.argmax(-1)

    def accuracy(self, images: ArrayLike, labels: ArrayLike) -> float:
        """Return the fraction of images that get their label, which is an index or a name."""
        if self.is_fully_convolutional:
            raise DigitlabError(
                say("This network scores each place, so an image has no one answer.")
            )
        answers = self.classify(images)
        labels = inputs.as_labels(labels, len(answers))
        # A number past the last class is allowed. It is an answer that this network never gives.
        indices = inputs.as_indices(labels, self.classes) if labels.dtype.kind == "U" else labels
        return float(np.mean(answers == indices))

    def copy(self) -> "Network":
        """Return an independent copy, which can be trained even if this network is read-only."""
        return deepcopy(self)

    def locked(self) -> "Network":
        """Make this network read-only, so that it is safe to share, and return it."""
        self.vector.flags.writeable = False
        for params in self.params:
            for array in params.values():
                array.flags.writeable = False
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Leave the views of `vector` out of a pickle, which would turn them into copies."""
        statistics = [
            {name: None if name in learned else array.copy() for name, array in params.items()}
            for learned, params in zip(self.parameter_shapes, self.params, strict=True)
        ]
        writable_vector = np.require(self.vector, requirements="W")
        return vars(self) | {"vector": writable_vector, "params": statistics}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for params, views in zip(self.params, self.by_layer(self.vector), strict=True):
            params.update(views)

    def __repr__(self) -> str:
        counts = {"layers": len(self.layers), "parameters": self.vector.size}
        return one_line(self, size=self.size, **counts, classes=self.outputs)
