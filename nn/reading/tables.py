"""Reading the cells of the grids that grids.py finds, and the writing around them."""

from collections.abc import Callable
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
SAMPLE_LENGTH = 30  # in cell heights. Cells this long in all show which way up a page is.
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
    rotation = find_rotation(grey, grids)
    scale = np.divide(picture.size, grey.size)

    def top_of(box: Box) -> int:
        return turn_box(box, picture.size, rotation)[1]

    blocks: list[tuple[int, list[Line], list[Table]]] = []
    for grid in grids:
        rows, table = read_grid(grey, np.rot90(grid, -rotation // 90), scale, revise)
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


def find_rotation(grey: Image.Image, grids: list[Array]) -> int:
    """Return the turn that the page needs, from a sample of its filled cells."""
    cells = np.concatenate([quadrilaterals(grid) for grid in grids])
    crops = [crop_cell(grey, corners) for corners in cells]

    def amount_of_ink(crop: Image.Image) -> float:
        pixels = np.asarray(crop.resize((20, 20)))[3:-3, 3:-3]
        return float(np.median(pixels) - pixels.mean())

    amounts = np.array(list(map(amount_of_ink, crops)))
    filled = np.flatnonzero(amounts >= np.quantile(amounts, 0.9) / 3)
    shuffled = [crops[index] for index in np.random.default_rng(0).permutation(filled)]
    lengths = np.cumsum([min(max(crop.size) / min(crop.size), 3) for crop in shuffled])

    def read_turned(rotation: int, length: int = SAMPLE_LENGTH) -> list[Reading]:
        sample = shuffled[: int(np.searchsorted(lengths, length))]
        readings = read_cells([crop.rotate(-rotation, expand=True) for crop in sample])
        return [Reading([]) if may_be_sideways(each) else mark_words(each) for each in readings]

    if not shuffled or reads_well(upright := read_turned(0)):
        return 0
    if not (turn := choose_rotation(upright, read_turned, (90, 180, 270))):
        return 0
    if reads_better(read_turned(turn), upright):
        return turn
    larger = 5 * SAMPLE_LENGTH
    return turn if reads_better(read_turned(turn, larger), read_turned(0, larger)) else 0


def may_be_sideways(cell: Reading) -> bool:
    """Return whether a cell's digits may be a sideways word's letters, or one sideways digit."""
    inks = [each.component for each in cell.digits]
    return len(cell.strips) > 1 or (len(inks) == 2 and inks[0].gap_to(inks[1]) <= 0)


def read_grid(
    grey: Image.Image, grid: Array, scale: Array, revise: Reviser
) -> tuple[list[Line], Table]:
    """Return a grid's readings, by row, and its table. `scale` gives the original's pixels."""
    shape, cells = (len(grid) - 1, grid.shape[1] - 1), quadrilaterals(grid)
    crops = [crop_cell(grey, corners) for corners in cells]
    readings = [
        place_in_cell(mark_words(revise(reading)), crop.size, corners * scale)
        for reading, crop, corners in zip(read_cells(crops), crops, cells, strict=True)
    ]
    readings = doubt_headings(readings, shape)
    entries = list(map(describe_cell, readings, map(bounding_box, cells * scale)))
    rows = [np.s_[start : start + shape[1]] for start in range(0, len(cells), shape[1])]
    table = Table(bounding_box(grid * scale), [entries[row] for row in rows])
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
