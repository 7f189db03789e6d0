"""A network as a table of its layers, with its curves; a recipe as a table of its settings."""

from math import prod
from xml.etree.ElementTree import Element

import msgspec

from nn.data.dataset import format_count
from nn.display.curves import show_history
from nn.display.tags import LEFT, RIGHT, heading, table, tag
from nn.engine.arrays import Shape
from nn.model.inputs import format_names
from nn.model.network import Network
from nn.model.recipes import Recipe


def show_network(network: Network) -> list[Element]:
    """Show each layer with its output's shape and its count of parameters, and then the curves."""
    rows = [("input", "{}×{}".format(*network.size), "")]
    per_layer = zip(network.layers, network.shapes[1:], network.parameter_shapes, strict=True)
    for layer, shape, learned in per_layer:
        count = sum(map(prod, learned.values()))
        rows.append((repr(layer), describe_shape(shape), f"{count:,}" if count else ""))
    parameters = format_count(network.vector.size, "parameter")
    classes = format_count(network.outputs, "class", "classes")
    return [
        heading("Network", f"{parameters}, and {classes}: {format_names(network.classes)}"),
        table({"layer": LEFT, "output": RIGHT, "parameters": RIGHT}, rows),
        *show_history(network),
    ]


def describe_shape(shape: Shape) -> str:
    """Return a layer's output shape in words."""
    match shape:
        case height, maps, width:
            return f"{format_count(maps, 'map')} of {height}×{width}"
    return "×".join(f"{side:,}" for side in shape)


def show_recipe(recipe: Recipe) -> list[Element]:
    """Show every setting of a recipe."""
    settings = msgspec.structs.asdict(recipe)
    layers = tag("div", *(tag("div", repr(layer)) for layer in settings.pop("layers")))
    title = heading("Recipe", settings.pop("name"))
    rows = [(name, repr(value)) for name, value in settings.items()]
    return [title, table({"setting": LEFT, "value": LEFT}, [("layers", layers), *rows])]
