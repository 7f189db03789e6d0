"""Learn my handwriting: three examples of each digit, tested on the writer's other drawings.

make bench ONLY=teaching ARGS=pen-digits.jsonl.gz
"""

import sys
from time import perf_counter

import numpy as np

from benchmarks.report import duration, row, table
from nn.data import load
from nn.lab.teaching import teach
from nn.store.registry import open_model

EXAMPLES = 3


def main(source: str) -> None:
    data, mnist = load(source), load("mnist", part="test")
    writers = np.unique(data.writers)
    headings = (
        "model",
        "writers",
        "errors before",
        "after",
        "MNIST before",
        "worst after",
        "slowest",
    )
    table("Teaching", *headings)
    # `cnn` was trained on these writers, so only its MNIST figure and its time mean much.
    for name, chosen in (("classic", writers), ("cnn", writers[::9])):
        original, errors, kept, times = open_model(name), np.zeros(2), [], []
        for writer in chosen:
            own = data.subset(data.writers == writer)
            shown = np.concatenate([np.flatnonzero(own.labels == d)[:EXAMPLES] for d in range(10)])
            rest, start = own.subset(np.setdiff1d(range(len(own)), shown)), perf_counter()
            taught = teach(original, own.images[shown], own.labels[shown])
            times.append(perf_counter() - start)
            errors += [
                np.sum(net.classify(rest.images) != rest.labels) for net in (original, taught)
            ]
            kept.append(taught.accuracy(mnist.images, mnist.labels))
        before = original.accuracy(mnist.images, mnist.labels)
        figures = *errors.astype(int), f"{before:.2%}", f"{min(kept):.2%}", duration(max(times))
        row(f"`{name}`", len(chosen), *figures)


if __name__ == "__main__":
    main(sys.argv[1])
