"""Putting the readings of a table's cells, and of the lines around it, together."""

from dataclasses import replace
from itertools import chain

import numpy as np

from nn.reading.cells import FlatTable, Place, bounding_box
from nn.reading.components import merge, text_height
from nn.reading.ink import Box
from nn.reading.line_network import STRIP_HEIGHT, UNKNOWN
from nn.reading.result import Cell, Character, Number, Reading, Table

Line = list[Reading]  # a table's row of cells, or one line of the writing around it

DOUBTFUL = 0.5  # Words, numbers among words, and cells of dirt are no surer than this.


def make_table(
    flat: FlatTable, readings: dict[Place, Reading], rotation: int
) -> tuple[list[Line], Table]:
    """Return the readings of a table's cells by row, as it stands once turned, and its Table."""
    places = list(np.ndindex(flat.shape))
    cells = [flat.place(readings.get(place, Reading([]))) for place in places]
    cells = doubt_headings(list(map(mark_words, without_dirt(cells))), flat.shape)
    order = np.rot90(np.arange(len(cells)).reshape(flat.shape), -rotation // 90).tolist()
    rows = [[describe_cell(cells[i], flat.cell_box(*places[i])) for i in row] for row in order]
    return [[cells[i] for i in row] for row in order], Table(bounding_box(flat.grid), rows)


def without_dirt(cells: list[Reading]) -> list[Reading]:
    """Blank the cells that hold only dirt. The smaller or paler a mark, the surer it has to be."""
    marks = [each.component for cell in cells for each in cell.digits]
    height = text_height(marks) if marks else 1

    def clean(cell: Reading) -> Reading:
        if cell.confidence is None:
            return cell
        ink = merge([each.component for each in cell.digits])
        faintness = 1 - min(ink.size / height, 1) * ink.peak / 255
        is_dirt = faintness ** len(cell.digits) > (cell.confidence if cell.numbers else DOUBTFUL)
        return Reading([], blank_confidence=DOUBTFUL) if is_dirt else cell

    return list(map(clean, cells))


def mark_words(reading: Reading) -> Reading:
    """Make all of a cell unknown if a third of it is, since o and l in a word pass for digits."""
    if 3 * sum(each.is_unknown for each in reading.digits) < len(reading.digits):
        return reading
    return reading.with_characters(lambda each: replace(each, character=UNKNOWN, prediction=None))


def doubt_headings(readings: list[Reading], shape: tuple[int, int]) -> list[Reading]:
    """Lower the confidence of numbers in a row or a column of words, where 011 may be "Oil"."""
    is_filled = np.reshape([bool(each.runs) for each in readings], shape)
    is_words = np.reshape([each.status in ("partial", "not_a_digit") for each in readings], shape)
    in_heading = np.zeros(shape, bool)
    for axis in (0, 1):
        words, filled = (each.sum(axis, keepdims=True) for each in (is_words, is_filled))
        in_heading |= 2 * words > filled
    return [
        replace(each, runs=[replace(r, certainty=DOUBTFUL * r.certainty) for r in each.runs])
        if is_doubted
        else each
        for each, is_doubted in zip(readings, (in_heading | is_words).flat, strict=True)
    ]


def describe_cell(reading: Reading, box: Box) -> Cell:
    """Return a cell's entry in its table."""
    if reading.confidence is None:
        return Cell("", reading.blank_confidence, box)
    return Cell(" ".join(run.text for run in reading.runs), reading.confidence, box)


def is_number(run: Number) -> bool:
    """Return whether a run is more likely a number than a word or a smudge."""
    has_digit = any(map(str.isdigit, run.text))
    return has_digit and UNKNOWN not in run.text and run.confidence > DOUBTFUL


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
