"""The page's files are kept for good, are never stale, and travel compressed."""

import gzip
import re
import shutil

import pytest

from nn.web import assets, create_app
from tests.drawings import png

GZIP = {"Accept-Encoding": "gzip, deflate"}


def links_of(page):
    return re.findall(r'<link rel="\w+" href="(.*?)"', page.text)


@pytest.fixture
def static(tmp_path, monkeypatch):
    """A copy of the static files, which a test may edit."""
    monkeypatch.setattr(assets, "STATIC", shutil.copytree(assets.STATIC, tmp_path / "static"))
    return assets.STATIC


def test_an_edit_changes_the_addresses_and_an_old_one_never_gives_new_content(static, client):
    before = client.get("/")
    old = next(link for link in links_of(before) if link.endswith("dom.js"))
    assert client.get(old).cache_control.immutable
    known = {"If-None-Match": before.headers["ETag"]}
    assert client.get("/", headers=known).status_code == 304

    (static / "js/lib/dom.js").write_text("// edited")
    assert client.get(old).text != "// edited"
    new = next(link for link in links_of(client.get("/", headers=known)) if link.endswith("dom.js"))
    assert client.get(new).text == create_app().test_client().get(new).text == "// edited"
    for gone in (old, new.replace("dom.js", "../../../../app.py")):
        assert (refusal := client.get(gone)).status_code == 404
        assert "Cache-Control" not in refusal.headers
    with client.get("/static/js/embed.js") as unversioned:
        assert unversioned.cache_control.no_cache


def test_the_page_lists_every_module_that_it_needs_and_no_other_view(lab):
    for query, views in (("", {"draw"}), ("?view=learn", {"draw", "learn"})):
        modules = [link for link in links_of(lab.get(f"/{query}")) if link.endswith(".js")]
        assert set(re.findall(r"/js/(\w+)/", " ".join(modules))) == views | {"lib"}
        names = {module.rpartition("/")[2] for module in modules}
        for module in modules:
            assert set(re.findall(r'/([\w-]+\.js)"', lab.get(module).text)) <= names


def test_text_is_compressed_only_for_a_client_that_can_read_it(client):
    script = next(link for link in links_of(client.get("/")) if link.endswith("dom.js"))
    for method, path, body in [
        ("GET", "/", b""),
        ("GET", script, b""),
        ("POST", "/inspect", png("7")),
    ]:
        plain, refused, packed = (
            client.open(path, method=method, data=body, headers=headers)
            for headers in ({}, {"Accept-Encoding": "gzip;q=0"}, GZIP)
        )
        assert gzip.decompress(packed.data) == plain.data == refused.data
        assert packed.content_length == len(packed.data) < len(plain.data) / 2
        assert packed.content_encoding == "gzip" and "Accept-Encoding" in plain.vary
    assert client.get("/healthz", headers=GZIP).content_encoding is None
