"""The reply to each input of `digitlab predict`. Worker processes help with a long list."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import Any

from nn.cli.inputs import Input, pages_of
from nn.model.network import Network
from nn.pictures.formats import SeveralPages
from nn.reading import read_many
from nn.speed.threads import default_threads
from nn.speed.workers import WorkerPool, WorkerStopped, result_of
from nn.text.errors import DigitlabError

Reply = dict[str, Any] | DigitlabError

IMAGES_AT_ONCE = 64


def replies(items: Iterator[Input], network: Network, name: str) -> Iterator[tuple[Input, Reply]]:
    """Yield each input with its reply, in order. A file of several pages yields each page."""
    pool = WorkerPool(default_threads() - 1)
    warm_up: Future[list[Reply]] | None = None
    try:
        while ours := list(islice(items, IMAGES_AT_ONCE)):
            # Each page carries the whole of its file, which is too much to send to a worker.
            if pool.size and not warm_up and len(ours) == IMAGES_AT_ONCE and not ours[0].page:
                warm_up = pool.submit(read_inputs, [], network, name)
            helpers = pool.size if warm_up and warm_up.done() else 0
            shares = [list(islice(items, IMAGES_AT_ONCE)) for _ in range(helpers)]
            jobs = [pool.submit(read_inputs, share, network, name) for share in shares]
            results = read_inputs(ours, network, name)
            for share, job in zip(shares, jobs, strict=True):
                try:
                    results += result_of(job)
                except WorkerStopped:
                    results += read_inputs(share, network, name)
            for item, result in zip(sum(shares, ours), results, strict=True):
                if isinstance(result, SeveralPages):
                    yield from replies(pages_of(item), network, name)
                else:
                    yield item, result
    finally:
        pool.stop()


def read_inputs(items: Sequence[Input], network: Network, name: str) -> list[Reply]:
    """Return the API's reply, or the error, for each input."""
    readings = read_many([item.source for item in items], network)
    return [each if isinstance(each, DigitlabError) else each.as_dict(name) for each in readings]
