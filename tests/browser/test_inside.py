"""The inside view in a browser. A page is slow to open, so each test checks several things."""

import numpy as np
import pytest
from playwright.sync_api import expect

from nn import RECIPES
from nn.store import registry
from tests.browser.helpers import (
    canvas_content,
    draw,
    draw_and_wait,
    hold_requests,
    shown_numbers,
    upload,
    wait_for_answer,
)
from tests.drawings import png, write
from tests.server import eventually


def show_picture(page, strokes, answer=None):
    """Upload a picture of some strokes or a text, which is quicker than drawing them."""
    upload(page, png(strokes))
    expect(page.locator("#answer")).to_have_text(answer or strokes)
    wait_for_answer(page)


def softmax_column(page, number):
    return np.array(shown_numbers(page, f"#softmax tbody tr:not(.total) td:nth-child({number})"))


def softmax_bars(page):
    script = "bars => bars.map((bar) => 100 * bar.style.getPropertyValue('--share'))"
    return page.locator("#softmax .meter").evaluate_all(script)


def test_the_network_and_the_heat_map_follow_the_pen(visit, server):
    page = visit(f"{server}/?detail=why")
    wait_for_answer(page)
    blank = canvas_content(page, "#network")
    draw(page, "7", lift=False)
    expect(page.locator("#answer")).to_have_text("7")
    assert canvas_content(page, "#network") != blank
    expect(page.locator("#why-words")).to_contain_text("score of 7")
    page.mouse.up()
    wait_for_answer(page)

    # The reading does not wait for the heat map.
    held = hold_requests(page, "**/inspect/closer?*")
    draw(page, "1")
    page.click("#clear")
    draw(page, "4")
    expect(page.locator("#answer")).to_have_text("4")
    expect(page.locator("#nothing")).to_have_text("Working it out…")
    held.release()
    expect(page.locator("#why-words")).to_contain_text("score of 4")

    page.click("#clear")
    for detail in ("neuron", "softmax", "why", "preparation"):
        page.click(f"[data-detail={detail}]")
        wait_for_answer(page)
        expect(page.locator("#nothing")).to_have_text("Draw something first.")
        expect(page.locator(".detail:visible")).to_have_count(0)


def test_the_printed_arithmetic_adds_up_exactly_in_every_layer(visit, server):
    registry.save_new(RECIPES["quick"].build(), "mine")
    page = visit(server)
    show_picture(page, "3")
    heading = page.locator("#neuron-name")
    for model in ("cnn", "classic", "mine"):
        page.select_option("#model", model)
        wait_for_answer(page)
        for stage in range(1, 10):
            page.press("#network", "ArrowRight")
            wait_for_answer(page)
            eventually(
                lambda s=stage: heading.text_content().startswith((f"Layer {s}", "The output"))
            )
            (total,) = shown_numbers(page, "#arithmetic .total td:last-child")
            terms = shown_numbers(page, "#arithmetic .term td:last-child")
            assert sum(terms) == pytest.approx(total, abs=1e-9)
            if heading.text_content().startswith("The output"):
                break
        page.click("[data-detail=softmax]")
        expect(page.locator("#softmax")).to_be_visible()
        assert softmax_column(page, 2)[0] == total


def test_a_feature_map_and_switching_it_off(page):
    show_picture(page, "3")
    page.click("[data-detail=neuron]")
    expect(page.locator(".pool span")).to_have_count(4)
    kept = shown_numbers(page, "#arithmetic tr:has(.pool) td")
    assert kept == shown_numbers(page, ".pool .kept") == [max(shown_numbers(page, ".pool span"))]

    page.locator(".marked[tabindex]").click(position={"x": 3, "y": 3})
    expect(page.locator("#neuron-name")).to_contain_text("row 1 and column 1")
    page.locator(".marked[tabindex]").press("ArrowDown")
    expect(page.locator("#neuron-name")).to_contain_text("row 2 and column 1")

    def logits_after(selector, neurons_off):
        def is_its_reply(reply):  # The reply to an earlier request may still be on its way.
            return (
                "/inspect?" in reply.url and len(reply.request.post_data_json["off"]) == neurons_off
            )

        wait_for_answer(page)
        with page.expect_response(is_its_reply) as reply:
            page.click(selector)
        return reply.value.json()["logits"]

    expect(page.locator("#switch")).to_have_text("Switch it off")
    without_map = logits_after("#switch", neurons_off=1)
    expect(page.locator("#neuron-name")).to_contain_text("(off)")
    assert logits_after("#restore", neurons_off=0) != without_map
    expect(page.locator("#restore")).to_be_hidden()


def test_a_neuron_that_is_off_is_an_input_of_0_and_stays_off_after_a_reload(visit, server):
    page = visit(f"{server}/?model=classic", has_touch=True)
    draw_and_wait(page, "7")
    for choose in (page.tap, page.click):
        choose("#network")
        expect(page.locator("#neuron-name")).to_contain_text("Layer 1, neuron")
        expect(page.locator("#detail-neuron")).to_be_visible()
        expect(page.locator("#neuron-pictures canvas")).to_have_count(3)
        page.click("[data-detail=neuron]")  # This closes the panel.
    page.click("[data-detail=neuron]")
    page.click("#switch")
    expect(page.locator("#neuron-name")).to_contain_text("(off)")
    name = page.text_content("#neuron-name")
    page.reload()
    expect(page.locator("#neuron-name")).to_have_text(name)

    page.press("#network", "ArrowRight")
    expect(page.locator("#neuron-name")).to_contain_text("The output")
    value, weight, product = shown_numbers(page, "#arithmetic .silent td")
    assert value == product == 0 != weight
    page.click("#restore")  # The button disappears, and the focus stays nearby.
    expect(page.locator("#network")).to_be_focused()


def test_a_choice_never_carries_over_to_another_network(visit, server):
    path = registry.save_new(registry.open_model("cnn"), "mine")
    page = visit(server)
    draw_and_wait(page, "7")

    # While the new model's reply is awaited, a click on the old picture chooses nothing.
    held = hold_requests(page, "**/inspect?*")
    page.select_option("#model", "mine")
    box = page.locator("#network").bounding_box()
    page.click("#network", position={"x": 0.7 * box["width"], "y": 0.45 * box["height"]})
    held.release()
    wait_for_answer(page)
    expect(page.locator("#answer")).to_have_text("7")
    expect(page.locator("#detail-neuron")).to_be_hidden()

    # The model is replaced by a smaller one of the same name.
    for _ in range(4):
        page.press("#network", "ArrowRight")
    expect(page.locator("#neuron-name")).to_contain_text("Layer 4")
    path.unlink()
    registry.save_new(registry.open_model("classic"), "mine")
    page.click("#clear")
    draw_and_wait(page, "1")
    expect(page.locator("#neuron-name")).to_contain_text("Layer 1")


def test_the_head_start_and_the_ink_add_up_to_the_lead_over_the_runner_up(visit, server):
    page = visit(f"{server}/?model=classic&detail=softmax")
    draw_and_wait(page, "1")
    *_, second, first = sorted(softmax_column(page, 2))
    page.click("[data-detail=why]")
    expect(page.locator("#why-words")).to_contain_text("1 has a head start")
    *parts, lead = shown_numbers(page, "#why-sum td")
    assert sum(parts) == pytest.approx(lead)
    assert lead == pytest.approx(first - second, abs=0.06)


def test_softmax_adds_up_at_any_temperature_and_after_a_vote(page):
    show_picture(page, "9")
    page.click("[data-detail=softmax]")
    expect(page.locator("#softmax tbody tr")).to_have_count(13)
    for temperature in (8, 1):
        page.fill("#temperature", str(temperature))
        logits, powers, shares = (softmax_column(page, number) for number in (2, 3, 4))
        np.testing.assert_allclose(powers, np.exp(logits / temperature), rtol=2e-3)
        np.testing.assert_allclose(shares, 100 * powers / powers.sum(), atol=0.02)
        np.testing.assert_allclose(softmax_bars(page), shares, atol=0.02)
        expect(page.locator("#temperature-note")).to_be_visible(visible=temperature != 1)
    np.testing.assert_allclose(shares, shown_numbers(page, "#bars .percent"), atol=1)

    show_picture(page, write("752", gap=-16), answer="752")
    expect(page.locator("#vote")).to_be_visible()
    before_vote, after_vote = softmax_column(page, 4), softmax_column(page, 5)
    assert np.abs(before_vote - after_vote).max() > 5
    np.testing.assert_allclose(softmax_bars(page), after_vote, atol=0.02)


def test_the_panels_open_without_sending_the_picture_again(page):
    show_picture(page, "3")
    held = hold_requests(page, "**/inspect?*")
    for detail in ("neuron", "softmax", "why"):
        page.click(f"[data-detail={detail}]")
        expect(page.locator(f"#detail-{detail}")).to_be_visible()
    assert not held
    held.release()

    expect(page.locator("#why-words")).to_contain_text("score of 3")
    for_three = canvas_content(page, "#heat")
    page.click("#why-digits [value='8']")
    expect(page.locator("#why-words")).to_contain_text("score of 8 trails")
    assert canvas_content(page, "#heat") != for_three

    page.click("[data-detail=preparation]")
    expect(page.locator("#strip canvas")).to_have_count(5)
    assert canvas_content(page, "#strip figure:last-child canvas") == canvas_content(page, "#seen")


def test_two_models_side_by_side(page):
    page.select_option("#rival", "classic")
    draw(page, "★")
    expect(page.locator("#first .verdict")).to_contain_text("not a digit")
    expect(page.locator("#second .verdict")).to_contain_text("sure")
    expect(page.locator("#rival-network")).to_be_visible()
    show_picture(page, "258")
    page.get_by_label("Shape 3: 8").click()
    expect(page.locator(".duel .top .label")).to_have_text(["8", "8"])
    assert (
        canvas_content(page, "#first .seen")
        == canvas_content(page, "#second .seen")
        == canvas_content(page, "#seen")
    )

    page.click("[data-detail=neuron]")
    expect(page.locator("#neuron-name")).to_contain_text(", in cnn")
    expect(page.locator("#detail-model")).to_contain_text("This looks into cnn")
    page.select_option("#rival", "")
    expect(page.locator("#neuron-name")).not_to_contain_text("cnn")
    expect(page.locator("#detail-model")).to_be_hidden()
