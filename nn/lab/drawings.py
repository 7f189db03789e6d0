"""Sets of drawings in classes that a person has named, and how they are split for training.

A drawing is stored as a taught example is, in the folder of its class's number. The names are in
classes.json and never in a path, so a class may be called anything, and renaming it moves no file.
A person's own set is here, and a whole class's is in `pool`.
"""

import secrets
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from threading import RLock
from typing import NamedTuple

import msgspec

from nn.data.classes import MISSING_LABEL, natural_sort_key, spelling_key
from nn.engine.arrays import Array
from nn.lab.examples import MAX_EXAMPLES, Example, Examples, Reserve
from nn.lab.nicknames import JOINERS
from nn.store.files import atomic_write
from nn.text.errors import DigitlabError, NotFound, TooLarge
from nn.text.messages import say

MIN_CLASSES, MAX_CLASSES = 2, 20
MAX_NAME_LENGTH = 24
HOLD_BACK_EVERY = 4  # The second of every four is held back, so even a small set has a test.
ME = "me"  # the only writer of a person's own set


class Drawings(Examples):
    """One writer's drawings in one set. A set may have more than ten classes."""

    pattern = "[0-9]*/*.png"

    def keep_only(self, labels: Iterable[int]) -> None:
        """Delete the drawings of every other class, for good."""
        kept = set(map(str, labels))
        with self.lock:
            self.files = {key: f for key, f in self.files.items() if f.path.parent.name in kept}
            self.removed = {key: e for key, e in self.removed.items() if str(e.label) in kept}
            for folder in self.folder.glob("[0-9]*/"):
                if folder.name not in kept:
                    shutil.rmtree(folder)


class Entry(NamedTuple):
    """A drawing in a set, with its writer and the name of its class."""

    writer: str
    name: str
    example: Example


class Split(NamedTuple):
    """A set's drawings, divided into those to train on and those to test on."""

    classes: tuple[str, ...]
    training: list[Entry]
    held_back: list[Entry]


class ClassEdit(msgspec.Struct):
    """The name that a class is to have, and the name that it has now unless it is new."""

    name: str
    was: str | None = None


class SetState(msgspec.Struct):
    """What classes.json holds."""

    classes: dict[int, str] = {}  # by the number of their folder, in the order in which they show
    # A model records these random keys of what was held back from it, so Explore can find them.
    keys: dict[str, str] = {}  # by writer, in the order of their first drawing
    is_open: bool = True


class DrawingSet:
    """Named classes, and the drawings that one or more writers have made of them."""

    def __init__(self, folder: Path, reserve: Reserve = lambda _: nullcontext()) -> None:
        self.path, self.reserve = folder / "classes.json", reserve
        self.removed_by: dict[str, str] = {}  # Only whoever removed a drawing may bring it back.
        self.lock = RLock()
        try:
            self.state = msgspec.json.decode(self.path.read_bytes(), type=SetState)
        except (OSError, ValueError, msgspec.DecodeError):
            # The set is new, or else its drawings can be named again.
            labels = {each.label for own in self.writers().values() for each in own.all()}
            self.state = SetState({label: f"#{label + 1}" for label in sorted(labels)})

    def writers(self) -> dict[str, Drawings]:
        """Return the drawings of everyone who may draw for this set, by writer."""
        raise NotImplementedError

    def is_held_back(self, entry: Entry) -> bool:
        """Return whether a drawing is held back whenever its writer is."""
        raise NotImplementedError

    def entries(self, writer: str | None = None) -> list[Entry]:
        """Return one writer's drawings, or everyone's."""
        classes = self.state.classes
        return [
            Entry(each, classes[example.label], example)
            for each, drawings in self.writers().items()
            if writer in (None, each)
            for example in drawings.all()
            if example.label in classes
        ]

    def sorted_classes(self) -> tuple[str, ...]:
        """Return the names in the order of a network's outputs, which is also that of `--data`."""
        return tuple(sorted(self.state.classes.values(), key=natural_sort_key))

    def held_back_from(self, keys: Sequence[str]) -> list[Entry]:
        """Return the drawings that a model with these keys in its record has never seen."""
        writers = {writer for writer, key in self.state.keys.items() if key in keys}
        return [e for e in self.entries() if e.writer in writers and self.is_held_back(e)]

    def name_classes(self, edits: Sequence[ClassEdit]) -> None:
        """Add, rename and remove classes. A class that is left out goes, with its drawings."""
        names = [clean_class_name(edit.name) for edit in edits]
        check_class_names(names)
        with self.lock:
            self._delete_removed_classes()
            unused = self._unused_labels(len(edits))
            labels = [unused.pop(0) if e.was is None else self.label_of(e.was) for e in edits]
            if len(set(labels)) < len(labels):
                raise DigitlabError("A class is listed twice.")
            self.save(classes=dict(zip(labels, names, strict=True)))
            self._delete_removed_classes()

    def label_of(self, name: str) -> int:
        """Return the number of a class's folder."""
        for label, each in self.state.classes.items():
            if each == name:
                return label
        raise NotFound(say("There is no class named “{name}” any more.", name=name))

    def add(self, writer: str, name: str, image: Array) -> Example:
        """Keep a drawing, which is a network's input. The same ink is kept only once."""
        with self.lock:
            self.check_room()
            example = Example(self.label_of(name), image)
            self.give_key(writer)
            return self.drawings_of(writer).keep(self.with_held_back(example))[0]

    def with_held_back(self, example: Example) -> Example:
        """Return a new drawing, marked as held back if it is to be."""
        return example

    def check_room(self) -> None:
        """Raise an error unless the set takes one more drawing. Each writer has a limit too."""

    def find(self, example_id: str, writer: str | None) -> Entry:
        """Return one of a writer's drawings, or of anyone's."""
        classes = self.state.classes
        for each, drawings in self.writers().items():
            example = (file := drawings.files.get(example_id)) and file.example
            if example and writer in (None, each) and example.label in classes:
                return Entry(each, classes[example.label], example)
        raise NotFound(say("That drawing is no longer there."))

    def relabel(self, entry: Entry, name: str) -> None:
        """Move a drawing to another class."""
        with self.lock:
            example = self.find(entry.example.id, entry.writer).example  # It may just have gone.
            self.drawings_of(entry.writer).keep(replace(example, label=self.label_of(name)))

    def remove(self, entry: Entry, remover: str) -> None:
        """Delete a drawing's file."""
        with self.lock:
            self.drawings_of(entry.writer).remove(entry.example.id)
            undoable = {key for own in self.writers().values() for key in own.removed}
            removers = self.removed_by | {entry.example.id: remover}
            self.removed_by = {key: who for key, who in removers.items() if key in undoable}

    def restore(self, example_id: str, remover: str) -> None:
        """Undo the removal of a drawing."""
        with self.lock:
            for drawings in self.writers().values():
                if example_id in drawings.removed and self.removed_by.get(example_id) == remover:
                    drawings.restore(example_id)
                    del self.removed_by[example_id]
                    return
        raise NotFound(say("That example can no longer be brought back."))

    def delete(self) -> None:
        """Delete the classes and every drawing. This writes nothing, so a full disk allows it."""
        with self.lock:
            self.state = SetState()
            self._delete_removed_classes()
            self.path.unlink(missing_ok=True)

    def drawings_of(self, writer: str) -> Drawings:
        """Return a writer's drawings, or raise NotFound if they have just been removed."""
        if writer not in (writers := self.writers()):
            raise NotFound(say("That student is no longer in the class."))
        return writers[writer]

    def give_key(self, writer: str) -> None:
        """Give a writer their key, unless they have one."""
        if writer not in self.state.keys:
            self.save(keys=self.state.keys | {writer: secrets.token_hex(4)})

    def save(self, **changes: object) -> None:
        """Change the state, on disk first."""
        with self.lock:
            state = msgspec.structs.replace(self.state, **changes)
            with self.reserve(0), atomic_write(self.path) as file:
                file.write(msgspec.json.encode(state))
            self.state = state

    def _unused_labels(self, count: int) -> list[int]:
        taken = self.state.classes
        return [label for label in range(len(taken) + count) if label not in taken]

    def _delete_removed_classes(self) -> None:
        for drawings in self.writers().values():
            drawings.keep_only(self.state.classes)


class OwnSet(DrawingSet):
    """One person's own classes. A drawing is held back, or not, from the moment it is made.

    So removing or adding others never puts a drawing that a model has learnt among its tests.
    """

    def __init__(self, folder: Path, reserve: Reserve) -> None:
        self.drawings = Drawings(folder, reserve, MAX_EXAMPLES)
        super().__init__(folder, reserve)

    def writers(self) -> dict[str, Drawings]:
        return {ME: self.drawings}

    def is_held_back(self, entry: Entry) -> bool:
        return entry.example.is_held_back

    def with_held_back(self, example: Example) -> Example:
        others = Counter(e.is_held_back for e in self.drawings.all() if e.label == example.label)
        wanted = len(range(1, others.total() + 1, HOLD_BACK_EVERY))
        return replace(example, is_held_back=others[True] < wanted)

    def split(self, entries: list[Entry]) -> Split:
        """Divide the set's entries into those to train on and those that are held back."""
        training = [entry for entry in entries if not self.is_held_back(entry)]
        return Split(self.sorted_classes(), training, list(filter(self.is_held_back, entries)))

    def merge(
        self, drawings: Sequence[tuple[str, Array, bool | None]], *, is_limited: bool = True
    ) -> int:
        """Add drawings, each given with its class's name and whether it is held back, if known.

        Classes are added as needed, and ink that is here already is left out. Return how many
        drawings were added. Past a limit, none is.
        """
        with self.lock:
            known = {example.image.tobytes() for example in self.drawings.all()}
            by_ink = {drawing[1].tobytes(): drawing for drawing in drawings}
            new = [drawing for ink, drawing in by_ink.items() if ink not in known]
            names = {spelling_key(name): name for name in self.state.classes.values()}
            for name in dict.fromkeys(name for name, *_ in drawings):
                names.setdefault(spelling_key(name), name)
            if is_limited:
                check_class_names(list(names.values()))
                self.drawings.check_count(len(self.drawings.all()) + len(new))
                with self.reserve(sum(image.nbytes for _, image, _ in new)):
                    pass  # This only checks that there is room for all of them.
            self._delete_removed_classes()
            added = list(names.values())[len(self.state.classes) :]
            labels = self._unused_labels(len(added))
            self.save(classes=self.state.classes | dict(zip(labels, added, strict=True)))
            self.give_key(ME)
            for name, image, is_held_back in new:
                label = self.label_of(names[spelling_key(name)])
                example = Example(label, image, is_held_back=bool(is_held_back))
                if is_held_back is None:
                    example = self.with_held_back(example)
                self.drawings.write(example)
        return len(new)

    def take_over(self, other: "OwnSet") -> None:
        """Move another set's drawings here, even past the limits, so that none is lost."""
        if other.state.classes and not self.state.classes:
            self.save(classes=other.state.classes, keys=other.state.keys)
        if entries := sorted(other.entries(), key=lambda entry: entry.example.id):
            drawings = [(e.name, e.example.image, e.example.is_held_back) for e in entries]
            self.merge(drawings, is_limited=False)
        other.delete()


def clean_class_name(typed: str) -> str:
    """Return a class's name with its spaces tidied, or raise an error if it cannot be used."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    letters = name.translate(dict.fromkeys(map(ord, JOINERS))).strip()
    if not (letters and letters.isprintable() and len(name) <= MAX_NAME_LENGTH):
        raise DigitlabError(
            say("A class's name has 1 to {most} letters, digits or signs.", most=MAX_NAME_LENGTH)
        )
    if MISSING_LABEL.fullmatch(name) or "\N{REPLACEMENT CHARACTER}" in name:
        raise DigitlabError(
            say("In data, “{name}” stands for a missing label. Choose another name.", name=name)
        )
    return name


def check_class_names(names: Sequence[str]) -> None:
    """Raise an error if there are too few or too many classes, or two that are spelt alike."""
    if not MIN_CLASSES <= len(names) <= MAX_CLASSES:
        error = TooLarge if len(names) > MAX_CLASSES else DigitlabError
        raise error(
            say(
                "A set has {least} to {most} classes, and this would have {count}.",
                least=MIN_CLASSES,
                most=MAX_CLASSES,
                count=len(names),
            )
        )
    counts = Counter(map(spelling_key, names))
    if twin := next((name for name in names if counts[spelling_key(name)] > 1), None):
        raise DigitlabError(say("Two classes are named “{name}”. Rename one.", name=twin))
