"""Printed lines."""

from functools import cached_property
from pathlib import Path
from string import ascii_letters
from typing import NamedTuple, cast

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from nn.engine.arrays import Array
from nn.reading.alphabet import ALPHABET
from nn.synthesis.chance import pick
from nn.synthesis.lines.text import DOODLE, LETTER
from nn.synthesis.signs import APOSTROPHE

CAPITAL_HEIGHT, CAPITAL_TOP, CELL = 32, 16, 72  # pixels
STRANGERS = "ACEFHKLMNPRTUVWXYacehkmnrtuvwx#$$€€£*@&<>"  # none of which looks like a digit


class Glyph(NamedTuple):
    ink: Array  # a square cell, with the pen starting CAPITAL_TOP from its left
    advance: float
    left: int
    right: int


class Typeface:
    def __init__(self, font: ImageFont.FreeTypeFont) -> None:
        _, top, _, bottom = font.font_variant(size=200).getbbox("8")
        self.font = font.font_variant(size=200 * CAPITAL_HEIGHT / max(bottom - top, 50))

    @cached_property
    def glyphs(self) -> dict[str, Glyph]:
        return {c: self.glyph(c) for c in ALPHABET + ascii_letters + STRANGERS + APOSTROPHE}

    def glyph(self, character: str) -> Glyph:
        cell, origin = Image.new("L", (CELL, CELL)), (CAPITAL_TOP, CAPITAL_TOP + CAPITAL_HEIGHT)
        ImageDraw.Draw(cell).text(origin, character, 255, self.font, "ls")
        left, _, right, _ = cell.getbbox() or (0, 0, 0, 0)
        return Glyph(np.asarray(cell), self.font.getlength(character), left, right)

    def set(self, text: str, tracking: float, rng: Generator) -> tuple[Image.Image, Array]:
        """The ink, and the left and right of each character but the spaces.

        `tracking` is the extra room after each, in pixels.
        """
        ink, spans, at = np.zeros((CELL, 2 * CELL * len(text)), np.uint8), [], 0.0
        for character in text:
            glyph = self.glyphs[pick(STRANGERS, rng) if character in DOODLE + LETTER else character]
            cell = ink[:, int(at) : int(at) + CELL]
            np.maximum(cell, glyph.ink, out=cell)
            if character != " ":
                spans.append((at + glyph.left, at + glyph.right))
            at += glyph.advance + max(tracking * (character != " "), -glyph.advance)
        return Image.fromarray(ink[:, : int(at) + CELL]), np.array(spans)


def typefaces_in(folder: Path | None) -> list[Typeface]:
    fonts = [cast(ImageFont.FreeTypeFont, ImageFont.load_default(CAPITAL_HEIGHT))]
    for path in sorted(folder.rglob("*.[ot]tf")) if folder else ():
        fonts.append(ImageFont.truetype(path))
    return list(map(Typeface, fonts))
