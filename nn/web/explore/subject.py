"""What a request explores: a model, its test images, and perhaps the visitor's drawing."""

from collections.abc import Hashable
from dataclasses import dataclass

from flask import request

from nn.data import Dataset
from nn.engine.arrays import Array
from nn.explore.robustness import TWINS, twin
from nn.explore.sample import check_explorable, sample_for
from nn.model.network import Network
from nn.pictures.decode import decode
from nn.reading.single import as_input, as_whole
from nn.speed.concurrency import Limiter
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web.bodies import json_body
from nn.web.catalogue import requested_model
from nn.web.explore.shared import Shared, fingerprint
from nn.web.explore.uploads import uploaded_for
from nn.web.inspect import Drawing
from nn.web.visitors import the_lab

twins: Shared[Network] = Shared(len(TWINS), Limiter(1))  # A training is no short slice.


@dataclass(frozen=True)
class Subject:
    network: Network
    data: Dataset
    data_key: Hashable

    @classmethod
    def of(cls, network: Network) -> "Subject | None":
        """A model file holds no images, so for classes of their own the visitor brings some."""
        if not network.reads_digits:
            uploaded = uploaded_for(network)
            return uploaded and cls(network, uploaded.data, uploaded.digest)
        datasets = the_lab().datasets
        data = datasets.get(datasets.best(), "test")
        return cls(network, data, data.name)

    @property
    def key(self) -> Hashable:
        return fingerprint(self.network), self.data_key

    @property
    def sample(self) -> Dataset:
        return sample_for(self.network, self.data)


def requested_network() -> Network:
    if (name := request.args.get("model", "")) in TWINS:
        return twins.get(name, lambda: twin(name, the_lab().datasets.get("starter", "train")))
    check_explorable(network := requested_model()[1])
    return network


def requested_subject() -> Subject:
    if subject := Subject.of(requested_network()):
        return subject
    raise DigitlabError(
        say("This model has its own classes or image size, so it needs test images of its own.")
    )


def drawing_for(network: Network) -> Array:
    """The request's image, as one shape in the form that the network takes."""
    drawing = json_body(Drawing)
    if (image := drawing.as_it_stands(network)) is not None:
        return image
    if network.whole_pictures:
        return as_whole(decode(drawing.source()), network.size)
    return as_input(drawing.source(), network.size)
