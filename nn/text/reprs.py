"""How an object shows itself: on one line at a prompt, and in full in a notebook."""

import reprlib
from collections.abc import Callable
from typing import ClassVar


def one_line(thing: object, /, **facts: object) -> str:
    """Return a repr such as <Reading text='42' confidence=0.9912>. Long text is shortened."""
    shown = (
        f"{name}={fact:.4g}" if isinstance(fact, float) else f"{name}={reprlib.repr(fact)}"
        for name, fact in facts.items()
    )
    return f"<{type(thing).__name__} {' '.join(shown)}>"


class Displayed:
    """The base of objects that a notebook shows as HTML. nn/display makes that HTML."""

    __slots__ = ()

    # nn/__init__.py sets this, because nn/display imports the classes that it shows.
    as_html: ClassVar[Callable[[object], str]]

    def _repr_html_(self) -> str:
        return Displayed.as_html(self)
