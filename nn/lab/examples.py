"""Taught examples: examples/<digit>/<id>.png in the user's folder, each the network's 28x28 input.

That is also a layout that `--data` reads.
"""

from pathlib import Path
from time import time_ns
from typing import NamedTuple

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from nn.digits import SIDE
from nn.engine.arrays import Array
from nn.errors import DigitlabError, NotFound, TooLarge
from nn.store.files import home, written_whole

FORMAT = 1
FORMAT_KEY = "digitlab-example"
MOST_EXAMPLES = 1000


class Example(NamedTuple):
    id: str
    label: int
    image: Array


def paths() -> dict[str, Path]:
    found = (home() / "examples").glob("[0-9]/*.png")
    return {path.stem: path for path in sorted(found, key=lambda path: path.name)}


def keep(image: Array, label: int) -> str:
    if not image.any():
        raise DigitlabError("There is no drawing to keep.")
    if len(paths()) >= MOST_EXAMPLES:
        raise TooLarge(f"At most {MOST_EXAMPLES:,} examples are kept. Remove some first.")
    example_id, notes = f"{time_ns()}", PngInfo()
    notes.add_text(FORMAT_KEY, str(FORMAT))
    with written_whole(home() / "examples" / str(label) / f"{example_id}.png") as file:
        Image.fromarray(image).save(file, "PNG", pnginfo=notes)
    return example_id


def remove(example_id: str) -> None:
    if (path := paths().get(example_id)) is None:
        raise NotFound("There is no such example.")
    path.unlink()


def kept() -> tuple[list[Example], list[str]]:
    """The examples, oldest first, and the names of any files among them that cannot be read."""
    examples, unreadable = [], []
    for example_id, path in paths().items():
        try:
            with Image.open(path, formats=["PNG"]) as image:
                if image.size != (SIDE, SIDE) or int(image.info.get(FORMAT_KEY, 1)) > FORMAT:
                    raise ValueError
                pixels = np.asarray(image.convert("L"))
            examples.append(Example(example_id, int(path.parent.name), pixels))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            unreadable.append(f"{path.parent.name}/{path.name}")
    return examples, unreadable
