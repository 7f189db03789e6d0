"""Students' nicknames, which must be visible and must not be mistaken for each other."""

import unicodedata
from functools import lru_cache

from confusable_homoglyphs.confusables import confusables_data

from nn import languages
from nn.store.registry import is_name_character
from nn.text.errors import DigitlabError
from nn.text.messages import say

MAX_NICKNAME_LENGTH = 24
JOINERS = "\u200c\u200d\ufe0f"  # These are invisible, but Persian, Hindi and emoji need them.
BLANK_SIGNS = "\u2800\U0001d159"  # Unicode counts empty Braille and an empty note as signs.


def clean_nickname(typed: str) -> str:
    """Return a nickname with its spaces tidied, or raise an error if it cannot be used."""
    nickname = " ".join(unicodedata.normalize("NFC", typed).split())
    if not (
        len(nickname) <= MAX_NICKNAME_LENGTH
        and all(is_visible(character) or character in JOINERS for character in nickname)
        and any(unicodedata.category(character)[0] in "LNPS" for character in nickname)
    ):
        raise DigitlabError(
            say("A nickname has 1 to {most} letters, digits or signs.", most=MAX_NICKNAME_LENGTH)
        )
    return nickname


def is_visible(character: str) -> bool:
    """Return whether a character is a space, or shows as something on the screen."""
    is_sign = unicodedata.category(character)[0] in "PS" and character not in BLANK_SIGNS
    return is_sign or is_name_character(character)


def look_alike(first: str, second: str) -> bool:
    """Return whether two names could be mistaken for each other, ignoring their case.

    A name such as "Student 4" is compared in every language in which the page may show it.
    """
    return not forms(first).isdisjoint(forms(second))


@lru_cache(maxsize=1024, typed=True)  # Each newcomer is compared with everyone in the class.
def forms(name: str) -> set[tuple[str, str]]:
    """Return the skeletons of a name in each language, as it is written and in lower case."""
    texts = {str.__str__(languages.get_language(code).translate(name)) for code in languages.CODES}
    written = {("written", skeleton(text)) for text in texts}
    return written | {("lower", skeleton(text.casefold())) for text in texts}


def skeleton(name: str) -> str:
    """Return a name with one character for all that look the same, such as Latin and Greek "o"."""
    visible = "".join(filter(is_visible, unicodedata.normalize("NFKC", name)))
    # Unicode links each look-alike to one prototype, so two steps reach the whole group.
    groups = (homoglyphs(homoglyphs({character})) for character in " ".join(visible.split()))
    return "".join(map(min, groups))


def homoglyphs(characters: set[str]) -> set[str]:
    """Return these characters, and those that Unicode lists as looking like one of them."""
    entries = (entry for character in characters for entry in confusables_data.get(character, ()))
    return characters | {entry["c"] for entry in entries}
