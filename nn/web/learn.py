"""The numbers behind the lesson's figures. They keep nothing, are bounded, and need no lab."""

from typing import Annotated, Any

import numpy as np
from flask import Blueprint
from msgspec import Meta, Struct

from nn.engine.arrays import Array, as_float
from nn.lesson import backward, forward, habits, kernels, specimens, surface, text
from nn.model.digits import DIGITS, SIDE
from nn.reading.single import as_input
from nn.store.registry import DEFAULT, open_shipped
from nn.web.bodies import json_body, one_image
from nn.web.language import language_code
from nn.web.turns import turn

routes = Blueprint("learn", __name__, url_prefix="/learn")

Reply = dict[str, Any]
Pixel = Annotated[int, Meta(ge=0, le=255)]
Amount = Annotated[float, Meta(ge=-20, le=20)]
Kernel = Annotated[list[Amount], Meta(min_length=kernels.SIDE**2, max_length=kernels.SIDE**2)]
Seed = Annotated[int, Meta(ge=0, lt=2**32)]
SMALLEST_EPOCH_BATCH = 4


class Digit(Struct, kw_only=True):
    pixels: Annotated[list[Pixel], Meta(min_length=SIDE**2, max_length=SIDE**2)]
    label: Annotated[int, Meta(ge=0, lt=DIGITS)]

    @property
    def image(self) -> Array:
        return as_float(np.reshape(self.pixels, (SIDE, SIDE)))


class Neuron(Digit):
    choice: Annotated[int, Meta(ge=0, lt=forward.NEURONS_OFFERED)] = 0
    nudge: Amount = 0


class Layers(Digit):
    lift: Amount = 0


class Loss(Digit):
    is_trained: bool = False
    share: Annotated[float, Meta(ge=0.001, le=0.999)] | None = None


class Backpropagation(Digit):
    steps: Annotated[int, Meta(ge=0, le=backward.MAX_STEPS)] = 0


class Product(Digit):
    size: Annotated[int, Meta(ge=1, le=backward.LARGEST_BATCH)]


class Ball(Digit):
    place: tuple[Amount, Amount]
    rate: Annotated[float, Meta(gt=0, le=20)] = 0.1
    size: Annotated[int, Meta(ge=1, le=surface.IMAGES)] = 1
    seed: Seed = 0

    @property
    def start(self) -> Array:
        return np.array(self.place)


class Epoch(Ball):
    size: Annotated[int, Meta(ge=SMALLEST_EPOCH_BATCH, le=surface.IMAGES)] = SMALLEST_EPOCH_BATCH
    shuffle: bool = True


class Augmentation(Digit):
    strength: Annotated[float, Meta(ge=0, le=2)] = 1
    seed: Seed = 0


class Convolution(Digit):
    kernel: Kernel


@routes.app_template_global()
def lesson() -> list[text.Chapter]:
    return text.chapters(language_code())


@routes.post("/digit")
@turn()
def digit() -> Reply:
    """A drawing as the networks take it, and which digit it most likely is."""
    image = as_input(one_image())
    scores = open_shipped(DEFAULT).logits(image)[0, :DIGITS]
    return {"pixels": image.ravel(), "label": scores.argmax()}


@routes.get("/example/<int:number>")
def example(number: int) -> Reply:
    images, labels = specimens.starter()
    return {"pixels": images[number % len(images)].ravel(), "label": labels[number % len(labels)]}


@routes.post("/neuron")
def neuron() -> Reply:
    asked = json_body(Neuron)
    return forward.neuron(asked.image, asked.choice, asked.nudge)


@routes.post("/layers")
def layers() -> Reply:
    asked = json_body(Layers)
    return forward.layers(asked.image, asked.lift)


@routes.post("/loss")
def loss() -> Reply:
    asked = json_body(Loss)
    return forward.loss(asked.image, asked.label, asked.is_trained, asked.share)


@routes.get("/valley")
@turn()
def valley() -> Reply:
    return surface.contours()


@routes.post("/downhill")
def downhill() -> Reply:
    asked = json_body(Ball)
    return surface.downhill(asked.image, asked.label, asked.start, asked.rate)


@routes.post("/backpropagation")
def backpropagation() -> Reply:
    asked = json_body(Backpropagation)
    return backward.backpropagation(asked.image, asked.label, asked.steps)


@routes.post("/paths")
def paths() -> Reply:
    asked = json_body(Ball)
    return surface.three_paths(asked.start, asked.rate, asked.size, asked.seed)


@routes.post("/arrows")
def arrows() -> Reply:
    asked = json_body(Ball)
    return surface.arrows(asked.image, asked.label, asked.start, asked.size, asked.seed)


@routes.post("/product")
@turn()
def product() -> Reply:
    asked = json_body(Product)
    return backward.product(asked.image, asked.label, asked.size)


@routes.post("/epoch")
def epoch() -> Reply:
    asked = json_body(Epoch)
    return surface.one_epoch(asked.start, asked.rate, asked.size, asked.shuffle)


@routes.post("/initialisation")
def initialisation() -> Reply:
    image = json_body(Digit).image
    return {"he": habits.signal(image, "he"), "small": habits.signal(image, "small")}


@routes.post("/augmentation")
@turn()
def augmentation() -> Reply:
    asked = json_body(Augmentation)
    return habits.augmentation(asked.image, asked.strength, asked.seed)


@routes.get("/overfitting")
@turn()
def overfitting() -> Reply:
    return {"runs": [{"images": count} | habits.overfitting(count) for count in habits.COUNTS]}


@routes.post("/convolution")
def convolution() -> Reply:
    asked = json_body(Convolution)
    return kernels.convolution(asked.image, np.reshape(asked.kernel, (kernels.SIDE, -1)))


@routes.post("/kernels")
def learned_kernels() -> Reply:
    return kernels.learned(json_body(Digit).image)
