"""A network as a table of its layers, with its curves; a recipe as a table of its settings."""

from math import prod
from xml.etree.ElementTree import Element

import msgspec

from nn.data.dataset import counted
from nn.display.curves import show_history
from nn.display.tags import LEFT, RIGHT, heading, table, tag
from nn.engine.arrays import Shape
from nn.model.inputs import listed
from nn.model.network import Network
from nn.model.recipes import Recipe


def show_network(network: Network) -> list[Element]:
    rows = [("input", "{}×{}".format(*network.size), "")]
    placed = zip(network.layers, network.shapes[1:], network.parameter_shapes, strict=True)
    for layer, shape, learned in placed:
        count = sum(map(prod, learned.values()))
        rows.append((repr(layer), described(shape), f"{count:,}" if count else ""))
    parameters = counted(network.vector.size, "parameter")
    classes = counted(network.outputs, "class", "classes")
    return [
        heading("Network", f"{parameters}, and {classes}: {listed(network.classes)}"),
        table({"layer": LEFT, "output": RIGHT, "parameters": RIGHT}, rows),
        *show_history(network),
    ]


def described(shape: Shape) -> str:
    match shape:
        case height, maps, width:
            return f"{counted(maps, 'map')} of {height}×{width}"
    return "×".join(f"{side:,}" for side in shape)


def show_recipe(recipe: Recipe) -> list[Element]:
    settings = msgspec.structs.asdict(recipe)
    layers = tag("div", *(tag("div", repr(layer)) for layer in settings.pop("layers")))
    title = heading("Recipe", settings.pop("name"))
    rows = [(name, repr(value)) for name, value in settings.items()]
    return [title, table({"setting": LEFT, "value": LEFT}, [("layers", layers), *rows])]
