"""Finding, opening and saving models by name.

A name stands for a shipped model, or for a file in a folder of models. Where a function takes a
`folder`, it defaults to models/ in the user's folder.
"""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from itertools import count
from os import PathLike
from pathlib import Path

from nn.model.network import Network
from nn.store import modelfile
from nn.store.files import WEIGHTS_FOLDER, home
from nn.text.errors import DigitlabError, NoSuchModel
from nn.text.messages import say

DEFAULT = "cnn"
SHIPPED_NAMES = ("cnn", "classic")

MAX_NAME_LENGTH = 60  # At four bytes a character, this still fits into a file's name.
NAME_PUNCTUATION = " ._+-"
# Unicode counts these as letters or marks, but they show nothing: fillers and variation selectors.
INVISIBLE_LETTER = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
# Windows keeps these names for devices, whatever comes after a dot.
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


class NameTaken(DigitlabError):
    """A model of that name exists already."""

    def __init__(self, name: str) -> None:
        super().__init__(
            say("There is already a model named {name}. Choose another name.", name=name)
        )


def shipped_models() -> dict[str, Path]:
    """Return the files of the shipped models, by name."""
    return {name: WEIGHTS_FOLDER / f"{name}.npz" for name in SHIPPED_NAMES}


def models_folder(folder: Path | None) -> Path:
    """Return `folder`, or the user's folder of models if it is None."""
    return folder or home() / "models"


def model_files(folder: Path | None = None) -> list[Path]:
    """Return everything that takes up a model's name in the folder, even a broken link."""
    return list(models_folder(folder).glob("[!.]*.npz"))


def list_models(folder: Path | None = None) -> dict[str, Path]:
    """Return the shipped models' files and then the folder's, by name. Shipped names win."""
    own = sorted(path for path in model_files(folder) if path.name.isprintable() and path.is_file())
    return shipped_models() | {path.stem: path for path in own if path.stem not in SHIPPED_NAMES}


def find(model: str | PathLike[str]) -> Path:
    """Return the file of a model that is given by name or by path."""
    known = shipped_models() if model in SHIPPED_NAMES else list_models()
    if str(model) in known:
        return known[str(model)]
    if Path(model).is_file():
        return Path(model)
    raise NoSuchModel(f"{model} is neither a file nor a model. Models: {', '.join(known)}.")


def load(model: str | PathLike[str]) -> Network:
    """Load a model by path or name, as a new network that the caller may change."""
    return modelfile.load(model if Path(model).is_file() else find(model))


def open_model(model: str | PathLike[str] = DEFAULT) -> Network:
    """Return a model by name or path, loading it only the first time or if its file has changed.

    The network is shared between callers, and so it is read-only. Train a `copy()` of it.
    """
    if model in SHIPPED_NAMES:
        return open_shipped(str(model))
    path = find(model)
    stat = path.stat()
    return load_shared(path, stat.st_mtime_ns, stat.st_size)


def open_shipped(name: str) -> Network:
    """Return a shared, read-only network from weights/. That includes those of the reader."""
    return load_shared(WEIGHTS_FOLDER / f"{name}.npz")


@lru_cache(maxsize=8)
def load_shared(path: Path, *version: int) -> Network:
    """Load a read-only network, once for each `version` of its file.

    This cache serves programs that have no app to own one. The server keeps visitors' models in
    a cache of its own.
    """
    return modelfile.load(path).locked()


def save_new(network: Network, name: str, folder: Path | None = None) -> Path:
    """Save a network under a name that must be valid and free, and return its file."""
    check_name(name)
    if is_taken(name, folder):
        raise NameTaken(name)
    path = models_folder(folder) / f"{name}.npz"
    try:
        modelfile.save(network, path, replace=False)
    except FileExistsError as error:
        if not path.exists():  # A file is in the way of the folder.
            raise
        raise NameTaken(name) from error  # Another thread or process was quicker.
    return path


def save_numbered(network: Network, stem: str, folder: Path | None = None) -> Path:
    """Save a network as stem-1, or under the first number that is free, and return its file."""
    while True:
        with suppress(NameTaken):
            return save_new(network, next_free_name(stem, folder), folder)


def check_name(name: str) -> None:
    """Raise an error unless a new model may have this name, on any system."""
    if not (
        0 < len(name) <= MAX_NAME_LENGTH
        and all(map(is_name_character, name))
        and (name[0].isalnum() or name[0] == "_")
        and name[-1] not in " ."
    ):
        raise DigitlabError(
            say(
                "A model's name has 1 to 60 letters, digits, spaces, dots, dashes or underscores, "
                "and starts with a letter or a digit."
            )
        )
    if WINDOWS_DEVICE.match(name):
        raise DigitlabError(
            say("Windows does not allow a file named {name}. Choose another name.", name=name)
        )


def is_name_character(character: str) -> bool:
    """Return whether a name may hold this character. Hindi and Thai write vowels as marks."""
    is_letter_mark_or_number = unicodedata.category(character)[0] in "LMN"
    is_visible = not INVISIBLE_LETTER.match(character)
    return (is_letter_mark_or_number and is_visible) or character in NAME_PUNCTUATION


def to_valid_name(text: str, fallback: str = "model") -> str:
    """Return the valid name that is closest to `text`, with room left to add a number."""
    text = unicodedata.normalize("NFC", text[: 4 * MAX_NAME_LENGTH])
    marked = "".join(character if is_name_character(character) else "/" for character in text)
    name = re.sub("/+", "-", marked)[:50].strip(" .+-")
    if not name[:1].isalnum() and not name.startswith("_"):
        return fallback
    return f"my-{name[:47]}".rstrip(" .") if WINDOWS_DEVICE.match(name) else name


def next_free_name(stem: str, folder: Path | None = None) -> str:
    """Return the first of stem-1, stem-2 and so on that is free."""
    taken = taken_names(folder)
    return next(name for n in count(1) if fold_name(name := f"{stem}-{n}") not in taken)


def is_taken(name: str, folder: Path | None = None) -> bool:
    """Return whether a shipped model or a file in the folder has this name."""
    return fold_name(name) in taken_names(folder)


def taken_names(folder: Path | None) -> set[str]:
    """Return the names that are in use, as `fold_name` gives them."""
    return {*SHIPPED_NAMES, *(fold_name(path.stem) for path in model_files(folder))}


def fold_name(name: str) -> str:
    """Return a name without the differences that many file systems ignore, such as case."""
    return unicodedata.normalize("NFC", name.casefold())
