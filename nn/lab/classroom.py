"""A class: its code, its students, its rounds and its collection of drawings.

Each change is on disk before it takes effect.
"""

import re
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import RLock
from time import time

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from nn.lab.database import Database
from nn.lab.drawings import Drawings
from nn.lab.nicknames import clean_nickname, look_alike
from nn.lab.pool import TEACHER, Pool
from nn.lab.register import SentRecipe, Student, as_json, create_register, new_code, new_secret
from nn.lab.results import Results
from nn.lab.rounds import MAX_ROUNDS, Round, best_first, worth_keeping
from nn.lab.workspace import Workspace
from nn.store.files import atomic_write
from nn.text.errors import DigitlabError, NotFound, TooLarge
from nn.text.messages import say

MAX_STUDENTS = 120


class Classroom:
    """The class that is kept in a folder. Only one server at a time may have it open."""

    def __init__(
        self, folder: Path, open_workspace: Callable[[Path], Workspace], teacher: Workspace
    ) -> None:
        self.folder, self.open_workspace, self.teacher = folder, open_workspace, teacher
        self.database, self.address_file = Database(folder / "class.sqlite"), folder / "address"
        self.folder_lock = FileLock(folder / "lock", thread_local=False)
        self.lock = RLock()
        self.entries: dict[str, Student] = {}
        self.workspaces: dict[str, Workspace] = {}
        self.removed: dict[str, Workspace] = {}  # of removed students, until all is deleted
        self._lock_folder()
        try:
            self._load()
        except BaseException:
            self.close()
            raise

    def _lock_folder(self) -> None:
        """Refuse to be a second server, because each would overwrite the other's changes."""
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

    def _load(self) -> None:
        """Read the class, and finish any removal that was interrupted."""
        read = self.database.read
        if not read("SELECT * FROM class"):
            create_register(self.database, self.folder)
        self.code: str | None  # A class that has ended has none.
        ((self.code, self.joined, recipe),) = read("SELECT code, joined, recipe FROM class")
        self.recipe = msgspec.json.decode(recipe, type=SentRecipe) if recipe else None
        rounds = read("SELECT entry FROM rounds ORDER BY number")
        self.rounds = [msgspec.json.decode(entry, type=Round) for (entry,) in rounds]
        for student_id, entry in read("SELECT id, entry FROM students ORDER BY rowid"):
            if entry:
                self._open_student(student_id, msgspec.json.decode(entry, type=Student))
                self.workspaces[student_id].last_seen = float("-inf")  # Nobody is here yet.
            else:
                self.removed[student_id] = self.open_workspace(self.folder / student_id)
        self.pool = Pool(self.folder / "collection", self._list_writers)
        with suppress(OSError):  # What cannot be deleted now is tried again with the next removal.
            self._delete_removed()
        if not self.code:
            self.change_code()
        self.database.fill_reserve()

    def _open_student(self, student_id: str, student: Student) -> None:
        """Open a student's workspace, with their results."""
        own = self.open_workspace(self.folder / student_id)
        own.runs.keep_in(
            Results(self.database, student_id, lambda runs: worth_keeping(runs, self.rounds))
        )
        self.entries[student_id], self.workspaces[student_id] = student, own

    def _list_writers(self) -> dict[str, Drawings]:
        """Return the drawings that each student and the teacher have made for the class."""
        return {key: own.pooled for key, own in (self.workspaces | {TEACHER: self.teacher}).items()}

    def announce(self, url: str) -> None:
        """Record this server's address, so that a second server can say where it is."""
        with suppress(OSError), atomic_write(self.address_file) as file:  # The disk may be full.
            file.write(url.encode())

    def close(self) -> None:
        """Let another server open the class."""
        self.folder_lock.release()

    def change_code(self) -> None:
        """Give the class a new code, and its students stay in. After its end, start a new class."""
        with self.lock:
            if not self.code:
                self._delete_class()
            code = new_code()
            self.database.write_even_if_full(("UPDATE class SET code = ?", [code]))
            self.code = code

    def is_code(self, typed: str) -> bool:
        """Return whether this is the class's code, ignoring case and punctuation."""
        code, typed = self.code, re.sub(r"[\W_]", "", typed.lower())
        return bool(code and secrets.compare_digest(typed.encode(), code.encode()))

    def admit(self, student_id: str, code: str) -> Workspace:
        """Add a student who has the code, and return their workspace."""
        with self.lock:
            if not self.is_code(code):
                raise wrong_code_error()
            if student_id not in self.entries:
                if len(self.entries) >= MAX_STUDENTS:
                    raise TooLarge(
                        say(
                            "This class is full, with {most} students. Ask your teacher to make "
                            "room, or share a neighbour's screen.",
                            most=MAX_STUDENTS,
                        )
                    )
                if student_id in self.removed:
                    self._delete_removed()
                # A number is skipped if someone has taken a nickname such as "Student 4".
                newcomers = map(Student, count(self.joined + 1))
                student = next(each for each in newcomers if not self._name_like(each.name))
                self.database.write(
                    ("INSERT INTO students VALUES (?, ?)", [student_id, as_json(student)]),
                    ("UPDATE class SET joined = ?", [student.number]),
                )
                self.joined = student.number
                self._open_student(student_id, student)
            return self.workspaces[student_id]

    def student(self, student_id: str) -> Student:
        """Return a student's entry in the register, or raise NotFound."""
        if not (student := self.entries.get(student_id)):
            raise NotFound(say("That student is no longer in the class."))
        return student

    def students(self) -> list[tuple[str, Student, Workspace]]:
        """Return each student's id, entry and workspace, in the order of joining."""
        with self.lock:
            return [(key, student, self.workspaces[key]) for key, student in self.entries.items()]

    def find_by_secret(self, secret: str) -> str | None:
        """Return the id of the student whose personal link holds this secret, if there is one."""
        for student_id, student, _ in self.students():
            if secrets.compare_digest(secret.encode(), student.secret.encode()):
                return student_id
        return None

    def rename(self, student_id: str, typed: str) -> None:
        """Give a student a nickname that cannot be mistaken for anyone else's name."""
        nickname = clean_nickname(typed)
        with self.lock:
            if taken := self._name_like(nickname, apart_from=student_id):
                raise DigitlabError(
                    say("Someone here is already {nickname}. Pick another.", nickname=taken)
                )
            self._update(student_id, nickname=nickname)

    def _name_like(self, name: str, apart_from: str = "") -> str | None:
        others = [student.name for key, student in self.entries.items() if key != apart_from]
        others.append(say("The teacher"))
        return next((other for other in others if look_alike(other, name)), None)

    def renew_link(self, student_id: str) -> None:
        """Give a student a new personal link, which shuts out the browsers that used the old."""
        self._update(student_id, secret=new_secret())

    def record_progress(self, student_id: str, chapters: set[str], solved: dict[str, bool]) -> None:
        """Add the chapters that a student has opened, and the exercises that they have checked."""
        with self.lock:
            student = self.student(student_id)
            solved_before = {name: True for name, passed in student.exercises.items() if passed}
            exercises = student.exercises | solved | solved_before
            self._update(student_id, chapters=student.chapters | chapters, exercises=exercises)

    def _update(self, student_id: str, **changes: object) -> None:
        with self.lock:
            student = replace(self.student(student_id), **changes)
            if student != self.entries[student_id]:
                sql = "UPDATE students SET entry = ? WHERE id = ?"
                self.database.write((sql, [as_json(student), student_id]))
                self.entries[student_id] = student

    def hand_over(self, student_id: str, target: Workspace) -> None:
        """Move a student's own work to another workspace, if there is such a student.

        What they have given the class stays under their name: their homework, their drawings in
        the collection, and their results in rounds. A student who leaves nothing is removed.
        """
        with self.lock:
            if not (own := self.workspaces.get(student_id)):
                return
            target.take_over(own)
            results = [result.as_dict() for result in own.runs.history().values()]
            is_ranked = any(best_first(results, contest) for contest in self.rounds)
            if is_ranked or any(path.is_file() for path in own.folder.rglob("*")):
                self._open_student(student_id, self.entries[student_id])
            else:
                self.remove(student_id)

    def send_recipe(self, fields: dict[str, str | None]) -> None:
        """Offer the teacher's Train form to every student."""
        with self.lock:
            self.check_running()
            recipe = SentRecipe(fields)
            self.database.write(("UPDATE class SET recipe = ?", [as_json(recipe)]))
            self.recipe = recipe

    def start_round(self, rules: Round) -> None:
        """Start a round, which ends the one before it."""
        with self.lock:
            self.check_running()
            if len(self.rounds) >= MAX_ROUNDS:
                raise TooLarge(say("A class can have {most} rounds.", most=MAX_ROUNDS))
            self.end_round()
            new = replace(rules, number=len(self.rounds) + 1, started=time())
            self.database.write(("INSERT INTO rounds VALUES (?, ?)", [new.number, as_json(new)]))
            self.rounds = [*self.rounds, new]
            if new.data == "pool":  # More drawings would change the test from run to run.
                self.pool.save(is_open=False)

    def end_round(self) -> None:
        """End the open round, if there is one. Its runs that are under way still count."""
        with self.lock:
            if self.rounds and not self.rounds[-1].ended:
                last = replace(self.rounds[-1], ended=time())
                sql = "UPDATE rounds SET entry = ? WHERE number = ?"
                self.database.write_even_if_full((sql, [as_json(last), last.number]))
                self.rounds = [*self.rounds[:-1], last]

    def check_running(self) -> None:
        """Raise an error if the class has ended."""
        if not self.code:
            raise DigitlabError(say("The class has ended. Start a new one under Class."))

    # A removal is first noted in the database, and then the files are deleted. So one that is
    # interrupted is finished when the server next starts.

    def remove(self, student_id: str) -> None:
        """Remove a student, and delete their work."""
        with self.lock:
            self.student(student_id)
            sql = "UPDATE students SET entry = NULL WHERE id = ?"
            self.database.write_even_if_full((sql, [student_id]))
            self._close_student(student_id)
            self._delete_removed()

    def end(self) -> None:
        """End the class: withdraw its code, and delete its students, their work and its rounds."""
        with self.lock:
            self.database.write_even_if_full(
                ("UPDATE class SET code = NULL, joined = 0, recipe = NULL", []),
                ("UPDATE students SET entry = NULL", []),
                ("DELETE FROM rounds", []),
            )
            self.code, self.joined, self.recipe, self.rounds = None, 0, None, []
            for student_id in list(self.entries):
                self._close_student(student_id)
            self._delete_class()

    def _close_student(self, student_id: str) -> None:
        del self.entries[student_id]
        self.removed[student_id] = self.workspaces.pop(student_id)

    def _delete_removed(self) -> None:
        for own in self.removed.values():
            own.delete()
        for student_id in list(self.removed):
            self.database.write_even_if_full(
                ("DELETE FROM results WHERE owner = ?", [student_id]),
                ("DELETE FROM students WHERE id = ?", [student_id]),
            )
            del self.removed[student_id]

    def _delete_class(self) -> None:
        """Delete all that an ended class has left, its collection of drawings included."""
        self.pool.delete()
        self._delete_removed()
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder / "collection")
        (self.folder / "class.json").unlink(missing_ok=True)
        self.database.write_even_if_full(("VACUUM", []))  # This gives the file's space back.


def wrong_code_error() -> DigitlabError:
    """Return the error for a code that is not the class's."""
    return DigitlabError(
        say("That is not this class's code. Check it against your teacher's screen.")
    )
