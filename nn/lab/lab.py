"""The lab of one server: the owner, the guests and the class."""

import logging
from pathlib import Path

from nn.lab.classroom import Classroom
from nn.lab.database import Database
from nn.lab.datasets import Datasets
from nn.lab.results import Results
from nn.lab.scheduler import Scheduler
from nn.lab.workspace import MAX_BYTES, Guests, Workspace
from nn.store.files import home
from nn.text.errors import DigitlabError


class Lab:
    """Everyone's workspace, and the data and the worker processes that they share."""

    def __init__(self, *, with_class: bool = False) -> None:
        self.datasets, self.scheduler = Datasets(), Scheduler()
        self.owner = Workspace(home(), self.scheduler, max_bytes=None)
        try:
            self.owner.runs.keep_in(Results(Database(home() / "runs.sqlite")))
        except (OSError, DigitlabError) as error:  # That is no reason not to train or read digits.
            logging.getLogger(__name__).warning(
                "Runs will last only until the server stops: %s", error
            )
        self.guests = Guests(home() / "guests", self.open_workspace)
        self.classroom: Classroom | None = None
        if with_class:
            self.classroom = Classroom(home() / "class", self.open_workspace, self.owner)

    def open_workspace(self, folder: Path) -> Workspace:
        """Return the workspace of a guest or a student, which is kept in `folder`."""
        return Workspace(folder, self.scheduler, MAX_BYTES)

    def close(self) -> None:
        """End all training, and let another server take the class."""
        self.scheduler.close()
        if self.classroom:
            self.classroom.close()
