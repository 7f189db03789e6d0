"""Models of a user's own classes, in the page."""

import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from nn import Conv, Dense, MaxPool, Network, ReLU
from nn.store import registry
from tests.browser.helpers import draw, shown_numbers, wait_for_answer
from tests.drawings import SHAPES, png
from tests.server import ROOT


def test_a_model_of_three_shapes_from_folders(visit, server, tmp_path, rng):
    for name, strokes in SHAPES.items():
        folder = tmp_path / "shapes" / name
        folder.mkdir(parents=True)
        for index in range(30):
            wobbly = [np.add(stroke, rng.normal(0, 2, np.shape(stroke))) for stroke in strokes]
            (folder / f"{index}.png").write_bytes(png(wobbly, scale=1, pen=6, margin=10))
    training = ["train", "quick", "--data", tmp_path / "shapes", "--epochs", "30"]
    subprocess.run([sys.executable, "-m", "nn", *training], cwd=ROOT, check=True)

    page = visit(f"{server}/?model=quick-1&detail=softmax")
    for name, strokes in SHAPES.items():
        page.click("#clear")
        draw(page, strokes)
        wait_for_answer(page)
        expect(page.locator("#answer")).to_have_text(name)
        expect(page.locator("#bars .top .label")).to_have_text(name)
        expect(page.locator("#softmax .top th")).to_have_text(name)
    expect(page.locator("#bars .label")).to_have_text(list(SHAPES))
    expect(page.locator("#correct")).to_be_hidden()
    page.click("[data-detail=why]")
    expect(page.locator("#why-words")).to_contain_text("The score of “star” leads")


@pytest.mark.parametrize("count", [2, 40])
def test_long_names_stay_text_and_fit_a_phone_whatever_the_networks_shape(count, visit, server):
    names = [f"<img src=x>{'long' * 12}{index}" for index in range(count)]
    layers = [Conv(4, (3, 5), stride=(1, 2)), ReLU(), MaxPool((3, 2)), Dense(count)]
    registry.save_new(Network(layers, size=(20, 44), classes=names), "mine")
    page = visit(f"{server}/?model=mine&compare=cnn", 320, 640)
    draw(page, "7")
    wait_for_answer(page)
    answer = page.text_content("#answer")
    assert answer in names
    expect(page.locator("#bars .top .label")).to_have_text(answer)
    assert sum(shown_numbers(page, "#bars .percent")) == 100
    for detail in ("softmax", "why", "preparation", "neuron"):
        page.click(f"[data-detail={detail}]")
        expect(page.locator(f"#detail-{detail}")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
    expect(page.locator(".pool span")).to_have_count(6)
    page.press("#network", "ArrowRight")
    expect(page.locator("#neuron-name")).to_contain_text("The output for “<img src=x>long")
    expect(page.locator("main img")).to_have_count(0)
