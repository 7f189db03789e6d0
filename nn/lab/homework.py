"""A student's homework: the code that follows them between devices, and what they hand in.

Code is only ever stored and sent on as a file. The server never runs it.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nn.lab.workspace import Workspace
from nn.store.files import atomic_write
from nn.store.registry import fold_name
from nn.text.errors import NotFound, TooLarge
from nn.text.messages import say

MAX_CODE_BYTES = 200_000
MAX_FILES = 20
MAX_BYTES = 25 * 2**20
CODE_FILE = "code.py"


class HandedIn(NamedTuple):
    """One file that a student has handed in."""

    path: Path
    size: int
    time: float  # in seconds since 1970


class Homework:
    """The homework in one student's workspace, with which it is deleted."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.folder, self.draft = workspace.folder / "handed-in", workspace.folder / "draft.py"

    def files(self) -> list[HandedIn]:
        """Return what has been handed in, oldest first."""
        files = []
        for path in self.folder.glob("[!.]*"):
            with suppress(FileNotFoundError):  # The file has just been taken back.
                stat = path.stat()
                files.append(HandedIn(path, stat.st_size, stat.st_mtime))
        return sorted(files, key=lambda file: file.time)

    def hand_in(self, name: str, content: bytes) -> None:
        """Keep a file for the teacher. It replaces an earlier one of the same name."""
        with self.workspace.reserve(0):  # This keeps the workspace from being deleted meanwhile.
            files = self.files()
            earlier = next((f for f in files if fold_name(f.path.name) == fold_name(name)), None)
            others = [file.size for file in files if file is not earlier]
            if len(others) >= MAX_FILES or sum(others) + len(content) > MAX_BYTES:
                raise TooLarge(
                    say(
                        "You can hand in {files} files, of {megabytes} MB in all. Take one back "
                        "to make room.",
                        files=MAX_FILES,
                        megabytes=MAX_BYTES >> 20,
                    )
                )
            with atomic_write(earlier.path if earlier else self.folder / name) as file:
                file.write(content)

    def take_back(self, name: str) -> None:
        """Delete a file that was handed in."""
        if not (file := next((each for each in self.files() if each.path.name == name), None)):
            raise NotFound(say("You have not handed in a file of that name."))
        file.path.unlink(missing_ok=True)

    def sync_draft(self, source: str | None, base: str | None) -> str | None:
        """Store the code from one device, and return the code that is stored now.

        `base` is what that device last had from the server. If another device has changed the code
        since, nothing is stored, so that the student can choose between the two.
        """
        with self.workspace.reserve(0):  # This also makes two devices take turns.
            stored = self.draft.read_bytes().decode() if self.draft.exists() else None
            if source in (None, stored) or stored not in (None, base):
                return stored
            with atomic_write(self.draft) as file:
                file.write(encode_code(source or ""))
            return source


def encode_code(source: str) -> bytes:
    """Return a student's code as the bytes of its file, or raise TooLarge."""
    if len(content := source.encode()) > MAX_CODE_BYTES:
        raise TooLarge(
            say("Your code is past the limit of {most} kB.", most=MAX_CODE_BYTES // 1000)
        )
    return content
