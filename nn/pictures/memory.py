"""Keeping memory in bounds, since a file of a few kilobytes can unpack to hundreds of megabytes."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

from nn.speed.concurrency import Limiter
from nn.text.errors import DigitlabError
from nn.text.messages import say

MAX_MEMORY = 540 * 10**6  # Unpacking one image may take this many bytes.
SMALL_JOB_MEMORY = 48 * 10**6  # Any number of threads may take this much at the same time.
LARGE_JOBS = Limiter(1)  # Memory belongs to the whole process, so all apps share this limit.

GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_ARENA_MAX = -8  # from glibc's malloc.h


class OutOfMemory(DigitlabError):
    """The input may be valid, but the machine does not have enough free memory for it."""


def out_of_memory() -> OutOfMemory:
    """Return the error that tells a user that memory ran out."""
    return OutOfMemory(say("There is not enough free memory. Free some, or use a smaller image."))


@contextmanager
def reserve_memory(size: int) -> Iterator[None]:
    """Run a job that briefly takes `size` bytes. Large jobs run one at a time."""
    if size <= SMALL_JOB_MEMORY:
        yield
        return
    with LARGE_JOBS.hold():
        if GLIBC:
            GLIBC.malloc_trim(0)  # Memory that glibc keeps for reuse would add to this job's peak.
        yield


def share_one_heap() -> None:
    """Make all threads allocate from one heap.

    By default glibc gives each thread a heap of its own, and every heap would keep the memory
    that a large image once took.
    """
    if GLIBC:
        GLIBC.mallopt(M_ARENA_MAX, 1)


def can_allocate(size: int) -> bool:
    """Return whether the system would grant this many bytes. They are never written to."""
    try:
        bytes(size)
    except MemoryError:
        return False
    return True
