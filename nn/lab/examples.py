"""The corrected drawings that a person keeps in order to teach a model their handwriting.

An example is the file <digit>/<id>.png, a layout that `--data` reads. Its picture is the network's
28x28 input. The original drawing is stored in a chunk of the same file, so that teaching can be
judged by reading that drawing again.
"""

import io
import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from hashlib import sha256
from operator import attrgetter
from pathlib import Path
from threading import Lock
from time import time_ns
from typing import NamedTuple, Self

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from nn.data.folders import EXAMPLE_KEY
from nn.engine.arrays import Array
from nn.model.digits import SIDE
from nn.model.network import Network
from nn.pictures.decode import Source, decode
from nn.reading import Character, Reading, read
from nn.reading.single import as_input
from nn.store.files import atomic_write
from nn.text.errors import DigitlabError, NotFound, TooLarge
from nn.text.messages import say

FORMAT = 2
PART_KEY = "digitlab-part"
HELD_BACK_KEY = "digitlab-held-back"
DRAWING_CHUNK = b"drAw"  # In PNG, this use of capitals means optional, private and safe to copy.
MAX_DRAWING_SIZE = (1000, 1000)
MAX_EXAMPLES = 1000
MAX_UNDO_BYTES = 2**20  # for each workspace. The latest removal can always be undone.

Reserve = Callable[[int], AbstractContextManager[None]]


def new_id() -> str:
    """Return an id that sorts by time. A clock alone may tick too seldom for a whole class."""
    return f"{time_ns()}-{secrets.token_hex(3)}"


@dataclass(frozen=True, eq=False)
class Example:
    """One digit of a person's handwriting, and the label that they gave it."""

    label: int
    image: Array
    drawing: bytes | None = None  # a PNG, if the example was made from a drawing
    is_part: bool = False  # of a drawing that holds more than this digit
    id: str = field(default_factory=new_id)
    is_held_back: bool = False  # from training, in a set of one's own classes

    @classmethod
    def from_drawing(cls, source: Source, label: int, shape: int | None, network: Network) -> Self:
        """Make an example of a shape that the network finds, or of all the ink if that is None."""
        picture, drawing = decode(source).image, io.BytesIO()
        picture.thumbnail(MAX_DRAWING_SIZE)
        picture.save(drawing, "PNG")
        if shape is None or len(shapes := read(source, network).digits) < 2:
            return cls(label, as_input(source), drawing.getvalue())
        if shape >= len(shapes):
            raise DigitlabError(
                say("The drawing has only {count} shapes. Choose one of them.", count=len(shapes))
            )
        return cls(label, shapes[shape].image, drawing.getvalue(), is_part=True)

    @property
    def size(self) -> int:
        """About how many bytes the example takes."""
        return self.image.nbytes + len(self.drawing or b"")

    def read_with(self, network: Network) -> str:
        """Return what the network reads in the whole drawing, or at this part's place in it."""
        reading = read(self.drawing or self.image, network)
        return self.find_in(reading).character if self.is_part and reading.text else reading.text

    def find_in(self, reading: Reading) -> Character:
        """Return the character of a reading that looks most like this example."""
        image = self.image.astype(int)
        return min(reading.digits, key=lambda shape: np.abs(shape.image - image).sum())

    def hashed(self) -> "Example":
        """Return a copy with a hash in place of the drawing. It is small, and compares the same."""
        return replace(self, drawing=self.drawing and sha256(self.drawing).digest())

    def replaces(self, other: "Example") -> bool:
        """Return whether this example takes the place of another.

        The same ink has only one label, and a drawing is either one digit or several.
        """
        is_same_drawing = self.drawing is not None and self.drawing == other.drawing
        are_two_parts = self.is_part and other.is_part
        is_same_ink = self.image.tobytes() == other.image.tobytes()
        return is_same_ink or (is_same_drawing and not are_two_parts)


class ExampleFile(NamedTuple):
    """What stays in memory of an example's file, so that adding one need not read the others."""

    path: Path
    size: int = 0
    example: Example | None = None  # hashed, or None if the file cannot be read

    @classmethod
    def of(cls, path: Path, example: Example | None) -> Self:
        """Describe the file that holds this example."""
        return cls(path, example.size, example.hashed()) if example else cls(path)


class Examples:
    """The examples in one folder. `reserve` is asked for the disk space for each new one."""

    pattern = "[0-9]/*.png"

    def __init__(self, folder: Path, reserve: Reserve, max_examples: int | None = None) -> None:
        self.folder, self.reserve = folder, reserve
        self.max_examples = max_examples or MAX_EXAMPLES
        self.files: dict[str, ExampleFile] = {}  # by id
        self.removed: dict[str, Example] = {}  # kept in memory only, for Undo
        self.lock = Lock()
        self.load_all()

    def load_all(self) -> tuple[list[Example], list[str]]:
        """Read the folder. Return its examples, oldest first, and the names of damaged files."""
        with self.lock:
            paths = sorted(self.folder.glob(self.pattern), key=lambda path: path.name)
            loaded = {path: load_example(path) for path in paths}
            self.files = {path.stem: ExampleFile.of(path, each) for path, each in loaded.items()}
        unreadable = [f"{p.parent.name}/{p.name}" for p, example in loaded.items() if not example]
        return [example for example in loaded.values() if example], unreadable

    def all(self) -> list[Example]:
        """Return the examples that are in memory, which are hashed."""
        return [file.example for file in self.files.copy().values() if file.example]

    def used_bytes(self) -> int:
        """Return about how much disk space the examples take."""
        return sum(file.size for file in self.files.copy().values())

    def keep(self, new: Example) -> tuple[Example, list[Example]]:
        """Store an example. Return it, or its stored twin, and the examples that it replaced."""
        if not new.image.any():
            raise DigitlabError(say("There is no drawing to keep."))
        hashed = new.hashed()
        with self.lock:
            replaced = list(filter(hashed.replaces, self.all()))
            content = attrgetter("label", "drawing", "is_part")
            for old in replaced:
                if content(old) == content(hashed):
                    return old, []
            if not replaced:
                self.check_count(len(self.files) + 1)
            old_files = [self.files[old.id] for old in replaced]
            with self.reserve(new.size):
                self.write(new)
            for file in old_files:
                self._delete(file)
        return new, replaced

    def check_count(self, count: int) -> None:
        """Raise TooLarge if so many examples would be too many."""
        if count > (most := self.max_examples):
            raise TooLarge(say("At most {most:,} examples are kept. Remove some first.", most=most))

    def write(self, example: Example) -> None:
        """Write an example's file."""
        path = self.folder / str(example.label) / f"{example.id}.png"
        with atomic_write(path) as file:
            file.write(example_png(example))
        self.files[example.id] = ExampleFile.of(path, example)

    def _delete(self, file: ExampleFile) -> None:
        file.path.unlink(missing_ok=True)
        if self.files[file.path.stem] is file:  # A relabelled example has a new file by now.
            del self.files[file.path.stem]

    def remove(self, example_id: str) -> None:
        """Delete an example's file. Unless the file was damaged, `restore` can bring it back."""
        with self.lock:
            if file := self.files.get(example_id):
                example = load_example(file.path)
                self._delete(file)
                while sum(old.size for old in self.removed.values()) > MAX_UNDO_BYTES:
                    del self.removed[next(iter(self.removed))]
                if example:
                    self.removed[example_id] = example
            elif example_id not in self.removed:
                raise NotFound(say("There is no such example."))

    def restore(self, example_id: str) -> None:
        """Undo the removal of an example."""
        if (example := self.removed.get(example_id)) is None:
            raise NotFound(say("That example can no longer be brought back."))
        self.keep(example)


def wrong_answers(examples: list[Example], network: Network) -> dict[str, str]:
    """Return the network's answer for each example that it misreads, by the example's id."""
    answers = {example: example.read_with(network) for example in examples}
    return {example.id: text for example, text in answers.items() if text != str(example.label)}


def example_png(example: Example) -> bytes:
    """Return the content of an example's file."""
    chunks, file = PngInfo(), io.BytesIO()
    chunks.add_text(EXAMPLE_KEY, str(FORMAT))
    if example.is_part:
        chunks.add_text(PART_KEY, "1")
    if example.is_held_back:
        chunks.add_text(HELD_BACK_KEY, "1")
    if example.drawing:
        chunks.add(DRAWING_CHUNK, example.drawing)
    Image.fromarray(example.image).save(file, "PNG", pnginfo=chunks)
    return file.getvalue()


def load_example(path: Path) -> Example | None:
    """Read an example, or return None if the file is damaged or in an unknown format."""
    try:
        with PngImageFile(path) as file:
            if file.size != (SIDE, SIDE) or int(file.info.get(EXAMPLE_KEY, 1)) > FORMAT:
                return None
            image = np.asarray(file.convert("L"))
            drawing = {chunk[0]: chunk[1] for chunk in file.private_chunks}.get(DRAWING_CHUNK)
            is_part, is_held_back = PART_KEY in file.info, HELD_BACK_KEY in file.info
            return Example(int(path.parent.name), image, drawing, is_part, path.stem, is_held_back)
    except (OSError, ValueError, SyntaxError):
        return None
