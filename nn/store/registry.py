"""Models by name: the shipped ones, and those in a `folder`, which by default is the user's."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from itertools import count
from os import PathLike
from pathlib import Path

from nn.model.network import Network
from nn.store import modelfile
from nn.store.files import SHIPPED, home
from nn.text.errors import DigitlabError, NoSuchModel
from nn.text.messages import say

DEFAULT = "cnn"
SHIPPED_NAMES = ("cnn", "classic")
NAME = re.compile(r"\w(?:[\w .+-]{0,58}[\w+-])?")


class NameTaken(DigitlabError):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is already a model named {name}. Choose another name.")


def shipped() -> dict[str, Path]:
    return {name: SHIPPED / f"{name}.npz" for name in SHIPPED_NAMES}


def folder_or_users(folder: Path | None) -> Path:
    return folder or home() / "models"


def own_files(folder: Path | None = None) -> list[Path]:
    """Whatever takes up a model's name in the folder, even a link that leads nowhere."""
    return list(folder_or_users(folder).glob("[!.]*.npz"))


def everything(folder: Path | None = None) -> dict[str, Path]:
    """The shipped models and then the user's. A user's file cannot stand in for a shipped one."""
    own = sorted(path for path in own_files(folder) if path.name.isprintable() and path.is_file())
    return shipped() | {path.stem: path for path in own if path.stem not in SHIPPED_NAMES}


def find(model: str | PathLike[str]) -> Path:
    """The file of a model that is given by name or by path."""
    known = everything()
    if str(model) in known:
        return known[str(model)]
    if Path(model).is_file():
        return Path(model)
    raise NoSuchModel(f"{model} is neither a file nor a model. Models: {', '.join(known)}.")


def load(model: str | PathLike[str]) -> Network:
    """A model by path or name, as a network of the caller's own."""
    return modelfile.load(model if Path(model).is_file() else find(model))


def open_model(model: str | PathLike[str] = DEFAULT) -> Network:
    """A model by name or path. It is shared, and so read-only: train a `copy()` of it."""
    return open_shipped(str(model)) if model in SHIPPED_NAMES else cached(find(model))


@cache
def open_shipped(name: str) -> Network:
    return cached(SHIPPED / f"{name}.npz")


def cached(path: Path) -> Network:
    stat = path.stat()
    return _load(path, stat.st_mtime_ns, stat.st_size)


@lru_cache(maxsize=8)
def _load(path: Path, *version: int) -> Network:
    return modelfile.load(path).locked()


def path_for_new(name: str, folder: Path | None = None) -> Path:
    """Where a new model of that name goes. Fails if the name is unfit or taken."""
    if not NAME.fullmatch(name) or len(name.encode()) > 200:
        raise DigitlabError(
            say(
                "A model's name has 1 to 60 letters, digits, spaces, dots, dashes or underscores, "
                "and starts with a letter or a digit."
            )
        )
    if is_taken(name, folder):
        raise NameTaken(name)
    return folder_or_users(folder) / f"{name}.npz"


def save_new(network: Network, name: str, folder: Path | None = None) -> Path:
    path = path_for_new(name, folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        modelfile.save(network, path, replace=False)
    except FileExistsError as error:  # Another thread or process was quicker.
        raise NameTaken(name) from error
    return path


def save_fresh(network: Network, stem: str, folder: Path | None = None) -> Path:
    """Save as stem-1, or under the first such number that is free."""
    while True:
        with suppress(NameTaken):
            return save_new(network, fresh_name(stem, folder), folder)


def fit_name(text: str) -> str:
    """The nearest thing to `text` that a model may be called."""
    return re.sub(r"[^\w .+-]+", "-", text)[:50].strip(" .+-") or "model"


def fresh_name(stem: str, folder: Path | None = None) -> str:
    taken = taken_names(folder)
    return next(name for number in count(1) if (name := f"{stem}-{number}").casefold() not in taken)


def is_taken(name: str, folder: Path | None = None) -> bool:
    return name.casefold() in taken_names(folder)


def taken_names(folder: Path | None) -> set[str]:
    # Many file systems do not tell upper case from lower.
    return {*SHIPPED_NAMES, *(path.stem.casefold() for path in own_files(folder))}
