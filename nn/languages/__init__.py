"""The page's languages: English, and one for each gettext catalogue in this folder."""

import gettext
import re
from functools import cache
from numbers import Real
from pathlib import Path
from string import Formatter
from typing import Any

from nn.text.messages import Message

FOLDER = Path(__file__).parent
ENGLISH = "en"
CODES = (ENGLISH, *sorted(path.stem for path in FOLDER.glob("*.po")))
RUN_IN_BROWSER = ("static/", "nn/exercises/")


class Language(Formatter):
    """A language's translations. It fills in templates as `str.format` does, with its numbers."""

    def __init__(self, code: str) -> None:
        from babel import Locale, numbers  # Babel is slow to import, and only the page needs it.
        from babel.messages import Catalog, pofile

        locale, catalogue = Locale.parse(code, sep="-"), Catalog()
        if code != ENGLISH:
            with (FOLDER / f"{code}.po").open("rb") as file:
                catalogue = pofile.read_po(file, locale)
        self.code, self.name = code, str(locale.display_name).capitalize()
        self.plural_form = gettext.c2py(catalogue.plural_expr)
        entries = {
            english: entry
            for entry in catalogue
            if entry.id and entry.string and all(entry.string) and not entry.fuzzy
            for english in ([entry.id] if isinstance(entry.id, str) else entry.id)
        }
        # A translation is a text, or one text for each plural form.
        self.translations: dict[str, Any] = {key: entry.string for key, entry in entries.items()}
        self.script_translations = {  # The page carries only the texts that its scripts use.
            english: text
            for english, text in self.translations.items()
            if any(file.startswith(RUN_IN_BROWSER) for file, _ in entries[english].locations)
        }
        self.symbols = {
            ".": numbers.get_decimal_symbol(locale),
            ",": numbers.get_group_symbol(locale),
            "%": numbers.format_percent(0, locale=locale).strip("0"),
        }

    def translate(self, text: str) -> str:
        """Translate a Message. Other text, such as a user's name for a model, stays as it is."""
        if not isinstance(text, Message):
            return text
        return self.format(self.template_of(text), **text.values)

    def template_of(self, message: Message) -> str:
        """Return the message's template in this language, in the right plural form."""
        found = self.translations.get(message.template, message.template)
        return found if isinstance(found, str) else found[self.plural_form(message.values["n"])]

    def format_field(self, value: Any, format_spec: str) -> str:
        if not isinstance(value, Real):
            return format(self.translate(value), format_spec)
        return re.sub("[.,%]", lambda symbol: self.symbols[symbol[0]], format(value, format_spec))


@cache
def get_language(code: str) -> Language:
    """Return the language with this code, reading its catalogue only the first time."""
    return Language(code)
