"""The lab's data: the starter sample at once, and all of MNIST when it has been fetched."""

import logging
from threading import Lock, Thread
from typing import Any, Literal

import numpy as np

from nn.data import Dataset, load, mnist
from nn.data.parts import Part
from nn.text.errors import DigitlabError
from nn.text.messages import Message, say

DatasetName = Literal["starter", "mnist", "own", "pool", "pool-mine", "pool-with-me"]
# "pool" holds back the same students for everyone. The last two never hold back the visitor, and
# share one test, so that training on one's own hand can be compared with training on everyone's.
DRAWN_TITLES: dict[DatasetName, Message] = {
    "own": say("your own drawings"),
    "pool": say("the class's drawings"),
    "pool-mine": say("my drawings alone"),
    "pool-with-me": say("everyone's drawings"),
}
TITLES: dict[str, str] = {"starter": say("the MNIST starter sample"), "mnist": "MNIST"}
MNIST_BYTES = 11_594_722
HELD_BACK = {"starter": 1000, "mnist": 2000}


def data_title(name: DatasetName) -> str:
    """Return what a run calls its data, or raise an error if that data is not here."""
    if name == "mnist" and not mnist.local_copy():
        raise DigitlabError(
            say("MNIST has not been fetched yet. Fetch it, or use the starter sample.")
        )
    return DRAWN_TITLES.get(name) or TITLES[name]


class Datasets:
    """Loads each dataset once, and fetches MNIST on request."""

    def __init__(self) -> None:
        self.loaded: dict[tuple[DatasetName, Part], Dataset] = {}
        self.download: Download | None = None
        self.lock = Lock()

    def best(self) -> DatasetName:
        """Return the name of the largest dataset that is on this machine."""
        return "mnist" if mnist.local_copy() else "starter"

    def get(self, name: DatasetName, part: Part) -> Dataset:
        """Return the training part or the test part of a dataset."""
        title = data_title(name)
        with self.lock:
            if (name, part) not in self.loaded:
                try:
                    self.loaded[name, part] = load(name, part=part)
                except DigitlabError as error:  # It names paths, which visitors must not see.
                    logging.getLogger(__name__).warning("%s", error)
                    raise DigitlabError(
                        say(
                            "The server cannot read {data}. Its terminal shows the cause.",
                            data=title,
                        )
                    ) from error
            return self.loaded[name, part]

    def split(self, name: DatasetName) -> tuple[Dataset, Dataset]:
        """Cut the training part into images to train on and images to measure the accuracy on."""
        data = self.get(name, "train")
        cut = len(data) - min(HELD_BACK[name], len(data) // 5)
        return data.subset(np.s_[:cut]), data.subset(np.s_[cut:])

    def fetch(self) -> None:
        """Start to download MNIST, unless it is here or on its way."""
        with self.lock:
            if not mnist.local_copy() and not (self.download and self.download.is_running):
                self.download = Download()

    def as_dict(self) -> dict[str, Any]:
        """Return what the page shows of the data and of its download."""
        download = self.download
        return {
            "best": self.best(),
            "fetching": bool(download and download.is_running),
            "fetched": min(download.received / MNIST_BYTES, 1) if download else 0,
            "error": download and download.error,
        }


class Download:
    """Fetches MNIST in the background. It also stands in for pooch's progress bar."""

    def __init__(self) -> None:
        self.total = self.received = 0
        self.is_counting = True
        self.error: str | None = None
        self.is_running = True
        Thread(target=self.run, daemon=True).start()

    def run(self) -> None:
        """Download the files, and keep the message if that fails."""
        try:
            mnist.download(progress=self)
        except DigitlabError as error:
            self.error = error.args[0]
        finally:
            self.is_running = False

    def update(self, count: int) -> None:
        """Count the bytes that pooch has just received."""
        if self.is_counting:
            self.received += count

    def reset(self) -> None:
        """Stop counting, because pooch is about to report the whole file once more."""
        self.is_counting = False

    def close(self) -> None:
        """Count again, for the next file."""
        self.is_counting = True
