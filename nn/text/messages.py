"""Words that the page may show. They are English, and can be said again in another language.

A message is a `str`, so a program or a terminal needs to know nothing of this. The page's
replies translate it as they leave, for whoever asked: see `nn.languages`.
"""

from collections.abc import Iterable
from typing import Any, Self


class Message(str):
    """English text that remembers what it was made from."""

    template: str
    values: dict[str, Any]

    def __str__(self) -> Self:
        return self  # So `str(error)` is still a message.


def say(template: str, /, **values: Any) -> Message:
    """`template.format(**values)`. A value may be a message itself, or an error that has one."""
    message = Message(template.format(**values))
    message.template = template
    message.values = {  # An error's traceback would keep pictures alive.
        name: str(value) if isinstance(value, Exception) else value
        for name, value in values.items()
    }
    return message


def plural(one: str, many: str, n: int, /, **values: Any) -> Message:
    """As in `plural("{n} epoch", "{n} epochs", 5)`."""
    return say(one if n == 1 else many, n=n, **values)


def joined(separator: str, parts: Iterable[str]) -> Message:
    """`separator.join(parts)`, of which each part can still be translated."""
    values = {f"part{index}": part for index, part in enumerate(parts)}
    return say(separator.join(f"{{{name}}}" for name in values), **values)
