"""What a notebook shows of an object: HTML that suits a light theme and a dark one.

It has no scripts or style sheets, which notebooks strip. Users' words are never drawn into an
image, so they stay text, in any writing system.
"""

from functools import singledispatch
from xml.etree.ElementTree import Element, tostring

from nn.display.dataset import show_dataset
from nn.display.evaluation import show_evaluation
from nn.display.network import show_network, show_recipe
from nn.display.reading import show_reading
from nn.display.tags import tag


@singledispatch
def show(thing: object) -> list[Element]:
    """Return the elements that show a thing, with the function that is registered for its type."""
    raise TypeError(f"There is no display for a {type(thing).__name__}.")


for display in (show_dataset, show_evaluation, show_network, show_reading, show_recipe):
    show.register(display)


def as_html(thing: object) -> str:
    """Return a notebook's HTML for a network, recipe, dataset, evaluation or reading."""
    whole = tag("div", *show(thing), style="overflow-x:auto")
    whole.set("class", "tex2jax_ignore mathjax_ignore")  # A $ in a name starts no formula.
    return tostring(whole, encoding="unicode", method="html")
