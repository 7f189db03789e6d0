"""Taking out long straight lines, and leaving the strokes that cross them."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from nn.engine.arrays import Array

WOBBLE = 1 / 9  # of its length: how far a rule may stray, as in a photo taken askew
FADING = 24  # of 255: a rule is followed where it fades this far below the floor
REACH = 1.6  # A rule is followed this many lengths from where it is plain, out to its bent ends.
BOLDER = 1.4  # A stroke this many times as strong as the rule that it crosses is left whole.
FRINGE = 5  # pixels across a rule's soft edges


def without_rules(strength: Array, floor: int, across: float, down: float) -> Array:
    """The ink less its level and upright lines of at least these lengths."""
    level, upright = rule_strength(strength, across, 1), rule_strength(strength, down, 0)
    on_level, on_upright = level > floor - FADING, upright > floor - FADING
    if not (on_either := on_level | on_upright).any():
        return strength
    is_bolder = strength > np.float32(BOLDER) * np.maximum(level, upright) + floor
    rest = strength * (is_bolder | ~on_either)
    for axis, on_rule in enumerate((on_level, on_upright)):
        # Mend the strokes that went through: they have ink on both sides.
        edges = int(np.count_nonzero(np.diff(on_rule, axis=axis)))
        gap = 4 * int(np.count_nonzero(on_rule)) / max(edges, 1)  # twice the rules' thickness
        reach = sliding(np.maximum, rest, 3, 1 - axis)
        bridged = sliding(np.minimum, sliding(np.maximum, reach, gap, axis), gap, axis)
        rest = np.maximum(rest, np.minimum(bridged, strength) * on_rule)
    # What lies wholly along the rules is a bold spot of theirs, or a crossing.
    patches, count = ndimage.label(rest > floor - FADING)
    is_writing = np.bincount(patches[~on_either & (rest > floor)], minlength=count + 1) > FRINGE
    return rest * (is_writing[patches] | ~on_either)


def rule_strength(strength: Array, length: float, axis: int) -> Array:
    """For each pixel, the strength of the rule along this axis that it lies on."""

    def bars(length: float, wobble: float) -> Array:
        """Thicken the ink, and keep only what a straight bar of this length fits into."""
        thick = sliding(np.maximum, strength, wobble, 1 - axis)
        return sliding(np.maximum, sliding(np.minimum, thick, length, axis), REACH * length, axis)

    # The long bars show roughly where the rules are, and the short ones exactly.
    return np.minimum(bars(length, max(WOBBLE * length, FRINGE)), bars(max(length / 5, 15), FRINGE))


def sliding(pick: Callable[..., Array], image: Array, size: float, axis: int) -> Array:
    """The maximum or minimum in a window. Doubling its size is ten times quicker than scipy."""
    half, covered = int(size) // 2, 1
    image = np.pad(image, [(half, half) if each == axis else (0, 0) for each in (0, 1)])
    image = image.swapaxes(0, axis)
    while step := min(covered, 2 * half + 1 - covered):
        image, covered = pick(image[:-step], image[step:]), covered + step
    return image.swapaxes(0, axis)
