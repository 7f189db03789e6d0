"""The workspaces of those who came with neither the key nor a class's code."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock

from nn.lab.workspace import Workspace
from nn.text.errors import TooLarge
from nn.text.messages import say

MAX_GUESTS = 120
# When every place is taken, a guest who has saved nothing keeps theirs for this long.
IDLE_SECONDS_WITH_RUNS = 3600
IDLE_SECONDS_WITHOUT = 10


class Guests:
    def __init__(self, folder: Path, workspace_in: Callable[[Path], Workspace]) -> None:
        self.folder, self.workspace_in = folder, workspace_in
        self.workspaces = {path.name: workspace_in(path) for path in folder.glob("*/")}
        self.lock = Lock()

    def peek(self, guest_id: str) -> Workspace:
        """The guest's workspace, or an empty one. Only looking takes up no place."""
        return self.workspaces.get(guest_id) or self.workspace_in(self.folder / guest_id)

    def open(self, guest_id: str) -> Workspace:
        with self.lock:
            if guest_id not in self.workspaces:
                self.make_room()
            return self.workspaces.setdefault(guest_id, self.peek(guest_id))

    def make_room(self) -> None:
        if len(self.workspaces) >= MAX_GUESTS:
            for guest_id in [key for key, each in self.workspaces.items() if is_abandoned(each)]:
                self.workspaces.pop(guest_id).delete()
        if len(self.workspaces) >= MAX_GUESTS:
            raise TooLarge(
                say(
                    "This server has room for {most} guests, and is full. You can still draw. To "
                    "train, try again later, or ask whoever runs it to make room.",
                    most=MAX_GUESTS,
                )
            )

    def hand_over(self, guest_id: str, heir: Workspace) -> None:
        with self.lock:
            if guest_id in self.workspaces:
                heir.take_over(self.workspaces[guest_id])
                self.workspaces.pop(guest_id).delete()


def is_abandoned(workspace: Workspace) -> bool:
    patience = IDLE_SECONDS_WITH_RUNS if workspace.runs.all() else IDLE_SECONDS_WITHOUT
    return workspace.idle_seconds > patience and not workspace.used_bytes()
