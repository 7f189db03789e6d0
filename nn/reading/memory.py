"""Keeping memory in bounds: a few kilobytes of a file can unpack to hundreds of megabytes."""

from contextlib import AbstractContextManager, nullcontext
from threading import Lock

from nn.errors import DigitlabError

MOST_MEMORY = 540 * 10**6  # to unpack an image. The limits in `formats` follow from it.
LITTLE_MEMORY = 48 * 10**6  # which every thread may take at once
ONE_AT_A_TIME = Lock()


class OutOfMemory(DigitlabError):
    """The input may well be sound, but the machine has no room for it."""


def out_of_memory() -> OutOfMemory:
    return OutOfMemory("There is not enough free memory. Free some, or use a smaller image.")


def room_for(size: int) -> AbstractContextManager[object]:
    """Work that takes this many bytes for a moment waits, if that is a lot, for other such work."""
    return ONE_AT_A_TIME if size > LITTLE_MEMORY else nullcontext()


def is_free(size: int) -> bool:
    """Whether the system would grant this many bytes. They are asked for but never touched."""
    try:
        bytes(size)
    except MemoryError:
        return False
    return True
