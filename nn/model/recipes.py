"""Recipes: all that decides how a network is trained, as plain data.

The command line, the page's form and the model file all use this one definition.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from nn.engine.arrays import DEFAULT_SIZE, Size
from nn.engine.augmentation import Augmentation
from nn.engine.layers import BatchNorm, Conv, Dense, Dropout, Layer, MaxPool, ReLU, Sigmoid
from nn.engine.layers.base import Initialisation, as_layer
from nn.engine.optimisers import OPTIMISERS
from nn.engine.settings import Fraction, Settings
from nn.model.network import Network
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.text.reprs import Displayed, one_line

MAX_LAYERS = 64


class Recipe(Settings, Displayed, frozen=True):
    layers: tuple[Layer, ...]
    name: str = "custom"
    initialisation: Initialisation = "he"
    optimiser: str = "sgd"  # The name of an Optimiser. Its class may be given instead.
    learning_rate: Annotated[float, Meta(gt=0, le=1e30)] = 0.1
    schedule: Literal["constant", "linear", "cosine"] = "constant"
    weight_decay: Fraction = 0
    label_smoothing: Fraction = 0
    batch_size: Annotated[int, Meta(ge=1)] = 32
    epochs: Annotated[int, Meta(ge=1)] = 1
    shuffle: bool = True
    augmentation: Augmentation = Augmentation()
    # Add synthesised handwriting, and calibrate on held-back writers: see nn/training/fitting.py.
    real_handwriting: bool = False
    seed: Annotated[int, Meta(ge=0)] = 0

    def __repr__(self) -> str:
        pace = {name: getattr(self, name) for name in ("learning_rate", "batch_size", "epochs")}
        return one_line(self, name=self.name, layers=len(self.layers), **pace)

    def convert(self, name: str, value: Any, annotation: Any) -> Any:
        if name == "layers":
            if not (isinstance(value, list | tuple) and 0 < len(value) <= MAX_LAYERS):
                raise DigitlabError(
                    say("A recipe's layers are a list of 1 to {most}.", most=MAX_LAYERS)
                )
            return tuple(map(as_layer, value))
        if name == "optimiser":
            return OPTIMISERS[getattr(value, "__name__", str(value))].__name__.lower()
        return super().convert(name, value, annotation)

    def build(self, size: Size = DEFAULT_SIZE, classes: Sequence[str] | None = None) -> Network:
        """The untrained network. Given `classes`, a last dense layer gets an output for each."""
        layers = self.layers
        if classes and isinstance(layers[-1], Dense):
            layers = (*layers[:-1], Dense(len(classes)))
        return Network(layers, self.seed, self.initialisation, size=size, classes=classes)

    def as_dict(self) -> dict[str, Any]:
        settings: dict[str, Any] = msgspec.to_builtins(self)
        return settings

    def replace(self, /, **changes: Any) -> "Recipe":
        """A copy with some settings changed and checked. They may be objects or plain JSON."""
        if unknown := changes.keys() - self.__struct_fields__:
            raise DigitlabError(
                f"A recipe has no setting {min(unknown)!r:.80}. It has "
                f"{', '.join(self.__struct_fields__)}."
            )
        return Recipe(**msgspec.structs.asdict(self) | changes)


CLASSIC = Recipe(
    name="classic",
    layers=(Dense(256), Sigmoid(), Dense(10)),
    learning_rate=0.1,
    batch_size=32,
    epochs=20,
    augmentation=Augmentation(rotate=15, shift=3),
)

# Pooling comes straight after a convolution, so the layers behind it have a quarter of the work.
QUICK = Recipe(
    name="quick",
    layers=(
        *(Conv(8, 5, bias=False), MaxPool(), BatchNorm(), ReLU()),
        *(Conv(24, 3, bias=False), MaxPool(), BatchNorm(), ReLU()),
        *(Dense(128), BatchNorm(), ReLU()),
        Dense(10),
    ),
    optimiser="adamw",
    learning_rate=0.02,
    schedule="linear",
    weight_decay=0.05,
    label_smoothing=0.1,
    batch_size=128,
    epochs=2,
    augmentation=Augmentation(rotate=8, shift=0.7, scale=0.08),
)

CNN = Recipe(
    name="cnn",
    layers=(
        *(Conv(32, 5, bias=False), MaxPool(), BatchNorm(), ReLU()),
        *(Conv(48, 3, padding=1, bias=False), BatchNorm(), ReLU()),
        *(Conv(80, 3, bias=False), MaxPool(), BatchNorm(), ReLU()),
        *(Conv(128, 3, bias=False), BatchNorm(), ReLU()),
        *(Dense(192), BatchNorm(), ReLU(), Dropout(0.2)),
        Dense(12),
    ),
    optimiser="adamw",
    learning_rate=0.003,
    schedule="linear",
    weight_decay=0.06,
    label_smoothing=0.02,
    batch_size=64,
    epochs=14,
    augmentation=Augmentation(
        rotate=10, shift=1, scale=0.11, shear=0.16, elastic=0.65, pen=0.7, spared=0.3
    ),
    real_handwriting=True,
)

# Two runs that differ only in their augmentation, for the experiments that show what it does.
PLAIN = CLASSIC.replace(
    layers=(Dense(128), ReLU(), Dense(64), ReLU(), Dense(32), ReLU(), Dense(10)),
    augmentation=Augmentation(),
    epochs=20,
)
AUGMENTED = PLAIN.replace(augmentation=CLASSIC.augmentation)

RECIPES = {recipe.name: recipe for recipe in (CLASSIC, QUICK, CNN)}
