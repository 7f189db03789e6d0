"""Preparing and reading images that are known to hold one shape, as those of a dataset do."""

import numpy as np
from PIL import ImageOps

from nn.engine.arrays import Array, Size
from nn.model.digits import SIDE
from nn.model.network import Network
from nn.pictures.decode import Picture, Source, decode
from nn.reading.classify import classify_images
from nn.reading.components import Component, crop_to_ink, merge
from nn.reading.ink import find_ink
from nn.reading.prepare import prepare
from nn.reading.result import Reading
from nn.text.errors import DigitlabError
from nn.text.messages import say

# A component this small and this far from the rest, for the main one's size, is a slip of the pen.
MAX_STRAY_SIZE, MIN_STRAY_DISTANCE = 0.22, 0.1


def as_input(source: Source, size: Size = (SIDE, SIDE)) -> Array:
    """Return an image as a network's input, prepared just as `read` prepares a lone digit."""
    ink = find_ink(decode(source))
    if not (components := ink.components() if ink else []):
        raise DigitlabError(say("The image is blank."))
    return prepare(merge_into_shape(components), size)


def merge_into_shape(components: list[Component]) -> Component:
    """Merge the components into one shape, leaving out stray dots and smudges."""
    if len(components) == 1:
        return components[0]
    main = max(components, key=lambda component: component.ink.sum())
    strokes = [each for each in components if not each.is_paler_than(main)]
    body = merge([each for each in strokes if each.size > MAX_STRAY_SIZE * main.size])
    return merge([each for each in strokes if each.gap_to(body) < MIN_STRAY_DISTANCE * main.size])


def resize_whole_picture(picture: Picture, size: Size) -> Array:
    """Return the whole picture in grey at this size, for a model of things that are not drawn."""
    return np.asarray(ImageOps.pad(picture.image.convert("L"), size[::-1]))


def read_whole(picture: Picture, network: Network) -> Reading:
    """Classify the whole picture, without looking for ink in it."""
    image, box = resize_whole_picture(picture, network.size), (0, 0, *picture.size)
    return Reading.of(*classify_images(image[None], [Component(image, 0, 0)], [box], network))


def read_prepared(images: Array, network: Network) -> list[Reading]:
    """Classify images that already are a network's inputs, such as those of a test set."""
    inks = list(map(crop_to_ink, images))
    shapes = [ink or Component(image, 0, 0) for ink, image in zip(inks, images, strict=True)]
    boxes = [(each.left, each.top, each.width, each.height) for each in shapes]
    answers = zip(classify_images(images, shapes, boxes, network), inks, strict=True)
    return [Reading.of(answer) if ink else Reading([]) for answer, ink in answers]
