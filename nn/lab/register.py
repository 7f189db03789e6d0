"""The entries of a class's register, and how a register begins: empty, or from a class.json."""

import re
import secrets
from pathlib import Path

import msgspec

from nn.lab.database import Database
from nn.lab.nicknames import look_alike
from nn.text.errors import DigitlabError
from nn.text.messages import say

CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # No two look alike on a projector.
CODE_LENGTH = 8
SECRET_LENGTH = 20  # That is 99 bits, which nobody can guess.
STUDENT_ID = re.compile("[0-9a-f]{24}")


def new_code(length: int = CODE_LENGTH) -> str:
    """Return a random code that is easy to type."""
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(length))


def new_secret() -> str:
    """Return the random part of a personal link."""
    return new_code(SECRET_LENGTH)


class Student(msgspec.Struct, frozen=True):
    """One student in the register."""

    number: int  # in the order of joining
    nickname: str = ""
    secret: str = msgspec.field(default_factory=new_secret)
    chapters: frozenset[str] = frozenset()  # those of the lesson that they have opened
    exercises: dict[str, bool] = {}  # for each that they have checked, whether it ever passed

    @property
    def name(self) -> str:
        """What the teacher's screen calls the student."""
        return self.nickname or say("Student {number}", number=self.number)


class SentRecipe(msgspec.Struct):
    """The Train form that the teacher sent to the class, as the page's address holds it."""

    fields: dict[str, str | None]
    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(4))


class JsonRegister(msgspec.Struct):
    """What class.json holds, in which earlier versions kept the class."""

    code: str | None = None
    joined: int = 0
    students: dict[str, Student] = {}
    recipe: SentRecipe | None = None


def as_json(entry: msgspec.Struct | None) -> str | None:
    """Return an entry as the database holds it."""
    return msgspec.json.encode(entry).decode() if entry else None


def create_register(database: Database, folder: Path) -> None:
    """Write a class's first rows. If the folder has a class.json, they take its place."""
    path = folder / "class.json"
    try:
        old = msgspec.json.decode(path.read_bytes(), type=JsonRegister)
        # A workspace that the file does not list is left over from an interrupted removal.
        leftovers = [each.name for each in folder.glob("*/") if STUDENT_ID.fullmatch(each.name)]
    except FileNotFoundError:
        old, leftovers = JsonRegister(new_code()), []
    except msgspec.DecodeError as error:
        raise DigitlabError(
            f"{path} is damaged ({error}). Move its folder away to start a new class."
        ) from error
    renumber_clashing_names(old)
    database.write(
        ("INSERT INTO class VALUES (?, ?, ?)", [old.code, old.joined, as_json(old.recipe)]),
        *(
            ("INSERT INTO students VALUES (?, ?)", [key, as_json(old.students.get(key))])
            for key in dict.fromkeys([*old.students, *leftovers])
        ),
    )
    path.unlink(missing_ok=True)


def renumber_clashing_names(register: JsonRegister) -> None:
    """Give "Student 4" a new number if someone else has that name as their nickname."""
    nicknames = [student.nickname for student in register.students.values()]
    for key, student in register.students.items():
        while not student.nickname and any(look_alike(student.name, n) for n in nicknames):
            register.joined += 1
            student = register.students[key] = Student(register.joined)
