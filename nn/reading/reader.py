"""Reading images: the one path that the page, the API and the command line all take."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from math import ceil
from os import PathLike

from nn.engine import parallel
from nn.engine.network import Network
from nn.errors import DigitlabError
from nn.reading.decode import Source, decode
from nn.reading.ink import find_ink
from nn.reading.interpret import reading_of
from nn.reading.result import Reading
from nn.reading.scoring import Asking, answer_all
from nn.store.registry import DEFAULT, open_model

Model = str | PathLike[str] | Network
PIXELS_AT_ONCE = 8_000_000  # of ink, held in memory while its images wait for the network


def read(source: Source, model: Model = DEFAULT) -> Reading:
    """Read the digits in an image: a path, a file's bytes, a PIL image or an array.

    `model` is a name, a path or a Network. Bad input raises DigitlabError.
    """
    (result,) = read_many([source], model)
    if isinstance(result, DigitlabError):
        raise result
    return result


def read_many(sources: Sequence[Source], model: Model = DEFAULT) -> list[Reading | DigitlabError]:
    """Read several images, through the network together. A bad one gives its error in place."""
    network = model if isinstance(model, Network) else open_model(model)
    if len(sources) < 2:
        return read_together(network, sources)
    threads = parallel.default_threads()
    size = ceil(len(sources) / threads)
    shares = [sources[start : start + size] for start in range(0, len(sources), size)]
    with parallel.thread_pool(threads) as pool:
        return list(chain(*parallel.map_on_threads(pool, partial(read_together, network), shares)))


def read_together(network: Network, sources: Sequence[Source]) -> list[Reading | DigitlabError]:
    results: list[Reading | DigitlabError] = []
    waiting: list[Asking[Reading]] = []
    pixels = 0
    for source in sources:
        try:
            ink = find_ink(decode(source))
            waiting.append(reading_of(ink))
            pixels += ink.strength.size if ink else 0
        except DigitlabError as error:
            waiting.append(failing(type(error)(str(error))))  # A copy, with no frames to keep.
        if pixels > PIXELS_AT_ONCE:
            results += answer_all(network, waiting)
            waiting, pixels = [], 0
    return results + answer_all(network, waiting)


def failing(error: DigitlabError) -> Asking[Reading]:
    yield from ()
    raise error
