"""A loss for reading along a line: connectionist temporal classification (CTC), with windows.

The network scores every column, and class 0 is "nothing here". The labels give each character a
window of columns. Within it, the network may name the character in any one unbroken run of
columns, and everywhere else it must say nothing. Plain CTC allows that run anywhere in the line.
The window makes learning quicker, and keeps the answer near the character's middle.
"""

import numpy as np

from nn.engine.arrays import Array
from nn.engine.losses import log_softmax

BLANK = 0


def windowed_ctc(logits: Array, labels: Array) -> tuple[Array, Array]:
    """Return each line's loss, and the gradient of the (lines, columns, classes) logits.

    `labels` is (lines, columns). Two windows of one class have a blank column between them.
    """
    log_p = log_softmax(logits)
    padded = np.pad(labels, ((0, 0), (1, 1)))
    line, start = np.nonzero((labels != BLANK) & (labels != padded[:, :-2]))
    length = np.nonzero((labels != BLANK) & (labels != padded[:, 2:]))[1] + 1 - start
    steps = np.arange(length.max(initial=1))
    columns = np.minimum(start[:, None] + steps, labels.shape[1] - 1)
    lines, classes = line[:, None], labels[line, start][:, None]

    # A run from column i to column j multiplies the all-blank reading's probability by its odds.
    log_odds = log_p[lines, columns, classes] - log_p[lines, columns, BLANK]
    cumulative = log_odds.cumsum(axis=1)
    runs = cumulative[:, None, :] - (cumulative - log_odds)[:, :, None]
    first, last = steps[:, None], steps[None, :]
    runs[(first > last) | (last >= length[:, None, None])] = -np.inf
    runs = runs.reshape(len(line), len(steps) ** 2)
    log_total = np.logaddexp.reduce(runs, axis=1)
    losses = -log_p[:, :, BLANK].sum(axis=1) - np.bincount(line, log_total, len(labels))

    # As in cross-entropy, the gradient is p - target. A column's target is how likely the run is
    # to cover it.
    covers = (first[..., None] <= steps) & (steps <= last[..., None])
    covered = np.exp(runs - log_total[:, None]) @ covers.reshape(-1, len(steps))
    gradient = np.exp(log_p)
    gradient[:, :, BLANK] -= 1
    window, step = np.nonzero(steps < length[:, None])
    where = line[window], start[window] + step
    gradient[*where, BLANK] += covered[window, step]
    gradient[*where, labels[where]] -= covered[window, step]
    return losses, gradient
