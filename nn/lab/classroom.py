"""A class: its code, its students and their workspaces. Only the runs are lost in a restart."""

import re
import secrets
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from threading import Lock

import msgspec
from confusable_homoglyphs.confusables import confusables_data
from filelock import FileLock, Timeout

from nn.lab.workspace import Workspace
from nn.store.files import written_whole
from nn.store.registry import is_name_character
from nn.text.errors import DigitlabError, NotFound, TooLarge
from nn.text.messages import say

MAX_STUDENTS = 120
MAX_NICKNAME_LENGTH = 24
JOINERS = "\u200c\u200d\ufe0f"  # These are invisible, but Persian, Hindi and emoji need them.
BLANK_SIGNS = "\u2800\U0001d159"  # Unicode counts empty Braille and an empty note as signs.
CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # These stay distinct from the back row.
CODE_LENGTH = 8


class Student(msgspec.Struct):
    """One student in the register."""

    number: int  # in the order of joining
    nickname: str = ""

    @property
    def name(self) -> str:
        """What the teacher's screen calls the student."""
        return self.nickname or say("Student {number}", number=self.number)


class SentRecipe(msgspec.Struct):
    """The Train form that the teacher sent to the class, as the page's address holds it."""

    fields: dict[str, str | None]
    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(4))


class Register(msgspec.Struct):
    """What class.json holds. A class that has ended has no code."""

    code: str | None = None
    joined: int = 0
    students: dict[str, Student] = {}
    recipe: SentRecipe | None = None


class Classroom:
    """The class that is kept in a folder. Only one server at a time may have it open."""

    def __init__(self, folder: Path, open_workspace: Callable[[Path], Workspace]) -> None:
        self.folder, self.open_workspace = folder, open_workspace
        self.path, self.address_file = folder / "class.json", folder / "address"
        self.folder_lock = FileLock(folder / "lock", thread_local=False)
        self._lock_folder()
        try:
            self.register = read_register(self.path)
        except DigitlabError:
            self.close()
            raise
        self.workspaces = {key: open_workspace(folder / key) for key in self.register.students}
        for workspace in self.workspaces.values():
            workspace.last_seen = float("-inf")  # After a restart, nobody is here yet.
        self.lock = Lock()
        if not self.register.code:
            self.change_code()

    def _lock_folder(self) -> None:
        """Refuse to be a second server, because each would overwrite the other's register."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self.folder_lock.acquire(blocking=False)
        except Timeout as error:
            place = "a server that is still starting"
            with suppress(OSError):
                place = f"the server at {self.address_file.read_text('utf-8')}"
            raise DigitlabError(
                f"The class in {self.folder} is already open in {place}. Use that one or stop it. "
                "For a second class, set DIGITLAB_HOME to another folder."
            ) from error
        self.address_file.unlink(missing_ok=True)

    def announce(self, url: str) -> None:
        """Record this server's address, so that a second server can say where it is."""
        with written_whole(self.address_file) as file:
            file.write(url.encode())

    def close(self) -> None:
        """Let another server open the class."""
        self.folder_lock.release()

    @contextmanager
    def _editing(self) -> Iterator[Register]:
        """Yield a copy of the register to edit. It replaces the register once it is on disk."""
        with self.lock:
            yield (draft := deepcopy(self.register))
            with written_whole(self.path, private=True) as file:
                file.write(msgspec.json.encode(draft))
            for key in draft.students.keys() - self.workspaces.keys():
                self.workspaces[key] = self.open_workspace(self.folder / key)
            self.register = draft
            for key in self.workspaces.keys() - draft.students.keys():
                self.workspaces.pop(key).delete()

    def change_code(self) -> None:
        """Give the class a new code. Students who have joined stay in."""
        with self._editing() as register:
            register.code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))

    def check_code(self, typed: str) -> None:
        """Raise an error unless this is the class's code, ignoring case and punctuation."""
        code, typed = self.register.code, re.sub(r"[\W_]", "", typed.lower())
        if not (code and secrets.compare_digest(typed.encode(), code.encode())):
            raise DigitlabError(
                say("That is not this class's code. Check it against your teacher's screen.")
            )

    def admit(self, student_id: str, code: str) -> Workspace:
        """Add a student who has the code, and return their workspace."""
        with self._editing() as register:
            self.check_code(code)
            if student_id not in register.students:
                if len(register.students) >= MAX_STUDENTS:
                    raise TooLarge(
                        say(
                            "This class is full, with {most} students. Ask your teacher to make "
                            "room, or share a neighbour's screen.",
                            most=MAX_STUDENTS,
                        )
                    )
                register.joined += 1
                register.students[student_id] = Student(register.joined)
        return self.workspaces[student_id]

    def rename(self, student_id: str, typed: str) -> None:
        """Give a student a nickname that cannot be mistaken for anyone else's name."""
        nickname = clean_nickname(typed)
        with self._editing() as register:
            student = find_student(register, student_id)
            others = [each.name for each in register.students.values() if each is not student]
            if taken := next((name for name in others if look_alike(name, nickname)), None):
                raise DigitlabError(
                    say("Someone here is already {nickname}. Pick another.", nickname=taken)
                )
            student.nickname = nickname

    def send_recipe(self, fields: dict[str, str | None]) -> None:
        """Offer the teacher's Train form to every student."""
        with self._editing() as register:
            register.recipe = SentRecipe(fields)

    def remove(self, student_id: str) -> None:
        """Remove a student, and delete their work."""
        with self._editing() as register:
            find_student(register, student_id)
            del register.students[student_id]

    def end(self) -> None:
        """End the class: withdraw its code, and remove every student."""
        with self._editing() as register:
            register.code, register.joined, register.students, register.recipe = None, 0, {}, None

    def students(self) -> list[tuple[str, Student, Workspace]]:
        """Return each student's id, entry and workspace, in the order of joining."""
        with self.lock:
            listed = self.register.students.items()
            return [(key, student, self.workspaces[key]) for key, student in listed]


def find_student(register: Register, student_id: str) -> Student:
    """Return a student's entry in the register, or raise NotFound."""
    if student_id not in register.students:
        raise NotFound(say("That student is no longer in the class."))
    return register.students[student_id]


def clean_nickname(typed: str) -> str:
    """Return a nickname with its spaces tidied, or raise an error if it cannot be used."""
    nickname = " ".join(unicodedata.normalize("NFC", typed).split())
    if not (
        len(nickname) <= MAX_NICKNAME_LENGTH
        and all(is_visible(character) or character in JOINERS for character in nickname)
        and any(unicodedata.category(character)[0] in "LNPS" for character in nickname)
    ):
        raise DigitlabError(
            say("A nickname has 1 to {most} letters, digits or signs.", most=MAX_NICKNAME_LENGTH)
        )
    return nickname


def is_visible(character: str) -> bool:
    """Return whether a character is a space, or shows as something on the screen."""
    is_sign = unicodedata.category(character)[0] in "PS" and character not in BLANK_SIGNS
    return is_sign or is_name_character(character)


def look_alike(first: str, second: str) -> bool:
    """Return whether two names could be mistaken for each other, ignoring their case."""
    return skeleton(first) == skeleton(second) or (
        skeleton(first.casefold()) == skeleton(second.casefold())
    )


def skeleton(name: str) -> str:
    """Return a name with one character for all that look the same, such as Latin and Greek "o"."""
    visible = "".join(filter(is_visible, unicodedata.normalize("NFKC", name)))
    # Unicode links each look-alike to one prototype, so two steps reach the whole group.
    groups = (homoglyphs(homoglyphs({character})) for character in " ".join(visible.split()))
    return "".join(map(min, groups))


def homoglyphs(characters: set[str]) -> set[str]:
    """Return these characters, and those that Unicode lists as looking like one of them."""
    entries = (entry for character in characters for entry in confusables_data.get(character, ()))
    return characters | {entry["c"] for entry in entries}


def read_register(path: Path) -> Register:
    """Return the register in a file, or an empty one if there is no file."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Register)
    except FileNotFoundError:
        return Register()
    except msgspec.DecodeError as error:
        raise DigitlabError(
            f"{path} is damaged ({error}). Move its folder away to start a new class."
        ) from error
