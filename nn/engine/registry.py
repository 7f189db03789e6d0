"""Registries that find a layer or an optimiser by its name, as recipes and model files give it.

Defining a class registers it. So a name can only find code that the program has itself imported.
"""

from typing import Generic, TypeVar

from nn.text.errors import DigitlabError
from nn.text.messages import say

Base = TypeVar("Base")


class UnknownKind(DigitlabError):
    """No class of that name has been defined."""


class Registry(Generic[Base]):
    """The known subclasses of one base class, by their names in lower case."""

    def __init__(self, noun: str) -> None:
        self.noun = noun
        self.classes: dict[str, type[Base]] = {}

    @staticmethod
    def key(class_name: str) -> str:
        """Return the name under which a class is registered."""
        return class_name.rpartition(".")[2].lower()

    def add(self, kind: type[Base]) -> None:
        """Register a class. It replaces a user's earlier class of that name, but not digitlab's."""
        earlier = self.classes.get(self.key(kind.__name__), kind)
        if earlier.__module__.startswith("nn.") and earlier.__module__ != kind.__module__:
            raise DigitlabError(
                f"digitlab has its own {self.noun} named {earlier.__name__}, and a model file "
                f"could not tell them apart. Call yours My{kind.__name__}, for instance."
            )
        self.classes[self.key(kind.__name__)] = kind

    def __getitem__(self, name: str) -> type[Base]:
        if name.lower() not in self.classes:
            raise UnknownKind(
                say(
                    "There is no {kind} named {name!r:.80}. Choose from {known}. If it is your "
                    "own, first import the module that defines it.",
                    kind=self.noun,
                    name=name,
                    known=", ".join(self.classes),
                )
            )
        return self.classes[name.lower()]
