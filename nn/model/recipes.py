"""Recipes: a network's layers and its hyperparameters, as plain data.

The command line, the page's form and the model file all use this one definition.
"""

from collections.abc import Sequence
from typing import Any

import msgspec

from nn.engine.arrays import DEFAULT_SIZE, Size
from nn.engine.augmentation import Augmentation
from nn.engine.hyperparameters import Hyperparameters
from nn.engine.layers import BatchNorm, Conv, Dense, Dropout, Layer, MaxPool, ReLU, Sigmoid
from nn.engine.layers.base import Initialisation, as_layer
from nn.model.network import Network
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.text.reprs import Displayed, one_line

MAX_LAYERS = 64


class Recipe(Hyperparameters, Displayed, frozen=True):
    """All that decides which network is trained, and how."""

    layers: tuple[Layer, ...]
    name: str = "custom"
    initialisation: Initialisation = "he"
    real_handwriting: bool = False  # Add synthesised digits, and calibrate on held-back writers.

    def __repr__(self) -> str:
        settings = {name: getattr(self, name) for name in ("learning_rate", "batch_size", "epochs")}
        return one_line(self, name=self.name, layers=len(self.layers), **settings)

    def convert(self, name: str, value: Any, annotation: Any) -> Any:
        if name == "layers":
            if not (isinstance(value, list | tuple) and 0 < len(value) <= MAX_LAYERS):
                raise DigitlabError(
                    say("A recipe's layers are a list of 1 to {most}.", most=MAX_LAYERS)
                )
            return tuple(map(as_layer, value))
        return super().convert(name, value, annotation)

    def build(
        self,
        size: Size = DEFAULT_SIZE,
        classes: Sequence[str] | None = None,
        whole_pictures: bool = False,
    ) -> Network:
        """Return the untrained network. With `classes`, a last dense layer has one output each."""
        layers = self.layers
        if classes and isinstance(layers[-1], Dense):
            layers = (*layers[:-1], Dense(len(classes)))
        return Network(
            layers,
            self.seed,
            self.initialisation,
            size=size,
            classes=classes,
            whole_pictures=whole_pictures,
        )

    def as_dict(self) -> dict[str, Any]:
        """Return the recipe as plain JSON values."""
        return msgspec.to_builtins(self)

    def replace(self, /, **changes: Any) -> "Recipe":
        """Return a copy with some settings changed. They may be objects or plain JSON values."""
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

# A stride, and pooling straight after each convolution, leave the later layers little to do.
QUICK = Recipe(
    name="quick",
    layers=(
        *(Conv(24, 6, stride=2, bias=False), MaxPool(), BatchNorm(), ReLU()),
        *(Conv(48, 3, padding=1, bias=False), MaxPool(), BatchNorm(), ReLU()),
        *(Dense(192), BatchNorm(), ReLU()),
        Dense(10),
    ),
    optimiser="adamw",
    learning_rate=0.02,
    schedule="linear",
    weight_decay=0.02,
    label_smoothing=0.1,
    batch_size=64,
    epochs=2,
    augmentation=Augmentation(rotate=10, shift=1, scale=0.1, shear=0.12),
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
    epochs=16,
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
