"""What a picture's ink says: its lines, its marks, and whether it is writing at all."""

from math import prod
from statistics import mean

from nn.digits import REFUSE_ABOVE
from nn.reading.grouping import Group, Grouping, group, hangs_below
from nn.reading.ink import Ink
from nn.reading.lines import Line, find_lines
from nn.reading.pieces import Piece, find_pieces, merged
from nn.reading.result import Reading, Shape
from nn.reading.scoring import Asking, Scored, score

FEW_PIECES = 60  # With more, the picture as a whole is a blur at 28x28, and its score is not used.


def reading_of(ink: Ink | None) -> Asking[Reading]:
    pieces = find_pieces(ink) if ink else []
    if not ink or not pieces:
        return Reading([], None)
    (whole,) = yield from score([merged(pieces)])
    if len(pieces) == 1 and whole.several < 0.02:
        return as_one(whole, ink)

    lines = find_lines(pieces)
    groupings = []
    for line in lines:
        groupings.append((yield from group(line)))
    rows = [meaningful(found, line, ink) for found, line in zip(groupings, lines, strict=True)]
    rows = [row for row in rows if row]
    certainty = prod(found.certainty for found in groupings)
    if not rows or (len(pieces) <= FEW_PIECES and is_one_shape(whole, rows)):
        return as_one(whole, ink)
    if not any(found.kind == "digit" for row in rows for found in row):
        return as_one(whole, ink, refuse=whole.can_refuse)
    if len(pieces) <= FEW_PIECES and whole.can_refuse and is_doodle(whole, rows):
        return as_one(whole, ink, refuse=True)
    shapes = [[Shape.of(f.scored, ink, f.kind == "digit") for f in row] for row in rows]
    return Reading(shapes, certainty * prod(shape.confidence for row in shapes for shape in row))


def as_one(whole: Scored, ink: Ink, refuse: bool = False) -> Reading:
    shape = Shape.of(whole, ink, not refuse and whole.not_a_digit <= REFUSE_ABOVE)
    return Reading([[shape]], shape.confidence)


def meaningful(grouping: Grouping, line: Line, ink: Ink) -> list[Group]:
    """The line without stray dots, and without what a photo caught beyond the paper's edge."""
    groups = [
        found
        for found in grouping.groups
        if found.kind == "digit" or not (ink.is_photo and is_at_edge(found.scored.piece, ink))
    ]
    shapes = [found.scored.piece for found in groups if found.kind != "dot"]
    kept: list[Group] = []
    for found in groups:
        piece, last = found.scored.piece, kept[-1] if kept else None
        if found.kind == "dot":
            is_colons_second = last is not None and last.kind == "dot"
            if is_colons_second or not may_be_a_point(piece, shapes, line.height):
                continue
        is_comma = found.kind == "digit" and last and hangs_below(piece, last.scored.piece)
        kept.append(found._replace(kind="mark") if is_comma else found)
    return kept


def is_at_edge(piece: Piece, ink: Ink) -> bool:
    height, width = ink.strength.shape
    return min(piece.left, piece.top, width - piece.right, height - piece.bottom) <= 1


def may_be_a_point(dot: Piece, shapes: list[Piece], height: float) -> bool:
    """Whether a dot stands where it changes the number: 3.14, .5, 12:30, or a short minus."""
    before = next((shape for shape in reversed(shapes) if shape.x <= dot.x), None)
    after = next((shape for shape in shapes if shape.x > dot.x), None)
    if after is None or dot.gap_across(after) > 1.2 * height:
        return False
    neighbours = [after, before] if before else [after]
    depth = mean((dot.y - shape.top) / shape.height for shape in neighbours)
    if before:
        is_inside = any(
            n.left + 0.25 * n.width < dot.x < n.right - 0.25 * n.width for n in neighbours
        )
        return 0.3 < depth < 1.35 and not is_inside
    is_dash = dot.width > 1.5 * dot.height
    is_close = dot.x < after.left + 0.2 * after.width and dot.gap_across(after) < 0.6 * height
    return is_close and (0.25 if is_dash else 0.7) < depth < 1.2


def is_one_shape(whole: Scored, rows: list[list[Group]]) -> bool:
    """Whether parts that lie over each other are one digit: an 8's rings, or a 5 and its top."""
    groups = [found for row in rows for found in row]
    if len(groups) != 2 or whole.best < 0.8:
        return False
    upper, lower = sorted((found.scored.piece for found in groups), key=lambda piece: piece.y)
    if all(found.kind == "digit" for found in groups):
        return len(rows) == 2 and upper.gap(lower) < 0.12 * whole.piece.height
    is_over = upper.gap_across(lower) < -0.5 * min(upper.width, lower.width)
    is_top = upper.height < lower.height  # A 5's top may fly off to the side.
    is_close = upper.gap(lower) < 0.3 * whole.piece.size
    return upper.y < lower.top + 0.1 * lower.height and is_close and (is_over or is_top)


def is_doodle(whole: Scored, rows: list[list[Group]]) -> bool:
    """Whether the digits that were found are only parts of a drawing: wheels, poles, eyes."""
    groups = [found for row in rows for found in row]
    digits = [found.scored for found in groups if found.kind == "digit"]
    if all(digit.not_a_digit > REFUSE_ABOVE for digit in digits):
        return True  # A poor digit gets the benefit of the doubt only in good company.
    marks = [found.scored.piece for found in groups if found.kind == "mark"]
    free = [digit for digit in digits if not any(is_part_of(digit.piece, mark) for mark in marks)]
    if not free:
        return True
    # Rings and sticks are everywhere in drawings. Other digits seldom happen by chance.
    telling = sum(digit.digit > 1 and digit.best > 0.95 for digit in free)
    is_a_sign = len(marks) == 1 and marks[0].height < 0.25 * digits[0].piece.height
    is_a_sign = is_a_sign and marks[0].size < digits[0].piece.height
    if (marks and not is_a_sign) or len(rows) > 1:
        return whole.other > 0.5 and telling < max(1, len(groups) / 3)
    return whole.other > 0.8 and not telling and (len(groups) == 1 or is_uneven(digits))


def is_part_of(digit: Piece, mark: Piece) -> bool:
    is_large = mark.size > 0.8 * digit.size and mark.height > 0.4 * digit.height
    overlaps = digit.gap_across(mark) < -0.3 * min(digit.width, mark.width)
    is_close = digit.gap_down(mark) < 0.3 * digit.height
    return is_large and (overlaps and is_close or digit.height < 0.35 * mark.height)


def is_uneven(digits: list[Scored]) -> bool:
    heights = [digit.piece.height for digit in digits]
    return min(heights) < 0.6 * max(heights) or min(digit.best for digit in digits) < 0.9
