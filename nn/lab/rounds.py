"""Rounds, which are contests with rules, and the ranking of a class's runs."""

from collections.abc import Iterable
from typing import Any

import msgspec

from nn.lab.descriptions import describe_setting
from nn.lab.results import Facts
from nn.text.messages import Message, join_messages, plural, say

MAX_ROUNDS = 100
MAX_TITLE_LENGTH = 60
MAX_RECENT_RESULTS = 100
# A round either fixes each of these, or leaves it to the students.
SETTINGS = {
    "learning_rate": say("learning rate"),
    "batch_size": say("batch size"),
    "layers": say("layers"),
    "optimiser": say("optimiser"),
    "schedule": say("schedule"),
    "initialisation": say("initialisation"),
    "seed": say("seed"),
    "shuffle": say("shuffling"),
    "augmentation": say("augmentation"),
    "real_handwriting": say("synthesised handwriting"),
    "weight_decay": say("weight decay"),
    "label_smoothing": say("label smoothing"),
}
# Only on these is everyone's accuracy measured with the same images.
DATA = {
    "starter": say("the MNIST starter sample"),
    "mnist": say("all of MNIST"),
    "pool": say("the class's drawings"),
}


class Round(msgspec.Struct, frozen=True):
    """A contest. It ranks the runs that were started while it was open, and that keep its rules."""

    title: str
    data: str
    max_epochs: int
    recipe: dict[str, Any]  # A run must have these settings, apart from the free ones.
    free: list[str]
    is_shipped: bool  # whether its name is enough to describe the recipe
    number: int = 0
    started: float = 0  # in seconds since 1970, as a run's start is
    ended: float | None = None

    @property
    def name(self) -> str:
        """The round's title, or else its number."""
        return self.title or say("Round {number}", number=self.number)

    def describe_rules(self) -> str:
        """Return the rules in words."""
        return say(
            "{recipe} on {data}, for at most {epochs}. Free to change: {free}.",
            recipe=self.recipe["name"] if self.is_shipped else say("The teacher's recipe"),
            data=DATA[self.data],
            epochs=plural("{n} epoch", "{n} epochs", self.max_epochs),
            free=join_messages(", ", [SETTINGS[name] for name in self.free] or [say("nothing")]),
        )

    def was_open_for(self, run: Facts) -> bool:
        """Return whether a run was started during the round. It may end after the round does."""
        return self.started <= run["started"] < (self.ended or float("inf")) and not run["race"]

    def broken_rules(self, run: Facts) -> list[Message]:
        """Return the name of each setting in which a run breaks the rules."""
        broken = [SETTINGS[name] for name in self._changed(run) if name not in self.free]
        if run["recipe"]["epochs"] > self.max_epochs:
            broken.insert(0, say("epochs"))
        if run["request"]["data"] != self.data:
            broken.insert(0, say("data"))
        return broken

    def counts(self, run: Facts) -> bool:
        """Return whether a run takes part in the round."""
        return self.was_open_for(run) and not self.broken_rules(run)

    def describe_choices(self, run: Facts) -> str:
        """Return what a student chose for the settings that the round is about."""
        about = {"learning_rate", "batch_size", *self._changed(run)}
        settings = {name: run["recipe"][name] for name in self.free if name in about}
        if self.max_epochs > 1 or not settings:
            settings["epochs"] = run["recipe"]["epochs"]
        if augmentation := settings.pop("augmentation", None):
            fixed = self.recipe["augmentation"]
            settings |= {name: n for name, n in augmentation.items() if n != fixed[name]}
        return join_messages(
            ", ", (describe_setting(name, value) for name, value in settings.items())
        )

    def _changed(self, run: Facts) -> list[str]:
        """Return the settings in which a run differs from the round's recipe."""
        ours, theirs = self.recipe, run["recipe"]
        if self.data == "pool":  # The lab itself sets these two for drawings.
            layers = [*theirs["layers"][:-1], ours["layers"][-1]]
            theirs = theirs | {"layers": layers, "real_handwriting": ours["real_handwriting"]}
        return [name for name in SETTINGS if theirs[name] != ours[name]]


def best_first(runs: Iterable[Facts], contest: Round | None) -> list[Facts]:
    """Return the runs that a round ranks, or with no round those of any ranking, best first.

    A race is never ranked, since it is the same for everyone. Of equal runs the quicker is first.
    """
    scored = (run for run in runs if run["accuracy"] is not None and not run["error"])
    ranked = (run for run in scored if (contest.counts(run) if contest else not run["race"]))
    return sorted(ranked, key=lambda run: (-run["accuracy"], run["seconds"]))


def rank(
    runs_by_student: Iterable[list[Facts]], contest: Round | None, only_best: bool
) -> list[Facts]:
    """Return the ranking of every run, or of each student's best. Equal accuracies share a rank."""
    limit = 1 if only_best else None
    entries = (run for runs in runs_by_student for run in best_first(runs, contest)[:limit])
    ranks: dict[float, int] = {}
    return [
        run | {"rank": ranks.setdefault(run["accuracy"], place)}
        for place, run in enumerate(best_first(entries, None), 1)
    ]


def worth_keeping(runs: list[Facts], rounds: Iterable[Round]) -> set[str]:
    """Return the ids of a student's latest ranked runs, and of their best in each ranking."""
    latest = sorted(best_first(runs, None), key=lambda run: run["started"])[-MAX_RECENT_RESULTS:]
    best = (run for contest in (None, *rounds) for run in best_first(runs, contest)[:1])
    return {run["id"] for run in (*latest, *best)}
