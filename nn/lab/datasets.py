"""The lab's data: the starter sample at once, and all of MNIST when it has been fetched."""

from threading import Lock, Thread
from typing import Any, Literal

import numpy as np

from nn.data import Dataset, load, mnist
from nn.data.parts import Part
from nn.text.errors import DigitlabError
from nn.text.messages import say

Name = Literal["starter", "mnist"]
MNIST_BYTES = 11_594_722
VALIDATION = {"starter": 1000, "mnist": 2000}


class Datasets:
    def __init__(self) -> None:
        self.loaded: dict[tuple[Name, Part], Dataset] = {}
        self.download: Download | None = None
        self.lock = Lock()

    def best(self) -> Name:
        return "mnist" if mnist.local_copy() else "starter"

    def get(self, name: Name, part: Part) -> Dataset:
        if name == "mnist" and not mnist.local_copy():
            raise DigitlabError(
                say("MNIST has not been fetched yet. Fetch it, or use the starter sample.")
            )
        with self.lock:
            if (name, part) not in self.loaded:
                self.loaded[name, part] = load(name, part=part)
            return self.loaded[name, part]

    def split(self, name: Name) -> tuple[Dataset, Dataset]:
        """(training, validation), both cut from the training part. The test part stays unseen."""
        data = self.get(name, "train")
        cut = len(data) - min(VALIDATION[name], len(data) // 5)
        return data.subset(np.s_[:cut]), data.subset(np.s_[cut:])

    def fetch(self) -> None:
        with self.lock:
            if not mnist.local_copy() and not (self.download and self.download.is_running):
                self.download = Download()

    def as_dict(self) -> dict[str, Any]:
        download = self.download
        return {
            "best": self.best(),
            "fetching": bool(download and download.is_running),
            "fetched": min(download.received / MNIST_BYTES, 1) if download else 0,
            "error": download and download.error,
        }


class Download:
    """Fetches MNIST in the background. To pooch, it looks like a tqdm progress bar."""

    def __init__(self) -> None:
        self.total = self.received = 0
        self.counting = True
        self.error: str | None = None
        self.is_running = True
        Thread(target=self.run, daemon=True).start()

    def run(self) -> None:
        try:
            mnist.download(progress=self)
        except DigitlabError as error:
            self.error = error.args[0]
        finally:
            self.is_running = False

    def update(self, count: int) -> None:
        self.received += count * self.counting

    def reset(self) -> None:
        self.counting = False  # pooch now reports the whole file once more.

    def close(self) -> None:
        self.counting = True
