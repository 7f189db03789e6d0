import numpy as np
import pytest
from playwright.sync_api import expect

from nn import RECIPES
from nn.store import registry
from tests.browser.hands import draw, draw_and_wait, numbers, pixels
from tests.server import eventually


def test_the_network_lights_up_while_the_pen_is_down(page):
    page.wait_for_load_state("networkidle")
    blank = pixels(page, "#network")
    draw(page, "7", lift=False)
    expect(page.locator("#answer")).to_have_text("7")
    assert pixels(page, "#network") != blank


@pytest.mark.parametrize("model", ["cnn", "classic", "mine"])
def test_the_arithmetic_on_show_adds_up_in_every_layer(model, visit, server):
    registry.save_new(RECIPES["quick"].build(), "mine")
    page = visit(f"{server}/?model={model}")
    draw(page, "3")
    page.wait_for_timeout(300)
    page.focus("#network")
    heading, stage = page.locator("#neuron-name"), 0
    while not heading.text_content().startswith("The output"):
        stage += 1
        page.keyboard.press("ArrowRight")
        eventually(lambda s=stage: heading.text_content().startswith((f"Layer {s}", "The output")))
        (total,) = numbers(page, "#arithmetic .total td:last-child")
        assert sum(numbers(page, "#arithmetic .term td:last-child")) == pytest.approx(
            total, abs=0.006
        )
    page.click("[data-detail=softmax]")
    expect(page.locator("#softmax tbody tr")).to_have_count(11)
    assert numbers(page, "#softmax tbody tr:first-child td:nth-child(2)") == [total]


@pytest.mark.parametrize("by", ["click", "tap"])
def test_choosing_a_neuron_by_pointer(by, visit, server):
    page = visit(f"{server}/?model=classic", has_touch=True)
    draw_and_wait(page, "3")
    getattr(page, by)("#network")
    expect(page.locator("#neuron-name")).to_contain_text("Layer 1, neuron")
    expect(page.locator("#neuron-pictures canvas")).to_have_count(3)


def test_moving_within_a_feature_map(page):
    draw_and_wait(page, "3")
    page.click("[data-detail=neuron]")
    page.locator(".marked[tabindex]").click(position={"x": 3, "y": 3})
    expect(page.locator("#neuron-name")).to_contain_text("row 1 and column 1")
    page.locator(".marked[tabindex]").press("ArrowDown")
    expect(page.locator("#neuron-name")).to_contain_text("row 2 and column 1")


def test_switching_off_changes_the_answer_and_switching_on_restores_it(page):
    draw_and_wait(page, "3")
    page.click("[data-detail=neuron]")
    expect(page.locator("#switch")).to_have_text("Switch it off")

    def logits_after(selector):
        with page.expect_response("**/inspect*") as reply:
            page.click(selector)
        return reply.value.json()["logits"]

    off = logits_after("#switch")
    expect(page.locator("#neuron-name")).to_contain_text("(off)")
    assert logits_after("#restore") != off
    expect(page.locator("#restore")).to_be_hidden()


def test_softmax_adds_up_and_follows_the_temperature(page):
    draw_and_wait(page, "9")
    page.click("[data-detail=softmax]")
    expect(page.locator("#softmax tbody tr")).to_have_count(11)
    for temperature in (1, 4):
        page.fill("#temperature", str(temperature))
        logits, powers, shares = (
            np.array(numbers(page, f"#softmax tbody tr:not(.total) td:nth-child({n})"))
            for n in (2, 3, 4)
        )
        np.testing.assert_allclose(powers, np.exp(logits / temperature), rtol=2e-3)
        np.testing.assert_allclose(shares, 100 * powers / powers.sum(), atol=0.02)
        if temperature == 1:
            np.testing.assert_allclose(shares, numbers(page, "#bars .percent")[:10], atol=0.51)


def test_the_heat_map_and_the_strip(page):
    draw_and_wait(page, "3")
    page.click("[data-detail=why]")
    expect(page.locator("#why-words")).to_contain_text("score of 3")
    for_three = pixels(page, "#heat")
    page.click("#why-digits [value='8']")
    expect(page.locator("#why-words")).to_contain_text("score of 8")
    assert pixels(page, "#heat") != for_three
    page.click("[data-detail=preparation]")
    expect(page.locator("#strip canvas")).to_have_count(5)
    assert pixels(page, "#strip figure:last-child canvas") == pixels(page, "#seen")


def test_two_models_side_by_side(page):
    page.select_option("#rival", "classic")
    draw(page, "★")
    expect(page.locator("#first .verdict")).to_contain_text("not a digit")
    expect(page.locator("#second .verdict")).to_contain_text("sure")
    expect(page.locator("#rival-network")).to_be_visible()
