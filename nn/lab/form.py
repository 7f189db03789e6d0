"""What the Train form may ask for. Its choices come from the engine, a user's own classes too."""

from typing import Any, get_args

import msgspec
from msgspec.inspect import BoolType, FloatType, IntType, Metadata, UnionType, type_info

from nn.engine.layers import Dense, Layer
from nn.engine.layers.base import LAYERS, Initialisation
from nn.engine.optimisers import OPTIMISERS, SCHEDULES
from nn.model.digits import CLASS_NAMES, DIGITS
from nn.model.recipes import Recipe
from nn.store.limits import check_lab_recipe
from nn.text.errors import DigitlabError
from nn.text.messages import say

# Whatever is missing here is shown by its name in the code, so a new layer needs no entry.
LABELS = {
    "Dense": say("Dense"),
    "MaxPool": "Max-pool",
    "BatchNorm": say("Batch norm"),
    "Sigmoid": say("Sigmoid"),
    "Momentum": say("Momentum"),
    "constant": say("Constant"),
    "linear": say("Warm up, linear"),
    "cosine": say("Warm up, cosine"),
    "small": say("Random × 0.01"),
    "neurons": say("Neurons"),
    "filters": say("Filters"),
    "size": say("Size"),
    "padding": say("Padding"),
    "bias": say("Bias"),
    "stride": say("Stride"),
    "rate": say("Rate"),
}
FIELD_TYPES = {IntType: "integer", FloatType: "number", BoolType: "boolean"}
STARTING_VALUES = {"neurons": 64, "filters": 16}  # for fields that have no default


def check_recipe(recipe: Recipe) -> None:
    """Raise an error unless the lab can train this recipe on digits."""
    last = recipe.layers[-1]
    if not (isinstance(last, Dense) and DIGITS <= last.neurons <= len(CLASS_NAMES)):
        raise DigitlabError(
            say("A network for digits must end in a dense layer of 10 to 12 outputs.")
        )
    check_lab_recipe(recipe)


def fit_to_drawings(recipe: Recipe, classes: int) -> Recipe:
    """Return the recipe with an output for each class, and no synthesised digits."""
    return recipe.replace(layers=(*recipe.layers[:-1], Dense(classes)), real_handwriting=False)


def form_choices() -> dict[str, Any]:
    """Return the optimisers, schedules, initialisations and layers that the form offers."""
    return {
        "optimisers": [
            {"value": name, "name": label(optimiser.__name__)}
            for name, optimiser in OPTIMISERS.classes.items()
        ],
        "schedules": [{"value": name, "name": label(name)} for name in SCHEDULES],
        "initialisations": [
            {"value": name, "name": label(name)} for name in get_args(Initialisation)
        ],
        "layers": [layer_choice(kind, layer) for kind, layer in LAYERS.classes.items()],
    }


def label(name: str) -> str:
    """Return what the form calls a class, a field or a choice."""
    return LABELS.get(name) or name[0].upper() + name[1:].replace("_", " ")


def layer_choice(kind: str, layer: type[Layer]) -> dict[str, Any]:
    """Return what the form needs to know in order to add and edit a layer of this class."""
    fields = [each for field in msgspec.structs.fields(layer) if (each := field_input(field))]
    return {
        "kind": kind,
        "name": label(layer.__name__),
        "is_activation": is_activation(layer),
        "needs_maps": needs_feature_maps(layer, {each["name"]: each["default"] for each in fields}),
        "fields": fields,
    }


def field_input(field: msgspec.structs.FieldInfo) -> dict[str, Any] | None:
    """Return a field's type, default and bounds, or None if it is no number and no switch."""
    info = type_info(field.type)
    extra: dict[str, Any] = {}
    if isinstance(info, Metadata):
        extra, info = info.extra or {}, info.type
    if isinstance(info, UnionType):  # Of "a number or a pair", the form offers the number.
        info = next((each for each in info.types if type(each) in FIELD_TYPES), info)
    if type(info) not in FIELD_TYPES:
        return None
    low, high = (
        next((n for name in names if (n := getattr(info, name, None)) is not None), None)
        for names in (("ge", "gt"), ("le", "lt"))
    )
    has_default = isinstance(field.default, int | float)
    return {
        "name": field.name,
        "label": label(field.name),
        "type": FIELD_TYPES[type(info)],
        "default": field.default if has_default else STARTING_VALUES.get(field.name, low or 1),
        "min": extra.get("min", low),
        "max": extra.get("max", high),
    }


def is_activation(layer: type[Layer]) -> bool:
    """Return whether a layer has no settings and no weights, and keeps its input's shape."""
    keeps_shape = layer.output_shape is Layer.output_shape
    has_no_weights = layer.parameter_shapes is Layer.parameter_shapes
    return keeps_shape and has_no_weights and not layer.__struct_fields__


def needs_feature_maps(layer: type[Layer], settings: dict[str, Any]) -> bool:
    """Return whether a layer refuses the flat output of a dense layer."""
    try:
        layer(**settings).output_shape((64,))
    except Exception:  # A user's layer may refuse in any way.
        return True
    return False
