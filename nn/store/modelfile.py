"""Saving and loading networks.

A model file is an .npz of float32 arrays named "<layer>.<array>", and a JSON `header`.
"""

import io
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, BinaryIO
from zipfile import ZipFile

import msgspec
import numpy as np

from nn.engine.arrays import DEFAULT_SIZE, Array
from nn.engine.layers.base import as_layer
from nn.engine.registry import UnknownKind
from nn.model.network import Network
from nn.model.recipes import MAX_LAYERS
from nn.store.files import atomic_write
from nn.store.limits import (
    OWN_MODEL,
    UPLOADED_MODEL,
    FileLimits,
    check_archive,
    check_classifier,
    check_size,
)
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say

FORMAT = 2
ENTRY_BYTES = 256  # An .npz spends about this much on describing each array.
ABOUT_FIELDS = ("recipe", "data", "fingerprints", "held_back", "corrections", "seed", "history")

PositiveInt = Annotated[int, msgspec.Meta(ge=1)]


class Version(msgspec.Struct):
    """The part of the header that every format has, including formats still to come."""

    format: PositiveInt


class Header(Version):
    """Everything in a model file apart from its arrays."""

    layers: Annotated[list[dict[str, Any]], msgspec.Meta(max_length=MAX_LAYERS)]
    size: tuple[PositiveInt, PositiveInt] = DEFAULT_SIZE  # Format 1 has no size and no classes.
    classes: tuple[str, ...] | None = None
    recipe: dict[str, Any] | None = None
    data: str | None = None
    fingerprints: Annotated[str, msgspec.Meta(max_length=8000)] | None = None
    held_back: Annotated[list[str], msgspec.Meta(max_length=200)] = []  # keys of the lab's drawings
    corrections: dict[str, Annotated[float, msgspec.Meta(ge=1, le=1e6)]] | None = None
    seed: int | None = None
    whole_pictures: bool | None = None
    history: list[dict[str, int | float | None]] = []  # JSON writes NaN as null.


def save(network: Network, path: str | PathLike[str], *, replace: bool = True) -> None:
    """Save a network to a file. If that is interrupted, an earlier file at `path` is kept."""
    check_size(network.layers, network.size)  # A larger network could never be loaded again.
    with atomic_write(Path(path), replace=replace) as file:
        np.savez(file, **file_contents(network))


def saved_size(network: Network) -> int:
    """Return about how many bytes the network's file takes."""
    return sum(array.nbytes + ENTRY_BYTES for array in file_contents(network).values())


def file_contents(network: Network) -> dict[str, Any]:
    """Return the arrays of the network's file, with the header as an array of bytes."""
    design = {
        "format": FORMAT,
        "layers": network.layers,
        "size": network.size,
        "classes": network.class_names,
        "whole_pictures": network.whole_pictures,
    }
    header = msgspec.json.encode(network.about | design)
    return named_arrays(network) | {"header": np.frombuffer(header, np.uint8)}


def load(path: str | PathLike[str]) -> Network:
    """Load the network in a file on this machine."""
    with Path(path).open("rb") as file:
        return read_network(file, Path(path).name, OWN_MODEL)


def read_upload(file: BinaryIO, name: str) -> Network:
    """Read a model that a visitor uploaded. Its limits are tighter than those of `load`."""
    network = read_network(file, name, UPLOADED_MODEL)
    check_classifier(network)  # The page has no use for any other kind of network.
    return network


def read_network(file: BinaryIO, name: str, limits: FileLimits) -> Network:
    """Read the network in an open file. Nothing in it is trusted, and nothing is unpickled."""
    if file.read(2) != b"PK":
        raise DigitlabError(
            say("{name} is not a digitlab model. Models are .npz files from training.", name=name)
        )
    try:
        with ZipFile(file) as archive:
            check_archive(archive, name, limits.total_bytes)
            network = build_network(read_header(archive, name, limits), name, limits)
            read_weights(archive, network, name)
    except DigitlabError:
        raise
    except Exception as error:  # Between them, zipfile, zlib and numpy raise a dozen kinds.
        raise DigitlabError(
            say("{name} is truncated or damaged. Copy or download it again.", name=name)
        ) from error
    return network


def read_header(archive: ZipFile, name: str, limits: FileLimits) -> Header:
    """Read and validate the file's header."""
    if "header.npy" not in archive.namelist():
        raise DigitlabError(
            say("{name} is not a digitlab model: it is an archive with no header.", name=name)
        )
    if archive.getinfo("header.npy").file_size > limits.header_bytes:
        raise TooLarge(
            say(
                "{name} has a header past the limit of {most:,} kB. The header lists the layers, "
                "the classes and the history of training.",
                name=name,
                most=limits.header_bytes // 1024,
            )
        )
    text = read_array(archive, "header").tobytes()
    if text.count(b"{") + text.count(b"[") > limits.header_entries:
        raise TooLarge(
            say(
                "{name} lists more than {most:,} epochs and settings in its header.",
                name=name,
                most=limits.header_entries,
            )
        )
    try:
        version = msgspec.json.decode(text, type=Version).format
        if version <= FORMAT:
            return msgspec.json.decode(text, type=Header)
    except msgspec.DecodeError as error:
        raise invalid_header(name) from error
    raise DigitlabError(
        say(
            "{name} has the newer model format {version}, and this digitlab reads up to {newest}. "
            "Upgrade digitlab.",
            name=name,
            version=version,
            newest=FORMAT,
        )
    )


def build_network(header: Header, name: str, limits: FileLimits) -> Network:
    """Build the network that a header describes, with its weights still zero."""
    try:
        layers = [as_layer(layer) for layer in header.layers]
        check_size(layers, header.size, limits)
        network = Network(
            layers,
            initialisation=None,
            size=header.size,
            classes=header.classes,
            whole_pictures=bool(header.whole_pictures),
        )
    except TooLarge:
        raise
    except UnknownKind as error:
        raise UnknownKind(
            say("{name} needs a layer that is missing here. {error}", name=name, error=error)
        ) from error
    except DigitlabError as error:
        raise invalid_header(name) from error
    about = {key: getattr(header, key) for key in ABOUT_FIELDS}
    network.about = {key: value for key, value in about.items() if value not in (None, [])}
    return network


def invalid_header(name: str) -> DigitlabError:
    """Return the error for a header that describes no valid network."""
    return DigitlabError(
        say("{name} is not a digitlab model: its header describes no valid network.", name=name)
    )


def read_weights(archive: ZipFile, network: Network, name: str) -> None:
    """Fill the network's arrays from the file, and check that the network then works."""
    arrays = named_arrays(network)
    for key, array in arrays.items():
        stored = read_array(archive, key)
        if stored.shape != array.shape or stored.dtype != np.float32:
            raise DigitlabError(
                say(
                    "{name} is damaged: its array {key} does not fit its layer.", name=name, key=key
                )
            )
        array[:] = stored
    with np.errstate(all="ignore"):
        logits = network.logits(np.ones(network.size))
    if not all(np.isfinite(array).all() for array in (logits, *arrays.values())):
        raise DigitlabError(
            say("{name} is damaged: its weights hold or give NaN or infinity.", name=name)
        )


def read_array(archive: ZipFile, key: str) -> Array:
    """Read one array of an .npz."""
    entry = archive.getinfo(f"{key}.npy")
    with archive.open(entry) as file:
        data = file.read(entry.file_size)  # Without a size, zipfile may unpack more than declared.
    array: Array = np.load(io.BytesIO(data), allow_pickle=False)
    return array


def named_arrays(network: Network) -> dict[str, Array]:
    """Return the network's arrays under the names that they have in a file."""
    return {
        f"{index}.{name}": array
        for index, params in enumerate(network.params)
        for name, array in params.items()
    }
