"""Reading an image from start to end. The page, the API and the command line all come here.

A drawing is read as it stands. A page may also hold tables, and may be sideways or upside down.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from time import perf_counter
from typing import TypeVar

import numpy as np

from nn.model.network import Network
from nn.pictures.decode import Picture, Source, decode
from nn.reading.classify import classify_images
from nn.reading.ink import find_ink
from nn.reading.page import read_page
from nn.reading.prepare import prepare
from nn.reading.result import Reading
from nn.reading.single import read_whole
from nn.reading.text import OneShape, read_shape
from nn.speed.threads import default_threads, thread_pool
from nn.store.limits import check_classifier
from nn.store.registry import DEFAULT, open_model
from nn.text.errors import DigitlabError

Model = str | PathLike[str] | Network
Result = TypeVar("Result")

# On quicker images, threads would mostly wait for Python's interpreter lock.
MIN_SECONDS_FOR_THREADS = 0.025


def read(source: Source, model: Model = DEFAULT) -> Reading:
    """Read the numbers in an image: a path, a file's bytes, a PIL image or an array.

    `model` is a name, a path or a Network. Bad input raises DigitlabError.
    """
    network = model if isinstance(model, Network) else open_model(model)
    picture = decode(source)
    return replace(read_picture(picture, network), picture=picture.thumbnail())


def read_many(sources: Sequence[Source], model: Model = DEFAULT) -> list[Reading | DigitlabError]:
    """Read several images, using every core if they are large. A bad image gives its error."""
    network = model if isinstance(model, Network) else open_model(model)
    with thread_pool(default_threads()) as pool:
        return read_batch(sources, network, pool)


def read_batch(
    sources: Sequence[Source], network: Network, pool: Executor | None = None
) -> list[Reading | DigitlabError]:
    """Read several images. The drawings among them go through the network together.

    Once an image has been slow to read, the rest are shared among the threads of `pool`.
    """

    def start(source: Source) -> tuple[Reading | OneShape, Picture]:
        picture = decode(source)
        return read_unless_drawing(picture, network), picture.thumbnail()

    def finish(found: Reading | OneShape, thumbnail: Picture) -> Reading:
        reading = read_shape(found) if isinstance(found, OneShape) else found
        return replace(reading, picture=thumbnail)

    started = []
    for source in sources:
        before = perf_counter()
        started.append(result_or_error(start, source))
        if pool and perf_counter() - before > MIN_SECONDS_FOR_THREADS:
            started += pool.map(partial(result_or_error, start), sources[len(started) :])
            break
    found = (each[0] for each in started if isinstance(each, tuple))
    classify_together([each for each in found if isinstance(each, OneShape)], network)
    return [result_or_error(finish, *each) if isinstance(each, tuple) else each for each in started]


def result_or_error(function: Callable[..., Result], *args: object) -> Result | DigitlabError:
    """Return `function(*args)`, or the error with which it refuses its input."""
    try:
        return function(*args)
    except DigitlabError as error:
        return type(error)(str(error))  # The original's traceback would keep the picture alive.


def classify_together(drawings: list[OneShape], network: Network) -> None:
    """Give each drawing the model's answer. In a batch, an image takes a fraction of the time."""
    shapes = [each.shape for each in drawings]
    images = np.array([prepare(shape, network.size) for shape in shapes])
    boxes = [each.ink.box(each.shape) for each in drawings]
    with suppress(DigitlabError):  # Each is then classified alone, and gives its own error.
        answers = classify_images(images, shapes, boxes, network) if drawings else []
        for drawing, answer in zip(drawings, answers, strict=True):
            drawing.character = answer


def read_picture(picture: Picture, network: Network, original: Network | None = None) -> Reading:
    """Read a decoded picture.

    If `network` is a copy with some neurons switched off, pass the model itself as `original`.
    The copy then votes with the line network if the model would, so nothing else changes.
    """
    found = read_unless_drawing(picture, network, original)
    return read_shape(found, original) if isinstance(found, OneShape) else found


def read_unless_drawing(
    picture: Picture, network: Network, original: Network | None = None
) -> Reading | OneShape:
    """Read a picture. A simple drawing is returned unread, so that it can join a batch."""
    check_classifier(network)
    if network.whole_pictures:
        return read_whole(picture, network)
    if not (ink := find_ink(picture)) or not (components := ink.components()):
        return Reading([])
    if network.reads_digits and (page := read_page(picture, ink, components, network, original)):
        return page
    whole = OneShape(ink, components, network)
    return whole if ink.is_drawing else read_shape(whole, original)
