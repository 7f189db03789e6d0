"""Setting aside what came with the paper: dark edges, frames, rings, boxes, grids and rules.

The line network sees past such things within a line. They are taken out here because they would
hide where the lines are.
"""

import numpy as np
from scipy import ndimage

from nn.engine.arrays import Array
from nn.reading.ink import Ink
from nn.reading.pieces import (
    DOT,
    EIGHT_NEIGHBOURS,
    Piece,
    find_pieces,
    pen_of,
    writing_height,
)

# Lengths are in the writing's heights.
RULE = 3  # No character has a straight stroke this long.
BOX = 1.15  # A box is at least this much larger than what is written in it.
PAGE = 5  # A picture this tall is no tight crop, so its writing keeps off its border.
SLENDER = 20  # pens: the least length of a rule
WOBBLE = 1 / 9  # of its length: how far a straight run may stray, as in a photo taken askew
MARGIN = 0.1  # of the picture: a dark edge lies within it
FADING = 16  # of 255: a rule is followed where it fades this far below the floor
MOST_FRAMES = 64  # that are looked into. The largest say enough about the writing's height.


def writing_on(ink: Ink, pieces: list[Piece]) -> tuple[Ink, list[Piece]]:
    """The ink for the line network, which keeps underlines, and the pieces of writing."""
    ink, pieces = without(dark_edges(ink, pieces), ink, pieces)
    framed = [inner for frame in frames(pieces) for inner in held_by(frame, pieces)]
    height = writing_height(framed) if framed else height_between_rules(ink, pieces)
    if height:
        across, down = rules(ink, height, BOX if framed else RULE - 1)
        if across.any() or down.any():
            writing = mended(ink.strength, across, down, height)
            pieces = find_pieces(writing, ink.floor)
            ink = ink._replace(strength=writing) if down.any() else ink
    ink, pieces = without([ring for ring in frames(pieces) if is_hollow(ring)], ink, pieces)
    return without(surroundings(ink, pieces), ink, pieces)


def without(unwanted: list[Piece], ink: Ink, pieces: list[Piece]) -> tuple[Ink, list[Piece]]:
    if len(unwanted) in (0, len(pieces)):
        return ink, pieces
    strength = ink.strength.copy()
    for piece in unwanted:
        strength[piece.region][ndimage.maximum_filter(piece.ink, 3) > 0] = 0
    return ink._replace(strength=strength), [piece for piece in pieces if piece not in unwanted]


def dark_edges(ink: Ink, pieces: list[Piece]) -> list[Piece]:
    """What runs the length of the picture's border. In a tight crop, a 1 may do that too."""
    width, height = ink.picture_size

    def is_edge(piece: Piece) -> bool:
        x, y, across, down = ink.box(piece)
        is_upright = down > 0.97 * height and (
            x + across < MARGIN * width or x > (1 - MARGIN) * width
        )
        is_level = across > 0.97 * width and (
            y + down < MARGIN * height or y > (1 - MARGIN) * height
        )
        return (
            is_upright
            or is_level
            or (across > 0.97 * width and down > 0.97 * height and is_hollow(piece))
        )

    edges = [piece for piece in pieces if is_edge(piece)]
    rest = [piece.height for piece in pieces if piece not in edges and piece.is_legible]
    return edges if rest and max(rest) * ink.scale < (1 - MARGIN) * height else []


def surroundings(ink: Ink, pieces: list[Piece]) -> list[Piece]:
    """What a photo of a page caught at its border: things cut off, and small print."""
    rows, columns = ink.strength.shape
    if not ink.is_photo or not pieces or (height := writing_height(pieces)) > rows / PAGE:
        return []

    def is_beyond(piece: Piece) -> bool:
        room = min(piece.left, piece.top, columns - piece.right, rows - piece.bottom)
        return room <= (height / 2 if piece.height < 2 / 3 * height else 1)

    return list(filter(is_beyond, pieces))


def held_by(frame: Piece, pieces: list[Piece]) -> list[Piece]:
    """The writing that has the frame's ink to its left and right, above it and below it."""

    def is_held(piece: Piece) -> bool:
        if min(piece.left - frame.left, frame.right - piece.right) <= 0:
            return False
        if min(piece.top - frame.top, frame.bottom - piece.bottom) <= 0:
            return False
        x, y = int(piece.x) - frame.left, int(piece.y) - frame.top
        sides = frame.ink[y, :x], frame.ink[y, x:], frame.ink[:y, x], frame.ink[y:, x]
        return (
            all(side.any() for side in sides)
            and piece.is_legible
            and piece.height > DOT * frame.pen
        )

    return [piece for piece in pieces if is_held(piece)]


def frames(pieces: list[Piece]) -> list[Piece]:
    largest = sorted(pieces, key=lambda piece: -piece.ink.size)[:MOST_FRAMES]
    return [piece for piece in largest if held_by(piece, pieces)]


def is_hollow(piece: Piece) -> bool:
    """Whether its middle is blank. If not, it has run into the writing."""
    down, across = piece.height // 4, piece.width // 4
    return not piece.ink[down : piece.height - down, across : piece.width - across].any()


def height_between_rules(ink: Ink, pieces: list[Piece]) -> float | None:
    """The writing's height with all level strokes out, as rules would join its lines together."""
    rows, width = ink.strength.shape
    shortest = max(width / 4, SLENDER * pen_of(pieces))
    is_page = ink.is_photo and writing_height(pieces) < rows / PAGE  # whose rules may be faint
    if not is_page and all(piece.width < max(width / 2, shortest) for piece in pieces):
        return None
    level = runs(ink.strength, shortest) > ink.floor - FADING
    rest = [piece for piece in find_pieces(ink.strength * ~level, ink.floor) if piece.is_legible]
    return writing_height(rest) if rest and level.any() else None


def runs(strength: Array, length: float) -> Array:
    """The strength of the nearly level, straight stroke of this length that each pixel is on."""
    widened = ndimage.maximum_filter1d(strength, max(int(WOBBLE * length) | 1, 3), axis=0)
    return ndimage.grey_opening(widened, (1, int(length) | 1), mode="nearest")


def rules(ink: Ink, height: float, shortest_upright: float) -> tuple[Array, Array]:
    """Masks of the level and the upright runs that make up something larger than a character."""
    across, down = runs(ink.strength, height), runs(ink.strength.T, shortest_upright * height).T
    is_across, is_down = across > ink.floor - FADING, down > ink.floor - FADING
    networks, _ = ndimage.label(is_across | is_down, EIGHT_NEIGHBOURS)
    sizes = [[s.stop - s.start for s in box] for box in ndimage.find_objects(networks)]
    is_large = [max(size) > RULE * height or min(size) > BOX * height for size in sizes]
    # A stroke that crosses a fainter rule is bolder than the rule, and stays.
    is_rule = np.array([False, *is_large])[networks]
    is_rule &= ink.strength < 1.4 * np.maximum(across, down) + ink.floor
    return is_rule & is_across, is_rule & is_down


def mended(strength: Array, across: Array, down: Array, height: float) -> Array:
    """The ink less the rules, but for strokes that went through one: they are on both its sides."""
    rest, gap = strength * ~(across | down), int(height / 3) | 1
    reach = ndimage.maximum_filter1d(rest, 3, axis=1)
    bridged = np.minimum(ndimage.grey_closing(reach, (gap, 1)), strength)
    return np.where(across & ~down, bridged, rest)
