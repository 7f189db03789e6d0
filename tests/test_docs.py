"""The documentation's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.drawings import png
from tests.needs import lacking
from tests.server import ROOT, serving

RUNNERS = {
    "python": [sys.executable, "-c"],
    "sh": ["sh", "-c"],
    "js": ["node", "--input-type=module", "-e"],
}
TOOLS = {"sh": "curl", "js": "node"}


def outputs(page, language, folder, url=""):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(
        rf"```{language}\n(.*?)```", text.replace("http://127.0.0.1:5000", url), re.S
    )
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(ROOT)}, "text": True}
    return [subprocess.check_output([*RUNNERS[language], block], **options) for block in blocks]


@pytest.mark.parametrize(("language", "count"), [("sh", 2), ("python", 2), ("js", 1)])
def test_the_api_examples(language, count, tmp_path):
    if language in TOOLS and not shutil.which(TOOLS[language]):
        lacking(TOOLS[language])
    (tmp_path / "digit.png").write_bytes(png("4"))
    with serving() as (url, _):
        printed = outputs("api.md", language, tmp_path, url)
    assert [bool(re.search(r'^4\s|"text":"4"', text)) for text in printed] == [True] * count


def test_the_library_examples(tmp_path):
    last_lines = [text.splitlines()[-1] for text in outputs("library.md", "python", tmp_path)]
    fitted, own_classes, searched, stepwise, own_layer, own_loss = last_lines
    assert (own_classes, stepwise) == ("down", "Stopped early.")
    assert float(fitted) > 0.95
    assert min(float(searched), float(own_layer), float(own_loss)) > 0.85


def test_links_lead_to_files():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
