"""Connected components of ink. A digit may be one component, several, or a part of one."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from scipy import ndimage

from nn.engine.arrays import Array
from nn.text.errors import TooLarge
from nn.text.messages import say

MAX_SHAPES = 2000
MAX_SHAPES_WITH_SPECKS = 100_000

EIGHT_NEIGHBOURS = np.ones((3, 3), bool)  # Pixels that touch at a corner are connected too.
PEAK_TO_THRESHOLD = 1.55  # A component must reach this many times the threshold somewhere.
MIN_DOT_AREA = 0.3  # in squared stroke widths. A dot that the pen makes has 0.8.
MAX_DOT_SIZE = 3  # in stroke widths. Anything smaller has no shape to be read by.
MAX_BAR_LENGTH = 1.4  # for its size. One straight stroke has about 1, and a slanting one more.
MIN_BAR_SHARE = 0.75  # On a display, a point may touch a bar.
MIN_LEGIBLE_HEIGHT = 7  # in pixels


class Component:
    """A patch of ink, and its place in the picture.

    `ink` is uint8, cropped to the patch and black elsewhere. `x` and `y` are the box's centre, and
    `size` is its longer side.
    """

    def __init__(self, ink: Array, left: int, top: int) -> None:
        self.ink, self.left, self.top = ink, left, top
        self.height, self.width = len(ink), int(ink.shape[1])
        self.right, self.bottom = left + self.width, top + self.height
        self.x, self.y = left + self.width / 2, top + self.height / 2
        self.size = max(ink.shape)
        self.region = np.s_[top : self.bottom, left : self.right]

    @cached_property
    def peak(self) -> int:
        """The strength of the strongest pixel."""
        return int(self.ink.max())

    @cached_property
    def mask(self) -> Array:
        """The ink binarised at half of its peak."""
        return self.ink > self.peak // 2

    @cached_property
    def area(self) -> int:
        """The number of pixels in the mask."""
        return int(np.count_nonzero(self.mask))

    @cached_property
    def stroke_width(self) -> float:
        """The width of the pen, since a stroke's area is its width times half of its perimeter."""
        shared_edges = np.count_nonzero(self.mask[1:] & self.mask[:-1])
        shared_edges += np.count_nonzero(self.mask[:, 1:] & self.mask[:, :-1])
        # A staircase of pixels is longer than the curve that it follows, by 4 / pi on average.
        perimeter = (4 * self.area - 2 * shared_edges) * np.pi / 4
        return float(2 * self.area / perimeter)

    @property
    def stroke_length(self) -> float:
        """The length of all the strokes, pale ones too, as a multiple of `size`."""
        flat = Component(self.ink.clip(0, 1), 0, 0)
        return flat.area / flat.stroke_width / self.size

    @property
    def is_legible(self) -> bool:
        """Whether the component is tall enough to be a character, rather than a dot or a dash."""
        return self.height > max(MAX_DOT_SIZE * self.stroke_width, MIN_LEGIBLE_HEIGHT)

    @property
    def is_dot(self) -> bool:
        """Whether the component is no more than a touch of the pen."""
        return self.size < MAX_DOT_SIZE * self.stroke_width

    def is_paler_than(self, other: "Component") -> bool:
        """Return whether this is so much paler that the same pen cannot have made both."""
        return self.peak < other.peak / 2

    def gap_to(self, other: "Component") -> int:
        """Return the distance between the two boxes, across or down. An overlap is negative."""
        across = max(self.left, other.left) - min(self.right, other.right)
        down = max(self.top, other.top) - min(self.bottom, other.bottom)
        return max(across, down)


def crop_to_ink(ink: Array, left: int = 0, top: int = 0) -> Component | None:
    """Return all of the ink as one component without blank margins, or None if there is none."""
    rows, columns = ink.max(axis=1).nonzero()[0], ink.max(axis=0).nonzero()[0]
    if not len(rows):
        return None
    ink = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return Component(ink, left + int(columns[0]), top + int(rows[0]))


def merge(parts: Sequence[Component]) -> Component:
    """Return one component that holds the ink of all the parts."""
    if len(parts) == 1:
        return parts[0]
    left, top = min(part.left for part in parts), min(part.top for part in parts)
    right, bottom = max(part.right for part in parts), max(part.bottom for part in parts)
    ink = np.zeros((bottom - top, right - left), np.uint8)
    for part in parts:
        region = ink[part.top - top : part.bottom - top, part.left - left : part.right - left]
        np.maximum(region, part.ink, out=region)
    return Component(ink, left, top)


def find_components(strength: Array, threshold: int) -> list[Component]:
    """Binarise the ink at `threshold`, and return its connected components without the specks."""
    is_ink = strength > threshold
    labels, count = ndimage.label(is_ink, EIGHT_NEIGHBOURS)
    if count == 1:
        only = crop_to_ink(strength * is_ink)
        return [only] if only and only.size > 2 else []
    if count > MAX_SHAPES_WITH_SPECKS:
        raise too_many_shapes()

    # Hysteresis: faint pixels count only where they are connected to strong ones.
    strong = np.flatnonzero(np.bincount(labels[strength > int(PEAK_TO_THRESHOLD * threshold)]))
    all_boxes = ndimage.find_objects(labels)
    boxes = {label: all_boxes[label - 1] for label in strong.tolist()}
    # Nested outlines have few pixels, but their boxes add up to many times the picture.
    if sum(labels[box].size for box in boxes.values()) > 8 * labels.size + 10**6:
        raise too_many_shapes()
    components = remove_specks(
        [
            Component(strength[box] * (labels[box] == label), box[1].start, box[0].start)
            for label, box in boxes.items()
        ]
    )
    if len(components) > MAX_SHAPES:
        raise too_many_shapes()
    return components


def remove_specks(components: list[Component]) -> list[Component]:
    """Leave out the components that are too small or too pale for the pen to have made them."""
    if all(component.size <= 2 for component in components):
        return []
    min_area = max(MIN_DOT_AREA * pen_width(components) ** 2, 2)
    darkest = max(components, key=lambda component: component.peak)
    return [  # Pale writing is still writing, but a pale dot is dirt.
        each
        for each in components
        if each.ink.size >= min_area
        and (each.is_legible or (each.area >= min_area and not each.is_paler_than(darkest)))
    ]


def join_segments(components: list[Component]) -> list[Component]:
    """Join the bars of a seven-segment display that nearly touch. Other writing is left alone."""
    bars = sum(each.stroke_length < MAX_BAR_LENGTH for each in components)
    if bars < MIN_BAR_SHARE * len(components):
        return components
    whole = merge(components)
    grown = ndimage.maximum_filter(whole.ink, round(pen_width(components) * 0.6) + 1)
    labels, _ = ndimage.label(grown, EIGHT_NEIGHBOURS)
    groups = defaultdict(list)
    for each in components:
        x = each.left - whole.left + each.ink[0].argmax()
        groups[labels[each.top - whole.top, x]].append(each)
    return list(map(merge, groups.values()))


def pen_width(components: Sequence[Component]) -> float:
    """Return the thinnest stroke width among the large components, so that blots do not count."""
    largest = sorted(components, key=lambda component: component.size)[-9:]
    return min(each.stroke_width for each in largest if each.size >= largest[-1].size / 4)


def text_height(components: Sequence[Component]) -> float:
    """Return the height of a typical digit: a median in which tall components weigh more."""
    heights = sorted(component.height for component in components)
    weights = list(accumulate(height**1.5 for height in heights))
    return heights[bisect_left(weights, weights[-1] / 2)]


def too_many_shapes() -> TooLarge:
    """Return the error for a picture that would take too long to read."""
    return TooLarge(
        say(
            "The image has more than {most:,} separate shapes. Crop it to the digits.",
            most=MAX_SHAPES,
        )
    )
