"""A run in words: its name, a summary of its recipe, and why it did not learn."""

from typing import Any

from nn.engine.arrays import Array
from nn.engine.layers import Dense, Dropout, Sigmoid
from nn.lab.form import is_activation
from nn.model.recipes import Recipe
from nn.text.messages import join_messages, plural, say

VALUE_NAMES = {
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
SETTING_NAMES = {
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
SWITCH_NAMES = {  # (off, on)
    "shuffle": (say("not shuffled"), say("shuffled")),
    "real_handwriting": (say("no synthesised handwriting"), say("synthesised handwriting")),
    "bias": (say("no bias"), say("bias")),
}
UNMENTIONED_DEFAULTS = {"padding": 0, "stride": 1, "bias": True}

MIN_LEARNED = 2 / 9  # of the way from guessing to no mistakes, which for digits is 30% right
OVERSHOOT_FACTOR = 1.5  # Noise between batches never multiplies the first loss by this much.
MIN_UPDATES = 30


def name_run(recipe: Recipe, original: Recipe) -> str:
    """Return the original recipe's name and what differs from it: "classic, tanh, rate 0.5"."""
    before = describe_settings(original)
    changes = {
        name: words for name, words in describe_settings(recipe).items() if words != before[name]
    }
    if "layers" in changes and (activation := swapped_activation(recipe, original)):
        changes["layers"] = describe_value(activation)
    return join_messages(", ", [original.name, *changes.values()])


def summarise(recipe: Recipe) -> list[str]:
    """Return a few words for each of the recipe's settings, leaving out amounts that are zero."""
    settings = flat_settings(recipe).items()
    return [describe_setting(name, value) for name, value in settings if value or value is False]


def flat_settings(recipe: Recipe) -> dict[str, Any]:
    """Return the recipe's settings and its augmentation's in one dictionary."""
    settings = recipe.as_dict()
    del settings["name"]
    augmentation = settings.pop("augmentation")
    return settings | augmentation


def describe_settings(recipe: Recipe) -> dict[str, str]:
    """Return each of the recipe's settings in words, by its name."""
    return {name: describe_setting(name, value) for name, value in flat_settings(recipe).items()}


def describe_setting(name: str, value: Any) -> str:
    """Return one of a recipe's settings in words, such as "20 epochs"."""
    match name:
        case "layers":
            return join_messages(" → ", map(describe_layer, value))
        case "epochs":
            return plural("{n} epoch", "{n} epochs", value)
        case "optimiser":
            return describe_value(value)
        case "schedule":
            return say("{kind} schedule", kind=describe_value(value))
        case "initialisation":
            return say("{kind} initialisation", kind=describe_value(value))
    return describe_field(name, value)


def describe_layer(layer: dict[str, Any]) -> str:
    """Return a layer in words, such as "dense 256" or "conv 8 (size 5, no bias)"."""
    fields = [field for field in layer.items() if field not in UNMENTIONED_DEFAULTS.items()]
    head = join_messages(" ", (describe_value(value) for _, value in fields[:2]))
    details = join_messages(", ", (describe_field(name, value) for name, value in fields[2:]))
    return say("{layer} ({details})", layer=head, details=details) if details else head


def describe_field(name: str, value: Any) -> str:
    """Return a name with its value, such as "stride 2", or a switch, such as "no bias"."""
    if name in SWITCH_NAMES and isinstance(value, bool):
        return SWITCH_NAMES[name][value]
    return join_messages(
        " ", [SETTING_NAMES.get(name, name.replace("_", " ")), describe_value(value)]
    )


def describe_value(value: Any) -> str:
    """Return a value as the page writes it, such as "ReLU" or "3×5"."""
    if isinstance(value, tuple | list):
        return "×".join(map(describe_value, value))
    if isinstance(value, float):
        return say("{number:g}", number=value)
    return VALUE_NAMES.get(str(value), str(value))


def swapped_activation(recipe: Recipe, original: Recipe) -> str | None:
    """Return the recipe's one kind of activation, if its layers are otherwise the original's."""
    for new in {layer for layer in recipe.layers if is_activation(type(layer))}:
        swapped = tuple(new if is_activation(type(old)) else old for old in original.layers)
        if recipe.layers == swapped:
            return type(new).__name__.lower()
    return None


def diagnose(recipe: Recipe, accuracy: float, losses: Array, classes: int) -> str | None:
    """Return why a finished run did not learn, or None if it did. `losses` are smoothed."""
    guessing = 1 / classes
    if accuracy >= round(guessing + MIN_LEARNED * (1 - guessing), 6):
        return None
    return say(
        "It did not learn: it gets {accuracy:.1%} right, and guessing gets {guessing:.0%}. {cause}",
        accuracy=accuracy,
        guessing=guessing,
        cause=likely_cause(recipe, losses),
    )


def likely_cause(recipe: Recipe, losses: Array) -> str:
    """Return the likeliest reason that a run did not learn, and what to try next."""
    rate, hidden = recipe.learning_rate, recipe.layers[:-1]
    if losses.max() > OVERSHOOT_FACTOR * losses[0]:
        return say(
            "The loss shot up, so the learning rate of {rate:g} is likely too high: steps that "
            "large leave the neurons stuck. Try one ten times smaller.",
            rate=rate,
        )
    if any(isinstance(layer, Dense) and layer.neurons < 4 for layer in hidden):
        return say("A layer is likely too narrow to tell the classes apart. Give it more neurons.")
    if any(isinstance(layer, Dropout) and layer.rate > 0.8 for layer in hidden):
        return say("Dropout likely hides too much of the signal. Try a rate of 0.5 or less.")
    if recipe.initialisation == "small" and len(hidden) > 2:
        return say("Weights that start so small likely fade the signal out. Try He initialisation.")
    if sum(isinstance(layer, Sigmoid) for layer in hidden) > 2:
        return say("The gradient likely vanishes on its way back through the sigmoids. Try ReLU.")
    if len(losses) < MIN_UPDATES:
        return say("It made only {n} updates. Try more epochs, or a smaller batch.", n=len(losses))
    if recipe.augmentation.shift > 7 or recipe.augmentation.rotate > 90:
        return say("The augmentation likely changes the images beyond recognition. Try less of it.")
    if recipe.learning_rate >= (0.05 if recipe.optimiser == "adamw" else 1):
        return say(
            "The learning rate of {rate:g} is likely too high. Try one ten times smaller.",
            rate=rate,
        )
    return say(
        "The learning rate of {rate:g} is likely too low. Try one ten times larger.", rate=rate
    )
