"""A recipe in a few words, and a run's name."""

from typing import Any

from nn.engine.recipes import Recipe

ACTIVATIONS = ("sigmoid", "relu", "tanh")
SPELLINGS = {
    "sgd": "SGD",
    "adamw": "AdamW",
    "relu": "ReLU",
    "he": "He",
    "batchnorm": "batch norm",
    "maxpool": "max-pool",
}
UNREMARKABLE = {"padding": 0, "stride": 1, "bias": True}
PHRASES = {  # Any other setting is its name and its value.
    "learning_rate": "rate {}",
    "batch_size": "batch {}",
    "optimiser": "{}",
    "schedule": "{} schedule",
    "initialisation": "{} initialisation",
}
SWITCHES = {  # (off, on)
    "shuffle": ("not shuffled", "shuffled"),
    "real_handwriting": ("no synthesised handwriting", "synthesised handwriting"),
}


def name_of(recipe: Recipe, original: Recipe) -> str:
    """The original's name and whatever differs from it, as in "classic, tanh, rate 0.5"."""
    ours, theirs = phrases(recipe), phrases(original)
    changes = {setting: words for setting, words in ours.items() if words != theirs.get(setting)}
    if "layers" in changes and (activation := swapped_activation(recipe, original)):
        changes["layers"] = spelled(activation)
    return ", ".join([original.name, *changes.values()])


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
    if name == "layers":
        return " → ".join(map(layer_words, value))
    if name == "epochs":
        return "1 epoch" if value == 1 else f"{value} epochs"
    if name in SWITCHES:
        return SWITCHES[name][value]
    return PHRASES.get(name, name.replace("_", " ") + " {}").format(spelled(value))


def layer_words(layer: dict[str, Any]) -> str:
    """As in "dense 256" or "conv 8 (size 5, no bias)"."""
    fields = [(name, value) for name, value in layer.items() if value != UNREMARKABLE.get(name)]
    head = " ".join(spelled(value) for _, value in fields[:2])
    details = [
        f"no {name}" if value is False else phrase(name, value) for name, value in fields[2:]
    ]
    return f"{head} ({', '.join(details)})" if details else head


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
    return f"{value:g}" if isinstance(value, float) else SPELLINGS.get(str(value), str(value))
