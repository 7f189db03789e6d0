"""Messages that the page may show. They are written in English, and can be translated later.

A message is a `str`, so a program or a terminal can use it as any other text. The server translates
it when it sends a reply, into the language of whoever asked: see `nn.languages`.
"""

from collections.abc import Iterable
from typing import Any, Self


class Message(str):
    """English text that keeps the template and the values that it was made from."""

    template: str
    values: dict[str, Any]

    def __str__(self) -> Self:
        return self  # This keeps `str(error)` translatable.


def say(template: str, /, **values: Any) -> Message:
    """Return `template.format(**values)` as a Message. A value may be a message or an error."""
    message = Message(template.format(**values))
    message.template = template
    message.values = {  # An error's traceback would keep pictures alive.
        name: str(value) if isinstance(value, Exception) else value
        for name, value in values.items()
    }
    return message


def plural(one: str, many: str, n: int, /, **values: Any) -> Message:
    """Return a Message in the singular or the plural: `plural("{n} epoch", "{n} epochs", 5)`."""
    return say(one if n == 1 else many, n=n, **values)


def join_messages(separator: str, parts: Iterable[str]) -> Message:
    """Return `separator.join(parts)` as a Message, in which each part can still be translated."""
    values = {f"part{index}": part for index, part in enumerate(parts)}
    return say(separator.join(f"{{{name}}}" for name in values), **values)
