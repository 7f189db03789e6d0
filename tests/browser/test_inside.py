import numpy as np
import pytest
from playwright.sync_api import expect

from nn import RECIPES
from nn.store import registry
from tests.browser.hands import draw, draw_and_wait, hold, numbers, pixels, settle, upload
from tests.drawings import png
from tests.server import eventually


def test_the_network_lights_up_while_the_pen_is_down(page):
    settle(page)
    blank = pixels(page, "#network")
    draw(page, "7", lift=False)
    expect(page.locator("#answer")).to_have_text("7")
    assert pixels(page, "#network") != blank


@pytest.mark.parametrize("model", ["cnn", "classic", "mine"])
def test_the_arithmetic_on_show_adds_up_in_every_layer(model, visit, server):
    registry.save_new(RECIPES["quick"].build(), "mine")
    page = visit(f"{server}/?model={model}")
    draw(page, "3")
    settle(page)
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
    expect(page.locator("#softmax")).to_be_visible()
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

    def logits_after(selector, neurons_off):
        def answers_it(reply):  # An earlier question may still be on its way.
            return (
                "/inspect?" in reply.url and len(reply.request.post_data_json["off"]) == neurons_off
            )

        settle(page)
        with page.expect_response(answers_it) as reply:
            page.click(selector)
        return reply.value.json()["logits"]

    off = logits_after("#switch", neurons_off=1)
    expect(page.locator("#neuron-name")).to_contain_text("(off)")
    assert logits_after("#restore", neurons_off=0) != off
    expect(page.locator("#restore")).to_be_hidden()


def test_a_neuron_that_is_off_is_an_input_of_0_downstream(visit, server):
    page = visit(f"{server}/?model=classic")
    draw_and_wait(page, "3")
    page.click("[data-detail=neuron]")
    page.click("#switch")
    expect(page.locator("#neuron-name")).to_contain_text("(off)")
    page.press("#network", "ArrowRight")
    expect(page.locator("#neuron-name")).to_contain_text("The output")
    value, weight, product = numbers(page, "#arithmetic .silent td")
    assert value == product == 0 != weight
    page.click("#restore")  # The button goes, and the focus stays near.
    expect(page.locator("#network")).to_be_focused()


def test_pooling_shows_its_four_values(page):
    draw_and_wait(page, "3")
    page.click("[data-detail=neuron]")
    expect(page.locator(".pool span")).to_have_count(4)
    kept = numbers(page, "#arithmetic tr:has(.pool) td")
    assert kept == numbers(page, ".pool .kept") == [max(numbers(page, ".pool span"))]


def test_on_an_empty_pad_every_panel_asks_for_a_drawing(page):
    draw_and_wait(page, "3")
    page.click("#clear")
    for detail in ("neuron", "softmax", "why", "preparation"):
        page.click(f"[data-detail={detail}]")
        settle(page)
        expect(page.locator("#nothing")).to_have_text("Draw something first.")
        expect(page.locator(".detail:visible")).to_have_count(0)


def test_a_click_on_the_last_models_picture_chooses_nothing(page):
    draw_and_wait(page, "3")
    held = hold(page, "**/inspect?*")
    page.select_option("#model", "classic")
    box = page.locator("#network").bounding_box()
    page.click("#network", position={"x": 0.7 * box["width"], "y": 0.45 * box["height"]})
    held.release()
    settle(page)
    expect(page.locator("#answer")).to_have_text("3")
    expect(page.locator("#detail-neuron")).to_be_hidden()


def test_a_model_replaced_by_a_smaller_one_of_the_same_name(visit, server):
    path = registry.save_new(registry.open_model("cnn"), "mine")
    page = visit(f"{server}/?model=mine")
    draw_and_wait(page, "3")
    for _ in range(4):
        page.press("#network", "ArrowRight")
    expect(page.locator("#neuron-name")).to_contain_text("Layer 4")
    path.unlink()
    registry.save_new(registry.open_model("classic"), "mine")
    page.click("#clear")
    draw_and_wait(page, "7")
    expect(page.locator("#neuron-name")).to_contain_text("Layer 1")


def test_the_head_start_and_the_ink_add_up_to_the_lead_over_the_runner_up(visit, server):
    page = visit(f"{server}/?model=classic&detail=softmax")
    draw_and_wait(page, "1")
    *_, second, first = sorted(numbers(page, "#softmax tbody tr:not(.total) td:nth-child(2)"))
    page.click("[data-detail=why]")
    expect(page.locator("#why-words")).to_contain_text("1 has a head start")
    *parts, lead = numbers(page, "#why-sum td")
    assert sum(parts) == pytest.approx(lead)
    assert lead == pytest.approx(first - second, abs=0.06)


def test_softmax_adds_up_and_follows_the_temperature(page):
    draw_and_wait(page, "9")
    page.click("[data-detail=softmax]")
    expect(page.locator("#softmax tbody tr")).to_have_count(13)
    for temperature in (1, 4):
        page.fill("#temperature", str(temperature))
        logits, powers, shares = (
            np.array(numbers(page, f"#softmax tbody tr:not(.total) td:nth-child({n})"))
            for n in (2, 3, 4)
        )
        np.testing.assert_allclose(powers, np.exp(logits / temperature), rtol=2e-3)
        np.testing.assert_allclose(shares, 100 * powers / powers.sum(), atol=0.02)
        if temperature == 1:
            np.testing.assert_allclose(shares, numbers(page, "#bars .percent"), atol=1)


def test_the_heat_map_and_the_strip(page):
    draw_and_wait(page, "3")
    page.click("[data-detail=why]")
    expect(page.locator("#why-words")).to_contain_text("score of 3")
    for_three = pixels(page, "#heat")
    page.click("#why-digits [value='8']")
    expect(page.locator("#why-words")).to_contain_text("score of 8 trails")
    assert pixels(page, "#heat") != for_three
    page.click("[data-detail=preparation]")
    expect(page.locator("#strip canvas")).to_have_count(5)
    assert pixels(page, "#strip figure:last-child canvas") == pixels(page, "#seen")


def test_the_heat_map_follows_the_pen_and_the_network_does_not_wait_for_it(visit, server):
    page = visit(f"{server}/?detail=why")
    draw(page, "7", lift=False)
    expect(page.locator("#why-words")).to_contain_text("score of 7")
    page.mouse.up()
    settle(page)
    held = hold(page, "**/inspect/closer?*")
    draw(page, "1")
    page.click("#clear")
    draw(page, "3")
    expect(page.locator("#answer")).to_have_text("3")
    expect(page.locator("#nothing")).to_have_text("Working it out…")
    held.release()
    expect(page.locator("#why-words")).to_contain_text("score of 3")


def test_a_closer_look_does_not_send_the_picture_again(page):
    upload(page, png("3"))
    expect(page.locator("#answer")).to_have_text("3")
    settle(page)
    held = hold(page, "**/inspect?*")
    for detail in ("neuron", "softmax", "why"):
        page.click(f"[data-detail={detail}]")
        expect(page.locator(f"#detail-{detail}")).to_be_visible()
    assert not held


def test_two_models_side_by_side(page):
    page.select_option("#rival", "classic")
    draw(page, "★")
    expect(page.locator("#first .verdict")).to_contain_text("not a digit")
    expect(page.locator("#second .verdict")).to_contain_text("sure")
    expect(page.locator("#rival-network")).to_be_visible()
    page.click("#clear")
    draw_and_wait(page, "258")
    page.get_by_label("Shape 3: 8").click()
    expect(page.locator(".duel .top .label")).to_have_text(["8", "8"])
    assert pixels(page, "#first .seen") == pixels(page, "#second .seen") == pixels(page, "#seen")
