"""What the page's lab does: training runs, experiments and teaching. It knows nothing of HTTP."""

from dataclasses import dataclass, field

from nn.lab.library import Library
from nn.lab.runs import Runs


@dataclass(frozen=True)
class Lab:
    library: Library = field(default_factory=Library)
    runs: Runs = field(default_factory=Runs)
