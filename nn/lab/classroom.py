"""A class: its code, its students and their workspaces. All but the runs outlasts a restart."""

import re
import secrets
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from threading import Lock

import msgspec

from nn.lab.workspace import Workspace
from nn.store.files import written_whole
from nn.text.errors import DigitlabError, NotFound, TooLarge
from nn.text.messages import say

MAX_STUDENTS = 120
LONGEST_NICKNAME = 24
CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # None looks like another from the back row.
CODE_LENGTH = 8


class Student(msgspec.Struct):
    number: int  # in the order of joining
    nickname: str = ""

    @property
    def name(self) -> str:
        return self.nickname or say("Student {number}", number=self.number)


class SentRecipe(msgspec.Struct):
    """The Train form's fields, as the page's address holds them."""

    fields: dict[str, str | None]
    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(4))


class Register(msgspec.Struct):
    """What class.json holds. A class that has ended has no code."""

    code: str | None = None
    joined: int = 0
    students: dict[str, Student] = {}
    recipe: SentRecipe | None = None


class Classroom:
    def __init__(self, folder: Path, workspace_in: Callable[[Path], Workspace]) -> None:
        self.folder, self.workspace_in = folder, workspace_in
        self.path = folder / "class.json"
        self.register = read_register(self.path)
        self.workspaces = {key: workspace_in(folder / key) for key in self.register.students}
        for workspace in self.workspaces.values():
            workspace.last_seen = float("-inf")
        self.lock = Lock()
        if not self.register.code:
            self.change_code()

    @contextmanager
    def changing(self) -> Iterator[Register]:
        """A copy to change. It takes the register's place once it is on disk."""
        with self.lock:
            yield (draft := deepcopy(self.register))
            with written_whole(self.path, private=True) as file:
                file.write(msgspec.json.encode(draft))
            for key in draft.students.keys() - self.workspaces.keys():
                self.workspaces[key] = self.workspace_in(self.folder / key)
            self.register = draft
            for key in self.workspaces.keys() - draft.students.keys():
                self.workspaces.pop(key).delete()

    def change_code(self) -> None:
        """Those who are in stay in."""
        with self.changing() as register:
            register.code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))

    def check_code(self, typed: str) -> None:
        code, typed = self.register.code, re.sub(r"[\W_]", "", typed.lower())
        if not (code and secrets.compare_digest(typed.encode(), code.encode())):
            raise DigitlabError(
                say("That is not this class's code. Check it against your teacher's screen.")
            )

    def admit(self, student_id: str, code: str) -> Workspace:
        with self.changing() as register:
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
        nickname = checked_nickname(typed)
        with self.changing() as register:
            student = student_in(register, student_id)
            others = [each.name for each in register.students.values() if each is not student]
            if nickname.casefold() in map(str.casefold, others):
                raise DigitlabError(
                    say("Someone here is already {nickname}. Pick another.", nickname=nickname)
                )
            student.nickname = nickname

    def send(self, fields: dict[str, str | None]) -> None:
        with self.changing() as register:
            register.recipe = SentRecipe(fields)

    def remove(self, student_id: str) -> None:
        """Their work goes with them."""
        with self.changing() as register:
            student_in(register, student_id)
            del register.students[student_id]

    def end(self) -> None:
        with self.changing() as register:
            register.code, register.joined, register.students, register.recipe = None, 0, {}, None

    def students(self) -> list[tuple[str, Student, Workspace]]:
        with self.lock:
            listed = self.register.students.items()
            return [(key, student, self.workspaces[key]) for key, student in listed]


def student_in(register: Register, student_id: str) -> Student:
    if student_id not in register.students:
        raise NotFound(say("That student is no longer in the class."))
    return register.students[student_id]


def checked_nickname(typed: str) -> str:
    nickname = " ".join(unicodedata.normalize("NFC", typed).split())
    kinds = [unicodedata.category(character) for character in nickname]
    is_visible = any(kind[0] in "LNPS" for kind in kinds)
    if not is_visible or "Cc" in kinds or len(nickname) > LONGEST_NICKNAME:
        raise DigitlabError(
            say("A nickname has 1 to {most} letters, digits or signs.", most=LONGEST_NICKNAME)
        )
    return nickname


def read_register(path: Path) -> Register:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Register)
    except FileNotFoundError:
        return Register()
    except msgspec.DecodeError as error:
        raise DigitlabError(
            f"{path} is damaged ({error}). Move its folder away to start a new class."
        ) from error
