"""How an object shows itself: on one line at a prompt, and in full in a notebook."""

import reprlib


def one_line(thing: object, /, **facts: object) -> str:
    """A repr such as <Reading text='42' confidence=0.9912>. Long text loses its middle."""
    shown = (
        f"{name}={fact:.4g}" if isinstance(fact, float) else f"{name}={reprlib.repr(fact)}"
        for name, fact in facts.items()
    )
    return f"<{type(thing).__name__} {' '.join(shown)}>"


class Displayed:
    """Has a display in nn/display, which is not imported until a notebook asks for one."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        from nn.display import as_html

        return as_html(self)
