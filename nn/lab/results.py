"""Results: the settings, scores and curves of runs, which outlast the runs and the server."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

import msgspec
import numpy as np

from nn.engine.arrays import Array
from nn.lab.database import Database, Statement
from nn.lab.trainer import ACCURACY_POINT, LOSS_POINT
from nn.model.recipes import Recipe
from nn.text.errors import DigitlabError
from nn.text.messages import Message, say

Facts = dict[str, Any]  # what `Run.as_dict` returns

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Result:
    """What is left of a run without its network. After a restart, it stands in for the run."""

    database: Database
    facts: Facts
    unsaved_curves: tuple[Array, Array] | None = None  # Once saved, curves are read from disk.
    is_removed: bool = False  # Its owner has removed the run, but a ranking still holds it.
    saved_steps: dict[str, int] = field(default_factory=dict)
    is_active, is_disposable, parameters = False, True, 0

    def __post_init__(self) -> None:
        self.id: str = self.facts["id"]
        self.race: str | None = self.facts["race"]

    def as_dict(self) -> Facts:
        """Return what the page shows of the run, apart from its charts."""
        return self.facts.copy()

    def curves(self) -> tuple[Array, Array]:
        """Return the points of the loss chart and of the accuracy chart."""
        if curves := self.unsaved_curves:
            return curves
        rows = self.database.read("SELECT losses, accuracies FROM results WHERE id = ?", self.id)
        losses, accuracies = rows[0] if rows else (b"", b"")
        return np.frombuffer(losses, LOSS_POINT), np.frombuffer(accuracies, ACCURACY_POINT)

    def refuse(self, *_: object) -> NoReturn:
        """Raise the error for anything that needs the network."""
        raise DigitlabError(
            say(
                "{run} is from before the server restarted, so only its settings and curves are "
                "left. Train it again to use its network.",
                run=self.facts["label"],
            )
        )

    snapshot = weights = save = refuse


class Results:
    """One person's results. Each change is written at once, or else with the next change.

    `worth_keeping` is given the facts of all results. It returns the ids of those that stay even
    though their runs were removed. Callers hold the scheduler's lock while they change anything.
    """

    def __init__(
        self,
        database: Database,
        owner: str = "",
        worth_keeping: Callable[[list[Facts]], set[str]] = lambda _: set(),
    ) -> None:
        self.database, self.owner, self.worth_keeping = database, owner, worth_keeping
        rows = database.read("SELECT facts, is_removed FROM results WHERE owner = ?", owner)
        results = [Result(database, decode(facts), None, bool(flag)) for facts, flag in rows]
        results.sort(key=lambda result: result.facts["started"])
        self.by_id = {result.id: result for result in results}
        self.unsaved: set[str] = set()  # the ids of the results that differ from those on disk

    def all(self) -> list[Result]:
        """Return the results, oldest first."""
        return list(self.by_id.values())

    def keep(self, facts: Facts, curves: tuple[Array, Array]) -> Result:
        """Keep a run as it is now. One that could still train is kept as if it had been stopped."""
        state = "stopped" if facts["state"] in ("running", "paused") else facts["state"]
        ended = {"state": state, "waiting": False, "seconds_left": None}
        ended |= {"has_network": False, "saved_as": None}
        result = self.by_id[facts["id"]] = Result(self.database, facts | ended, curves)
        self.save(result.id)
        return result

    def mark_removed(self, run_id: str) -> None:
        """Note that a run has been removed, and delete the results that nothing needs any more."""
        if run_id in self.by_id:
            self.by_id[run_id].is_removed = True
            kept = self.worth_keeping([result.facts for result in self.all()])
            unneeded = [each.id for each in self.all() if each.is_removed and each.id not in kept]
            for result_id in unneeded:
                del self.by_id[result_id]
            self.save(run_id, *unneeded)

    def save(self, *changed_ids: str) -> None:
        """Write the changes. A full disk must not stop anyone's training, so it only warns."""
        has_warned = bool(self.unsaved)
        self.unsaved.update(changed_ids)
        try:
            self.database.write(*map(self._statement, self.unsaved))
        except (OSError, DigitlabError) as error:
            if not has_warned:
                logger.warning("A run's result could not be saved: %s", error)
            return
        for result_id in self.unsaved & self.by_id.keys():
            self.by_id[result_id].unsaved_curves = None
        self.unsaved.clear()

    def _statement(self, result_id: str) -> Statement:
        if not (result := self.by_id.get(result_id)):
            return "DELETE FROM results WHERE id = ?", [result_id]
        if not result.unsaved_curves:
            return "UPDATE results SET is_removed = ? WHERE id = ?", [result.is_removed, result_id]
        curves = [curve.tobytes() for curve in result.unsaved_curves]
        values = [result_id, self.owner, result.is_removed, encode(result.facts), *curves]
        return "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", values


def as_stored(recipe: Recipe) -> dict[str, Any]:
    """Return a recipe as it comes back from JSON, with lists for tuples, so that two compare."""
    return msgspec.json.decode(msgspec.json.encode(recipe))


def encode(facts: Facts) -> str:
    """Return a run's facts as JSON. A message keeps its parts, so that it can be translated."""

    def convert(item: Any) -> Any:
        if isinstance(item, Message):
            text = str.__str__(item).encode(errors="replace").decode()
            return {"message": text, "template": item.template, "values": item.values}
        return item.tolist() if isinstance(item, np.ndarray | np.generic) else str(item)

    return msgspec.json.encode(facts, enc_hook=convert).decode()


def decode(text: str) -> Facts:
    """Return the facts that `encode` wrote."""

    def convert(item: dict[str, Any]) -> Any:
        if item.keys() != {"message", "template", "values"}:
            return item
        message = Message(item["message"])
        message.template, message.values = item["template"], item["values"]
        return message

    return json.loads(text, object_hook=convert)
