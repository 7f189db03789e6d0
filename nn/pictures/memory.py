"""Keeping memory in bounds: a few kilobytes of a file can unpack to hundreds of megabytes."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from nn.text.errors import DigitlabError
from nn.text.messages import say

MAX_MEMORY = 540 * 10**6  # to unpack an image. The limits in `formats` follow from it.
LITTLE_MEMORY = 48 * 10**6  # which every thread may take at once
ONE_AT_A_TIME = Lock()
GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_ARENA_MAX = -8  # from its malloc.h


class OutOfMemory(DigitlabError):
    """The input may well be sound, but the machine has no room for it."""


def out_of_memory() -> OutOfMemory:
    return OutOfMemory(say("There is not enough free memory. Free some, or use a smaller image."))


@contextmanager
def room_for(size: int) -> Iterator[None]:
    """Work that takes this many bytes for a moment waits, if that is a lot, for other such work."""
    if size <= LITTLE_MEMORY:
        yield
        return
    with ONE_AT_A_TIME:
        if GLIBC:
            GLIBC.malloc_trim(0)  # What it keeps for reuse would come on top of this work's peak.
        yield


def share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each would keep what a large image once took."""
    if GLIBC:
        GLIBC.mallopt(M_ARENA_MAX, 1)


def is_free(size: int) -> bool:
    """Whether the system would grant this many bytes. They are asked for but never touched."""
    try:
        bytes(size)
    except MemoryError:
        return False
    return True
