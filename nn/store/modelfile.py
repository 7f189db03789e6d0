"""The model file: an .npz of float32 arrays named "<layer>.<array>", and a JSON `header`."""

import io
import zipfile
from collections.abc import Sequence
from math import prod
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import msgspec
import numpy as np

from nn.engine.arrays import DEFAULT_SIZE, Array, Shape, Size
from nn.engine.kinds import UnknownKind
from nn.engine.layers.base import Layer, as_layer
from nn.engine.shapes import count_activations, count_multiplications, count_parameters
from nn.model.network import Network
from nn.model.recipes import MAX_LAYERS
from nn.store.files import written_whole
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say

FORMAT = 2
MAX_BYTES = 128 * 2**20  # unpacked
MAX_HEADER_BYTES = 4 * 2**20
# A few small kernels can ask for enormous feature maps, so reading one image has limits too.
MAX_ACTIVATIONS = 1_000_000
MAX_MULTIPLICATIONS = 500_000_000
MAX_ALLOWANCE = 20  # Both grow with the image's pixels, to at most this many times.

Side = Annotated[int, msgspec.Meta(ge=1)]


class Version(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]


class Header(Version):
    layers: Annotated[list[dict[str, Any]], msgspec.Meta(max_length=MAX_LAYERS)]
    size: tuple[Side, Side] = DEFAULT_SIZE  # Format 1 has neither a size nor classes.
    classes: tuple[str, ...] | None = None
    recipe: dict[str, Any] | None = None
    data: str | None = None
    seed: int | None = None
    whole_pictures: bool | None = None
    history: list[dict[str, int | float | None]] = []  # JSON has null for NaN.


def save(network: Network, path: str | PathLike[str], *, replace: bool = True) -> None:
    """Write the network. If that is interrupted, what was at `path` is still there."""
    check_size(network.layers, network.size)  # Or the file could never be loaded.
    design = {
        "layers": network.layers,
        "size": network.size,
        "classes": network.class_names,
        "whole_pictures": network.whole_pictures,
    }
    header = msgspec.json.encode(network.about | {"format": FORMAT} | design)
    arrays: dict[str, Any] = named_arrays(network) | {"header": np.frombuffer(header, np.uint8)}
    with written_whole(Path(path), replace=replace) as file:
        np.savez(file, **arrays)


def load(path: str | PathLike[str]) -> Network:
    with Path(path).open("rb") as file:
        return read(file, Path(path).name)


def read(file: BinaryIO, name: str) -> Network:
    """The network in an open file. Nothing in it is trusted, and nothing is unpickled."""
    if file.read(2) != b"PK":
        raise DigitlabError(
            say("{name} is not a digitlab model. Models are .npz files from training.", name=name)
        )
    try:
        with zipfile.ZipFile(file) as archive:
            return unpack(archive, name)
    except DigitlabError:
        raise
    except Exception as error:  # Bad bytes surface as a dozen kinds, from zip, zlib and numpy.
        raise DigitlabError(
            say(
                "{name} is truncated or damaged ({error}). Copy or download it again.",
                name=name,
                error=error,
            )
        ) from error


def unpack(archive: zipfile.ZipFile, name: str) -> Network:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
        raise TooLarge(
            say("{name} is past the limit of {most} MB, unpacked.", name=name, most=MAX_BYTES >> 20)
        )
    header = read_header(archive, name)
    layers = read_layers(header, name)
    check_size(layers, header.size)
    network = Network(
        layers,
        initialisation=None,
        size=header.size,
        classes=header.classes,
        whole_pictures=bool(header.whole_pictures),
    )
    about = msgspec.structs.asdict(header)
    recorded = ("recipe", "data", "seed", "history")
    network.about = {key: about[key] for key in recorded if about[key] not in (None, [])}
    for key, array in named_arrays(network).items():
        array[:] = read_array(archive, key, array.shape)
    with np.errstate(all="ignore"):
        finite = np.isfinite(network.logits(np.ones(network.size))).all()
    if not (finite and all(np.isfinite(array).all() for array in named_arrays(network).values())):
        raise DigitlabError(
            say("{name} is damaged: its weights hold or give NaN or infinity.", name=name)
        )
    return network


def read_header(archive: zipfile.ZipFile, name: str) -> Header:
    if "header.npy" not in archive.namelist():
        raise DigitlabError(
            say("{name} is not a digitlab model: it is an archive with no header.", name=name)
        )
    if archive.getinfo("header.npy").file_size > MAX_HEADER_BYTES:
        raise TooLarge(
            say(
                "{name} has a header past the limit of {most} MB.",
                name=name,
                most=MAX_HEADER_BYTES >> 20,
            )
        )
    text = read_array(archive, "header").tobytes()
    try:
        version = msgspec.json.decode(text, type=Version).format
        if version <= FORMAT:
            return msgspec.json.decode(text, type=Header)
    except msgspec.DecodeError as error:
        raise DigitlabError(
            say("{name} is not a digitlab model. Its header: {error}.", name=name, error=error)
        ) from error
    raise DigitlabError(
        say(
            "{name} has the newer model format {version}, and this digitlab reads up to {newest}. "
            "Upgrade digitlab.",
            name=name,
            version=version,
            newest=FORMAT,
        )
    )


def read_layers(header: Header, name: str) -> list[Layer]:
    try:
        return [as_layer(layer) for layer in header.layers]
    except UnknownKind as error:
        raise UnknownKind(
            say("{name} needs a layer that is missing here. {error}", name=name, error=error)
        ) from error
    except DigitlabError as error:
        raise DigitlabError(
            say("{name} is not a digitlab model. {error}", name=name, error=error)
        ) from error


def read_array(archive: zipfile.ZipFile, key: str, shape: Shape | None = None) -> Array:
    array: Array = np.load(io.BytesIO(archive.read(f"{key}.npy")), allow_pickle=False)
    if shape and (array.shape != shape or array.dtype != np.float32):
        raise ValueError(f"{key} is {array.dtype} {array.shape}, not float32 {shape}")
    return array


def check_size(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> None:
    """Refuse layers that are too large to be loaded."""
    allowance = min(max(prod(size) // prod(DEFAULT_SIZE), 1), MAX_ALLOWANCE)
    for what, count, most in (
        (say("parameters"), count_parameters(layers, size), (MAX_BYTES - MAX_HEADER_BYTES) // 4),
        (
            say("activations an image"),
            count_activations(layers, size),
            allowance * MAX_ACTIVATIONS,
        ),
        (
            say("multiplications an image"),
            count_multiplications(layers, size),
            allowance * MAX_MULTIPLICATIONS,
        ),
    ):
        if count > most:
            raise TooLarge(
                say(
                    "The network has {count:,} {what}, and the limit is {most:,}.",
                    count=count,
                    what=what,
                    most=most,
                )
            )


def named_arrays(network: Network) -> dict[str, Array]:
    return {
        f"{index}.{name}": array
        for index, params in enumerate(network.params)
        for name, array in params.items()
    }
