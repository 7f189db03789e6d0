"""The models that a request may use. Over HTTP a model is a name, never a path."""

from collections.abc import Sequence
from pathlib import Path

from flask import current_app, g, request, session

from nn.model.network import Network
from nn.store import registry
from nn.text.errors import DigitlabError, NotFound
from nn.text.messages import say
from nn.web.access import is_at_this_machine
from nn.web.visitors import role, workspace

RUN_PREFIX = "run:"  # No saved model's name has a colon.


class Catalogue:
    """The shipped models and the operator's for everyone, and each visitor's own in the lab."""

    def __init__(self, offered: Sequence[str]) -> None:
        self.public = registry.shipped()
        for path in map(registry.find, offered):
            if self.public.setdefault(path.stem, path) != path:
                raise DigitlabError(f"Two models are named {path.stem}. Rename {path}.")
        self.networks = {name: registry.cached(path) for name, path in self.public.items()}

    def paths(self) -> dict[str, Path]:
        """What the visitor may list, look into, copy and download."""
        if "model_paths" not in g:  # Once a request, not once for each model in a list.
            own = registry.everything(workspace().models) if has_workspace() else {}
            g.model_paths = self.public | {n: p for n, p in own.items() if n not in self.public}
        return g.model_paths

    def path(self, name: str) -> Path:
        if name not in (paths := self.paths()):
            raise NotFound(
                say(
                    "There is no model named {name!r}. The models are {names}.",
                    name=name,
                    names=", ".join(paths),
                )
            )
        return paths[name]

    def network(self, name: str) -> Network:
        if name in self.networks:
            return self.networks[name]
        if name.startswith(RUN_PREFIX) and has_workspace():
            return workspace().runs.get(name.removeprefix(RUN_PREFIX)).snapshot()
        if (lent := lent_models().get(name)) and name not in self.paths():
            return registry.cached(lent)
        return registry.cached(self.path(name))


def has_workspace() -> bool:
    return role() is not None and "id" in session


def lent_models() -> dict[str, Path]:
    """The owner's, with which a program at this machine may read. /inspect would show weights."""
    is_lent = request.blueprint == "api" and role() == "guest" and is_at_this_machine()
    return registry.everything() if is_lent else {}


def catalogue() -> Catalogue:
    return current_app.extensions["catalogue"]


def requested_model() -> tuple[str, Network]:
    name = request.args.get("model") or registry.DEFAULT
    return name, catalogue().network(name)


def requested_digit_model() -> tuple[str, Network]:
    name, network = requested_model()
    if not network.reads_digits:
        classes = ", ".join(network.classes[:6]) + (", …" if network.outputs > 6 else "")
        raise DigitlabError(
            say(
                "{name} has its own classes ({classes}) or image size, and this works with MNIST's "
                "digits only. Choose another model here. For this one, `digitlab evaluate` and "
                "`digitlab train` take your own data.",
                name=name,
                classes=classes,
            )
        )
    return name, network
