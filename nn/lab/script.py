"""A run as a short Python script, which trains the same network with the public library."""

import json
import re
from typing import Any

import msgspec

from nn.engine.layers import Conv, Dense, Layer
from nn.engine.settings import Settings
from nn.lab.record import Order
from nn.speed.threads import default_threads
from nn.text.messages import joined, say

# A learner will want to change these, so they are written even where they are the defaults.
ALWAYS_WRITTEN = ("optimiser", "learning_rate", "batch_size", "epochs", "seed", "size", "rate")
POSITIONAL = ("neurons", "filters")  # as in Dense(10)
LONGEST_ARGUMENTS = 60  # Longer ones get a line of their own.
LONGEST_FILE_NAME = 120


def script_of(order: Order, label: str, held_back: int) -> str:
    """Only its comments are translated. `label` names the file that it saves the network in."""
    settings = written(order.recipe) | {"layers": listing(order.recipe.layers)}
    stem = "-".join(re.findall(r"[a-z0-9.]+", label.lower()))[:LONGEST_FILE_NAME]
    lines = [
        "import nn",
        "from nn.data import load",
        "",
        "recipe = nn.Recipe(",
        *(f"    {name}={value}," for name, value in settings.items()),
        ")",
        "",
        comment(say("The last images are held back from training, to measure the accuracy.")),
        f"data = load({literal(order.data)})",
        f"training = data.subset(slice(None, -{held_back}))",
        f"held_back = data.subset(slice(-{held_back}, None))",
        "",
        comment(say("The lab's number of threads, since another can give other weights.")),
        f"network = nn.fit(recipe, training, validation=held_back, threads={default_threads()})",
        f"nn.save(network, {literal(f'{stem}.npz')})",
        "",
    ]
    return joined("\n", lines)


def comment(words: str) -> str:
    return joined(" ", ["#", words])


def listing(layers: tuple[Layer, ...]) -> str:
    """A line for each layer with weights, which it shares with those that follow it."""
    lines: list[list[str]] = []
    for layer in layers:
        if not lines or isinstance(layer, Conv | Dense):
            lines.append([])
        lines[-1].append(literal(layer))
    return "[\n" + "".join(f"        {', '.join(line)},\n" for line in lines) + "    ]"


def written(settings: Settings) -> dict[str, str]:
    """The code for each field that has to be given."""
    return {
        field.name: literal(value)
        for field in msgspec.structs.fields(settings)
        if (value := getattr(settings, field.name)) != field.default or field.name in ALWAYS_WRITTEN
    }


def literal(value: Any) -> str:
    match value:
        case Settings():
            arguments = ", ".join(
                code if name in POSITIONAL else f"{name}={code}"
                for name, code in written(value).items()
            )
            if len(arguments) > LONGEST_ARGUMENTS:
                arguments = f"\n        {arguments}\n    "
            return f"nn.{type(value).__name__}({arguments})"
        case str():
            return json.dumps(value, ensure_ascii=False)  # As `repr`, but in double quotes.
        case float():
            return repr(value).removesuffix(".0")
    return repr(value)
