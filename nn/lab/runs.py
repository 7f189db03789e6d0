"""The lab's runs, their limits, and the one thread on which they take turns."""

from collections.abc import Sequence
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Literal

from nn.digits import CLASS_NAMES, DIGITS
from nn.engine.layers import Dense
from nn.engine.recipes import Recipe
from nn.engine.shapes import count_activations, count_parameters
from nn.errors import DigitlabError, NotFound, TooLarge
from nn.lab.run import Run, State
from nn.store.modelfile import check_size

MOST_PARAMETERS = 2_000_000
MOST_LAYERS = 32
MOST_EPOCHS = 100
MOST_BATCH_SIZE = 1024
MOST_BATCH_ACTIVATIONS = 80_000_000
MOST_ACTIVE = 6
MOST_KEPT = 24

Command = Literal["pause", "resume", "stop"]
STATE_AFTER: dict[Command, State] = {"pause": "paused", "resume": "running", "stop": "stopped"}


def check_limits(recipe: Recipe) -> None:
    last = recipe.layers[-1]
    if not (isinstance(last, Dense) and DIGITS <= last.neurons <= len(CLASS_NAMES)):
        raise DigitlabError("A network for digits must end in a dense layer of 10 to 12 outputs.")
    in_a_batch = count_activations(recipe.layers) * recipe.batch_size
    for what, count, most in (
        ("layers", len(recipe.layers), MOST_LAYERS),
        ("parameters", count_parameters(recipe.layers), MOST_PARAMETERS),
        ("epochs", recipe.epochs, MOST_EPOCHS),
        ("images a batch", recipe.batch_size, MOST_BATCH_SIZE),
        ("activations a batch", in_a_batch, MOST_BATCH_ACTIVATIONS),
    ):
        if count > most:
            raise TooLarge(f"The lab trains with at most {most:,} {what}, and this has {count:,}.")
    check_size(list(recipe.layers))


class Runs:
    def __init__(self) -> None:
        self.by_id: dict[str, Run] = {}
        self.waiting: SimpleQueue[Run] = SimpleQueue()
        self.lock = Lock()
        self.worker = Thread(target=self.give_turns, daemon=True)  # It ends with the server.

    def all(self) -> list[Run]:
        return list(self.by_id.values())

    def get(self, run_id: str) -> Run:
        if (run := self.by_id.get(run_id)) is None:
            raise NotFound("There is no such run. Runs last until the server stops.")
        return run

    def start(self, new: Sequence[Run]) -> None:
        """All of them or none. A new experiment takes the place of the last."""
        with self.lock:
            replaced = [run for run in self.all() if run.race and new[0].race]
            staying = [run for run in self.all() if run not in replaced]
            if sum(run.is_active for run in staying) + len(new) > MOST_ACTIVE:
                raise TooLarge(
                    f"At most {MOST_ACTIVE} runs can be under way. Stop one under Train first."
                )
            expendable = [run for run in staying if run.is_expendable]
            excess = max(len(staying) + len(new) - MOST_KEPT, 0)
            if excess > len(expendable):
                raise TooLarge(
                    f"The lab keeps at most {MOST_KEPT} runs. Save or remove one under Train."
                )
            for run in replaced + expendable[:excess]:
                self.remove(run.id)
            for run in new:
                self.by_id[run.id] = run
                self.waiting.put(run)
            if not self.worker.is_alive():
                self.worker.start()

    def command(self, run_id: str, command: Command) -> Run:
        run = self.get(run_id)
        if not run.is_active:
            raise DigitlabError(f"That run is over: its state is {run.state}.")
        if run.state != STATE_AFTER[command]:
            run.state = STATE_AFTER[command]
            self.waiting.put(run)
        return run

    def remove(self, run_id: str) -> None:
        self.get(run_id).state = "stopped"
        del self.by_id[run_id]

    def give_turns(self) -> None:
        running: list[Run] = []
        while True:
            while not running or not self.waiting.empty():
                running = list(dict.fromkeys([*running, self.waiting.get()]))
            for run in running:
                run.take_turn()
            running = [run for run in running if run.state == "running"]
