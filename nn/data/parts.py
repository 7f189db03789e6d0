"""Tell the training part of a source from its test part, by the names of its files or arrays."""

import re
from collections.abc import Mapping
from typing import Generic, Literal, NamedTuple, TypeVar

from nn.text.errors import DigitlabError

Part = Literal["train", "test"]
Item = TypeVar("Item")

PART_NAME = re.compile(
    r"""(?<![a-z])
    (?: (?P<train> train(ing)? ([ _-]?val)? )
      | (?P<test> test(ing)? | t10k )
      | (?P<validation> val | valid | validate | validation | dev | eval | evaluation | holdout )
    )
    (data)? (set|images|imgs|samples?|files)? (?![a-z])""",
    re.VERBOSE,
)
CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Split(NamedTuple, Generic[Item]):
    """Files or arrays, sorted by the part that they belong to."""

    wanted: list[Item]
    other_part: list[Item]  # the test part if the training part is wanted, and the reverse
    unused: list[Item]  # what a user might have expected among the wanted ones


def part_in_name(name: object) -> str | None:
    """Return "train", "test" or "validation" if a name or a path mentions one, or else None.

    The last mention decides, since a folder named "train" may hold both parts.
    """
    mentions = list(PART_NAME.finditer(CAMEL_CASE_BOUNDARY.sub(" ", str(name)).lower()))
    return mentions[-1].lastgroup if mentions else None


def split_parts(parts: Mapping[Item, str | None], wanted: Part) -> Split[Item]:
    """Sort items by the part that each is named for. If all are named alike, all are wanted."""
    names = set(parts.values())
    if len(names) < 2 or (names == {"train", None} and wanted == "train"):
        return Split(list(parts), [], [])
    if names == {"train", None}:
        raise DigitlabError(
            "Some of it is named for training, but nothing for testing, so the test part is not "
            "certain. Give that part alone, or put 'test' in its name."
        )
    test = "test" if "test" in names else "validation"
    train = next(name for name in ("train", None, "validation") if name in names)
    chosen, other = (train, test) if wanted == "train" else (test, train)
    expected = (chosen,) if train is None else (chosen, other)
    return Split(
        [item for item, name in parts.items() if name == chosen],
        [item for item, name in parts.items() if name == other],
        [item for item, name in parts.items() if name not in expected],
    )
