"""Check that every language tells the same lesson, with the same numbers, figures and code."""

import html
import re

import pytest

from nn.lab.experiments import EXPERIMENTS
from nn.languages import CODES, ENGLISH
from nn.lesson import text
from tests.server import ROOT


def outline(path):
    """Return everything in a chapter that a translation must leave as it is."""
    source = path.read_text(encoding="utf-8")
    return {
        "file": path.name,
        "blocks": re.findall(r"^(?:```\w.*|#+|[-+])(?= |$)", source, re.M),
        "numbers": sorted(re.findall(r"\{.*?\}", source)),
        "links": re.findall(r"\]\((.*?)\)", source),
    }


def outlines(code):
    return [outline(path) for path in sorted((text.FOLDER / code).glob("*.md"))]


@pytest.mark.parametrize("code", sorted(set(CODES) - {ENGLISH}))
def test_a_translation_has_all_that_the_english_has(code):
    assert outlines(code) == outlines(ENGLISH)


@pytest.mark.parametrize("code", CODES)
def test_each_chapter_has_a_guess_that_a_figure_answers_and_lines_of_an_example(code):
    chapters = text.chapters(code)
    assert len(chapters) == 9
    for chapter in chapters:
        kinds = " ".join(block["kind"] for block in chapter.blocks)
        assert kinds.count("guess figure answer") == kinds.count("guess") > 0
        assert kinds.count("answer") == kinds.count("guess")
        (listing,) = (block for block in chapter.blocks if block["kind"] == "code")
        source = (ROOT / "examples" / f"{listing['file']}.py").read_text(encoding="utf-8")
        for function in html.unescape(re.sub("<.*?>", "", listing["source"])).split("\n\n"):
            assert function in source
        for block in chapter.blocks:
            if block["kind"] == "guess":
                assert sum(is_right for _, is_right in block["options"]) == 1


def test_the_page_has_the_lesson_in_its_language_with_its_numbers(client):
    english, spanish = (client.get(f"/?lang={code}").text for code in ("en", "es"))
    assert "MNIST is 60,000 updates. In batches of 32 it is 1,875" in english
    assert "son 60.000 actualizaciones. En lotes de 32 son 1.875" in spanish
    assert "Minilotes" not in english


def test_a_language_without_a_folder_gets_the_english():
    assert text.chapters("xx") == text.chapters(ENGLISH)


def test_it_points_to_real_races_and_only_where_there_is_a_lab(client, lab):
    assert set(re.findall(r"race=([\w-]+)", lab.get("/").text)) == set(EXPERIMENTS)
    assert not re.search(r"view=(race|train)", client.get("/").text)
