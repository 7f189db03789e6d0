"""Which pieces of a line make up each digit? The network's own scores decide.

Every run of neighbouring pieces that could be one digit is scored, and dynamic programming finds
the likeliest way to cover the line with such runs. Where the network sees several digits in one
piece, that piece is sliced and the search runs again.
"""

from collections.abc import Sequence
from math import exp, log, prod
from typing import Literal, NamedTuple

import numpy as np

from nn.digits import REFUSE_ABOVE
from nn.reading.cuts import slices, without_stubs
from nn.reading.lines import Line
from nn.reading.pieces import Piece, merged
from nn.reading.scoring import Asking, Scored, score

# Lengths are shares of the line's height. Costs are in nats: a cost of 2.3 is ten times rarer.
DOT = 0.22  # A piece no larger than this may be a dot, or dirt.
SHORTEST_DIGIT = 0.4
WIDEST_GAP = 0.3  # within a digit
WIDEST_DIGIT = 1.7
LONGEST_RUN = 10
SHAPE_COST = 0.7  # of each shape, so that a tie keeps a digit whole
MARK_COST = 4.0
DOT_COST = 1.0
CUT_COST = 0.7
BENEFIT_OF_THE_DOUBT = 0.12  # Among digits, a shape this likely to be one is taken for one.
MOST_SLICED = 60  # pieces a line

Kind = Literal["digit", "mark", "dot"]


class Group(NamedTuple):
    kind: Kind
    scored: Scored
    members: tuple[Piece, ...]


class Grouping(NamedTuple):
    groups: list[Group]
    certainty: float  # this grouping's share of the likelihood of all


def group(line: Line) -> Asking[Grouping]:
    known: dict[tuple[Piece, ...], Scored] = {}
    grouping = yield from search(line, {}, known)
    doubtful = [
        piece
        for found in grouping.groups
        for piece in found.members
        if piece.width > 0.45 * line.height and may_hide_digits(found, known.get((piece,)))
    ][:MOST_SLICED]
    if not doubtful:
        return grouping
    cut_from = {part: piece for piece in doubtful for part in slices(piece, line.height)}
    pieces = [piece for piece in line.pieces if piece not in doubtful] + list(cut_from)
    finer = Line(sorted(pieces, key=lambda piece: piece.x), line.height)
    recut = yield from search(finer, cut_from, known)
    return recut if is_convincing(recut, grouping, cut_from) else grouping


def may_hide_digits(found: Group, alone: Scored | None) -> bool:
    """Whether the network sees several digits there, and sooner than it sees a doodle."""
    views = [(found.scored, 0.02), *([(alone, 0.2)] if alone else [])]
    return any(view.several > max(least, view.other) for view, least in views)


def is_convincing(recut: Grouping, uncut: Grouping, cut_from: dict[Piece, Piece]) -> bool:
    """Cutting is for finding digits. Almost any doodle could be carved into poor ones."""
    carved = [g.scored for g in recut.groups if any(piece in cut_from for piece in g.members)]
    is_sure = prod(scored.best for scored in carved) > 0.5
    return is_sure and count_marks(recut) < max(count_marks(uncut), 1)


def count_marks(grouping: Grouping) -> int:
    return sum(found.kind == "mark" for found in grouping.groups)


def search(
    line: Line, cut_from: dict[Piece, Piece], known: dict[tuple[Piece, ...], Scored]
) -> Asking[Grouping]:
    """The likeliest grouping. `cut_from` maps slices to their pieces; `known` keeps scores."""
    pieces = line.pieces
    runs = [
        (start, end)
        for end in range(1, len(pieces) + 1)
        for start in range(max(end - LONGEST_RUN, 0), end)
        if could_be_one(pieces[start:end], line.height)
    ]
    new = [members for start, end in runs if (members := tuple(pieces[start:end])) not in known]
    shapes = [merged(members) for members in new]
    was_cut = [any(piece in cut_from for piece in members) for members in new]
    shapes = [without_stubs(s) if cut else s for s, cut in zip(shapes, was_cut, strict=True)]
    known.update(zip(new, (yield from score(shapes)), strict=True))

    # For the first n pieces: the cheapest cover's cost, its last group, and all covers' likelihood.
    cheapest = [0.0] + [np.inf] * len(pieces)
    last: dict[int, Group] = {}
    log_total = [0.0] + [-np.inf] * len(pieces)
    for start, end in runs:
        members = tuple(pieces[start:end])
        kind, cost = judge(known[members], members, line.height)
        if start:
            cost += parting_cost(pieces[start - 1], known[members].piece, members[0], cut_from)
        if not any(piece in cut_from for piece in members) or kind == "digit":
            log_total[end] = float(np.logaddexp(log_total[end], log_total[start] - cost))
        if cheapest[start] + cost < cheapest[end]:
            cheapest[end], last[end] = cheapest[start] + cost, Group(kind, known[members], members)

    groups, end = [], len(pieces)
    while end:
        groups.append(last[end])
        end -= len(last[end].members)
    return Grouping(groups[::-1], exp(min(-cheapest[-1] - log_total[-1], 0)))


def could_be_one(members: list[Piece], height: float) -> bool:
    width = max(piece.right for piece in members) - min(piece.left for piece in members)
    fits = width <= WIDEST_DIGIT * height and widest_gap(members) <= WIDEST_GAP * height
    return len(members) == 1 or fits


def widest_gap(members: Sequence[Piece]) -> int:
    """The widest blank stretch between the pieces, across or down."""
    widest = 0
    for spans in ([(p.left, p.right) for p in members], [(p.top, p.bottom) for p in members]):
        reach = min(spans)[1]
        for start, stop in sorted(spans):
            widest, reach = max(widest, start - reach), max(reach, stop)
    return widest


def judge(scored: Scored, members: tuple[Piece, ...], height: float) -> tuple[Kind, float]:
    """What the run most likely is, and the cost of taking it so."""
    shape = scored.piece
    if len(members) == 1 and is_dot(shape, height):
        return "dot", DOT_COST
    # A ten-class network finds a digit in anything, so there the gaps must count for more.
    gap_cost = (6 if scored.can_refuse else 40) * widest_gap(members) / height
    gap_cost += 2 * MARK_COST * sum(is_punctuation(piece, members, height) for piece in members)
    cost = SHAPE_COST + gap_cost
    if shape.height < SHORTEST_DIGIT * height:
        return "mark", cost + MARK_COST
    as_digit = -log(scored.best + 1e-12) + 8 * max(0.65 - shape.height / height, 0)
    as_mark = MARK_COST - log(scored.other + 0.01 * scored.several + 1e-12)
    if scored.not_a_digit > REFUSE_ABOVE and scored.best < BENEFIT_OF_THE_DOUBT:
        return "mark", cost + min(as_mark, MARK_COST + as_digit)
    return "digit", cost + as_digit


def is_dot(piece: Piece, height: float) -> bool:
    is_round = piece.size < 1.5 * min(piece.ink.shape) and piece.area > 0.6 * piece.ink.size
    return piece.size <= DOT * height or (is_round and piece.size <= SHORTEST_DIGIT * height)


def is_punctuation(piece: Piece, members: tuple[Piece, ...], height: float) -> bool:
    """Whether joining would swallow a point, a comma or a minus that stands beside the digit."""
    body = max(members, key=lambda member: member.height)
    if piece is body or (piece.height > SHORTEST_DIGIT * height and not hangs_below(piece, body)):
        return False
    is_beside = piece.gap_across(body) > -0.3 * min(piece.width, body.width)
    is_low = piece.y > body.top + 0.3 * body.height
    # A stroke that the pen skipped in has its fragments closer together than that.
    is_apart = all(piece.gap(other) > 0.05 * height for other in members if other is not piece)
    return is_beside and is_low and is_apart and body.height > 0.7 * height


def hangs_below(piece: Piece, digit: Piece) -> bool:
    """As a long comma does, which by its shape alone would be a 1."""
    starts_low = piece.top > digit.top + 0.6 * digit.height
    return starts_low and piece.bottom > digit.bottom and piece.height < 0.7 * digit.height


def parting_cost(before: Piece, shape: Piece, first: Piece, cut_from: dict[Piece, Piece]) -> float:
    """The cost of a boundary between two digits: through ink, or where one hangs over the other."""
    if before in cut_from and cut_from[before] is cut_from.get(first):
        return CUT_COST
    overlap = -before.gap_across(shape) / min(before.width, shape.width)
    return 3 * max(overlap - 0.4, 0)
