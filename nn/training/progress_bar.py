"""Showing a training run in a terminal or a notebook."""

from collections.abc import Iterable
from math import ceil

from nn.engine.progress import Progress
from nn.model.network import Network

MAX_LINES = 20


def run_to_end(updates: Iterable[Progress], network: Network) -> None:
    """Take every update, with a progress bar in a terminal, and a line for each epoch or so."""
    from tqdm import tqdm  # Slow to import, and only needed here.

    with tqdm(unit=" batches", leave=False, dynamic_ncols=True, disable=None) as bar:
        for progress in updates:
            bar.total = progress.steps
            bar.set_postfix_str(f"loss {progress.loss:.3f}", refresh=False)
            bar.update()
            epochs = network.about["recipe"]["epochs"]
            is_listed = (epochs - progress.epoch) % ceil(epochs / MAX_LINES) == 0
            if progress.epoch_done and is_listed:
                bar.write(f"epoch {progress.epoch}/{epochs}  {described(network.history[-1])}")


def described(epoch: dict[str, float]) -> str:
    parts = [f"loss {epoch['loss']:.4f}", f"{epoch['seconds']:.1f} s"]
    if "validation_loss" in epoch:
        parts.append(f"validation loss {epoch['validation_loss']:.4f}")
    if "validation_accuracy" in epoch:
        parts.append(f"accuracy {epoch['validation_accuracy']:.2%}")
    return "  ".join(parts)
