"""Reading the cells of the grids that grids.py finds, and the writing around them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain, groupby

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from nn.engine.arrays import Array
from nn.pictures.decode import Picture
from nn.reading.cells import read_cells
from nn.reading.components import Component, merge
from nn.reading.grids import has_light_lines
from nn.reading.ink import Box, Ink
from nn.reading.line_network import STRIP_HEIGHT, UNKNOWN
from nn.reading.result import Cell, Character, Number, Reading, Table
from nn.reading.rotation import (
    choose_rotation,
    reads_better,
    reads_well,
    turn_back,
    turn_box,
    turn_ink,
)
from nn.reading.text import read_upright
from nn.store.registry import open_model
from nn.text.errors import TooLarge
from nn.text.messages import say

Line = list[Reading]  # a table's row of cells, or one line of the writing around it
Reviser = Callable[[Reading], Reading]  # turns the default model's reading into the chosen one's

MAX_CELLS = 2000
MAX_CELL_HEIGHT = 96  # in pixels. A taller cell is scaled down.
# To find which way is up, this many cells are read at each turn. At most this many of a grid's
# cells then confirm it.
SAMPLE_CELLS, MAX_TRIAL_CELLS = 20, 100
MIN_WORD_SHARE = 0.6  # A row or a column with more words among its filled cells is a heading.
WORD_CONFIDENCE = 0.5  # Words, and what looks like a number among them, are no surer than this.


def read_tables(
    picture: Picture, grids: list[Array], ink: Ink, components: list[Component], revise: Reviser
) -> Reading:
    """Read a page with these grids in it."""
    if sum(len(quadrilaterals(grid)) for grid in grids) > MAX_CELLS:
        raise TooLarge(
            say("The image has more than {most:,} cells. Crop it to fewer.", most=MAX_CELLS)
        )
    grey = picture.image.convert("L")
    grey = ImageOps.invert(grey) if has_light_lines(grey) else grey
    scale = np.divide(picture.size, grey.size)
    rotation, cells = read_right_way_up(grey, grids, scale)

    def top_of(box: Box) -> int:
        return turn_box(box, picture.size, rotation)[1]

    blocks: list[tuple[int, list[Line], list[Table]]] = []
    for grid, readings in zip(grids, cells, strict=True):
        rows, table = make_table(turn_grid(grid, rotation) * scale, list(map(revise, readings)))
        blocks.append((top_of(table.box), rows, [table]))
    around = revise(read_around([grid * scale for grid in grids], ink, components, rotation))
    for line, runs in groupby(around.numbers, lambda run: run.line):
        part = Reading([replace(run, line=0) for run in runs], around.strips[line : line + 1])
        blocks.append((top_of(part.runs[0].box), [[part]], []))

    blocks.sort(key=lambda block: block[0])
    page = join_lines([line for _, lines, _ in blocks for line in lines])
    return replace(page, rotation=rotation, tables=[t for *_, tables in blocks for t in tables])


def quadrilaterals(grid: Array) -> Array:
    """Return each cell's corners, row by row: top left, bottom left, bottom right and top right."""
    corners = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack(corners, axis=2).reshape(-1, 4, 2)


def crop_cell(grey: Image.Image, corners: Array) -> Image.Image:
    """Return the cell between four corners as an upright rectangle."""
    width, height = np.hypot(*(corners[3] - corners[0])), np.hypot(*(corners[1] - corners[0]))
    size = max(round(width), 1), max(round(height), 1)
    quad = corners.ravel().tolist()
    crop = grey.transform(size, Image.Transform.QUAD, quad, Image.Resampling.BILINEAR)
    return crop.reduce(1 + crop.height // MAX_CELL_HEIGHT)


def bounding_box(points: Array) -> Box:
    """Return the smallest box around some points."""
    points = points.reshape(-1, 2).clip(0)
    (left, top), (right, bottom) = np.rint([points.min(axis=0), points.max(axis=0)]).tolist()
    return int(left), int(top), int(right - left), int(bottom - top)


def turn_grid(grid: Array, rotation: int) -> Array:
    """Return a grid's crossings in the order in which they lie once the page is turned."""
    return np.rot90(grid, -rotation // 90)


def read_right_way_up(
    grey: Image.Image, grids: list[Array], scale: Array
) -> tuple[int, list[list[Reading]]]:
    """Return the turn that the page needs, and the readings of each grid's cells after it.

    `scale` gives the original's pixels, in which the readings' boxes are.
    """

    def read(cells: Array) -> list[Reading]:
        crops = [crop_cell(grey, corners) for corners in cells]
        return list(map(place_in_cell, read_cells(crops), (c.size for c in crops), cells * scale))

    def read_grids(rotation: int, most: int) -> list[list[Reading]]:
        return [read(pick_cells(turn_grid(grid, rotation), most)) for grid in grids]

    rotation, readings = 0, read_grids(0, MAX_TRIAL_CELLS)
    upright = as_evidence(chain(*readings))
    filled = [index for index, cell in enumerate(chain(*readings)) if cell.runs]
    if filled and not reads_well(upright):
        sample = np.random.default_rng(0).permutation(filled)[:SAMPLE_CELLS]
        corners = np.concatenate([pick_cells(grid, MAX_TRIAL_CELLS) for grid in grids])[sample]

        def read_sample(turn: int) -> list[Reading]:
            return as_evidence(read(np.roll(corners, -turn // 90, axis=1)))

        if turn := choose_rotation([upright[i] for i in sample], read_sample, (90, 180, 270)):
            turned = read_grids(turn, MAX_TRIAL_CELLS)
            if reads_better(as_evidence(chain(*turned)), upright):
                rotation, readings = turn, turned
    is_complete = all(len(quadrilaterals(grid)) <= MAX_TRIAL_CELLS for grid in grids)
    return rotation, readings if is_complete else read_grids(rotation, MAX_CELLS)


def pick_cells(grid: Array, most: int) -> Array:
    """Return the corners of a grid's cells in order, with some left out if there are too many."""
    cells = quadrilaterals(grid)
    return cells[np.sort(np.random.default_rng(0).permutation(len(cells))[:most])]


def as_evidence(cells: Iterable[Reading]) -> list[Reading]:
    """Return the cells without the digits that say nothing about which way is up."""
    return [Reading([]) if may_be_sideways(each) else mark_words(each) for each in cells]


def may_be_sideways(cell: Reading) -> bool:
    """Return whether a cell's digits may be a sideways word's letters, or one sideways digit."""
    inks = [each.component for each in cell.digits]
    return len(cell.strips) > 1 or (len(inks) == 2 and inks[0].gap_to(inks[1]) <= 0)


def make_table(grid: Array, readings: list[Reading]) -> tuple[list[Line], Table]:
    """Return the readings of a grid's cells by row, and its table."""
    shape, cells = (len(grid) - 1, grid.shape[1] - 1), quadrilaterals(grid)
    readings = doubt_headings(list(map(mark_words, readings)), shape)
    entries = list(map(describe_cell, readings, map(bounding_box, cells)))
    rows = [np.s_[start : start + shape[1]] for start in range(0, len(cells), shape[1])]
    table = Table(bounding_box(grid), [entries[row] for row in rows])
    return [readings[row] for row in rows], table


def mark_words(reading: Reading) -> Reading:
    """Make all of a cell unknown if a third of it is, since o and l in a word pass for digits."""
    if 3 * sum(each.is_unknown for each in reading.digits) < len(reading.digits):
        return reading
    return reading.with_characters(lambda each: replace(each, character=UNKNOWN, prediction=None))


def place_in_cell(reading: Reading, crop_size: tuple[int, int], corners: Array) -> Reading:
    """Move the boxes of a crop's reading to where its cell lies in the picture."""

    def move(box: Box) -> Box:
        x, y, width, height = np.divide(box, crop_size * 2)
        top, bottom = (corners[[0, 3]] * (1 - v) + corners[[1, 2]] * v for v in (y, y + height))
        ends = np.array([[1 - x, x], [1 - x - width, x + width]])
        return bounding_box(np.array([ends @ top, ends @ bottom]))

    return reading.with_characters(lambda each: replace(each, box=move(each.box)))


def doubt_headings(readings: list[Reading], shape: tuple[int, int]) -> list[Reading]:
    """Lower the confidence of numbers in a row or a column of words, where 011 may be "Oil"."""
    is_filled = np.reshape([bool(each.runs) for each in readings], shape)
    is_words = np.reshape([each.status in ("partial", "not_a_digit") for each in readings], shape)
    in_heading = np.zeros(shape, bool)
    for axis in (0, 1):
        words, filled = (each.sum(axis, keepdims=True) for each in (is_words, is_filled))
        in_heading |= words > MIN_WORD_SHARE * filled
    return [
        replace(each, runs=[replace(r, certainty=WORD_CONFIDENCE * r.certainty) for r in each.runs])
        if is_doubted
        else each
        for each, is_doubted in zip(readings, (in_heading | is_words).flat, strict=True)
    ]


def describe_cell(reading: Reading, box: Box) -> Cell:
    """Return a cell's entry in its table."""
    if reading.confidence is None:
        return Cell("", reading.blank_confidence, box)
    return Cell(" ".join(run.text for run in reading.runs), reading.confidence, box)


def read_around(
    grids: list[Array], ink: Ink, components: list[Component], rotation: int
) -> Reading:
    """Read the lines outside the grids that hold a number, and keep off the picture's edge."""
    height, width = ink.strength.shape
    covered = Image.new("1", (width, height))
    for grid in grids:
        outline = np.array([*grid[0], *grid[:, -1], *grid[-1, ::-1], *grid[::-1, 0]])
        ImageDraw.Draw(covered).polygon(((outline - ink.origin) / ink.scale).ravel().tolist(), 1)
    is_covered = np.asarray(covered)

    def is_around(each: Component) -> bool:
        margin = min(each.left, each.top, width - each.right, height - each.bottom)
        is_cut = ink.is_photo and margin < 2 * each.size
        return not is_cut and not is_covered[each.region][each.ink > 0].any()

    if not (outside := list(filter(is_around, components))):
        return Reading([])
    writing = merge(outside)
    rest = ink._replace(strength=writing.ink, origin=ink.box(writing)[:2], is_photo=False)
    rest = turn_ink(rest, rotation)
    reading = read_upright(rest, rest.components(), open_model())
    with_numbers = {run.line for run in reading.numbers if is_number(run)}
    reading = replace(reading, runs=[run for run in reading.runs if run.line in with_numbers])
    return turn_back(reading, rest.picture_size, rotation)


def is_number(run: Number) -> bool:
    """Return whether a run is more likely a number than a word or a smudge."""
    has_digit = any(map(str.isdigit, run.text))
    return has_digit and UNKNOWN not in run.text and run.confidence > WORD_CONFIDENCE


def join_lines(lines: list[Line]) -> Reading:
    """Return one reading of all the lines. The strips of a line's parts are set side by side."""
    page = Reading([], [])
    for parts in lines:
        runs: list[Number] = []
        strips = [np.zeros((STRIP_HEIGHT, 1), np.uint8)]
        for part in parts:
            starts = np.cumsum([each.shape[1] for each in chain(strips, part.strips)])
            for run in part.runs:
                start = float(starts[len(strips) - 1 + run.line])
                characters = [shift_detection(each, start) for each in run.characters]
                runs.append(replace(run, characters=characters, line=len(page.strips)))
            strips += part.strips
        if runs:
            page.runs.extend(runs)
            page.strips.append(np.hstack(strips))
    return page


def shift_detection(character: Character, offset: float) -> Character:
    """Return a character as if the line network had found it further along its strip."""
    if (found := character.detection) is None:
        return character
    return replace(character, detection=replace(found, x=found.x + offset))
