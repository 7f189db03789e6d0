"""What the page's lab does: training runs, experiments and teaching. It knows nothing of HTTP."""

from dataclasses import dataclass, field

from nn.lab.datasets import Datasets
from nn.lab.examples import Examples
from nn.lab.runs import Runs
from nn.store.files import home


@dataclass(frozen=True)
class Lab:
    datasets: Datasets = field(default_factory=Datasets)
    runs: Runs = field(default_factory=Runs)
    examples: Examples = field(default_factory=lambda: Examples(home() / "examples"))
