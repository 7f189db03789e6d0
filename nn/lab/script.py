"""Copy as Python: a run as a short script that trains the same network with the library."""

import json
import re
from typing import Any

import msgspec

from nn.engine.layers import Conv, Dense, Layer
from nn.engine.optimisers import OPTIMISERS
from nn.engine.settings import Settings
from nn.lab.trainer import RunRequest
from nn.text.messages import join_messages, say

# A learner will want to change these, so they are written even where they are the defaults.
ALWAYS_WRITTEN = ("optimiser", "learning_rate", "batch_size", "epochs", "seed", "size", "rate")
MAX_ARGUMENTS_LENGTH = 60  # Longer arguments get a line of their own.
MAX_FILE_NAME_LENGTH = 120


def write_script(request: RunRequest, label: str, source: int | str) -> str:
    """Return the script for a run. Only its comments are translated.

    `label` names the file that it saves. `source` is the number of MNIST's images to hold back, or
    the name of the zip of drawings.
    """
    recipe, optimiser = request.recipe, OPTIMISERS[request.recipe.optimiser]
    arguments = arguments_code(recipe) | {"layers": layers_code(recipe.layers)}
    if module_of(optimiser) != "nn":
        arguments["optimiser"] = f"{module_of(optimiser)}.{optimiser.__name__}"
    own_modules = sorted(set(map(module_of, [optimiser, *map(type, recipe.layers)])) - {"nn"})
    stem = "-".join(re.findall(r"[a-z0-9.]+", label.lower()))[:MAX_FILE_NAME_LENGTH]
    classes = request.drawings and ", ".join(map(value_code, request.drawings.classes))
    last_argument = ", classes=classes" if classes else ""
    lines = [
        "import nn",
        "from nn.data import load",
        *map(import_code, own_modules),
        "",
        "recipe = nn.Recipe(",
        *(f"    {name}={code}," for name, code in arguments.items()),
        ")",
        "",
        *(zip_code(source) if isinstance(source, str) else mnist_code(request.data, source)),
        *([f"classes = [{classes}]"] if classes else []),
        "",
        f"network = nn.fit(recipe, training, validation=held_back{last_argument})",
        f"nn.save(network, {value_code(f'{stem}.npz')})",
        "",
    ]
    return join_messages("\n", lines)


def mnist_code(name: str, held_back: int) -> list[str]:
    """Return the lines that load MNIST or its starter sample."""
    comment = say("The last images are held back from training, to measure the accuracy.")
    return [
        join_messages(" ", ["#", comment]),
        f"data = load({value_code(name)})",
        f"training = data.subset(slice(None, -{held_back}))",
        f"held_back = data.subset(slice(-{held_back}, None))",
    ]


def zip_code(name: str) -> list[str]:
    """Return the lines that load an exported set of drawings."""
    comment = say("Export your drawings under Teach, and keep the zip beside this script.")
    return [
        join_messages(" ", ["#", comment]),
        f"training = load({value_code(name)})",
        f'held_back = load({value_code(name)}, part="test")',
    ]


def module_of(cls: type) -> str:
    """Return the module that a script takes a class from: `nn`, or else the user's own."""
    return "nn" if cls.__module__.startswith("nn.") else cls.__module__


def import_code(module: str) -> str:
    """Return the line that imports a user's own layers and optimisers."""
    advice = say("Keep your file beside this script, as {module}.py.", module=module)
    return join_messages("  # ", [f"import {module}", advice])


def layers_code(layers: tuple[Layer, ...]) -> str:
    """Return the code for a list of layers. Each dense layer or convolution starts a new line."""
    lines: list[list[str]] = []
    for layer in layers:
        if not lines or isinstance(layer, Conv | Dense):
            lines.append([])
        lines[-1].append(value_code(layer))
    return "[\n" + "".join(f"        {', '.join(line)},\n" for line in lines) + "    ]"


def arguments_code(settings: Settings) -> dict[str, str]:
    """Return the code for each field that the script spells out, by the field's name."""
    return {
        field.name: value_code(value)
        for field in msgspec.structs.fields(settings)
        if (value := getattr(settings, field.name)) != field.default or field.name in ALWAYS_WRITTEN
    }


def value_code(value: Any) -> str:
    """Return the Python expression for a setting's value."""
    match value:
        case Settings():
            arguments = ", ".join(f"{name}={code}" for name, code in arguments_code(value).items())
            if type(value) in (Dense, Conv):  # Their first argument is clear without its name.
                arguments = arguments.partition("=")[2]
            if len(arguments) > MAX_ARGUMENTS_LENGTH:
                arguments = f"\n        {arguments}\n    "
            return f"{module_of(type(value))}.{type(value).__name__}({arguments})"
        case str():
            return json.dumps(value, ensure_ascii=False)  # Unlike `repr`, this uses double quotes.
        case float():
            return repr(value).removesuffix(".0")
    return repr(value)
