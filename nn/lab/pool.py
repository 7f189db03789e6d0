"""The class's collection: one set of drawings, to which every student adds their own.

A student's drawings lie in their own workspace, so they go when the student does. Whole writers are
held back from training, because a test on someone's own hand says little about anyone else's.
"""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from nn.lab.drawings import HOLD_BACK_EVERY, Drawings, DrawingSet, Entry, Split
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say

MAX_PER_WRITER = 200
MAX_DRAWINGS = 6000
ENOUGH_HELD_BACK = 6  # While fewer drawings are held back, another writer is.
TEACHER = "teacher"  # The teacher may draw too, and is then a writer like any other.


class Pool(DrawingSet):
    """The drawings of a whole class. `list_writers` returns each person's part of them."""

    def __init__(self, folder: Path, list_writers: Callable[[], dict[str, Drawings]]) -> None:
        self.list_writers = list_writers
        super().__init__(folder)

    @property
    def is_open(self) -> bool:
        """Whether students can add drawings. They can take theirs back at any time."""
        return bool(self.state.classes) and self.state.is_open

    def writers(self) -> dict[str, Drawings]:
        return self.list_writers()

    def is_held_back(self, entry: Entry) -> bool:
        return True

    def check_room(self) -> None:
        if not self.is_open:
            raise DigitlabError(say("The collection is closed, so it takes no more drawings."))
        if sum(len(drawings.files) for drawings in self.writers().values()) >= MAX_DRAWINGS:
            raise TooLarge(
                say("The collection is full, with {most:,} drawings.", most=MAX_DRAWINGS)
            )

    def split(
        self, entries: list[Entry], learning_from: str | None = None, *, alone: bool = False
    ) -> Split:
        """Divide the set's entries by writer. The writer `learning_from` is never held back.

        With `alone`, only that writer's drawings are trained on, and the test stays the same.
        """
        tested = self._choose_held_back(Counter(e.writer for e in entries), learning_from)
        training = [
            entry
            for entry in entries
            if (entry.writer == learning_from if alone else entry.writer not in tested)
        ]
        return Split(self.sorted_classes(), training, [e for e in entries if e.writer in tested])

    def _choose_held_back(self, counts: Counter[str], spared: str | None) -> set[str]:
        """Choose every fourth writer in the order of starting, which newcomers do not change.

        The latest writers stand in for one who is `spared`, or for any who have drawn too little.
        """
        order = list(self.state.keys)
        usual = [writer for writer in order[1::HOLD_BACK_EVERY] if counts[writer]]
        others = [writer for writer in reversed(order) if counts[writer] and writer not in usual]
        chosen: set[str] = set()
        for writer in [each for each in usual + others if each != spared][: len(counts) - 1]:
            if len(chosen) >= len(usual) and sum(counts[w] for w in chosen) >= ENOUGH_HELD_BACK:
                break
            chosen.add(writer)
        return chosen
