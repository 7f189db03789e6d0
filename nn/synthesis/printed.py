"""Printed digits, and letters that look like no digit, from a font."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from nn.data.dataset import Dataset
from nn.engine.arrays import Array
from nn.model.digits import OTHER
from nn.reading.pieces import cropped
from nn.reading.prepare import prepare

LETTERS = "ACEFHKLMNPRTUVWXYacehkmnprtuvwx#%+-=?@*<"
# (size, extra boldness, blur) in pixels. The blurred ones stand for photos of print.
DIGIT_STYLES = (
    *((20, 0, 0), (40, 0, 0), (90, 0, 0), (90, 2, 0), (90, 4, 0)),
    *((18, 0, 0.7), (28, 0, 1.3), (40, 1, 1.8)),
)
LETTER_STYLES = ((60, 0, 0),)


def printed(font: ImageFont.FreeTypeFont) -> Dataset:
    examples = []
    for characters, styles in (("0123456789", DIGIT_STYLES), (LETTERS, LETTER_STYLES)):
        for size, boldness, blur in styles:
            sized = font.font_variant(size=size)
            missing = render("\uffff", sized, boldness, blur)
            for character in characters:
                ink = render(character, sized, boldness, blur)
                if (piece := cropped(ink)) and not np.array_equal(ink, missing):
                    examples.append(
                        (prepare(piece), int(character) if character.isdigit() else OTHER)
                    )
    images, labels = zip(*examples, strict=True)
    return Dataset.anonymous("printed", np.array(images), np.array(labels, np.uint8))


def render(character: str, font: ImageFont.FreeTypeFont, boldness: int, blur: float) -> Array:
    side = int(font.size)
    image = Image.new("L", (2 * side, 2 * side))
    ImageDraw.Draw(image).text((side, side), character, 255, font, "mm", stroke_width=boldness)
    ink = np.asarray(image.filter(ImageFilter.GaussianBlur(blur)))
    return ink * (ink > ink.max() // 3) if blur else ink  # A blur's fringe is lost in the paper.
