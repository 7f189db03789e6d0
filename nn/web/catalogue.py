"""The models that a request may use. Over HTTP a model is a name, never a path."""

from collections.abc import Sequence
from pathlib import Path

from flask import current_app, request

from nn.digits import is_digit_model
from nn.engine.network import Network
from nn.errors import DigitlabError, NotFound
from nn.lab import Lab
from nn.store import registry
from nn.web.access import lab_is_open

RUN_PREFIX = "run:"  # No saved model's name has a colon.


class Catalogue:
    """The shipped models and the operator's for everyone, and the user's own in the lab."""

    def __init__(self, offered: Sequence[str]) -> None:
        self.public = registry.shipped()
        for path in map(registry.find, offered):
            if self.public.setdefault(path.stem, path) != path:
                raise DigitlabError(f"Two models are named {path.stem}. Rename {path}.")
        self.networks = {name: registry.cached(path) for name, path in self.public.items()}

    def paths(self) -> dict[str, Path]:
        own = registry.everything() if lab_is_open() else {}
        return self.public | {name: path for name, path in own.items() if name not in self.public}

    def path(self, name: str) -> Path:
        if name not in (paths := self.paths()):
            raise NotFound(f"There is no model named {name!r}. The models are {', '.join(paths)}.")
        return paths[name]

    def network(self, name: str) -> Network:
        if name in self.networks:
            return self.networks[name]
        if name.startswith(RUN_PREFIX) and lab_is_open():
            return the_lab().runs.get(name.removeprefix(RUN_PREFIX)).snapshot()
        return registry.cached(self.path(name))


def catalogue() -> Catalogue:
    return current_app.extensions["catalogue"]


def the_lab() -> Lab:
    return current_app.extensions["lab"]


def requested_model() -> tuple[str, Network]:
    name = request.args.get("model") or registry.DEFAULT
    return name, catalogue().network(name)


def requested_digit_model() -> tuple[str, Network]:
    name, network = requested_model()
    if not is_digit_model(network):
        classes = ", ".join(network.classes[:6]) + (", …" if network.outputs > 6 else "")
        raise DigitlabError(
            f"{name} has its own classes ({classes}) or image size, and this works with MNIST's "
            "digits only. Choose another model here. For this one, `digitlab evaluate` and "
            "`digitlab train` take your own data."
        )
    return name, network
