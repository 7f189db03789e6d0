"""A progress bar for a training run, in a terminal or a notebook."""

from collections.abc import Iterable
from math import ceil

from nn.engine.progress import Progress
from nn.model.network import Network

MAX_LINES = 20


def run_with_progress_bar(updates: Iterable[Progress], network: Network) -> None:
    """Run a training to its end, with a progress bar and at most MAX_LINES lines for its epochs."""
    from tqdm import tqdm  # It is slow to import, and prediction never needs it.

    with tqdm(unit=" batches", leave=False, dynamic_ncols=True, disable=None) as bar:
        for progress in updates:
            bar.total = progress.steps
            bar.set_postfix_str(f"loss {progress.loss:.3f}", refresh=False)
            bar.update()
            epochs = network.about["recipe"]["epochs"]
            is_listed = (epochs - progress.epoch) % ceil(epochs / MAX_LINES) == 0
            if progress.epoch_done and is_listed:
                bar.write(f"epoch {progress.epoch}/{epochs}  {describe_epoch(network.history[-1])}")


def describe_epoch(epoch: dict[str, float]) -> str:
    """Return one epoch of a history as a line of text."""
    parts = [f"loss {epoch['loss']:.4f}", f"{epoch['seconds']:.1f} s"]
    if "validation_loss" in epoch:
        parts.append(f"validation loss {epoch['validation_loss']:.4f}")
    if "validation_accuracy" in epoch:
        parts.append(f"accuracy {epoch['validation_accuracy']:.2%}")
    return "  ".join(parts)
