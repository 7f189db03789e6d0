"""Made-up sheets with ruled tables, for the tests."""

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont
from scipy import ndimage

from tests.drawings import encode, on_white

STOCK = [["Item", "Monday", "Friday"], ["Nails", "37", ""], ["Rope", "", "452"], ["Wax", "25", "7"]]
LEFT, TOP, ROW_HEIGHT = 60, 90, 70


def sheet(rows=STOCK, widths=(190, 150, 220), size=(700, 480), top=TOP, page=None):
    """Draw a table on a white page, or on `page`. Words are printed, and the rest is written."""
    page = page or Image.new("L", size, 255)
    xs = (LEFT + np.cumsum([0, *widths])).tolist()
    ys = [top + ROW_HEIGHT * row for row in range(len(rows) + 1)]
    canvas, writing = ImageDraw.Draw(page), Image.new("L", page.size, 255)
    for x in xs:
        canvas.line([x, ys[0], x, ys[-1]], 70, 2)
    for y, row in zip(ys, [*rows, []], strict=True):
        canvas.line([xs[0], y, xs[-1], y], 70, 2)
        for x, text in zip(xs, row, strict=False):
            if text.isalpha():
                canvas.text((x + 16, y + 20), text, 0, ImageFont.load_default(26))
            elif text:
                writing.paste(on_white(text, scale=0.38, pen=3, margin=4), (x + 22, y + 12))
    return ImageChops.darker(page, writing)


def stock_list(seed=0):
    """Return 60 cells: printed words along the top and the left, and numbers or blanks."""
    counts = np.random.default_rng(seed).integers(-100, 1000, (11, 4)).tolist()
    rows = [["Nails", *(str(count) if count >= 0 else "" for count in row)] for row in counts]
    return [["Item", "Monday", "Tuesday", "Friday", "Sunday"], *rows]


def a4_sheet(rows):
    """Draw a table of five columns on A4, at 150 dots to the inch."""
    return sheet(rows, [220] * 5, (1240, 1754), top=200)


def photograph(page):
    """Return a page as a phone sees it: askew, in perspective, bent, in shadow and on a desk."""
    y, x = np.mgrid[-0.6 : 0.6 : page.height * 1.2j, -0.6 : 0.6 : page.width * 1.2j]
    depth = 1 + 0.2 * y + 0.1 * x
    across, down = (x + 0.1 * y) / depth, (y - 0.15 * x + 0.015 * np.sin(7 * x)) / depth
    source = [(down + 0.5) * page.height, (across + 0.5) * page.width]
    grey = ndimage.map_coordinates(np.asarray(page, float), source, order=1, cval=60)
    grey *= 0.65 + 0.2 * np.tanh(20 * (x + y))
    grey += np.random.default_rng(0).normal(0, 2, grey.shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def pdf(*pages):
    """Return the pages as a scanner's PDF of 150 dots to the inch."""
    return encode(pages[0], "PDF", save_all=True, append_images=pages[1:], resolution=150)


def texts(rows):
    """Return the texts of a table's cells, with a single ? for each cell of words."""
    return [["?" if "?" in text or text.isalpha() else text for text in row] for row in rows]
