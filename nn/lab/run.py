"""One training run, as its owner sees it."""

from collections.abc import Callable
from threading import Lock
from typing import Any, Literal
from uuid import uuid4

from nn.engine.arrays import Array
from nn.engine.shapes import count_parameters
from nn.lab.checkpoints import network_in
from nn.lab.diagnosis import diagnosis
from nn.lab.record import Ending, Order, Record
from nn.lab.trainee import weight_pictures
from nn.lab.wording import summary
from nn.model.network import Network
from nn.text.errors import DigitlabError
from nn.text.messages import say

Wish = Literal["running", "paused", "stopped"]


class Run:
    """Its record is replaced after each turn. To see one moment, read `record` once."""

    def __init__(self, label: str, order: Order, data_name: str) -> None:
        self.id, self.label, self.data_name = uuid4().hex[:12], label, data_name
        self.order, self.record = order, Record(order)
        self.recipe, self.race, self.summary = order.recipe, order.race, summary(order.recipe)
        self.parameters = count_parameters(order.recipe.layers)
        self.owner: object = None  # whose share of the workers it trains on
        self.wish: Wish = "running"
        self.saves: dict[str, int] = {}  # the step that each model was saved at
        self.stepping = Lock()

    @property
    def state(self) -> Wish | Ending:
        return self.record.ending or self.wish

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "paused")

    @property
    def saved_as(self) -> str | None:
        """A model that holds the network as it is now, not as it was at some pause."""
        return next((name for name, at in [*self.saves.items()] if at == self.record.step), None)

    @property
    def is_expendable(self) -> bool:
        """Whether removing it loses nothing: its network is saved, or of no use."""
        return not self.is_active and bool(self.saved_as or self.record.error)

    def snapshot(self) -> Network:
        """The network after its last turn. It is shared, and so read-only."""
        if self.state == "diverged":
            raise DigitlabError(say("{run} diverged, so its network is of no use.", run=self.label))
        checkpoint = self.record.checkpoint
        return network_in(checkpoint.path)[0] if checkpoint else self.recipe.build()

    def save(self, name: str, store: Callable[[Network, str], object]) -> None:
        """Asking again for what has been done is no error."""
        step = self.record.step  # Read first, so that a turn that ends meanwhile counts as unsaved.
        if self.saves.get(name) != step:
            store(self.snapshot(), name)
            self.saves[name] = step

    def weights(self) -> tuple[Array, Array]:
        """The first layer's weights as pictures: now, and at the start."""
        if checkpoint := self.record.checkpoint:
            network, first = network_in(checkpoint.path)
            return weight_pictures(network), first
        first = weight_pictures(self.recipe.build())
        return first, first

    def points_after(self, losses: int, accuracies: int) -> dict[str, Array]:
        """The charts' points, for a page that has so many of each already."""
        now = self.record
        return {"losses": now.losses[losses:], "accuracies": now.accuracies[accuracies:]}

    def as_dict(self) -> dict[str, Any]:
        now = self.record
        accuracy = float(now.accuracies["accuracy"][-1]) if len(now.accuracies) else None
        why = None
        if now.ending == "done" and accuracy is not None:
            why = diagnosis(self.recipe, accuracy, now.losses["smoothed"].tolist())
        return {
            "id": self.id,
            "label": self.label,
            "race": self.race,
            "state": now.ending or self.wish,
            "error": now.error,
            "saved_as": self.saved_as,
            "diagnosis": why,
            "recipe": self.recipe,
            "summary": self.summary,
            "data": self.data_name,
            "step": now.step,
            "steps": now.steps,
            "epoch": now.epoch,
            "seconds": now.seconds,
            "images_per_second": now.steps and now.images / now.seconds,
            "seconds_left": now.steps and now.seconds * (now.steps / now.step - 1),
            "accuracy": accuracy,
        } | now.findings
