"""Every catalogue is whole. After a failure here, run `python -m nn.languages`."""

import re
from string import Formatter

import pytest
from babel.messages import pofile

from nn.languages import CODES, ENGLISH, FOLDER
from nn.languages.__main__ import EXTRACTORS, marked_texts
from tests.server import ROOT

CALL = re.compile(r"(?<![\w.`])(?<!def )(?<!function )(?:say|plural)\(")
MACHINERY = ("nn/text/messages.py", "nn/web/language.py", "static/js/lib/say.js")


@pytest.fixture(scope="module")
def marks():
    return list(marked_texts())


@pytest.fixture(scope="module", params=sorted(set(CODES) - {ENGLISH}))
def entries(request):
    with (FOLDER / f"{request.param}.po").open("rb") as file:
        return [entry for entry in pofile.read_po(file, abort_invalid=True) if entry.id]


def forms(text):
    return [text] if isinstance(text, str) else text


def fixtures_of(text):
    """What a translation must leave as it is: the placeholders with their formats, and the tags."""
    fields = {tuple(field) for _, *field in Formatter().parse(text) if field[0] is not None}
    return fields, sorted(re.findall(r"<[^>]*>", text))


def test_every_text_has_a_translation(marks, entries):
    translated = {entry.id for entry in entries if all(forms(entry.string)) and not entry.fuzzy}
    assert [mark for mark in marks if mark[1] not in translated] == []


def test_every_translation_is_in_use(marks, entries):
    assert {entry.id for entry in entries} - {text for _, text in marks} == set()


def test_translations_keep_the_placeholders_and_tags(entries):
    for entry in entries:
        english = forms(entry.id)[-1]
        for translation in filter(None, forms(entry.string)):
            assert fixtures_of(translation) == fixtures_of(english), translation
            assert '"' in english or '"' not in translation, "It would end an HTML attribute."


def test_every_mark_has_a_literal_text_that_can_be_extracted(marks):
    """Babel passes over a variable, an f-string, and in JavaScript a mark inside another."""
    found = [file for file, _ in marks]
    for path in (path for pattern in EXTRACTORS for path in ROOT.glob(pattern)):
        name, source = path.relative_to(ROOT).as_posix(), path.read_text("utf-8")
        if name not in MACHINERY:
            assert len(CALL.findall(source)) == found.count(name), name


def test_scripts_have_only_the_plain_placeholders_that_they_can_fill(marks):
    texts = [form for file, text in marks if file.endswith(".js") for form in forms(text)]
    assert [text for text in texts if re.search(r"\{\w*[:!.]", text)] == []
