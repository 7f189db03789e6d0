"""Reading a page: a picture that may hold tables, and may be sideways or upside down.

Its writing is found and divided into parts, which are its tables' cells and the rest. A sample of
them tells which way is up. Then every part is read that way up, and the parts are put together.
"""

from dataclasses import replace
from itertools import groupby
from math import prod

import numpy as np
from PIL import Image, ImageDraw

from nn.model.network import Network
from nn.pictures.decode import Picture
from nn.reading.cells import FlatTable
from nn.reading.classify import apply_model
from nn.reading.components import Component, merge
from nn.reading.grids import find_grids
from nn.reading.ink import Box, Ink
from nn.reading.result import Number, Reading, Table
from nn.reading.rotation import find_rotation, turn, turn_back, turn_box
from nn.reading.stationery import Writing, remove_stationery
from nn.reading.tables import Line, is_number, join_lines, make_table
from nn.reading.text import read_writing
from nn.store.registry import open_model
from nn.text.errors import TooLarge
from nn.text.messages import say

MAX_CELLS = 2000
MIN_PAGE_SHAPES = 3  # Fewer make no table, and say too little about which way is up.
MIN_PAGE_SIDE = 100  # A lower picture is one field, which somebody has cut out of its page.
MAX_DRAWING_PIXELS, MAX_DRAWING_SHAPES = 10**6, 8  # Past either, a drawing is taken for a page.
SAMPLE_SHAPES = 120  # This many shapes are enough to tell which way up a page is.


class Part:
    """Some writing that is read by itself. No reading is made twice."""

    def __init__(self, writing: Writing) -> None:
        self.writing, self.readings = writing, dict[int, Reading]()

    def read(self, rotation: int) -> Reading:
        """Return what the default model reads once the writing is turned clockwise."""
        if rotation not in self.readings:
            turned = turn(self.writing, rotation)
            reading = read_writing(turned, open_model())
            self.readings[rotation] = turn_back(reading, turned.ink.picture_size, rotation)
        return self.readings[rotation]

    def is_one_uncut_line(self, rotation: int) -> bool:
        """Return whether the writing reads as one line, with no shape cut in two.

        A sideways word is a column of letters that pass for digits, and a sideways 6 can be 07.
        """
        reading = self.read(rotation)
        return len(reading.strips) <= 1 and len(reading.digits) <= len(self.writing.components)


def read_page(
    picture: Picture,
    ink: Ink,
    components: list[Component],
    network: Network,
    original: Network | None,
) -> Reading | None:
    """Read a picture as a page, or return None if it is only a drawing or a single field."""
    if len(components) < MIN_PAGE_SHAPES or min(picture.size) < MIN_PAGE_SIDE:
        return None
    legible = sum(each.is_legible for each in components)
    is_small = prod(picture.size) <= MAX_DRAWING_PIXELS and legible <= MAX_DRAWING_SHAPES
    tables = find_tables(picture, ink, components)
    if ink.is_drawing and is_small and not tables:
        return None

    cells = [{at: Part(each) for at, each in table.find_writing().items()} for table in tables]
    rest = Part(
        find_writing_around(tables, ink, components)
        if tables
        else remove_stationery(ink, components)
    )
    sample = pick_sample([part for table in cells for part in table.values()] or [rest])

    def read_sample(rotation: int) -> list[Reading]:
        usable = (part for part in sample if not tables or part.is_one_uncut_line(rotation))
        return [part.read(rotation) for part in usable]

    rotation = find_rotation(read_sample)

    def read(part: Part) -> Reading:
        return apply_model(part.read(rotation), network, original)

    if not tables:
        return read(rest)
    blocks: list[tuple[Box, list[Line], list[Table]]] = []
    for flat, parts in zip(tables, cells, strict=True):
        rows, table = make_table(flat, {at: read(part) for at, part in parts.items()}, rotation)
        blocks.append((table.box, rows, [table]))
    blocks += [(line.runs[0].box, [[line]], []) for line in lines_with_numbers(read(rest), ink)]
    blocks.sort(key=lambda block: turn_box(block[0], picture.size, rotation)[1])
    page = join_lines([line for _, lines, _ in blocks for line in lines])
    if ink.is_drawing and not any(map(is_number, page.numbers)):
        return None  # A doodle of a window or a keyboard is a grid too.
    return replace(page, rotation=rotation, tables=[t for *_, found in blocks for t in found])


def find_tables(picture: Picture, ink: Ink, components: list[Component]) -> list[FlatTable]:
    """Return the picture's ruled tables."""
    # In a single line of writing, the taller shapes are about as tall as all of the ink.
    if np.quantile([each.height for each in components], 0.75) > len(ink.strength) / 2:
        return []
    grids = find_grids(picture.image)
    if sum((len(grid) - 1) * (grid.shape[1] - 1) for grid in grids) > MAX_CELLS:
        raise TooLarge(
            say("The image has more than {most:,} cells. Crop it to fewer.", most=MAX_CELLS)
        )
    return [FlatTable(picture, grid) for grid in grids]


def find_writing_around(tables: list[FlatTable], ink: Ink, components: list[Component]) -> Writing:
    """Return the writing that touches no table."""
    height, width = ink.strength.shape
    covered = Image.new("1", (width, height))
    for grid in (table.grid for table in tables):
        outline = np.array([*grid[0], *grid[:, -1], *grid[-1, ::-1], *grid[::-1, 0]])
        ImageDraw.Draw(covered).polygon(((outline - ink.origin) / ink.scale).ravel().tolist(), 1)
    is_covered = np.asarray(covered)
    outside = [each for each in components if not is_covered[each.region][each.ink > 0].any()]
    if not outside:
        return Writing(ink, [], {})
    whole = merge(outside)
    rest = ink._replace(strength=whole.ink, origin=ink.box(whole)[:2], is_photo=False)
    moved = [Component(c.ink, c.left - whole.left, c.top - whole.top) for c in outside]
    return remove_stationery(rest, moved)


def pick_sample(parts: list[Part]) -> list[Part]:
    """Return about SAMPLE_SHAPES shapes of a page: some of its cells, or a patch of its text."""
    components = [each for part in parts for each in part.writing.components]
    if len(components) <= SAMPLE_SHAPES:
        return parts
    if len(parts) > 1:
        count = len(parts) * SAMPLE_SHAPES // len(components) + 1
        return [parts[i] for i in np.random.default_rng(0).permutation(len(parts))[:count]]
    nearest = sorted(components, key=components[len(components) // 2].gap_to)
    return [Part(Writing(parts[0].writing.ink, nearest[:SAMPLE_SHAPES], {}))]


def lines_with_numbers(reading: Reading, ink: Ink) -> list[Reading]:
    """Return each line that holds a number, unless the edge of a photo may have cut it."""

    def is_at_edge(run: Number) -> bool:
        (left, top, width, height), (right, bottom) = run.box, ink.picture_size
        margin = min(left, top, right - left - width, bottom - top - height)
        return ink.is_photo and margin < 2 * min(width, height)

    lines = [list(runs) for _, runs in groupby(reading.numbers, lambda run: run.line)]
    return [
        Reading([replace(run, line=0) for run in runs], reading.strips[runs[0].line :][:1])
        for runs in lines
        if any(is_number(run) and not is_at_edge(run) for run in runs)
    ]
