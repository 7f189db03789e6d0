"""Setting aside what came with the paper: dark edges, frames, rings, boxes, grids and rules.

The line network sees past such things within a line. They are taken out here because they would
hide where the lines are.
"""

import numpy as np

from nn.pictures.morphology import around
from nn.reading.ink import Ink
from nn.reading.pieces import DOT, Piece, find_pieces, pen_of, writing_height
from nn.reading.rules import FRINGE, without_rules

# Lengths are in the writing's heights.
RULE = 3  # No character has a straight stroke this long.
BOX = 1.15  # A box is at least this much larger than what is written in it.
PAGE = 5  # A picture this tall is no tight crop, so its writing keeps off its border.
SLENDER = 20  # pens: the least length of a rule
WHOLE_LENGTH, MARGIN = 0.97, 0.1  # of the picture: a dark edge is longer, and thinner
LETTERING = 2 / 3  # What is lower is small print.
FEATURE = 0.5  # What holds nothing taller is no frame, but a face among the digits.
ALIKE = 0.1  # The boxes of one form differ in size by less than this share.
FAINTEST = 1 / 3  # of a frame's strength: what is paler inside it is paper, not writing
MAX_FRAMES = 100  # the largest pieces, which are looked into


def writing_on(ink: Ink, pieces: list[Piece]) -> tuple[Ink, list[Piece]]:
    """The ink for the line network, which keeps its underlines, and the pieces of writing."""
    for step in (without_dark_edges, without_frames, without_ruling, without_surroundings):
        if pieces:
            ink, pieces = step(ink, pieces)
    return ink, pieces


def without(unwanted: list[Piece], ink: Ink, pieces: list[Piece]) -> tuple[Ink, list[Piece]]:
    strength = ink.strength.copy() if unwanted else ink.strength
    for piece in unwanted:
        strength[piece.region][around(np.maximum, piece.ink, 3) > 0] = 0
    return ink._replace(strength=strength), [piece for piece in pieces if piece not in unwanted]


def without_dark_edges(ink: Ink, pieces: list[Piece]) -> tuple[Ink, list[Piece]]:
    """An edge runs from one side of the picture to the other. So may a 1, if the crop is tight."""

    def is_edge(piece: Piece) -> bool:
        shorter, longer = sorted(np.divide(ink.box(piece)[2:], ink.picture_size))
        is_a_corner = shorter > WHOLE_LENGTH and is_hollow(piece)
        return is_a_corner or (longer > WHOLE_LENGTH and shorter < MARGIN)

    edges = [piece for piece in pieces if is_edge(piece)]
    tallest = max((p.height for p in pieces if p not in edges and p.is_legible), default=np.inf)
    is_tight = tallest * ink.scale > (1 - MARGIN) * ink.picture_size[1]
    return without([] if is_tight else edges, ink, pieces)


def without_frames(ink: Ink, pieces: list[Piece]) -> tuple[Ink, list[Piece]]:
    """Boxes and rings go whole. Of a grid, or a box that a digit runs into, the sides go."""
    largest = sorted(pieces, key=lambda piece: -piece.ink.size)[:MAX_FRAMES]
    frames = {frame: held for frame in largest if (held := held_by(frame, pieces))}
    others = [piece for piece in pieces if piece not in frames]
    if not frames:
        return ink, pieces
    height = writing_height([piece for held in frames.values() for piece in held])
    if height < FEATURE * writing_height(others):
        return ink, pieces

    def is_like_a_frame(piece: Piece) -> bool:  # as a form's empty boxes are
        return any(np.allclose(piece.ink.shape, frame.ink.shape, rtol=ALIKE) for frame in frames)

    ink, pieces = without([p for p in largest if is_like_a_frame(p) and is_hollow(p)], ink, pieces)
    if not (grids := [frame for frame in frames if frame in pieces]):
        return ink, pieces
    in_grid = np.zeros(ink.strength.shape, bool)
    for grid in grids:
        in_grid[grid.region] = True
    cleared = without_rules(ink.strength, ink.floor, BOX * height)
    ink = ink._replace(strength=np.where(in_grid, cleared, ink.strength))
    return ink, ink.pieces()


def held_by(frame: Piece, pieces: list[Piece]) -> list[Piece]:
    """The writing that has the frame's ink to its left and right, above it and below it."""

    def is_held(piece: Piece) -> bool:
        if not (frame.left < piece.left and piece.right < frame.right):
            return False
        if not (frame.top < piece.top and piece.bottom < frame.bottom and piece.is_legible):
            return False
        x, y = int(piece.x) - frame.left, int(piece.y) - frame.top
        sides = frame.ink[y, :x], frame.ink[y, x:], frame.ink[:y, x], frame.ink[y:, x]
        is_writing = piece.height > DOT * frame.pen and piece.boldest > FAINTEST * frame.boldest
        return is_writing and all(map(np.any, sides))

    return list(filter(is_held, pieces))


def is_hollow(piece: Piece) -> bool:
    down, across = piece.height // 4, piece.width // 4
    return not piece.ink[down : piece.height - down, across : piece.width - across].any()


def without_ruling(ink: Ink, pieces: list[Piece]) -> tuple[Ink, list[Piece]]:
    """In a drawing, an upright line that is no part of a grid is a digit's stem."""
    rows, width = ink.strength.shape
    longest = max(width / 3, SLENDER * pen_of(pieces))
    is_page = ink.is_photo and writing_height(pieces) < rows / PAGE  # whose rules may be faint
    if not is_page and all(piece.width < max(width / 2, longest) for piece in pieces):
        return ink, pieces
    # Rules join the lines of writing together, so its height shows only once the longest are out.
    rest = without_rules(ink.strength, ink.floor, longest, upright=ink.is_photo)
    if rest is ink.strength:
        return ink, pieces
    legible = [piece for piece in find_pieces(rest, ink.floor) if piece.is_legible]
    length = RULE * writing_height(legible) if legible else longest
    rest = without_rules(ink.strength, ink.floor, length, upright=ink.is_photo)
    return ink._replace(strength=rest) if rows > length else ink, find_pieces(rest, ink.floor)


def without_surroundings(ink: Ink, pieces: list[Piece]) -> tuple[Ink, list[Piece]]:
    """A photo of a page catches things that its border cuts off, and small print along it."""
    (rows, width), height = ink.strength.shape, writing_height(pieces)

    def is_beyond(piece: Piece) -> bool:
        room = min(piece.left, piece.top, width - piece.right, rows - piece.bottom)
        return room <= (height / 2 if piece.height < LETTERING * height else FRINGE)

    is_page = ink.is_photo and height < rows / PAGE
    return without(list(filter(is_beyond, pieces)) if is_page else [], ink, pieces)
