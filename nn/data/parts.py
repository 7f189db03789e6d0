"""Telling the training part of a source from its test part, by their names."""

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
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Split(NamedTuple, Generic[Item]):
    wanted: list[Item]
    opposite: list[Item]  # The test part if training is wanted, and the other way round.
    unused: list[Item]  # What a user might have expected among the wanted.


def part_named(name: object) -> str | None:
    """The last mention decides, since a folder named "train" may hold both parts."""
    mentions = list(PART_NAME.finditer(CAMEL_HUMP.sub(" ", str(name)).lower()))
    return mentions[-1].lastgroup if mentions else None


def split(parts: Mapping[Item, str | None], wanted: Part) -> Split[Item]:
    """Sort files or arrays by the part that each is named for. With one name, all are wanted."""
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
    this, that = (train, test) if wanted == "train" else (test, train)
    expected = (this,) if train is None else (this, that)
    return Split(
        [item for item, name in parts.items() if name == this],
        [item for item, name in parts.items() if name == that],
        [item for item, name in parts.items() if name not in expected],
    )
