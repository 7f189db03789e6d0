"""What the page's lab does: training runs, experiments and teaching. It knows nothing of HTTP."""

from pathlib import Path

from nn.lab.classroom import Classroom
from nn.lab.datasets import Datasets
from nn.lab.guests import Guests
from nn.lab.runs import Runs
from nn.lab.scheduler import Scheduler
from nn.lab.workspace import MAX_BYTES, Workspace
from nn.store.files import home


class Lab:
    """The data and the workers that all share, and everyone's workspace. The owner's is at home."""

    def __init__(self, *, with_class: bool = False) -> None:
        self.datasets, self.scheduler = Datasets(), Scheduler()
        self.owner = self.workspace_in(home(), most_bytes=None)
        self.guests = Guests(home() / "guests", self.workspace_in)
        self.classroom = Classroom(home() / "class", self.workspace_in) if with_class else None

    def workspace_in(self, folder: Path, most_bytes: int | None = MAX_BYTES) -> Workspace:
        return Workspace(folder, Runs(self.scheduler), most_bytes)

    def workspaces(self) -> list[Workspace]:
        students = self.classroom.workspaces.values() if self.classroom else ()
        return [self.owner, *self.guests.workspaces.values(), *students]
