"""Serve the numbers behind the lesson's figures.

These routes work with the lab off. They keep nothing of a request, and every input is bounded.
"""

from typing import Annotated

import numpy as np
from flask import Blueprint
from msgspec import Meta, Struct

from nn.data import Dataset, load
from nn.engine.arrays import Array, as_float
from nn.lesson import backward, experiments, forward, text
from nn.lesson.loss_surface import MAP_IMAGES, LossSurface
from nn.model.digits import DIGITS, SIDE
from nn.reading import read
from nn.reading.single import as_input
from nn.web.bodies import json_body, one_image
from nn.web.language import language_code
from nn.web.replies import Json
from nn.web.resources import cached, cpu_slot

routes = Blueprint("learn", __name__, url_prefix="/learn")

MIN_EPOCH_BATCH_SIZE = 4  # This bounds the number of steps in one request.
KERNEL_WEIGHTS = forward.KERNEL_SIZE**2

Pixel = Annotated[int, Meta(ge=0, le=255)]
Pixels = Annotated[list[Pixel], Meta(min_length=SIDE**2, max_length=SIDE**2)]
Amount = Annotated[float, Meta(ge=-20, le=20)]
Seed = Annotated[int, Meta(ge=0, lt=2**32)]


class Digit(Struct, kw_only=True):
    """The learner's digit, which the page sends with the settings of every figure."""

    pixels: Pixels
    label: Annotated[int, Meta(ge=0, lt=DIGITS)]

    @property
    def image(self) -> Array:
        """Return the pixels as a square of numbers from 0 to 1."""
        return as_float(np.reshape(self.pixels, (SIDE, SIDE)))


class NeuronSettings(Digit):
    """Which neuron to show, and what to add to its bias."""

    choice: Annotated[int, Meta(ge=0, lt=forward.NEURONS_SHOWN)] = 0
    bias_change: Amount = 0


class LayersSettings(Digit):
    """What to add to every score."""

    offset: Amount = 0


class LossSettings(Digit):
    """Which network to use, and optionally the probability to give the right digit."""

    is_trained: bool = False
    probability: Annotated[float, Meta(ge=0.001, le=0.999)] | None = None


class BackpropagationSettings(Digit):
    """How many steps to take on the digit first."""

    steps: Annotated[int, Meta(ge=0, le=backward.MAX_STEPS)] = 0


class ProductSettings(Digit):
    """The size of the batch."""

    size: Annotated[int, Meta(ge=1, le=backward.MAX_BATCH_SIZE)]


class MapSettings(Digit):
    """Where to start on the map of the loss, the learning rate, and the size of the batches."""

    start: tuple[Amount, Amount]
    rate: Annotated[float, Meta(gt=0, le=20)] = 0.1
    size: Annotated[int, Meta(ge=1, le=MAP_IMAGES)] = 1
    seed: Seed = 0

    @property
    def position(self) -> Array:
        """Return the start as an array."""
        return np.array(self.start)


class EpochSettings(MapSettings):
    """The settings for one pass through the map's images."""

    size: Annotated[int, Meta(ge=MIN_EPOCH_BATCH_SIZE, le=MAP_IMAGES)] = MIN_EPOCH_BATCH_SIZE
    shuffle: bool = True


class AugmentationSettings(Digit):
    """How far to move the images, as a multiple of the amounts used in training."""

    strength: Annotated[float, Meta(ge=0, le=2)] = 1
    seed: Seed = 0


class ConvolutionSettings(Digit):
    """The kernel's weights, row by row."""

    kernel: Annotated[list[Amount], Meta(min_length=KERNEL_WEIGHTS, max_length=KERNEL_WEIGHTS)]


def starter() -> Dataset:
    """Return the training images of the sample of MNIST that ships with digitlab."""
    return cached(load, "starter")


@routes.app_template_global()
def lesson() -> list[text.Chapter]:
    """Return the chapters in the request's language, for the page's template."""
    return cached(text.chapters, language_code())


@routes.post("/digit")
@cpu_slot()
def digit() -> Json:
    """Return a drawing's pixels, and its label. The label is null unless it shows one digit."""
    image = one_image()
    reading = read(image)
    if reading.status == "empty":
        return {"pixels": None, "label": None}
    return {"pixels": as_input(image).ravel(), "label": reading.prediction}


@routes.get("/example/<int:number>")
def example(number: int) -> Json:
    """Return one of MNIST's digits, for a learner who has not drawn one."""
    data = starter()
    index = number % len(data)
    return {"pixels": data.images[index].ravel(), "label": data.labels[index]}


@routes.post("/neuron")
def neuron() -> Json:
    """Return one neuron's arithmetic (chapter 2)."""
    body = json_body(NeuronSettings)
    return forward.neuron(body.image, body.choice, body.bias_change)


@routes.post("/layers")
def layers() -> Json:
    """Return the whole forward pass (chapter 3)."""
    body = json_body(LayersSettings)
    return forward.layers(body.image, body.offset)


@routes.post("/loss")
def loss() -> Json:
    """Return the digit's probabilities and its loss (chapter 4)."""
    body = json_body(LossSettings)
    return forward.loss(body.image, body.label, body.is_trained, body.probability)


@routes.get("/contours")
def contours() -> Json:
    """Return the contour lines of the map of the loss (chapters 5, 7 and 8)."""
    return cached(LossSurface).contours


@routes.post("/downhill")
def downhill() -> Json:
    """Return the path of gradient descent on the map (chapter 5)."""
    body = json_body(MapSettings)
    return cached(LossSurface).downhill(body.image, body.label, body.position, body.rate)


@routes.post("/backpropagation")
def backpropagation() -> Json:
    """Return the digit's backward pass (chapter 6)."""
    body = json_body(BackpropagationSettings)
    return backward.backpropagation(body.image, body.label, body.steps)


@routes.post("/paths")
def paths() -> Json:
    """Return the paths that three sizes of batch take on the map (chapter 7)."""
    body = json_body(MapSettings)
    return cached(LossSurface).compare_batches(body.position, body.rate, body.size, body.seed)


@routes.post("/arrows")
def arrows() -> Json:
    """Return each image's way downhill in one batch (chapter 7)."""
    body = json_body(MapSettings)
    return cached(LossSurface).arrows(body.image, body.label, body.position, body.size, body.seed)


@routes.post("/product")
@cpu_slot()
def product() -> Json:
    """Return a batch's gradient as a matrix product, with its timings (chapter 7)."""
    body = json_body(ProductSettings)
    return backward.matrix_product(body.image, body.label, starter(), body.size)


@routes.post("/epoch")
def epoch() -> Json:
    """Return the path of one epoch on the map (chapter 8)."""
    body = json_body(EpochSettings)
    return cached(LossSurface).epoch(body.position, body.rate, body.size, body.shuffle)


@routes.post("/initialisation")
def initialisation() -> Json:
    """Return the digit's signal in a deep network, for both scales of weights (chapter 8)."""
    image = json_body(Digit).image
    return {
        "he": experiments.initialisation(image, "he"),
        "small": experiments.initialisation(image, "small"),
    }


@routes.post("/augmentation")
def augmentation() -> Json:
    """Return how networks trained with and without augmentation read moved digits (chapter 8)."""
    body, twins = json_body(AugmentationSettings), cached(experiments.train_twins)
    with cpu_slot():
        return experiments.augmentation(body.image, twins, starter(), body.strength, body.seed)


@routes.get("/overfitting")
def overfitting() -> Json:
    """Return the learning curves for several sizes of training set (chapter 8)."""
    return {"runs": cached(experiments.overfitting)}


@routes.post("/convolution")
def convolution() -> Json:
    """Return the feature map of the learner's kernel (chapter 9)."""
    body = json_body(ConvolutionSettings)
    return forward.convolution(body.image, np.reshape(body.kernel, (forward.KERNEL_SIZE, -1)))


@routes.post("/kernels")
def kernels() -> Json:
    """Return some kernels that the default model learned, and their maps (chapter 9)."""
    return forward.learned_kernels(json_body(Digit).image)
