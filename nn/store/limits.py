"""What a model, a training recipe and an uploaded file may cost.

A file of a few kilobytes can describe a network that needs gigabytes. So every cost is worked out
from the list of layers or from a zip's table of contents, before anything is unpacked or run.
docs/models.md lists these limits for users.
"""

from collections.abc import Iterable, Sequence
from math import inf, prod
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from nn.engine.arrays import DEFAULT_SIZE, Size
from nn.engine.layers import Conv, Layer
from nn.engine.shapes import (
    count_activations,
    count_multiplications,
    count_parameters,
    shapes_through,
)
from nn.model.network import Network
from nn.model.recipes import Recipe
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say

MB = 2**20


class Cost(NamedTuple):
    """What it costs to keep a network and run one image through it, or the most that it may."""

    layers: float = inf
    classes: float = inf
    pixels: float = inf
    parameters: float = inf
    activations: float = inf
    patch_values: float = inf  # in the convolutions' im2col matrices
    multiplications: float = inf


class FileLimits(NamedTuple):
    """The limits on a model file. Its sizes are in bytes, once unpacked."""

    total_bytes: int
    header_bytes: int
    header_entries: float  # JSON objects and lists, each of which takes far more memory than text
    network: Cost
    # The activations and multiplications allowed grow with the image, up to this many times.
    max_growth: int = 1


# A model on the user's own disk. Never lower these, or models that were saved would not open.
OWN_MODEL = FileLimits(
    total_bytes=128 * MB,
    header_bytes=4 * MB,
    header_entries=inf,
    network=Cost(parameters=32_505_856, activations=1_000_000, multiplications=500_000_000),
    max_growth=20,
)
UPLOADED_MODEL = FileLimits(
    total_bytes=20 * MB,
    header_bytes=MB // 4,
    header_entries=3000,
    network=Cost(
        classes=1000,
        pixels=125_000,
        parameters=5_000_000,
        activations=1_000_000,
        patch_values=10_000_000,
        multiplications=200_000_000,
    ),
)

# Everyone in the lab waits while one update is made, so an update must be short.
LAB_NETWORK = Cost(layers=32, parameters=2_000_000, activations=250_000, multiplications=30_000_000)
LAB_MAX_EPOCHS = 100
LAB_MAX_BATCH_SIZE = 1024
LAB_MAX_BATCH_ACTIVATIONS = 80_000_000
LAB_MAX_BATCH_PATCH_VALUES = 250_000_000
LAB_MAX_BATCH_MULTIPLICATIONS = 8_000_000_000

EXPLORED_NETWORK = Cost(classes=100, pixels=125_000, multiplications=500_000_000)
# "Why this digit" takes a few dozen images through the network and back.
EXPLAINED_NETWORK = Cost(
    activations=5_000_000, patch_values=50_000_000, multiplications=2_000_000_000
)

# A file of test images that a visitor uploads to Explore.
TEST_FILE_MAX_BYTES = 64 * MB  # unpacked
TEST_FILE_MAX_IMAGES = 70_000
TEST_FILE_MAX_PIXELS = 100_000_000  # in all, both as stored and at the model's size


def measure_cost(layers: Sequence[Layer], size: Size = DEFAULT_SIZE) -> Cost:
    """Return what a network of these layers would cost, without building it."""
    shapes = shapes_through(layers, size)
    last = shapes[-1]
    return Cost(
        layers=len(layers),
        classes=last[0] if len(last) == 1 else last[1],
        pixels=prod(size),
        parameters=count_parameters(layers, size),
        activations=count_activations(layers, size),
        patch_values=sum(
            prod(layer.parameter_shapes(before)["weights"][1:]) * prod(after) // layer.filters
            for layer, before, after in zip(layers, shapes, shapes[1:], strict=False)
            if isinstance(layer, Conv)
        ),
        multiplications=count_multiplications(layers, size),
    )


def check_size(
    layers: Sequence[Layer], size: Size = DEFAULT_SIZE, limits: FileLimits = OWN_MODEL
) -> None:
    """Raise TooLarge if a model file may not hold a network of these layers."""
    growth = min(max(prod(size) // prod(DEFAULT_SIZE), 1), limits.max_growth)
    allowed = limits.network._replace(
        activations=growth * limits.network.activations,
        multiplications=growth * limits.network.multiplications,
    )
    if excess := first_excess(compare_costs(layers, size, allowed)):
        raise TooLarge(
            say("The network has {count:,} {what}, and the limit is {most:,}.", **excess)
        )


def check_lab_recipe(recipe: Recipe) -> None:
    """Raise TooLarge if the recipe is more than the lab trains."""
    cost, batch = measure_cost(recipe.layers), recipe.batch_size
    comparisons = [
        *compare_costs(recipe.layers, DEFAULT_SIZE, LAB_NETWORK),
        (say("epochs"), recipe.epochs, LAB_MAX_EPOCHS),
        (say("images a batch"), batch, LAB_MAX_BATCH_SIZE),
        (say("activations a batch"), batch * cost.activations, LAB_MAX_BATCH_ACTIVATIONS),
        (
            say("multiplications a batch"),
            batch * cost.multiplications,
            LAB_MAX_BATCH_MULTIPLICATIONS,
        ),
        (say("values in a batch's patches"), batch * cost.patch_values, LAB_MAX_BATCH_PATCH_VALUES),
    ]
    if excess := first_excess(comparisons):
        raise TooLarge(
            say(
                "The lab trains with at most {most:,} {what}, and this has {count:,}. Make it "
                "smaller, or train it with `digitlab train`.",
                **excess,
            )
        )


def check_explorable(network: Network) -> None:
    """Raise an error if Explore cannot run its experiments on this network."""
    check_classifier(network)
    if excess := first_excess(compare_costs(network.layers, network.size, EXPLORED_NETWORK)):
        raise TooLarge(
            say(
                "Explore takes models with at most {most:,} {what}, and this has {count:,}.",
                **excess,
            )
        )


def check_explainable(network: Network) -> None:
    """Raise TooLarge if it would take too long to find out why this network gave an answer."""
    if excess := first_excess(compare_costs(network.layers, network.size, EXPLAINED_NETWORK)):
        raise TooLarge(
            say(
                "An answer can be explained for models with at most {most:,} {what}, and this has "
                "{count:,}.",
                **excess,
            )
        )


def check_classifier(network: Network) -> None:
    """Raise an error unless the network gives one answer for an image."""
    if network.is_fully_convolutional:
        raise DigitlabError(say("This network scores each place, so an image has no one answer."))


def check_archive(archive: ZipFile, name: str, max_bytes: int) -> None:
    """Raise an error if a zip or an .npz could unpack to more than `max_bytes`."""
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > max_bytes:
        raise TooLarge(
            say("{name} is past the limit of {most} MB, unpacked.", name=name, most=max_bytes // MB)
        )
    # Python unpacks bzip2 and LZMA without a bound, whatever size the entry declares.
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise DigitlabError(
            say("{name} is compressed in an unusual way. Save it as an ordinary zip.", name=name)
        )


Comparison = tuple[str, float, float]  # what is counted, the count, and its limit


def compare_costs(layers: Sequence[Layer], size: Size, allowed: Cost) -> Iterable[Comparison]:
    """Pair each cost of these layers with its name and its limit."""
    names = (
        say("layers"),
        say("classes"),
        say("pixels an image"),
        say("parameters"),
        say("activations an image"),
        say("values in an image's patches"),
        say("multiplications an image"),
    )
    return zip(names, measure_cost(layers, size), allowed, strict=True)


def first_excess(comparisons: Iterable[Comparison]) -> dict[str, Any] | None:
    """Return the first count that is past its limit, as the values for a message."""
    for what, count, limit in comparisons:
        if count > limit:
            return {"what": what, "count": count, "most": limit}
    return None
