"""The SQLite file of a class or of the owner's runs. A change is on disk whole, or not at all."""

import errno
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from nn.text.errors import DigitlabError

Statement = tuple[str, Sequence[Any]]  # SQL, and the values for its question marks

VERSION = 1
RESERVE_BYTES = 2**20
# The owner's file has the same tables as a class's, and uses only `results`.
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS class (
    code TEXT,  -- NULL once the class has ended
    joined INTEGER NOT NULL,
    recipe TEXT  -- JSON
);
CREATE TABLE IF NOT EXISTS students (
    id TEXT PRIMARY KEY,
    entry TEXT  -- JSON, or NULL from a student's removal until all of their work is deleted
);
CREATE TABLE IF NOT EXISTS rounds (
    number INTEGER PRIMARY KEY,
    entry TEXT NOT NULL  -- JSON
);
CREATE TABLE IF NOT EXISTS results (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    is_removed INTEGER NOT NULL,
    facts TEXT NOT NULL,  -- JSON
    losses BLOB NOT NULL,
    accuracies BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS results_by_owner ON results (owner);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Database:
    """A file that any thread may read or write. It appears with the first write."""

    def __init__(self, path: Path) -> None:
        self.path, self.reserve = path, path.with_suffix(".reserve")
        self.lock = Lock()

    def read(self, sql: str, *values: Any) -> list[Any]:
        """Return the rows of a query."""
        if not self.path.exists():
            return []
        with self._connect() as connection:
            return connection.execute(sql, values).fetchall()

    def write(self, *statements: Statement) -> None:
        """Carry out the statements as one transaction."""
        with self._connect() as connection, connection:
            for sql, values in statements:
                connection.execute(sql, values)

    def write_even_if_full(self, *statements: Statement) -> None:
        """Write a small change that must also work on a full disk, such as one that makes room.

        Even deleting needs some space, for SQLite's journal. The reserve file lends it.
        """
        try:
            self.write(*statements)
        except OSError:
            self.reserve.unlink(missing_ok=True)
            self.write(*statements)
        finally:
            self.fill_reserve()

    def fill_reserve(self) -> None:
        """Set aside disk space for `write_even_if_full`, or as much of it as there is."""
        with suppress(OSError), self.reserve.open("ab", buffering=0) as file:
            # Zeros would take no space on a disk that compresses its files.
            file.write(os.urandom(max(RESERVE_BYTES - file.tell(), 0)))

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """Open the file, and report SQLite's errors as those of any other file."""
        try:
            with self.lock:
                if not self.path.exists():
                    self.path.parent.mkdir(parents=True, exist_ok=True)
                    self.path.touch(0o600)  # It holds the class's code and the personal links.
                with closing(sqlite3.connect(self.path)) as connection:
                    self._prepare(connection)
                    yield connection
        except sqlite3.OperationalError as error:
            is_full = error.sqlite_errorcode == sqlite3.SQLITE_FULL
            code = errno.ENOSPC if is_full else errno.EIO
            raise OSError(code, str(error), str(self.path)) from error
        except sqlite3.DatabaseError as error:
            raise DigitlabError(  # A student may see this, so it has no path.
                f"{self.path.name} is damaged ({error}). Restore it from a backup, or move it out "
                "of digitlab's folder (DIGITLAB_HOME)."
            ) from error

    def _prepare(self, connection: sqlite3.Connection) -> None:
        # This wipes deleted rows, but not their curves, which would all go through the journal.
        connection.execute("PRAGMA secure_delete = FAST")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise DigitlabError(f"{self.path} is from a newer digitlab. Upgrade to open it.")
        if version < VERSION:
            connection.executescript(SCHEMA)
