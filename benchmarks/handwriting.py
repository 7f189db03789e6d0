"""Sets of real handwriting, as the image files that a user would send."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np
from PIL import Image

from nn.data.strokes import draw_strokes
from tests.drawings import encode

NOT_A_DIGIT = "other"


class Case(NamedTuple):
    label: str
    file: bytes


def cases(path: Path) -> Iterator[Case]:
    """From a zip of `<label>/<file>`, where `_` is a line break, or from a file of strokes."""
    if path.suffix == ".zip":
        with ZipFile(path) as archive:
            for name in archive.namelist():
                yield Case(name.partition("/")[0].replace("_", "\n"), archive.read(name))
        return
    rng = np.random.default_rng(0)
    for line in gzip.decompress(path.read_bytes()).splitlines():
        drawing = json.loads(line)
        strokes = [np.array(stroke, float) for stroke in drawing["strokes"]]
        characters = 1 if drawing["label"] == NOT_A_DIGIT else len(drawing["label"])
        yield Case(drawing["label"], on_a_canvas(strokes, characters, rng))


def on_a_canvas(strokes: list[np.ndarray], characters: int, rng: np.random.Generator) -> bytes:
    """A PNG of the strokes, at any size, in any place and with any pen."""
    width, height = np.ptp(np.concatenate(strokes), axis=0) + 1e-6
    longer = max(width, height) / max(height, width / characters)  # in characters' heights
    pen = rng.uniform(0.02, 0.15 if characters == 1 else 0.1)
    smooth = draw_strokes(strokes, pen / longer, int(2 * rng.uniform(70, 260) * longer))
    ink = Image.fromarray(smooth.ink).reduce(2)
    canvas = Image.new("L", (ink.width + 100, ink.height + 100), "white")
    canvas.paste("black", tuple(rng.integers(100, size=2).tolist()), ink)
    return encode(canvas, compress_level=1)
