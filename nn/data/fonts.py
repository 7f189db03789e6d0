"""Read a font as examples of printed digits, and of letters that look like no digit."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from nn.data.dataset import Dataset
from nn.data.examples import Examples, Images, prepare_images
from nn.data.files import File
from nn.engine.arrays import Array, Size
from nn.model.digits import OTHER
from nn.reading.components import crop_to_ink
from nn.reading.prepare import prepare
from nn.text.errors import DigitlabError

LETTERS = "ACEFHKLMNPRTUVWXYacehkmnprtuvwx#%+-=?@*<"
# A style is (size, extra boldness, blur) in pixels. The blurred ones stand for photos of print.
DIGIT_STYLES = (
    *((20, 0, 0), (40, 0, 0), (90, 0, 0), (90, 2, 0), (90, 4, 0)),
    *((18, 0, 0.7), (28, 0, 1.3), (40, 1, 1.8), (40, 0, 2.5), (40, 1, 3.2)),
)
LETTER_STYLES = ((60, 0, 0),)


def read_font(file: File) -> Examples:
    """Return the examples that a .ttf or .otf file gives."""
    data = render_font(ImageFont.truetype(io.BytesIO(file.read())))

    def load_images(size: Size) -> Images:
        is_ready = size == data.images.shape[1:]
        return Images(data.images) if is_ready else prepare_images(data.images, size)

    return Examples([data.classes[label] for label in data.labels], load_images)


def render_font(font: ImageFont.FreeTypeFont) -> Dataset:
    """Return a font's digits in several styles, and its letters with the label OTHER."""
    images, labels = [], []
    for characters, styles in (("0123456789", DIGIT_STYLES), (LETTERS, LETTER_STYLES)):
        for size, boldness, blur in styles:
            sized = font.font_variant(size=size)
            missing_glyph = render_character("\uffff", sized, boldness, blur)
            for character in characters:
                ink = render_character(character, sized, boldness, blur)
                if (shape := crop_to_ink(ink)) and not np.array_equal(ink, missing_glyph):
                    images.append(prepare(shape))
                    labels.append(int(character) if character.isdigit() else OTHER)
    if not images:
        raise DigitlabError("The font has no digits or Latin letters.")
    return Dataset.anonymous("printed", np.array(images), np.array(labels, np.uint8))


def render_character(
    character: str, font: ImageFont.FreeTypeFont, boldness: int, blur: float
) -> Array:
    """Return one character as bright ink on black."""
    side = int(font.size)
    image = Image.new("L", (2 * side, 2 * side))
    ImageDraw.Draw(image).text((side, side), character, 255, font, "mm", stroke_width=boldness)
    ink = np.asarray(image.filter(ImageFilter.GaussianBlur(blur)))
    return ink * (ink > ink.max() // 3) if blur else ink  # In a photo, the paper hides the fringe.
