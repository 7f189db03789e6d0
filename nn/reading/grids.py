"""Finding the ruled grids in a picture.

A ridge filter finds thin lines. Each connected web of them is dewarped until its lines are straight
and level. Its rules are then the peaks of two projection profiles, however faint or broken.
"""

from collections.abc import Iterator
from math import atan2, degrees, sqrt

import numpy as np
from numpy.polynomial.polynomial import polyvander, polyvander2d
from PIL import Image, ImageOps
from scipy import ndimage

from nn.engine.arrays import Array
from nn.reading.morphology import closing, dilation, opening
from nn.reading.photo import is_light_on_dark

GRID_PIXELS = 700_000  # Rules are looked for at this size, and the lengths below are in it.
MAX_RULE_WIDTH = 9
MIN_SEGMENT_LENGTH = 21  # Most strokes of writing are straight for less than this.
TOLERANCE = 5  # A rule keeps within a band this wide, once it is dewarped.

MIN_RIDGE = 0.015  # A rule absorbs at least this fraction of the paper's light.
NOISE_FACTOR = 2.5  # It is also this many times as strong as the median ridge, which is grain.
MIN_COVERAGE = 0.42  # of its length. The rest may be broken, or lie in merged cells.
MIN_MEAN_COVERAGE = 0.68  # In print or in a pattern, lines cross by chance and cover less.
MIN_CELL = 0.5  # of a typical cell's shorter side. Less is a double rule, or rules drawn too long.
WARP_DEGREES = (4, 4)  # of the polynomial that describes the rules: along them, and across them

MAX_WEBS = 12  # Only this many of the largest webs of lines are examined.
MAX_SQUARES = 16  # A grid of more equal squares a side is squared paper.


def find_grids(image: Image.Image) -> list[Array]:
    """Return each grid as the x and y of its rules' crossings: (rows + 1, columns + 1, 2)."""
    scale = min(sqrt(GRID_PIXELS / (image.width * image.height)), 1)
    size = max(round(scale * image.width), 1), max(round(scale * image.height), 1)
    if min(size) < 2 * MIN_SEGMENT_LENGTH:
        return []
    small = image.convert("L").resize(size, Image.Resampling.HAMMING)
    small = ImageOps.invert(small) if is_light_on_dark(small) else small
    skew = estimate_angle(small)
    level = small.rotate(skew, Image.Resampling.BILINEAR, expand=True, fillcolor=255)
    grey = np.asarray(level, np.float32)
    across, down = find_ridges(grey), find_ridges(grey.T).T

    cos, sin = np.cos(np.radians(skew)), np.sin(np.radians(skew))
    to_image = np.array([[cos, sin], [-sin, cos]]) * np.divide(image.size, size)
    grids: list[Array] = []
    for pixels in dewarp_webs(across, down):
        grid = find_crossings(across, down, pixels)
        if grid is not None and not any(overlap(grid, other) for other in grids):
            grids.append(grid)  # A frame's web would find the table inside it a second time.
    centre, image_centre = np.divide(level.size, 2) - 0.5, np.divide(image.size, 2)
    return [(grid - centre) @ to_image + image_centre for grid in grids]


def overlap(grid: Array, other: Array) -> bool:
    """Return whether the centre of either grid lies within the other."""
    distance = np.abs(grid.mean(axis=(0, 1)) - other.mean(axis=(0, 1)))
    return any((distance < np.ptp(each, axis=(0, 1)) / 2).all() for each in (grid, other))


def estimate_angle(grey: Image.Image) -> int:
    """Return the angle of most edges, to the nearest 5 degrees. Dewarping does the rest.

    Raising a gradient to the fourth power, as a complex number, makes edges at right angles agree.
    """
    dy, dx = np.gradient(ndimage.gaussian_filter(np.asarray(grey.reduce(2), np.float32), 1))
    gradient = dx + 1j * dy
    total = (np.square(gradient * gradient) / (dx * dx + dy * dy + 1) ** 1.5).sum()
    return 5 * round(degrees(atan2(total.imag, total.real)) / 4 / 5)


def find_ridges(grey: Array) -> Array:
    """Return a mask of the centres of thin, dark, level lines, by a black top-hat transform."""
    smooth = ndimage.uniform_filter1d(grey, 7, axis=1)
    smooth = ndimage.correlate1d(smooth, [0.25, 0.5, 0.25], axis=0)
    paper = closing(smooth, (MAX_RULE_WIDTH, 1))
    ridges = paper - smooth
    is_crest = ridges >= np.maximum(np.roll(ridges, 1, axis=0), np.roll(ridges, -1, axis=0))
    noise = NOISE_FACTOR * np.quantile(ridges[::7, ::7], 0.7)
    return is_crest & (ridges > np.maximum(MIN_RIDGE * paper, noise))


def find_segments(ridges: Array) -> Array:
    """Return a mask of the ridges that run on for long enough to be parts of rules."""
    return opening(dilation(ridges, (TOLERANCE, 1)), (1, MIN_SEGMENT_LENGTH))


def dewarp_webs(across: Array, down: Array) -> Iterator[Array]:
    """Yield each web of crossing lines as a straightened array of flat indices into the picture."""
    horizontal, vertical = find_segments(across), find_segments(down.T).T
    webs, count = ndimage.label(dilation(horizontal | vertical, (TOLERANCE, TOLERANCE)))
    crossings = np.bincount(webs[horizontal & vertical], minlength=count + 1)
    boxes, indices = ndimage.find_objects(webs), np.arange(webs.size).reshape(webs.shape)
    segments = ndimage.label(horizontal)[0] * across, ndimage.label(vertical)[0] * down
    for web in np.argsort(-crossings)[:MAX_WEBS]:
        if crossings[web] < 3 * TOLERANCE**2:  # Too few lines cross in it.
            return
        pixels = indices[boxes[web - 1]]
        for labels in segments:
            rows = fit_warp(labels.take(pixels) * (webs.take(pixels) == web))
            pixels = np.take_along_axis(pixels, rows, axis=0).T
        yield pixels


def fit_warp(segments: Array) -> Array:
    """Return, for each pixel, the row to take it from so that the labelled segments become level.

    A segment at level v is modelled as y = v + p(x, v). One polynomial p serves all segments, and
    it covers skew, perspective and bent paper alike. It is fitted by reweighted least squares, so
    that strokes of writing count for little.
    """
    height, width = segments.shape
    rows, columns = (each[::3] for each in segments.nonzero())
    _, segment = np.unique(segments[rows, columns], return_inverse=True)
    x, y = 2 * columns / width - 1, 2 * rows / height - 1
    weights, shift = np.ones(len(y)), np.zeros(len(y))

    def segment_mean(values: Array) -> Array:
        return (np.bincount(segment, weights * values) / np.bincount(segment, weights))[segment]

    for _ in range(5):
        terms = x[:, None] * polyvander2d(x, segment_mean(y - shift), WARP_DEGREES)
        centred = terms - np.transpose([segment_mean(term) for term in terms.T])
        weighted = centred.T * weights
        penalty = 0.01 * np.eye(len(weighted))  # This keeps p small where there are no segments.
        coefficients = np.linalg.solve(weighted @ centred + penalty, weighted @ y)
        shift = terms @ coefficients
        errors = (y - shift - segment_mean(y - shift)) * height / 2
        weights = 1 / (1 + errors**2)

    x, v = 2 * np.arange(width) / width - 1, 2 * np.arange(height) / height - 1
    along, across = x[:, None] * polyvander(x, WARP_DEGREES[0]), polyvander(v, WARP_DEGREES[1])
    shifts = across @ coefficients.reshape(along.shape[1], -1).T @ along.T * height / 2
    return np.rint(np.arange(height)[:, None] + shifts).clip(0, height - 1).astype(np.intp)


def find_crossings(across: Array, down: Array, pixels: Array) -> Array | None:
    """Return the crossings of the rules in a dewarped web, or None if it is not a table."""
    ridges = across.take(pixels), down.take(pixels).T  # In both, the rules run along the rows.
    masks = list(map(find_segments, ridges))
    rules = [profile_peaks(each, mask) for each, mask in zip(ridges, masks, strict=True)]
    while min(map(len, rules)) > 2:
        scores = [score_rules(masks, rules, axis) for axis in (0, 1)]
        axis = int(scores[1].min() < scores[0].min())
        if scores[axis].min() >= MIN_COVERAGE:
            break
        rules[axis] = np.delete(rules[axis], scores[axis].argmin())
    if min(map(len, rules)) < 3 or min(map(np.mean, scores)) < MIN_MEAN_COVERAGE:
        return None

    # Where the rules run on past the last crossing, the outer cells have no border.
    overhangs = [measure_overhangs(masks[1 - i][rules[1 - i]], rules[i]) for i in (0, 1)]
    if is_squared_paper(rules, np.concatenate(overhangs)):
        return None
    room = min_cell_side(rules)
    for axis, (before, after) in enumerate(overhangs):
        first = [rules[axis][0] - before] if before > room else []
        last = [rules[axis][-1] + after] if after > room else []
        rules[axis] = np.array([*first, *rules[axis], *last])
    crossings = pixels.take(rules[0], axis=0, mode="clip").take(rules[1], axis=1, mode="clip")
    y, x = np.divmod(crossings, across.shape[1])
    return np.dstack([x, y])


def profile_peaks(ridges: Array, mask: Array) -> Array:
    """Return the rows that may be rules: the peaks of the projection profile."""
    profile = ndimage.gaussian_filter1d(ridges.mean(axis=1), 1)
    is_peak = profile == dilation(profile, (MAX_RULE_WIDTH + 2,))
    return np.flatnonzero(is_peak & (mask.mean(axis=1) > MIN_COVERAGE / 2))


def measure_sides(mask: Array, rules: Array, crossings: Array) -> Array:
    """Return how much of each rule is drawn between each crossing and the next."""
    return np.add.reduceat(mask[rules], crossings, axis=1)[:, :-1] / np.diff(crossings)


def score_rules(masks: list[Array], rules: list[Array], axis: int) -> Array:
    """Return how well each candidate along one axis is borne out, from 0 to 1."""
    own, others = rules[axis], rules[1 - axis]
    # A rule covers a cell's side wholly, or not at all. Strokes of writing cover a part of it.
    scores = np.square(measure_sides(masks[axis], own, others)).mean(axis=1)

    # A gap that the other rules do not bridge ends the table. Its shorter side is a frame, or
    # another grid.
    reached = measure_sides(masks[1 - axis], others, own)
    for gap in np.flatnonzero(np.maximum(reached.mean(0), reached[[0, -1]].min(0)) < MIN_COVERAGE):
        end = 0 if own[gap] - own[0] < own[-1] - own[gap + 1] else -1
        scores[end] = min(scores[end], reached[:, gap].mean())

    # Of a double rule, the weaker line goes.
    for index in np.flatnonzero(np.diff(own) < min_cell_side(rules)):
        weaker = index + scores[index : index + 2].argmin()
        scores[weaker] = min(scores[weaker], 0.99 * MIN_COVERAGE)
    return scores


def min_cell_side(rules: list[Array]) -> float:
    """Return how many pixels a row or a column needs, to count as one."""
    return MIN_CELL * min(float(np.median(np.diff(each))) for each in rules)


def measure_overhangs(lines: Array, crossings: Array) -> list[int]:
    """Return how far most of the lines go on before their first crossing, and after their last."""
    is_ruled = lines.mean(axis=0) > MIN_COVERAGE
    ends = is_ruled[: crossings[0]][::-1], is_ruled[crossings[-1] + 1 :]
    return [int(np.cumprod(end).sum()) for end in ends]


def is_squared_paper(rules: list[Array], overhangs: Array) -> bool:
    """Return whether a grid is of equal squares that have no border, or are very many."""
    gaps = np.concatenate([np.diff(each) for each in rules])
    is_square = np.abs(np.log(gaps / np.median(gaps))) < 0.3
    if np.count_nonzero(overhangs > MAX_RULE_WIDTH) >= 3:
        return bool(is_square.mean() > 0.8)
    return bool(is_square.all()) and max(map(len, rules)) > MAX_SQUARES + 1
