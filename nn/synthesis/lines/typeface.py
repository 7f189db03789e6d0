"""Print a line of text in a typeface."""

from functools import cached_property
from pathlib import Path
from string import ascii_letters
from typing import NamedTuple, cast

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from nn.engine.arrays import Array
from nn.reading.line_network import CHARACTERS
from nn.synthesis import pick
from nn.synthesis.signs import APOSTROPHE
from nn.synthesis.text import FRACTION, RAISED

CAPITAL_HEIGHT, CAPITAL_TOP, CELL_SIZE = 32, 16, 72  # pixels
NON_DIGITS = "ACEFHKLMNPRTUVWXYacehkmnrtuvwx#$$€€£¥÷×*@&<>"  # none looks like a digit
RAISED_DIGITS = "²³"


class Glyph(NamedTuple):
    """One printed character."""

    ink: Array  # a square cell, in which the character starts CAPITAL_TOP from the left
    advance: float  # from this character's start to the next one's
    left: int  # of the ink
    right: int


class Typeface:
    """A font, scaled so that its digits are CAPITAL_HEIGHT pixels tall."""

    def __init__(self, font: ImageFont.FreeTypeFont) -> None:
        _, top, _, bottom = font.font_variant(size=200).getbbox("8")
        self.font = font.font_variant(size=200 * CAPITAL_HEIGHT / max(bottom - top, 50))

    @cached_property
    def glyphs(self) -> dict[str, Glyph]:
        """Return every character that a line may hold, rendered."""
        others = NON_DIGITS + RAISED_DIGITS + FRACTION + APOSTROPHE
        return {c: self.render(c) for c in CHARACTERS + ascii_letters + others}

    def render(self, character: str) -> Glyph:
        """Return one character's glyph."""
        cell, origin = (
            Image.new("L", (CELL_SIZE, CELL_SIZE)),
            (CAPITAL_TOP, CAPITAL_TOP + CAPITAL_HEIGHT),
        )
        ImageDraw.Draw(cell).text(origin, character, 255, self.font, "ls")
        left, _, right, _ = cell.getbbox() or (0, 0, 0, 0)
        return Glyph(np.asarray(cell), self.font.getlength(character), left, right)

    def typeset(self, text: str, tracking: float, rng: Generator) -> tuple[Image.Image, Array]:
        """Return the text's ink, and the left and right of each character but the spaces.

        `tracking` is the extra room after each character, in pixels.
        """
        ink, spans, x = np.zeros((CELL_SIZE, 2 * CELL_SIZE * len(text)), np.uint8), [], 0.0
        for character in text:
            stand_ins = RAISED_DIGITS if character == RAISED else NON_DIGITS
            glyph = self.glyphs.get(character) or self.glyphs[pick(stand_ins, rng)]
            cell = ink[:, int(x) : int(x) + CELL_SIZE]
            np.maximum(cell, glyph.ink, out=cell)
            if character != " ":
                spans.append((x + glyph.left, x + glyph.right))
            x += glyph.advance + max(tracking, -glyph.advance)
        return Image.fromarray(ink[:, : int(x) + CELL_SIZE]), np.array(spans)


def load_typefaces(folder: Path | None) -> list[Typeface]:
    """Return Pillow's own typeface, and those below a folder."""
    own = cast(ImageFont.FreeTypeFont, ImageFont.load_default(CAPITAL_HEIGHT))
    return [Typeface(own), *typefaces_in(folder)]


def typefaces_in(folder: Path | None) -> list[Typeface]:
    """Return the typefaces of the .ttf and .otf files below a folder."""
    paths = sorted(folder.rglob("*.[ot]tf")) if folder else []
    return [Typeface(ImageFont.truetype(path)) for path in paths]
