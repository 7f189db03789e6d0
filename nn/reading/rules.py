"""Taking out long straight lines, and leaving the strokes that cross them."""

import numpy as np
from PIL import Image, ImageFilter

from nn.engine.arrays import Array
from nn.pictures.components import Components
from nn.pictures.morphology import sliding

WOBBLE = 1 / 9  # of its length: how far a rule may stray, as in a photo taken askew
REACH = 1.6  # A rule is followed this many lengths from where it is plain, out to its bent ends.
FADING = 24  # of 255: and where it fades this far below the floor
HEAVIER = 1.5  # Where there is this many times a rule's ink, a stroke lies on it or crosses it.
FRINGE = 5  # pixels across a rule's soft edges


def without_rules(strength: Array, floor: int, length: float, upright: bool = True) -> Array:
    """The ink less its level lines, and perhaps its upright ones, of at least this length."""
    rule, is_bare = np.zeros_like(strength), np.zeros(strength.shape, bool)
    for axis in (0, 1) if upright else (1,):
        # The long bars show roughly where the rules are, and the short ones exactly.
        if (long := bars(strength, length, axis)).max() > floor - FADING:
            found = np.minimum(long, bars(strength, length / 5, axis))
            blur = ImageFilter.BoxBlur((FRINGE - 1, 0) if axis == 0 else (0, FRINGE - 1))
            weight = np.asarray(Image.fromarray(strength).filter(blur))
            is_light = (weight - np.float32(floor / 2)) / HEAVIER < bars(weight, length, axis)
            is_bare |= (found > floor - FADING) & is_light
            rule = np.maximum(rule, found)
    if not is_bare.any():
        return strength
    # What is left on the rules, and nowhere twice as bold, is a blot of theirs or a crossing.
    rest = strength * ~is_bare
    patches = Components(rest > floor - FADING, corners=False)
    is_own = rest // 2 > np.minimum(rule, 127) + floor // 2
    is_writing = np.bincount(patches.labels[is_own], minlength=patches.count + 1) > FRINGE
    return rest * (is_writing[patches.labels] | (rule <= floor - FADING))


def bars(strength: Array, length: float, axis: int) -> Array:
    """The strength of the straight bar near each pixel: thicken the ink, and see where one fits."""
    wobble = max(WOBBLE * length, FRINGE)
    fits = sliding(
        np.minimum, sliding(np.maximum, strength, wobble, 1 - axis), max(length, 15), axis
    )
    return sliding(
        np.maximum, sliding(np.maximum, fits, REACH * length, axis), wobble - 3, 1 - axis
    )
