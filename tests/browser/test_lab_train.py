"""The Train view. Loading the page is the costly part, so each test checks several things."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import canvas_content, draw, open_view, switch_language
from tests.browser.lab_helpers import (
    address_of,
    answering_dialog,
    follow_link,
    list_runs,
    set_field,
    start_and_wait,
)
from tests.server import eventually

WRONG_INPUTS = (
    ("Learning rate", "", "Learning rate needs a number above 0"),
    ("Learning rate", "0", "Learning rate needs a number above 0"),
    ("Batch size", "2.5", "Batch size needs a whole number from 1 to 1,024"),
    ("Rotate", "-1", "Rotate needs a number from 0 to 180"),
    ("Neurons", "", "Neurons needs a whole number"),
    ("Neurons", "-5", "Neurons needs a whole number"),
)
CURVE_HEIGHTS = """(chart) => [...document.querySelectorAll(`${chart} polyline:not(.faint)`)]
    .map((line) => line.getBoundingClientRect().height)"""


@pytest.fixture
def page(visit, server):
    page = visit(f"{server}/?view=train")
    expect(page.locator("#parameters")).to_contain_text("203,530")
    return page


def test_the_form_explains_its_settings_and_whatever_is_wrong(page, server):
    check_that_four_settings_show_and_all_are_explained(page)
    check_that_wrong_input_is_explained_beside_its_field(page)
    check_that_a_link_to_what_is_missing_says_so(page)
    check_that_fetching_mnist_shows_progress_and_failure(page)
    assert list_runs(server) == []


def check_that_four_settings_show_and_all_are_explained(page):
    follow_link(page, "?view=train&epochs=2")
    fields = page.locator("#recipe [name]:visible")
    names = fields.evaluate_all("fields => fields.map(field => field.name)")
    assert names == ["recipe", "learning_rate", "batch_size", "epochs"]

    follow_link(page, "?view=train&shear=0.2")
    expect(page.locator("[name=shear]")).to_be_visible()
    help_ids = fields.evaluate_all("all => all.map(one => one.getAttribute('aria-describedby'))")
    assert len(help_ids) > len(names)
    explanations = page.locator(", ".join(f"#{ids.split()[-1]}:visible" for ids in help_ids))
    expect(explanations).to_have_text([re.compile(r"\w\.$")] * len(help_ids))
    expect(page.locator("#data-words")).to_contain_text("starter sample")


def check_that_wrong_input_is_explained_beside_its_field(page):
    alerts = page.locator("#recipe").get_by_role("alert")
    for label, wrong, message in WRONG_INPUTS:
        field = page.get_by_role("spinbutton", name=label)
        right = field.input_value()
        field.fill(wrong)
        page.click("#start")
        expect(field).to_be_focused()
        expect(alerts).to_contain_text([message])
        assert 0 < alerts.bounding_box()["y"] - field.bounding_box()["y"] < 60
        field.fill(right)
        field.blur()
        expect(alerts).to_have_count(0)
    field.fill("9000")
    field.blur()
    expect(page.locator("#recipe-error")).to_contain_text("at most 2,000,000 parameters")
    page.click("#start")
    expect(page.locator("#start-error")).to_contain_text("at most 2,000,000 parameters")
    open_view(page, "models")
    expect(page.locator("#start-error")).to_be_empty()


def check_that_a_link_to_what_is_missing_says_so(page):
    follow_link(page, "?view=train&run=0123456789ab&optimiser=magic&data=moon")
    expect(page.locator("#gone-run")).to_be_visible()
    expect(page.locator("#gone-run")).not_to_contain_text("removed")
    expect(page.locator("#run")).to_be_hidden()
    expect(page.locator("#optimiser-needs")).to_be_visible()
    expect(page.locator("#data-words")).to_contain_text("no data named “moon”")
    page.select_option("[name=optimiser]", "sgd")
    expect(page.locator("#gone-run")).to_be_hidden()

    page.select_option("[name=data]", "mnist")
    expect(page.locator("#data-words")).to_contain_text("MNIST, which is not here yet")
    page.click("#start")
    expect(page.locator("[name=data]")).to_be_focused()


def check_that_fetching_mnist_shows_progress_and_failure(page):
    download = {"best": "starter", "fetching": True, "fetched": 0.4, "error": None, "drawn": {}}
    page.route("**/lab/data", lambda route: route.fulfill(json=download))
    page.select_option("[name=data]", "starter")
    page.click("#fetch")
    expect(page.locator("#fetched")).to_have_js_property("value", 0.4)
    download |= {"fetching": False, "error": "No mirror answered."}
    expect(page.locator("#data-words")).to_contain_text("No mirror answered.")
    download |= {"best": "mnist", "error": None}
    page.click("#fetch")
    expect(page.locator("#data-words")).to_contain_text("all 60,000")


def test_layers_are_added_placed_moved_and_shared(page, visit):
    parameters, names = page.locator("#parameters"), page.locator(".layer-name")
    page.click("#more summary")
    for kind in ("conv", "maxpool"):
        page.select_option("#add-layer", kind)
        page.click("#add")
    page.select_option("[name=activation]", "tanh")
    page.uncheck("[name=shuffle]")
    set_field(page, "rotate", "40")
    expect(parameters).to_contain_text("695,210")
    page.get_by_role("spinbutton", name="Padding").fill("1")
    page.get_by_role("checkbox", name="Bias").uncheck()
    expect(parameters).to_contain_text("805,786")

    page.select_option("#add-layer", "dropout")
    page.select_option("#add-place", label="before 4. Dense")
    page.click("#add")
    page.get_by_label("Move layer 4, Dropout, up").press("Enter")
    page.keyboard.press("Enter")  # The focus has followed the layer.
    order = ["1. Conv", "2. Dropout", "3. Tanh", "4. Max-pool", "5. Dense", "6. Tanh"]
    expect(names).to_have_text(order)
    expect(page.get_by_label("Move layer 6, Tanh, down")).to_be_disabled()

    pupil = visit(page.url)
    expect(pupil.locator("#parameters")).to_contain_text("805,786")
    expect(pupil.locator(".layer-name")).to_have_text(order)
    expect(pupil.locator("[name=rotate]")).to_have_value("40")
    expect(pupil.locator("[name=activation]")).to_have_value("tanh")
    expect(pupil.locator("[name=shuffle]")).not_to_be_checked()

    follow_link(page, "?view=train")
    page.select_option("[name=recipe]", "classic")
    page.get_by_role("spinbutton", name="Neurons").fill("64")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Remove layer 1")).to_be_focused()
    expect(parameters).to_contain_text("50,890")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Remove layer 1, Sigmoid")).to_be_focused()


def test_the_form_offers_whatever_the_engine_lists(visit, server):
    page = visit(f"{server}/?view=models")
    catalogue = page.request.get(f"{server}/lab/recipes").json()
    slope = {"name": "slope", "label": "Slope", "type": "number", "default": 0.1}
    fields = [slope | {"min": None, "max": None}]
    catalogue["layers"].append({"kind": "leaky_2", "name": "Leaky_2", "fields": fields})
    catalogue["optimisers"].append({"value": "lion", "name": "Lion"})
    page.route("**/lab/recipes", lambda route: route.fulfill(json=catalogue))

    open_view(page, "train")
    page.click("#more summary")
    page.select_option("[name=optimiser]", label="Lion")
    page.select_option("#add-layer", label="Leaky_2")
    page.click("#add")
    page.get_by_role("spinbutton", name="Slope").fill("-1e-7")
    with page.expect_request("**/lab/script") as sent:
        page.click("#as-python")
    settings = sent.value.post_data_json["settings"]
    assert settings["optimiser"] == "lion"
    assert settings["layers"][-2] == {"kind": "leaky_2", "slope": -1e-7}


def test_a_run_is_tried_paused_stepped_saved_stopped_and_removed(page, server):
    state, update = page.locator("#run-state"), page.locator("#update-images canvas")
    set_field(page, "epochs", "100")
    set_field(page, "batch_size", "8")
    page.click("#start")
    expect(page.locator("#loss-chart polyline")).to_have_count(2)
    early_weights = canvas_content(page, "#weights")
    eventually(lambda: canvas_content(page, "#weights") != early_weights)
    readings = []
    page.on("request", lambda sent: "/inspect?" in sent.url and readings.append(sent))
    draw(page, "0", "#try-canvas")
    expect(page.locator("#try-result .answer")).to_have_text("0")

    def check_answer(selector):
        """A half-trained network may misread the 0, so the server says what to expect."""
        expect(page.locator(selector)).not_to_be_empty()
        (run,) = list_runs(server)
        body = {"image": readings[-1].post_data_json["image"]}
        reply = page.request.post(f"{server}/predict?model=run:{run['id']}", data=body).json()
        assert reply["digits"]
        expect(page.locator(selector)).to_have_text(reply["text"])

    page.dblclick("#pause")
    expect(page.locator("#resume")).to_be_focused()
    page.click("#step")
    expect(update).to_have_count(8)
    expect(page.locator("#update-layers")).to_contain_text("weights 256×784")
    expect(page.locator("#update-gradients")).to_contain_text("Mean of all 8")
    page.fill("#save-name", "halfway")

    page.reload()
    expect(state).to_have_text("paused")
    expect(update).to_have_count(8)
    check_answer("#try-result .answer")
    page.get_by_role("button", name="Save").dblclick()
    expect(page.locator("#saved")).to_have_text("Saved as halfway.")
    expect(page.locator("#save-error")).to_be_empty()
    page.click("#resume")
    expect(state).to_have_text("running")
    expect(page.locator("#saved")).to_be_empty()
    page.dblclick("#stop")
    expect(page.locator("#remove-run")).to_be_focused()
    expect(state).to_have_text("stopped")

    page.click("#look")
    expect(page.locator("#model")).to_have_value(re.compile("^run:"))
    check_answer("#answer")
    open_view(page, "train")
    # The run trained on after it was saved, so removing it would lose something.
    for yes, runs_left in ((False, 1), (True, 0)):
        with answering_dialog(page, yes=yes):
            page.click("#remove-run")
        eventually(lambda runs_left=runs_left: len(list_runs(server)) == runs_left)
    expect(page.locator("#no-run")).to_be_visible()


def test_several_runs_keep_their_own_settings_and_curves(page):
    check_that_runs_are_named_and_failures_explained(page)
    check_that_an_older_run_brings_its_settings(page)
    check_that_a_wild_run_does_not_flatten_the_race(page)


def check_that_runs_are_named_and_failures_explained(page):
    follow_link(page, "?view=train&epochs=1&learning_rate=10")
    page.dblclick("#start")
    expect(page.locator("#run-state")).to_have_text("did not learn")
    expect(page.locator("#run-error")).to_contain_text("rate of 10 is likely too high")
    set_field(page, "learning_rate", "0.1")
    page.click("#more summary")
    page.select_option("[name=activation]", "tanh")
    start_and_wait(page)
    expect(page.locator("#run-choice option")).to_have_text(
        ["1. classic, rate 10, 1 epoch", "2. classic, tanh, 1 epoch"]
    )
    follow_link(page, "?view=train&learning_rate=100000")
    start_and_wait(page, "diverged")
    expect(page.locator("#run-error")).to_contain_text("learning rate of 100000")
    expect(page.locator("#loss-chart")).to_contain_text("↑ diverged")


def check_that_an_older_run_brings_its_settings(page):
    rate, script = page.locator("#recipe [name=learning_rate]"), page.locator("#script-code")
    [run_id] = page.select_option("#run-choice", index=0)
    expect(page.locator("#run-settings")).to_contain_text("dense 256 → sigmoid → dense 10")
    link = {"view": "train", "data": "starter", "learning_rate": "10", "epochs": "1", "run": run_id}
    eventually(lambda: address_of(page) == link)
    page.click("#as-python")
    expect(script).to_contain_text("learning_rate=10")
    page.click("#script-close")

    # Once the form is edited, the address is the form's alone, and the run stays on screen.
    page.select_option("[name=activation]", "tanh")
    set_field(page, "learning_rate", "0.5")
    eventually(lambda: "run" not in address_of(page))
    open_view(page, "models")
    for _ in ("to Spanish", "and back"):
        switch_language(page)
    open_view(page, "train")
    expect(rate).to_have_value("0.5")
    expect(page.locator("#run-choice")).to_have_value(run_id)
    expect(page.locator("#form-differs")).to_be_visible()
    page.click("#run-as-python")
    expect(script).to_contain_text("learning_rate=10")
    page.click("#script-close")
    page.click("#reuse")
    expect(rate).to_have_value("10")
    expect(page.locator("[name=activation]")).to_have_value("sigmoid")
    eventually(lambda: address_of(page)["run"] == run_id)


def check_that_a_wild_run_does_not_flatten_the_race(page):
    follow_link(page, "?view=train&learning_rate=30&epochs=1")
    page.click("#start")
    expect(page.locator("#run-choice option")).to_have_count(4)
    expect(page.locator("#run-error")).not_to_be_empty()
    assert page.evaluate(CURVE_HEIGHTS, "#loss-chart")[0] > 100
    open_view(page, "race")
    expect(page.locator("#race-loss")).to_contain_text("↑ up to")
    assert page.evaluate(CURVE_HEIGHTS, "#race-loss")[1] > 50  # The second run is the sound one.


def test_a_link_holds_the_data_and_the_settings_through_start_and_back(page, visit):
    rate = page.locator("#recipe [name=learning_rate]")
    set_field(page, "epochs", "1")
    rate.fill("0.25")
    rate.press("Enter")
    expect(page.locator("#run-state")).to_have_text("done")
    expected = {"data": "starter", "learning_rate": "0.25", "epochs": "1"}
    assert expected.items() < address_of(page).items()
    link = page.url
    open_view(page, "models")
    open_view(page, "train")
    page.select_option("[name=recipe]", "quick")
    set_field(page, "learning_rate", "0.5")
    for _ in range(3):
        page.go_back()
    expect(page).to_have_url(link)
    for each in (page, visit(link)):
        expect(each.locator("[name=recipe]")).to_have_value("classic")
        expect(each.locator("#recipe [name=learning_rate]")).to_have_value("0.25")
        expect(each.locator("#run-settings")).to_contain_text("rate 0.25")

    # The first release wrote layers without a stride or a pool's size.
    released = {"layers": "conv-8-5-0-0_maxpool_relu_dense-10", "shuffle": "false"}
    follow_link(page, f"?view=train&recipe=quick&epochs=1&{urlencode(released)}")
    expect(page.locator("#parameters")).to_contain_text("11,730")
    start_and_wait(page)
    assert released.items() < address_of(page).items()
    follow_link(page, "?view=train&run=0123456789ab")
    expect(page.locator("#gone-run")).to_be_visible()
    page.select_option("#run-choice", index=2)
    expect(page.locator("#run-settings")).to_contain_text("not shuffled")
