"""A validation set for choosing among networks and rules, so that the test sets stay unseen.

    make bench ONLY=validation ARGS=FOLDER

The folder holds handwriting fonts that no network was trained on, and may hold doodles.jsonl.gz.
The pictures are made here, and not by nn/synthesis, so they do not share the training's habits.
"""

import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from benchmarks.handwriting import NOT_A_DIGIT, Case, cases
from benchmarks.report import row, table
from nn.reading import read
from tests.drawings import encode

HEIGHT = 60  # of a digit, in pixels
PICTURES_PER_FONT = 20
SUMS = "n+n", "n-n=n", "(n+n)/n", "-n", "n/n", "(n)", "n=d.n", "n+n-n", "+n", "(n-n)", "n,d"


def fill_in(pattern: str, rng: Generator) -> str:
    """Replace each n by a random number, and each d by a random digit."""
    return re.sub("[nd]", lambda found: str(rng.integers(200 if found[0] == "n" else 10)), pattern)


def write(text: str, path: Path, rng: Generator) -> Image.Image:
    """Return the text in black on white, with each character a little out of line."""
    _, top, _, bottom = ImageFont.truetype(path, 100).getbbox("8")
    size, boldness, gap = (
        100 * HEIGHT / (bottom - top),
        rng.choice((0, 0, 1, 2)),
        rng.uniform(0, 20),
    )
    image, x = Image.new("L", (2 * HEIGHT * (len(text) + 1), 3 * HEIGHT), "white"), HEIGHT / 2
    for character in text:
        font = ImageFont.truetype(path, size * rng.normal(1, 0.07))
        place = x, rng.normal(2, 0.05) * HEIGHT
        ImageDraw.Draw(image).text(place, character, "black", font, "ls", stroke_width=boldness)
        x += gap + (HEIGHT * rng.uniform(0.6, 2) if character == " " else font.getlength(character))
    return image.crop((0, 0, int(x) + HEIGHT // 2, image.height))


def scan(image: Image.Image, rng: Generator) -> Image.Image:
    """Return the writing small, pale and grainy, on striped paper."""
    grey = np.asarray(image.filter(ImageFilter.GaussianBlur(1)).reduce(2))[18:-18] / 255
    y, x = np.indices(grey.shape)
    stripes = 1 - rng.uniform(0, 0.08) * np.sin(1.5 * y + rng.normal(0, 0.4) * x)
    light = 190 * stripes * (1 - rng.uniform(0.4, 0.8) * (1 - grey))
    return Image.fromarray(rng.normal(light, 4).astype(np.uint8))


def thumbnail(image: Image.Image, rng: Generator) -> Image.Image:
    """Return a digit as a grainy picture of 28 pixels."""
    side = int(HEIGHT * rng.uniform(1.4, 1.9))
    left, top = (image.width - side) // 2, (image.height - side) // 2
    padded = Image.new("L", (side, side), "white")
    padded.paste(image, (-left, -top))
    grey = np.asarray(padded.resize((28, 28), Image.Resampling.HAMMING))
    return Image.fromarray(
        rng.normal(0.8 * grey + 20, rng.uniform(3, 12)).clip(0, 255).astype("u1")
    )


Finish = Callable[[Image.Image, Generator], Image.Image]
KINDS: dict[str, tuple[tuple[str, ...], Finish | None]] = {
    "digits": (("d",), None),
    "grainy digits": (("d",), thumbnail),
    "numbers": (("dd", "1dd", "ddddd"), None),
    "spaced numbers": (("n n", "dd dd", "d n n"), None),
    "sums": (SUMS, None),
    "scanned amounts": (("nddd", "n.ddd", "nd00"), scan),
}


def made_up(patterns: tuple[str, ...], finish: Finish | None, folder: Path) -> Iterator[Case]:
    """Yield pictures of texts that follow the patterns, in each of the folder's fonts."""
    rng = np.random.default_rng(0)
    for path in sorted(folder.glob("*.[ot]tf")) * PICTURES_PER_FONT:
        text = fill_in(rng.choice(patterns), rng)
        image = write(text, path, rng)
        yield Case(text, encode(finish(image, rng) if finish else image))


def main(folder: Path) -> None:
    sets = {name: made_up(*kind, folder) for name, kind in KINDS.items()}
    if (doodles := folder / "doodles.jsonl.gz").exists():
        sets["doodles"] = cases(doodles)
    table("The validation set", "set", "images", "right", "called `ok`", "wrong among those")
    for name, found in sets.items():
        results = []
        for label, file in found:
            reading = read(file)
            text = NOT_A_DIGIT if reading.status == "not_a_digit" else reading.text
            text = text.replace(" ", "") if name == "sums" else text
            results.append((text == label, reading.status == "ok"))
        right, ok = np.transpose(results)
        row(name, len(results), f"{right.mean():.2%}", ok.sum(), (ok & ~right).sum())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
