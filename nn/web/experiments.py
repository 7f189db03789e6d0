"""What Explore's routes work on: a model, its test images, and the results that are kept.

A whole class asks for the same results, so each is computed once and kept in the app's cache. The
work is cut into short steps, which take turns with other visitors' steps.
"""

from collections.abc import Callable, Hashable
from functools import partial
from hashlib import sha256
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from flask import current_app, request

from nn.data import Dataset
from nn.engine.arrays import Array
from nn.explore.embedding import Embedding, embed, extract_features
from nn.explore.robustness import TWINS
from nn.explore.sample import images_per_step, sample_for
from nn.lab.datasets import DRAWN_TITLES
from nn.lab.drawn_data import MIN_HELD_BACK, to_dataset
from nn.lab.workspace import Workspace
from nn.model.digits import SIDE
from nn.model.network import Network
from nn.store.limits import check_explorable
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.training.evaluation import Evaluation, evaluate_probabilities
from nn.training.fingerprints import fingerprints_of, recorded_fingerprints
from nn.training.fitting import fit
from nn.web.catalogue import requested_model
from nn.web.lab.drawings import visitors_pool
from nn.web.resources import cached, resources
from nn.web.visitors import current_lab, workspace

Result = TypeVar("Result")

MAX_UPLOADS = 2  # sets of test images that are kept for each visitor


class Experiment:
    """The requested model, with the images that it is tested on."""

    def __init__(self) -> None:
        self.network = network = requested_network()
        if (data := find_test_images(network)) is None:
            raise DigitlabError(
                say(
                    "This model has its own classes or image size, so it needs test images of its "
                    "own."
                )
            )
        self.data, self.sample = data, sample_for(network, data)
        # Results are kept by content and never by name, since two visitors may use the same name.
        is_mnist = network.reads_digits and data.name not in DRAWN_TITLES.values()
        self.data_key = data.name if is_mnist else digest(data.images, data.labels)
        self.key = network.layers, task_of(network), weights_digest(network), self.data_key

    def accuracy_curve(
        self, name: Hashable, amounts: tuple[float, ...], accuracy: Callable[[float], float]
    ) -> list[tuple[float, float]]:
        """Return the points (amount, accuracy) of a curve, each computed in a step of its own."""
        return [(x, cached_step((self.key, name, x), partial(accuracy, x))) for x in amounts]

    def embedding(self, layer: int) -> Embedding:
        """Return a layer's map. It starts from the map of the pixels, which all models share."""
        images = self.sample.images
        key = (self.key, "map", layer) if layer else (self.data_key, "map", images.shape)
        start = self.embedding(0).positions if layer else None
        return cached_step(key, lambda: embed(extract_features(self.network, layer, images), start))

    def evaluate(self) -> Evaluation:
        """Run the model on all the test images, in steps, so that a large one holds up nobody."""
        network, images, size = self.network, self.data.images, images_per_step(self.network)
        steps = [
            cached_step((self.key, "predict", at), partial(network.predict, images[at : at + size]))
            for at in range(0, len(images), size)
        ]
        return evaluate_probabilities(network, np.concatenate(steps), self.data.labels.astype(int))


def cached_step(key: Hashable, compute: Callable[[], Result]) -> Result:
    """Return a result from the cache, or else compute it when no other step is running."""

    def compute_alone() -> Result:
        with resources().experiments.hold():
            return compute()

    return resources().cache.get(key, compute_alone)


def requested_network() -> Network:
    """Return the network that `?model=` names, which here may also be one of the twins."""
    if (name := request.args.get("model", "")) in TWINS:
        return cached(train_twin, name)
    check_explorable(network := requested_model()[1])
    return network


def train_twin(name: str) -> Network:
    """Train one of the two networks that show what augmentation does."""
    data = current_lab().datasets.get("starter", "train")
    return fit(TWINS[name], data, threads=1, progress=False)


def task_of(network: Network) -> Hashable:
    """Return a value that is equal for models that can be tested on the same images."""
    return "digits" if network.reads_digits else (network.classes, network.size)


def find_test_images(network: Network) -> Dataset | None:
    """Return the images that the visitor sent, the drawings that were held back, or MNIST's."""
    uploaded = uploads_by_workspace().get(workspace(), {}).get(task_of(network))
    if data := uploaded or held_back_drawings(network):
        return data
    datasets = current_lab().datasets
    return datasets.get(datasets.best(), "test") if network.reads_digits else None


def held_back_drawings(network: Network) -> Dataset | None:
    """Return those of the page's drawings that were held back from a model, as they are now.

    A model from `digitlab train` records none, but may have come from the visitor's own zip. If it
    was trained on the whole of that, its fingerprints say so.
    """
    own, keys = workspace().own_set, network.about.get("held_back", [])
    if network.size != (SIDE, SIDE) or network.whole_pictures:
        return None
    if not (keys or network.reads_digits) and network.classes == own.sorted_classes():
        keys = list(own.state.keys.values())
    for drawn, title in ((own, DRAWN_TITLES["own"]), (visitors_pool(), DRAWN_TITLES["pool"])):
        entries = drawn.held_back_from(keys) if drawn and keys else []
        if known := [entry for entry in entries if entry.name in network.classes]:
            data = to_dataset(title, network.classes, known)
            is_unseen = ~np.isin(fingerprints_of(data.images), recorded_fingerprints(network))
            if is_unseen.sum() >= MIN_HELD_BACK:
                return data.subset(is_unseen)
    return None


def keep_test_images(owner: Workspace, network: Network, data: Dataset) -> None:
    """Keep a visitor's test images in memory, for all their models with the network's task."""
    uploads, task = uploads_by_workspace(), task_of(network)
    others = [pair for pair in uploads.get(owner, {}).items() if pair[0] != task]
    uploads[owner] = dict([*others, (task, data)][-MAX_UPLOADS:])


def uploads_by_workspace() -> WeakKeyDictionary[Workspace, dict[Hashable, Dataset]]:
    """Return each visitor's test images by task. They are dropped when the workspace is."""
    return current_app.extensions.setdefault("test_images", WeakKeyDictionary())


def weights_digest(network: Network) -> str:
    """Return a hash of all the network's numbers."""
    return digest(*(array for params in network.params for array in params.values()))


def digest(*arrays: Array) -> str:
    """Return a hash of the arrays' contents."""
    return sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
