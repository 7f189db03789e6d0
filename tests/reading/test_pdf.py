"""PDFs: their pages, and the limits on them."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from nn.pictures.decode import decode
from nn.pictures.formats import SeveralPages, pages
from nn.reading import read
from nn.text.errors import DigitlabError, TooLarge
from tests.drawings import encode, on_white
from tests.sheets import pdf

TWO_PAGES = pdf(on_white("7"), on_white("42"))
KEY = b"<" + b"ab" * 32 + b">"
LOCK = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O %s /U %s >> /Root" % (KEY, KEY)


def test_each_page_is_read_even_by_several_threads_and_they_are_never_taken_for_one():
    with pytest.raises(SeveralPages, match="PDF has 2 pages"):
        read(TWO_PAGES)
    with ThreadPoolExecutor(2) as pool:
        assert [reading.text for reading in pool.map(read, pages(TWO_PAGES))] == ["7", "42"]


def test_a_huge_page_is_drawn_at_a_size_that_can_be_read():
    width, height = decode(encode(Image.new("L", (100, 50)), "PDF", resolution=0.5)).size
    assert width * height == pytest.approx(5_000_000, rel=0.01)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(TWO_PAGES[:900], "damaged"), (TWO_PAGES.replace(b"/Root", LOCK), "password")],
    ids=["truncated", "locked"],
)
def test_a_bad_pdf_names_its_cause(data, cause):
    with pytest.raises(DigitlabError, match=cause):
        read(data)


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("pdf.MAX_SECONDS", 0, "0 seconds"),
        ("pdf.MAX_IMAGE_MEGAPIXELS", 0, "0 megapixels"),
        ("formats.MAX_PAGES", 1, "1 pages"),
    ],
)
def test_a_pdf_past_a_limit_is_refused(monkeypatch, limit, value, cause):
    monkeypatch.setattr(f"nn.pictures.{limit}", value)
    with pytest.raises(TooLarge, match=cause):
        pages(TWO_PAGES)
