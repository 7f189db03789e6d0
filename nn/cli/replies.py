"""The reply to each input of `digitlab predict`. A long list is shared among processes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from nn.cli.inputs import Input, pages_of
from nn.model.network import Network
from nn.pictures.decode import Source
from nn.pictures.formats import SeveralPages
from nn.reading import read_many
from nn.speed.shards import cut
from nn.speed.threads import default_threads
from nn.text.errors import DigitlabError

if TYPE_CHECKING:
    from nn.speed.partner import Partner

Reply = dict[str, Any] | DigitlabError
Job = Callable[[Sequence[Source]], list[Reply]]

IMAGES_AT_ONCE = 64


def replies(items: Iterator[Input], network: Network, name: str) -> Iterator[tuple[Input, Reply]]:
    job = partial(replies_to, network, name)
    with ExitStack() as ending:
        partners: list[Partner] | None = None
        while some := list(islice(items, IMAGES_AT_ONCE)):
            if partners is None and len(some) == IMAGES_AT_ONCE and not some[0].page:
                partners = [ending.enter_context(closing(each)) for each in partners_for(job)]
            results = shared(job, [item.source for item in some], partners or [])
            for item, result in zip(some, results, strict=True):
                if isinstance(result, SeveralPages):
                    yield from replies(pages_of(item), network, name)
                else:
                    yield item, result


def replies_to(network: Network, name: str, sources: Sequence[Source]) -> list[Reply]:
    return [
        each if isinstance(each, DigitlabError) else each.as_dict(name)
        for each in read_many(sources, network)
    ]


def partners_for(job: Job) -> Iterator["Partner"]:
    from nn.speed.partner import partner_for  # One drawing has no need of its imports.

    return filter(None, (partner_for(job, room=0) for _ in range(default_threads() - 1)))


def shared(job: Job, sources: Sequence[Source], partners: Sequence["Partner"]) -> list[Reply]:
    """`job(sources)`. What a partner does not take, or fails at, is done here."""
    mine, *theirs = (sources[part] for part in cut(len(sources), len(partners) + 1))
    taken = [partner.takes(share) for partner, share in zip(partners, theirs, strict=True)]
    results = job(mine)
    for partner, share, was_taken in zip(partners, theirs, taken, strict=True):
        results += (was_taken and partner.result()) or job(share)
    return results
