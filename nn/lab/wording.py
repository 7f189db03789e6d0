"""A recipe in a few words, and a run's name."""

from typing import Any

from nn.model.recipes import Recipe
from nn.text.messages import joined, plural, say

ACTIVATIONS = ("sigmoid", "relu", "tanh")
SPELLINGS = {
    "sgd": "SGD",
    "adamw": "AdamW",
    "relu": "ReLU",
    "he": "He",
    "batchnorm": say("batch norm"),
    "maxpool": "max-pool",
    "dense": say("dense"),
    "sigmoid": say("sigmoid"),
    "small": say("small"),
    "constant": say("constant"),
    "linear": say("linear"),
    "cosine": say("cosine"),
}
UNREMARKABLE = {"padding": 0, "stride": 1, "bias": True}
NAMES = {  # Most settings are their name and then their value.
    "learning_rate": say("rate"),
    "batch_size": say("batch"),
    "weight_decay": say("weight decay"),
    "label_smoothing": say("label smoothing"),
    "seed": say("seed"),
    "rotate": say("rotate"),
    "shift": say("shift"),
    "scale": say("scale"),
    "shear": say("shear"),
    "elastic": say("elastic"),
    "pen": say("pen"),
    "spared": say("spared"),
    "size": say("size"),
    "padding": say("padding"),
    "stride": say("stride"),
}
SWITCHES = {  # (off, on)
    "shuffle": (say("not shuffled"), say("shuffled")),
    "real_handwriting": (say("no synthesised handwriting"), say("synthesised handwriting")),
    "bias": (say("no bias"), say("bias")),
}


def name_of(recipe: Recipe, original: Recipe) -> str:
    """The original's name and whatever differs from it, as in "classic, tanh, rate 0.5"."""
    ours, theirs = phrases(recipe), phrases(original)
    changes = {setting: words for setting, words in ours.items() if words != theirs.get(setting)}
    if "layers" in changes and (activation := swapped_activation(recipe, original)):
        changes["layers"] = spelled(activation)
    return joined(", ", [original.name, *changes.values()])


def summary(recipe: Recipe) -> list[str]:
    """Every setting but the amounts that are zero."""
    values = settings(recipe)
    return [words for name, words in phrases(recipe).items() if name in SWITCHES or values[name]]


def settings(recipe: Recipe) -> dict[str, Any]:
    values = recipe.as_dict()
    augmentation = values.pop("augmentation")
    return {name: value for name, value in (values | augmentation).items() if name != "name"}


def phrases(recipe: Recipe) -> dict[str, str]:
    return {name: phrase(name, value) for name, value in settings(recipe).items()}


def phrase(name: str, value: Any) -> str:
    match name:
        case "layers":
            return joined(" → ", map(layer_words, value))
        case "epochs":
            return plural("{n} epoch", "{n} epochs", value)
        case "optimiser":
            return spelled(value)
        case "schedule":
            return say("{kind} schedule", kind=spelled(value))
        case "initialisation":
            return say("{kind} initialisation", kind=spelled(value))
    if name in SWITCHES:
        return SWITCHES[name][value]
    return joined(" ", [NAMES.get(name, name.replace("_", " ")), spelled(value)])


def layer_words(layer: dict[str, Any]) -> str:
    """As in "dense 256" or "conv 8 (size 5, no bias)"."""
    fields = [(name, value) for name, value in layer.items() if value != UNREMARKABLE.get(name)]
    head = joined(" ", (spelled(value) for _, value in fields[:2]))
    details = joined(", ", (phrase(name, value) for name, value in fields[2:]))
    return say("{layer} ({details})", layer=head, details=details) if details else head


def swapped_activation(recipe: Recipe, original: Recipe) -> str | None:
    """The recipe's one activation, if its layers are otherwise the original's."""
    ours, theirs = (list(each.as_dict()["layers"]) for each in (recipe, original))
    for kind in ACTIVATIONS:
        if ours == [{"kind": kind} if old["kind"] in ACTIVATIONS else old for old in theirs]:
            return kind
    return None


def spelled(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "×".join(map(spelled, value))
    if isinstance(value, float):
        return say("{number:g}", number=value)
    return SPELLINGS.get(str(value), str(value))
