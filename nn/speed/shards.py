"""One batch on every core.

A batch's gradient is the mean over its images, and so also over any shards that it is cut into.
BatchNorm normalises each shard by itself, which works as well ("ghost" batch normalisation).
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise
from math import ceil, log2
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array
from nn.engine.sequential import ForwardPass
from nn.engine.shapes import count_activations, count_multiplications
from nn.model.network import Network
from nn.speed.threads import thread_pool, usable_cores

if TYPE_CHECKING:
    from nn.speed.partner import Partner

Work = Callable[[Array, Array, Generator], tuple[float, Array, ForwardPass]]
Result = tuple[float, Array]  # a loss and its gradient

# A shard's activations: few enough for the cache, unless the work on the weights would then rule.
CACHED_VALUES, VALUES_A_WEIGHT, MAX_VALUES = 1_200_000, 8, 5_000_000
# Below any of these, a shard of its own costs more than it saves.
MIN_IMAGES = 16
MIN_SCENES = 4  # for a network that scores places, as each place is an example to BatchNorm
MIN_WORK = 22e6  # multiplications in a forward pass, where each activation counts as 30
MIN_REUSE = 48  # uses of each weight, since every shard has a whole gradient to write and add
MIN_SECONDS = 0.3  # of training to come, for which it pays to start processes


class Share(NamedTuple):
    """One core's part of a batch of `whole` images."""

    images: Array
    labels: Array
    whole: int


class Core:
    """Works through a share, a shard of at most `largest` images at a time."""

    def __init__(self, network: Network, work: Work, rng: Generator, largest: int) -> None:
        self.network, self.work, self.rng, self.largest = network, work, rng, largest

    @np.errstate(all="ignore")  # As in the training loop: each thread has its own setting.
    def work_through(self, share: Share, tracks: bool = False) -> Result:
        def run(shard: slice) -> Result:
            images = share.images[shard]
            loss, gradient, forward = self.work(images, share.labels[shard], self.rng)
            if tracks and shard.start == 0:  # One shard is sample enough for running statistics.
                self.network.track(forward)
            if (weight := len(images) / share.whole) < 1:
                gradient *= weight
            return loss * weight, gradient

        count = len(share.images)
        return total(map(run, cut(count, ceil(count / self.largest))))

    def catch_up_and_work(self, vector: Array, rng_state: Any, share: Share) -> tuple[Result, Any]:
        """What a copy of this core does in a partner process."""
        self.network.vector[:], self.rng.bit_generator.state = vector, rng_state
        return self.work_through(share), self.rng.bit_generator.state


class Cores:
    """This thread takes the first share. Each other one goes to a partner process if there is one,
    and else to a thread. The numbers come out the same either way."""

    def __init__(self, network: Network, work: Work, rngs: list[Generator], steps: int) -> None:
        self.smallest = smallest_share(network)
        largest = max(self.smallest, largest_shard(network))
        self.cores = [Core(network, work, rng, largest) for rng in rngs]
        self.steps_left, self.ending = steps, ExitStack()
        self.pool: ThreadPoolExecutor = self.ending.enter_context(thread_pool(len(rngs)))
        self.partners: dict[Core, Partner | None] = {}
        self.trusted: set[Partner] = set()

    def __call__(self, images: Array, labels: Array) -> Result:
        """The batch's mean loss and gradient."""
        count, start = len(labels), perf_counter()
        if (shares := min(len(self.cores), count // self.smallest)) < 2:
            return self.cores[0].work_through(Share(images, labels, count), tracks=True)
        mine, *theirs = (Share(images[part], labels[part], count) for part in cut(count, shares))
        others = list(zip(self.cores[1:], theirs, strict=False))
        coming = [self.hand_over(*other) for other in others]
        first = self.cores[0].work_through(mine, tracks=True)
        result = total(iter([first, *(wait() for wait in coming)]))
        self.steps_left -= 1
        if (perf_counter() - start) * self.steps_left >= MIN_SECONDS:
            for core, share in others:
                self.find_partner(core, share)
        return result

    def hand_over(self, core: Core, share: Share) -> Callable[[], Result]:
        """Starts on the share. What is returned waits for the result."""
        if not (partner := self.partners.get(core)):
            return self.pool.submit(core.work_through, share).result
        if not partner.takes(core.network.vector, core.rng.bit_generator.state, share):
            return partial(core.work_through, share)  # It needs the other core to get started.
        return partial(self.collect, partner, core, share)

    def collect(self, partner: "Partner", core: Core, share: Share) -> Result:
        """A partner's first answer is checked, in case our code was edited or patched meanwhile."""
        answer = partner.result()
        if answer and partner in self.trusted:
            result, core.rng.bit_generator.state = answer
            return result
        own = core.work_through(share)
        if answer and np.array_equal(answer[0][1], own[1]):
            self.trusted.add(partner)
        else:
            self.partners[core] = None
        return own

    def find_partner(self, core: Core, share: Share) -> None:
        if core not in self.partners:
            from nn.speed.partner import partner_for  # Reading has no need of its imports.

            room = core.network.vector.nbytes + share.images.nbytes + share.labels.nbytes
            partner = self.partners[core] = partner_for(core.catch_up_and_work, room + 1024)
            if partner:
                self.ending.callback(partner.close)


def smallest_share(network: Network) -> int:
    layers, size = network.layers, network.size
    multiplications = count_multiplications(layers, size)
    return max(
        MIN_SCENES if network.is_fully_convolutional else MIN_IMAGES,
        int(MIN_WORK / (multiplications + 30 * count_activations(layers, size))),
        int(MIN_REUSE * network.vector.size / multiplications),
    )


def largest_shard(network: Network) -> int:
    values = min(max(CACHED_VALUES, VALUES_A_WEIGHT * network.vector.size), MAX_VALUES)
    images = values / count_activations(network.layers, network.size)
    return 2 ** round(log2(max(images, 1)))  # Most batches then divide evenly.


def leaves_a_core(network: Network, batch_size: int, threads: int) -> bool:
    return min(threads, batch_size // smallest_share(network) or 1) < usable_cores()


def cut(count: int, parts: int) -> list[slice]:
    return [slice(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]


def total(results: Iterator[Result]) -> Result:
    loss, gradient = next(results)
    for other_loss, other_gradient in results:
        loss += other_loss
        gradient += other_gradient
    return loss, gradient


@contextmanager
def every_core(network: Network, work: Work, rngs: list[Generator], steps: int) -> Iterator[Cores]:
    """`work(images, labels, rng)` for so many batches, with a core for each random generator."""
    cores = Cores(network, work, rngs, steps)
    with cores.ending:
        yield cores
