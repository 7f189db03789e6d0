"""A network: a list of layers, their numbers, and the two passes through them."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from math import prod
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from nn.engine.arrays import DEFAULT_SIZE, Array, Size, as_float, batch_last
from nn.engine.layers import Arrays, Conv, Dense, Layer
from nn.engine.layers.base import Initialisation, as_layer
from nn.engine.losses import softmax
from nn.engine.sequential import ForwardPass
from nn.engine.shapes import count_parameters, shapes_through
from nn.model import inputs
from nn.model.digits import CLASS_NAMES, are_digit_classes, verdicts
from nn.speed import few_images
from nn.speed.threads import map_batches
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.text.reprs import Displayed, one_line


class Network(Displayed):
    """Layers and their numbers, for images of one `size`: (height, width).

    All learned numbers live in one flat `vector`, so an optimiser updates them in one go.
    `params[i]` holds layer i's arrays by name: views of that vector, and its statistics.
    `about` is what a model file records of the training: recipe, data and history.
    `decide` turns probabilities into the answers that `classify` gives.

    A network that ends in a convolution scores every place, and takes any size.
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
        self.layers = layers = tuple(map(as_layer, layers))
        self.size = size = (int(size[0]), int(size[1]))
        self.shapes = shapes_through(layers, size)
        if not (layers and isinstance(layers[-1], Dense | Conv)):
            raise DigitlabError(
                say(
                    "A network must end in a dense layer or a convolution, with an output for each "
                    "class. The softmax is added for you."
                )
            )
        self.is_fully_convolutional = len(self.shapes[-1]) == 3
        self.outputs = self.shapes[-1][1 if self.is_fully_convolutional else 0]
        self.name_classes(classes, whole_pictures)
        if len(set(self.classes)) != self.outputs or len(self.classes) != self.outputs:
            raise DigitlabError(
                f"The last layer has {self.outputs} outputs, so it needs as many class names, "
                f"all different. It got {len(self.classes)}: {inputs.listed(self.classes)}."
            )
        self.about: dict[str, Any] = {}
        self._shortcut: few_images.Shortcut | None = None

        placed = list(zip(layers, self.shapes, strict=False))
        self.parameter_shapes = [layer.parameter_shapes(shape) for layer, shape in placed]
        self.vector = np.zeros(count_parameters(layers, size), np.float32)
        self.params = self.by_layer(self.vector)
        rng = np.random.default_rng(seed)
        for (layer, shape), params in zip(placed, self.params, strict=True):
            for name, statistic in layer.statistic_shapes(shape).items():
                params[name] = np.zeros(statistic, np.float32)
            if initialisation:
                layer.initialise(params, rng, initialisation)

    def name_classes(self, names: Sequence[str] | None, whole_pictures: bool = False) -> None:
        """Say what the outputs stand for, which also decides whether this network reads digits."""
        self.class_names = None if names is None else tuple(map(str, names))
        self.whole_pictures = whole_pictures
        takes_drawings = not (whole_pictures or self.is_fully_convolutional)
        self.reads_digits = takes_drawings and are_digit_classes(
            self.class_names, self.outputs, self.size
        )

    @property
    def shown_classes(self) -> tuple[str, ...]:
        """The class names for the page, which translates digitlab's own but not a user's."""
        ours = (*"0123456789", say("not a digit"), say("several digits"))
        return ours[: self.outputs] if self.reads_digits else self.classes

    def decide(self, probabilities: Array) -> Array:
        """Return the class that each row of probabilities stands for."""
        return verdicts(probabilities) if self.reads_digits else probabilities.argmax(axis=-1)

    @property
    def classes(self) -> tuple[str, ...]:
        """What each output stands for. Outputs that nobody has named go by their numbers."""
        if self.reads_digits:
            return CLASS_NAMES[: self.outputs]
        return self.class_names or tuple(map(str, range(self.outputs)))

    @property
    def history(self) -> list[dict[str, float]]:
        """For each epoch of training: its loss, its seconds, and any validation."""
        return self.about.setdefault("history", [])

    def by_layer(self, vector: Array) -> list[Arrays]:
        """Views that cut a vector of parameters, or of their gradients, into each layer's own."""
        views: list[Arrays] = [{} for _ in self.layers]
        end = 0
        for shapes, arrays in zip(self.parameter_shapes, views, strict=True):
            for name, shape in shapes.items():
                start, end = end, end + prod(shape)
                arrays[name] = vector[start:end].reshape(shape)
        return views

    def __getstate__(self) -> dict[str, Any]:
        """Pickled, a view of `vector` would come back as an array apart. So they are cut anew."""
        writeable = partial(np.require, requirements="W")
        statistics = [
            {name: None if name in learned else writeable(array) for name, array in ours.items()}
            for learned, ours in zip(self.parameter_shapes, self.params, strict=True)
        ]
        return vars(self) | {
            "vector": writeable(self.vector),
            "params": statistics,
            "_shortcut": None,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for ours, learned in zip(self.params, self.by_layer(self.vector), strict=True):
            ours.update(learned)

    def __repr__(self) -> str:
        counts = {"layers": len(self.layers), "parameters": self.vector.size}
        return one_line(self, size=self.size, **counts, classes=self.outputs)

    def copy(self) -> "Network":
        return deepcopy(self)

    def locked(self) -> "Network":
        """This network, made read-only so that many can share it. A `copy` can be trained."""
        for array in (self.vector, *(array for ours in self.params for array in ours.values())):
            array.flags.writeable = False
        self._shortcut = None  # The next one has nothing to watch.
        return self

    def forward(self, images: Array, rng: Generator | None = None) -> ForwardPass:
        """Run float images through every layer. Passing `rng` makes it a training pass."""
        x, done = batch_last(images), ForwardPass([], [])
        for layer, params in zip(self.layers, self.params, strict=True):
            x, saved = layer.forward(params, x, rng)
            x = x.astype(np.float32, copy=False)  # In a user's layer, float64 slips in easily.
            done.outputs.append(x)
            done.saved.append(saved)
        return done

    def chain_rule(self, forward: ForwardPass, dy: Array) -> Iterator[tuple[int, Array]]:
        """From the last layer to the first, yields (i, the gradient by layer i's output)."""
        for i in reversed(range(len(self.layers))):
            dy = dy.astype(np.float32, copy=False)
            yield i, dy
            if i > 0:  # The pixels are not learned, so their gradient is not worked out.
                dy = self.layers[i].backward(self.params[i], forward.saved[i], dy)

    def backward(self, forward: ForwardPass, dlogits: Array) -> Array:
        """Backpropagation: the gradient by every parameter, laid out as `vector` is."""
        gradient = np.empty_like(self.vector)
        parts = self.by_layer(gradient)
        for i, dy in self.chain_rule(forward, dlogits):
            if parts[i]:
                self.layers[i].gradients(forward.saved[i], dy, parts[i])
        return gradient

    def track(self, forward: ForwardPass) -> None:
        """Let the layers that keep statistics learn them from a training pass."""
        for layer, params, saved in zip(self.layers, self.params, forward.saved, strict=True):
            layer.track(params, saved)

    def logits(self, images: ArrayLike) -> Array:
        """The scores of one image or any number of them: (batch, classes).

        From a network that ends in a convolution they are (batch, rows, columns, classes).
        """
        size, shapes = self.size, self.shapes
        if self.is_fully_convolutional and len(
            given := inputs.as_array(images, "images").shape
        ) in (2, 3):
            size = given[-2], given[-1]
            shapes = shapes_through(self.layers, size)
        images = inputs.as_images(images, size)
        if len(images) == 0:
            places = shapes[-1][::2] if self.is_fully_convolutional else ()
            return np.empty((0, *places, self.outputs), np.float32)
        return map_batches(self._logits, images, shapes)

    def _logits(self, images: Array) -> Array:
        """`forward`, keeping nothing for a way back."""
        x = batch_last(as_float(inputs.as_pixels(images)))
        if few_images.suits(images):
            if not (self._shortcut and self._shortcut.holds()):
                self._shortcut = few_images.Shortcut(self.layers, self.params)
            x = self._shortcut(x)
        else:
            for layer, params in zip(self.layers, self.params, strict=True):
                x = layer.forward(params, x, None)[0]
        return x.transpose(3, 0, 2, 1) if self.is_fully_convolutional else x.T

    def predict(self, images: ArrayLike) -> Array:
        """The probabilities, shaped as the logits are."""
        return softmax(self.logits(images))

    def classify(self, images: ArrayLike) -> Array:
        """Each image's class, as an index into `classes`."""
        return self.decide(self.predict(images))

    def accuracy(self, images: ArrayLike, labels: ArrayLike) -> float:
        """The fraction of images that get their label: an index into `classes`, or a name."""
        if self.is_fully_convolutional:
            raise DigitlabError(
                say("This network scores each place, so an image has no one answer.")
            )
        answers = self.classify(images)
        labels = inputs.as_labels(labels, len(answers))
        # A number past the last class is an answer that this network never gives.
        known = inputs.as_indices(labels, self.classes) if labels.dtype.kind == "U" else labels
        return float(np.mean(answers == known))
