"""Reading images: the one path that the page, the API and the command line all take."""

from collections.abc import Sequence
from functools import cache
from os import PathLike
from time import perf_counter

import numpy as np

from nn.engine.arrays import Array
from nn.model.digits import SEVERAL
from nn.model.network import Network
from nn.pictures.decode import Picture, Source, decode
from nn.reading.ink import find_ink
from nn.reading.layout import as_lines
from nn.reading.naming import named, renamed
from nn.reading.result import Character, Reading
from nn.reading.single import one_shape, read_whole
from nn.speed.threads import default_threads, thread_pool
from nn.store.registry import DEFAULT, open_model
from nn.text.errors import DigitlabError

Model = str | PathLike[str] | Network

NARROW = 0.6  # of its height. One piece no wider than this has no room for two digits.
WORTH_THREADS = 0.025  # seconds an image. With less, they mostly wait for the interpreter lock.


def read(source: Source, model: Model = DEFAULT) -> Reading:
    """Read the numbers in an image: a path, a file's bytes, a PIL image or an array.

    `model` is a name, a path or a Network. Bad input raises DigitlabError.
    """
    network = model if isinstance(model, Network) else open_model(model)
    picture = decode(source)
    return read_picture(picture, network).with_picture(picture)


def read_picture(picture: Picture, network: Network) -> Reading:
    if network.whole_pictures:
        return read_whole(picture, network)
    ink = find_ink(picture)
    if not ink or not (pieces := ink.pieces()):
        return Reading([])
    shape, default = one_shape(pieces), open_model(DEFAULT)

    @cache
    def whole() -> Character:  # Most numbers are plainly lines, and never need it.
        return named([shape], ink, network)[0]

    def glance() -> Array:
        """Where the characters are does not depend on the model, unless it was taught to say so."""
        return whole().outputs if network.outputs > SEVERAL else default.predict(whole().image)[0]

    is_narrow = len(pieces) == 1 and shape.width < NARROW * shape.height
    if is_narrow or not network.reads_digits:
        return Reading.of(whole())
    if (reading := as_lines(ink, pieces, shape, cache(glance))) is None:
        return Reading.of(whole())
    is_default = network is default or np.array_equal(network.vector, default.vector)
    return reading if is_default and len(reading.digits) > 1 else renamed(reading, network)


def read_many(sources: Sequence[Source], model: Model = DEFAULT) -> list[Reading | DigitlabError]:
    """Read several images, and large ones on every core. A bad one gives its error in place."""
    network = model if isinstance(model, Network) else open_model(model)

    def attempt(source: Source) -> Reading | DigitlabError:
        try:
            return read(source, network)
        except DigitlabError as error:
            return type(error)(str(error))  # A copy, with no frames to keep the picture alive.

    results: list[Reading | DigitlabError] = []
    with thread_pool(default_threads()) as pool:
        for source in sources:
            start = perf_counter()
            results.append(attempt(source))
            if perf_counter() - start > WORTH_THREADS:
                break
        return [*results, *pool.map(attempt, sources[len(results) :])]
