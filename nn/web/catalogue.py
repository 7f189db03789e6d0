"""The models that a request may use. Over HTTP a model is always a name, and never a path."""

from collections.abc import Sequence
from pathlib import Path

from flask import current_app, request

from nn.model.network import Network
from nn.store import modelfile, registry
from nn.store.limits import check_classifier
from nn.text.errors import DigitlabError, NotFound
from nn.text.messages import say
from nn.web.resources import resources

RUN_PREFIX = "run:"  # This names a run in the lab. No saved model's name has a colon.


class Catalogue:
    """The public models: the shipped ones, and those that the server's operator offers.

    On a server with a lab, `visitors.LabCatalogue` adds each visitor's own.
    """

    def __init__(self, offered: Sequence[str]) -> None:
        self.public = registry.shipped_models()
        for path in map(registry.find, offered):
            if self.public.setdefault(path.stem, path) != path:
                raise DigitlabError(f"Two models are named {path.stem}. Rename {path}.")
        self.public_networks = {
            name: registry.open_model(name if name in registry.SHIPPED_NAMES else path)
            for name, path in self.public.items()
        }

    def paths(self) -> dict[str, Path]:
        """Return the files of the models that the visitor may look into, copy and download."""
        return self.public

    def listed_names(self) -> list[str]:
        """Return the names that `GET /models` lists."""
        return list(self.paths())

    def path(self, name: str) -> Path:
        """Return the file of a model, or raise NotFound."""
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
        """Return a model's network. Requests share it, so it is read-only."""
        if name in self.public_networks:
            return self.public_networks[name]
        return load_cached(self.path(name))


def load_cached(path: Path) -> Network:
    """Return the network in a model file, from the app's cache unless the file has changed."""
    stat = path.stat()
    key = path, stat.st_mtime_ns, stat.st_size
    return resources().cache.get(key, lambda: modelfile.load(path).locked())


def catalogue() -> Catalogue:
    """Return the catalogue of the app that is handling this request."""
    return current_app.extensions["catalogue"]


def requested_model() -> tuple[str, Network]:
    """Return the name and the network that `?model=` asks for, if it can classify an image."""
    name = request.args.get("model") or registry.DEFAULT
    network = catalogue().network(name)
    check_classifier(network)
    return name, network


def requested_digit_model() -> tuple[str, Network]:
    """Return the requested model's name and network, if it reads MNIST's digits."""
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
