"""Make up a scene: a cell, a tight crop or a piece of a page, with or without writing on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy import ndimage

from nn.engine.arrays import Array, Size
from nn.reading.mask_network import TEXT_HEIGHT
from nn.reading.photo import measure_darkening
from nn.synthesis import pick
from nn.synthesis.lines.handwriting import STEADY, random_style, write_line
from nn.synthesis.lines.ink import OVERSAMPLING, pen_pressure, stamp
from nn.synthesis.lines.paper import security_pattern
from nn.synthesis.lines.samples import Samples
from nn.synthesis.lines.typeface import CAPITAL_HEIGHT, Typeface
from nn.synthesis.pages.stationery import Stationery
from nn.synthesis.text import DOODLE, STRUCK, decimal, digits, half_mark, random_text

PHOTO_SHARE, PRINTED_SHARE, BLANK_SHARE = 0.72, 0.28, 0.15
MIN_PAGE_SIDE = 3 * TEXT_HEIGHT  # A smaller scene is a cell or a tight crop.


class Text(NamedTuple):
    """Some rendered writing."""

    ink: Array  # from 0 to 1, cropped to the writing
    spans: Array  # each character's left and right


class Scene:
    """One random picture, in which the writing and all other ink are kept as separate layers."""

    def __init__(
        self, size: Size, samples: Samples, typefaces: Sequence[Typeface], rng: Generator
    ) -> None:
        self.samples, self.rng, (self.height, self.width) = samples, rng, size
        self.is_photo = rng.random() < PHOTO_SHARE
        self.typeface = pick(typefaces, rng) if rng.random() < PRINTED_SHARE else None
        self.darkness = rng.uniform(0.13, 1) if self.is_photo or rng.random() < 0.15 else 1
        rule_darkness = pick((self.darkness, rng.uniform(0.08, 0.5), rng.uniform(0.3, 1)), rng)
        self.stationery = Stationery(size, rule_darkness, rng)
        self.writing, self.clutter = np.zeros((2, *size), np.float32)
        self.pattern_chance = 0.15

        tight_crop_chance = min(0.3 * self.width / self.height, 0.7)
        if min(size) > MIN_PAGE_SIDE:
            pick((*[self.lay_out_page] * 3, self.lay_out_cell), rng)()
        elif self.height < 2 * TEXT_HEIGHT and rng.random() < tight_crop_chance:
            self.lay_out_tight_crop()
        else:
            self.lay_out_cell()
        self.add_dirt()

    def render(self, height: float, max_width: float) -> Text:
        """Return a random text about `height` pixels tall, cut short until it nearly fits."""
        rng = self.rng
        with_ones = "".join(pick(("1", digit), rng) for digit in digits(pick((2, 3, 5), rng), rng))
        short = (digits(1, rng),) * 4 + ("1", "1", half_mark(rng)) if max_width < 4 * height else ()
        longer = (with_ones, decimal(rng), random_text(False, rng)) * 2 + (" ".join(with_ones),)
        text = pick((*short, *longer, STRUCK * pick((1, 2, 2, 3), rng)), rng)
        text = text[: max(int(1.5 * max_width / height), 1)].strip()
        text = DOODLE if not self.is_photo and rng.random() < 0.12 else text
        if self.typeface:
            image, spans = self.typeface.typeset(text, pick((0, 0, 3, 16), rng), rng)
            box = image.getbbox() or (0, 0, 1, 1)
            image, spans, scale = image.crop(box), spans - box[0], height / CAPITAL_HEIGHT
        else:
            # A steady hand's 1 is as straight as a rule, so it is the hardest to tell from one.
            style = STEADY if rng.random() < 0.3 else random_style(rng.random() < 0.3, rng)
            characters, joins = write_line(text, self.samples, style, rng)
            points, zoom = np.concatenate(characters + joins), OVERSAMPLING * height
            pen = rng.uniform(0.015, pick((0.06, 0.12, 0.12, 0.25), rng))
            corner, far = points.min(axis=0) - pen / 2, points.max(axis=0) + pen / 2
            canvas = np.zeros(((far - corner) * zoom + 2).astype(int)[::-1], np.uint8)
            pressure = pen_pressure(characters + joins, len(characters), self.is_photo, rng)
            stamp(canvas, (points - corner) * zoom, pen * zoom, pressure / pressure.max())
            spans = zoom * (
                np.array([(p[:, 0].min(), p[:, 0].max()) for p in characters]) - corner[0]
            )
            image, scale = Image.fromarray(canvas), 1 / OVERSAMPLING
        scale = min(scale, max_width / image.width, self.height / image.height)
        size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
        ink = np.asarray(image.resize(size, Image.Resampling.BOX), np.float32) / 255
        return Text(ink, spans * scale)

    def write(self, text: Text, left: float, top: float, field_chance: float = 0) -> None:
        """Put the text on the paper, perhaps in a field of a form."""
        paste(self.writing, text.ink * self.darkness, left, top)
        if self.rng.random() < field_chance and len(text.ink) > TEXT_HEIGHT / 3:
            self.stationery.form_field(text.spans + left, top, top + len(text.ink))

    def lay_out_cell(self) -> None:
        """Write anywhere in a cell, which may keep its borders and bits of its neighbours."""
        rng, side = self.rng, min(self.height, self.width)
        height = min(
            side * rng.uniform(0.24, pick((0.6, 0.9), rng)), TEXT_HEIGHT * rng.uniform(1, 1.7)
        )
        has_borders = rng.random() < 0.65
        if has_borders:
            self.stationery.borders(rng.uniform(0.3, 1), max_inset=0.17 * side)
        elif rng.random() < 0.2:
            self.stationery.ruling(rng.uniform(0, 99), height * rng.uniform(0.7, 2), vertical=False)
        if rng.random() > BLANK_SHARE:
            text = self.render(height, self.width - 4)
            room = np.subtract(self.writing.shape, text.ink.shape)
            top, left = room * (rng.beta(3, 3, 2) if has_borders else rng.random(2))
            self.write(text, left, top, field_chance=0.06 if has_borders else 0.5)
        if has_borders and rng.random() < 0.15:
            ink = self.render(height, self.width).ink * self.darkness
            (rows, columns), shown = ink.shape, height * rng.uniform(0.05, 0.28)
            x, y = rng.uniform(0, (self.width - columns + 1, self.height - rows + 1))
            places = (x, shown - rows), (x, self.height - shown)
            sides = (shown / 2 - columns, y), (self.width - shown / 2, y)
            paste(self.clutter, ink, *pick(places + sides, rng))
        if has_borders and self.is_photo and rng.random() < 0.15:
            self.stationery.tail(side * rng.uniform(0.08, 0.22), self.darkness)

    def lay_out_tight_crop(self) -> None:
        """Fill the picture with its writing, so that a 1 may run along its edge."""
        rng, self.pattern_chance = self.rng, 0.4  # Many such crops are of cheques.
        text = self.render(self.height * rng.uniform(0.6, 1.15), self.width)
        margins = rng.uniform(0, pick((0, 0, 3, 10), rng), 2)
        self.width = min(max(int(text.ink.shape[1] + margins.sum()), 6), self.width)
        self.stationery.width = self.width
        self.write(text, margins[0], (self.height - len(text.ink)) * rng.random(), 0.25)
        if len(text.ink) < 0.75 * self.height:  # Otherwise a border could not be told from a 1.
            self.stationery.borders(0.3, max_inset=1)

    def lay_out_page(self) -> None:
        """Write in rows, on plain, ruled or squared paper, or in a table's or a form's boxes."""
        rng, sheet = self.rng, self.stationery
        height = TEXT_HEIGHT * rng.uniform(0.35, 1.45)
        widths = rng.uniform(1.1, 2.2), rng.uniform(2, 7)
        cell = height * np.array([pick(widths, rng), rng.uniform(1.15, 2.6)])
        origin = -cell * rng.random(2) * (rng.random(2) < 0.7)  # A table is cut along its rules.
        kind = pick(("plain", "ruled", "squared", *["table"] * 3, "boxes", "combs"), rng)
        gap = height * rng.uniform(0.15, 0.5) * (kind == "boxes")
        if kind in ("ruled", "squared"):
            pitch = pick((cell[1], height * rng.uniform(0.6, 2)), rng)
            for vertical in (False, True)[: 1 + (kind == "squared")]:
                sheet.ruling(rng.uniform(0, pitch), pitch, vertical)
        elif kind == "table":
            sheet.ruling(origin[0], cell[0], vertical=True)
            sheet.ruling(origin[1], cell[1], vertical=False)
        texts = [self.render(height, cell[0] - 0.3 * height) for _ in range(3)]
        filled, spread = rng.uniform(0.15, 1), pick((0.1, 0.2, 0.35), rng)
        for top in np.arange(origin[1], self.height, cell[1] + gap):
            if kind == "boxes":
                sheet.boxes(origin[0], top, cell, gap)
            elif kind == "combs":
                sheet.comb(origin[0], top + cell[1] / 2 + height * rng.uniform(0.5, 0.8), cell[0])
            for left in np.arange(origin[0], self.width, cell[0] + gap):
                if rng.random() < filled:
                    text = pick(texts, rng)
                    x, y = (left, top) + (cell - text.ink.shape[::-1]) * rng.normal(0.5, spread, 2)
                    lean = sheet.tilt * (kind == "table")
                    x, y = x - lean * (y - self.height / 2), y + lean * (x - self.width / 2)
                    self.write(text, x, y, field_chance=0.3 * (kind == "plain"))

    def add_dirt(self) -> None:
        """Add specks, stains, and writing that shows through from the back."""
        rng = self.rng
        for _ in range(pick((0, 0, 0, 0, 1, 2, 5), rng)):
            x, y = rng.integers((self.width, self.height)).tolist()
            reach = TEXT_HEIGHT * 3 // 4  # A nearer speck could be a point, unless it is faint.
            near = self.writing[max(y - 6, 0) : y + reach, max(x - reach, 0) : x + reach].any()
            radius, darkness = rng.uniform((0.3, 0.2), (0.5, 0.4) if near else (1.8, 1.2))
            self.stationery.speck(x, y, radius, min(darkness * self.darkness, 1))
        if self.is_photo and rng.random() < 0.3:
            for _ in range(pick((1, 2, 5), rng)):
                self.add_stain()
        if self.is_photo and rng.random() < 0.17:
            back = self.render(TEXT_HEIGHT * rng.uniform(0.6, 1.4), self.width).ink[:, ::-1]
            back = ndimage.gaussian_filter(np.pad(back, 2), rng.uniform(0.4, 1.3), truncate=2)
            back *= rng.uniform(0.03, 0.14) / max(back.max(), 1e-6)
            room = np.subtract((self.height, self.width), back.shape)
            paste(self.clutter, back, *(room * rng.random(2))[::-1])

    def add_stain(self) -> None:
        """Add a smudge or a crease, which is paler than the writing and has softer edges."""
        rng = self.rng
        length = TEXT_HEIGHT * rng.uniform(0.1, pick((0.5, 0.5, 1, 3), rng))
        width = min(length, TEXT_HEIGHT * rng.uniform(0.05, 0.3))
        y, x = np.indices((self.height, self.clutter.shape[1]), np.float32, sparse=True)
        offset = (x - rng.uniform(0, self.width)) + 1j * (y - rng.uniform(0, self.height))
        offset *= np.exp(1j * rng.uniform(0, np.pi))
        stain = np.exp(-((offset.real / length) ** 2) - (offset.imag / width) ** 2)
        mottling = ndimage.uniform_filter(rng.normal(1, rng.uniform(0, 1.2), stain.shape), 3)
        strength = self.darkness * rng.uniform(0.15, 0.5 if length < TEXT_HEIGHT else 0.35)
        np.maximum(self.clutter, (stain * mottling * strength).clip(0, 1), out=self.clutter)

    def photograph(self) -> tuple[Array, Array]:
        """Return the darkening that the reader would measure, and the writing's part of it."""
        rng, shown = self.rng, np.s_[:, : self.width]
        writing, other = self.writing[shown], np.maximum(self.clutter, self.stationery.ink())[shown]
        if not self.is_photo:
            return np.maximum(writing, other), writing
        blur = rng.uniform(0.2, pick((0.6, 0.6, 1.1, 2.4 if self.typeface else 1.1), rng))
        writing, other = ndimage.gaussian_filter([writing, other], (0, blur, blur), truncate=2)
        writing *= max(0.12 / max(writing.max(), 1e-6), 1)  # Anything paler could not be read.
        if rng.random() < self.pattern_chance and writing.max() > 0.3:
            pattern = security_pattern(writing.shape, rng)
            other = np.maximum(other, pattern * writing.max() * rng.uniform(0.05, 0.45))

        y, x = np.indices(writing.shape, np.float32, sparse=True)
        across = (x - rng.uniform(0, self.width)) * rng.normal() + (
            y - self.height / 2
        ) * rng.normal()
        shadow = pick((0.02, 0.05, 0.25), rng) * (1 + np.tanh(across / rng.uniform(1, 40)))
        grain = rng.standard_normal(writing.shape, np.float32)
        grain = 2 * ndimage.uniform_filter(grain, 3) if rng.random() < 0.5 else grain
        grain *= min(0.002 + 0.05 * rng.random() ** 3, max(writing.max(), 0.15) / 9)
        light = (1 - writing) * (1 - other) * (1 - shadow) * (1 + grain) * rng.uniform(140, 255)
        return measure_darkening(Image.fromarray(light.clip(0, 255).astype(np.uint8)))[0], writing


def paste(canvas: Array, ink: Array, left: float, top: float) -> None:
    """Add as much of the ink to the canvas as falls on it."""
    x, y = round(left), round(top)
    ink = ink[max(-y, 0) :, max(-x, 0) :]
    region = canvas[max(y, 0) :, max(x, 0) :][: len(ink), : ink.shape[1]]
    np.maximum(region, ink[: len(region), : region.shape[1]], out=region)
