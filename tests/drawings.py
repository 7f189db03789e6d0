"""Handwriting for the tests. None of it is among the forms that the network trains on."""

import base64
import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from pillow_heif import register_heif_opener

register_heif_opener()  # This lets `encode` write HEIC. The reader does not need it.

PAGE = "2847\n3510"


def arc(x, y, across, down, start=0, stop=360):
    """Return points along an ellipse around (x, y), from one angle in degrees to another."""
    angles = np.radians(np.linspace(start, stop, 24))
    return list(zip(x + across * np.cos(angles), y + down * np.sin(angles), strict=True))


# Each character's strokes, on a grid that is 100 tall.
GLYPHS = {
    "0": [arc(30, 50, 30, 50)],
    "1": [[(6, 0), (0, 100)]],
    "2": [[*arc(30, 26, 27, 26, 190, 390), (2, 100), (62, 98)]],
    "3": [arc(26, 24, 26, 24, 205, 450) + arc(26, 74, 31, 26, 270, 510)],
    "4": [[(14, 0), (0, 60), (66, 60)], [(50, 14), (48, 100)]],
    "5": [[(56, 0), (12, 0), (7, 44), *arc(26, 69, 31, 31, 235, 505)]],
    "6": [[(48, 0), (22, 20), (5, 50), *arc(29, 74, 28, 26, 180, -180)]],
    "7": [[(0, 0), (62, 0), (22, 100)]],
    "8": [arc(30, 23, 23, 23), arc(30, 73, 29, 27)],
    "9": [arc(28, 25, 27, 25), [(55, 20), (52, 60), (44, 100)]],
    ".": [[(0, 97), (0, 98)]],
    ",": [[(6, 92), (0, 112)]],
    ";": [[(10, 78), (0, 128)]],  # a long comma
    ":": [[(0, 36), (0, 37)], [(0, 80), (0, 81)]],
    "-": [[(0, 54), (36, 53)]],
    "+": [[(0, 55), (52, 54)], [(26, 28), (25, 82)]],
    "=": [[(0, 42), (52, 41)], [(1, 70), (53, 70)]],
    "/": [[(46, -12), (0, 114)]],
    "(": [arc(50, 50, 50, 80, 235, 125)],
    ")": [arc(0, 50, 50, 80, -55, 55)],
    "%": [arc(14, 22, 14, 17), [(70, 0), (14, 100)], arc(70, 80, 14, 17)],
    "'": [[(6, -10), (0, 22)]],
    "☺": [
        arc(50, 50, 50, 50),
        [(35, 32), (35, 40)],
        [(65, 32), (65, 40)],
        arc(50, 55, 28, 22, 20, 160),
    ],
    "★": [[(50, 0), (80, 98), (0, 38), (100, 38), (20, 98), (50, 0)]],
    "K": [[(0, 0), (0, 100)], [(58, 0), (0, 54), (62, 100)]],
    "W": [[(0, 0), (24, 100), (50, 24), (76, 100), (100, 0)]],
}
SHAPES = {
    "circle": [arc(50, 50, 50, 50)],
    "square": [[(0, 0), (100, 0), (100, 100), (0, 100), (0, 0)]],
    "star": GLYPHS["★"],
}


def write(text, gap=30):
    """Return the strokes of some text. A gap narrower than the pen makes the digits touch."""
    strokes = []
    for line, characters in enumerate(text.split("\n")):
        left = 0
        for character in characters:
            if character == " ":
                left += 90
                continue
            glyph = [np.array(stroke, float) for stroke in GLYPHS[character]]
            xs = np.concatenate(glyph)[:, 0]
            strokes += [stroke + (left - xs.min(), 160 * line) for stroke in glyph]
            left += np.ptp(xs) + gap
    return strokes


def mask(strokes, scale=2, pen=12, margin=40):
    """Draw strokes, or a text, in white on black."""
    strokes = [
        np.array(s, float) for s in (write(strokes) if isinstance(strokes, str) else strokes)
    ]
    corner = np.concatenate(strokes).min(axis=0)
    size = np.ptp(np.concatenate(strokes), axis=0) * scale + 2 * margin
    image = Image.new("L", tuple(2 * size.astype(int)))
    canvas = ImageDraw.Draw(image)
    for stroke in strokes:
        points = (2 * ((stroke - corner) * scale + margin)).tolist()
        canvas.line(points, fill=255, width=2 * pen)
        for point in points:
            canvas.circle(point, pen - 0.5, fill=255)
    return image.reduce(2)


def on_white(strokes, **options):
    """Draw strokes, or a text, in black on white."""
    return ImageOps.invert(mask(strokes, **options))


def photo(text=PAGE, size=(1200, 900), light=None, rules=None, ink=0.75, tint=(1, 1, 1), grain=3):
    """Make up a photo of a text on paper.

    `light` is a function of x and y, which run from 0 to 1. `rules` is (darkness, slope, squared).
    """
    rng = np.random.default_rng(0)
    writing, unit = Image.new("L", size), size[0] / 1200
    writing.paste(mask(text, 1.3 * unit, round(6 * unit)), (size[0] // 4, size[1] // 5))
    darkness = np.asarray(writing.filter(ImageFilter.GaussianBlur(unit)), np.float32) / 255 * ink
    if rules:
        strength, slope, squared = rules
        lines = Image.new("L", size)
        for at in range(-400, 1600, 83):
            ImageDraw.Draw(lines).line([0, at, size[0], at + slope * size[0]], 255, 3)
            if squared:
                ImageDraw.Draw(lines).line([at, 0, at - slope * size[1], size[1]], 255, 3)
        darkness = np.maximum(darkness, np.asarray(lines) / 255 * strength)
    x, y = np.meshgrid(*(np.linspace(0, 1, side, dtype=np.float32) for side in size), sparse=True)
    grey = 225 * (1 - darkness) * (light(x, y) if light else 1 - 0.1 * x)
    grey += grain * rng.standard_normal(grey.shape, np.float32)
    channels = [Image.fromarray((grey * share).clip(0, 255).astype(np.uint8)) for share in tint]
    return Image.merge("RGB", channels)


def encode(image, kind="PNG", **options):
    """Return the bytes of an image file."""
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def png(strokes, **options):
    """Return a PNG of strokes, or a text, in black on white."""
    return encode(on_white(strokes, **options))


def data_url(data):
    """Return a PNG's bytes as a data URL."""
    return "data:image/png;base64," + base64.b64encode(data).decode()
