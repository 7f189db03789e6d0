import re

import pytest
from playwright.sync_api import expect

from tests.browser.hands import draw, draw_and_wait, pixels
from tests.browser.test_class import answering
from tests.server import eventually, owner


@pytest.fixture
def training(visit, server):
    page = visit(f"{server}/?view=train")
    expect(page.locator("#parameters")).to_contain_text("203,530")
    page.click("#more summary")
    return page


def set_field(page, name, value):
    page.fill(f"[name={name}]", value)
    page.locator(f"[name={name}]").blur()


def runs_on(server):
    return owner(server).get(f"{server}/lab/runs").json()["runs"]


def test_train_pause_step_draw_reload_resume_and_stop(training):
    page, state = training, training.locator("#run-state")
    expect(page.locator("#data-words")).to_contain_text("starter sample")
    set_field(page, "epochs", "100")
    set_field(page, "batch_size", "8")
    page.click("#start")
    expect(page.locator("#loss-chart polyline")).to_have_count(2)
    early = pixels(page, "#weights")
    eventually(lambda: pixels(page, "#weights") != early)
    draw(page, "0", "#try-canvas")
    expect(page.locator("#try-result .answer")).to_have_text("0")
    page.dblclick("#pause")
    expect(page.locator("#resume")).to_be_focused()
    page.click("#step")
    expect(page.locator("#update-images canvas")).to_have_count(8)
    expect(page.locator("#update-layers")).to_contain_text("weights 256×784")
    expect(page.locator("#update-gradients")).to_contain_text("Mean of all 8")
    page.reload()
    expect(state).to_have_text("paused")
    page.click("#resume")
    expect(state).to_have_text("running")
    page.dblclick("#stop")
    expect(page.locator("#remove-run")).to_be_focused()
    expect(state).to_have_text("stopped")
    page.click("#look")
    draw_and_wait(page, "0")
    expect(page.locator("#model")).to_have_value(re.compile("^run:"))


def test_four_settings_show_at_first_and_every_one_is_explained(visit, server):
    page = visit(f"{server}/?view=train&epochs=2")
    expect(page.locator("#parameters")).not_to_be_empty()
    shown = page.locator("#recipe [name]:visible")
    names = shown.evaluate_all("fields => fields.map(field => field.name)")
    assert names == ["recipe", "learning_rate", "batch_size", "epochs"]
    page.click("#more summary")
    assert shown.count() > len(names)
    for field in shown.all():
        explanation = page.locator("#" + field.get_attribute("aria-describedby").split()[-1])
        expect(explanation).to_have_text(re.compile(r"\w\.$"))
        expect(explanation).to_be_visible()
    expect(visit(f"{server}/?view=train&shear=0.2").locator("[name=shear]")).to_be_visible()


def test_the_settings_travel_in_the_address(training, visit):
    for kind in ("conv", "maxpool"):
        training.select_option("#add-layer", kind)
        training.click("#add")
    training.select_option("[name=activation]", "tanh")
    training.uncheck("[name=shuffle]")
    set_field(training, "rotate", "40")
    expect(training.locator("#parameters")).to_contain_text("695,210")
    pupil = visit(training.url)
    expect(pupil.locator("#parameters")).to_contain_text("695,210")
    expect(pupil.locator("[name=rotate]")).to_have_value("40")
    expect(pupil.locator("[name=activation]")).to_have_value("tanh")
    expect(pupil.locator("[name=shuffle]")).not_to_be_checked()


def test_a_diverged_run_and_an_oversized_network_are_explained(training):
    set_field(training, "learning_rate", "100000")
    training.click("#start")
    expect(training.locator("#run-error")).to_contain_text("learning rate of 100000")
    training.get_by_label("neurons").fill("9000")
    training.get_by_label("neurons").blur()
    expect(training.locator("#recipe-error")).to_contain_text("at most 2,000,000 parameters")


def test_fetching_mnist_shows_its_progress_and_its_failure(training):
    state = {"best": "starter", "fetching": True, "fetched": 0.4, "error": None}
    training.route("**/lab/data", lambda route: route.fulfill(json=state))
    training.click("#fetch")
    expect(training.locator("#fetched")).to_have_js_property("value", 0.4)
    state |= {"fetching": False, "error": "No mirror answered."}
    expect(training.locator("#data-words")).to_contain_text("No mirror answered.")
    state |= {"best": "mnist", "error": None}
    training.click("#fetch")
    expect(training.locator("#data-words")).to_contain_text("all 60,000")


def test_save_download_upload_use_and_delete(training):
    page = training
    set_field(page, "epochs", "2")
    page.click("#start")
    expect(page.locator("#run-state")).to_have_text("done")
    for name, reply in (("<b>x</b>", "A model's name"), ("my net", "Saved as my net")):
        page.fill("#save-name", name)
        page.press("#save-name", "Enter")
        expect(page.locator("#save")).to_contain_text(reply)
    page.click("[data-view=models]")
    card = page.get_by_role("region", name="my net", exact=True)
    expect(card.locator("polyline")).to_have_count(1)
    expect(page.get_by_role("button", name="Delete")).to_have_count(1)
    with page.expect_download() as download:
        card.get_by_text("Download").click()
    upload = {"name": "copy.npz", "mimeType": "application/zip"}
    page.set_input_files("#model-file", upload | {"buffer": download.value.path().read_bytes()})
    copy = page.get_by_role("region", name="copy")
    expect(copy).to_be_visible()  # It redraws all the cards, which could swallow a click.
    for yes, left in ((False, 1), (True, 0)):
        with answering(page, yes=yes):
            card.get_by_text("Delete").click()
        expect(card).to_have_count(left)
    copy.get_by_text("Use").click()
    expect(page.locator("#model")).to_have_value("copy")


def test_a_link_holds_the_data_and_the_settings_through_start_and_back(training, visit):
    page, rate = training, training.locator("[name=learning_rate]")
    set_field(page, "epochs", "1")
    rate.fill("0.25")
    rate.press("Enter")
    expect(page.locator("#run-state")).to_have_text("done")
    assert {"data=starter", "learning_rate=0.25", "epochs=1"} < set(re.split("[?&]", page.url))
    link = page.url
    page.click("[data-view=models]")
    page.click("[data-view=train]")
    page.select_option("[name=recipe]", "quick")
    set_field(page, "learning_rate", "0.5")
    for _ in range(3):
        page.go_back()
    expect(page).to_have_url(link)
    for each in (page, visit(link)):
        expect(each.locator("[name=recipe]")).to_have_value("classic")
        expect(each.locator("[name=learning_rate]")).to_have_value("0.25")
        expect(each.locator("#run-settings")).to_contain_text("rate 0.25")


def test_a_released_link_opens_and_one_that_asks_for_what_is_not_here_says_so(visit, server):
    layers = "conv-8-5-0-0_maxpool_relu_dense-10"
    page = visit(f"{server}/?view=train&recipe=quick&layers={layers}&shuffle=false&data=mnist")
    expect(page.locator("#parameters")).to_contain_text("11,730")
    expect(page.locator("#data-words")).to_contain_text("MNIST, which is not here yet")
    page.click("#start")
    expect(page.locator("[name=data]")).to_be_focused()
    assert runs_on(server) == []

    page.select_option("[name=data]", "starter")
    page.click("#start")
    expect(page.locator("#run-state")).to_have_text("done")
    assert {f"layers={layers}", "shuffle=false"} < set(re.split("[?&]", page.url))
    page.goto(f"{server}/?view=train&run=0123456789ab&optimiser=magic&data=moon")
    expect(page.locator("#gone-run")).to_be_visible()
    expect(page.locator("#run")).to_be_hidden()
    expect(page.locator("#optimiser-needs")).to_be_visible()
    expect(page.locator("#data-words")).to_contain_text("no data named “moon”")
    page.select_option("#run-choice", index=1)
    expect(page.locator("#run-settings")).to_contain_text("not shuffled")


def test_wrong_input_is_explained_beside_its_field(training, server):
    page = training
    for label, wrong, words in (
        ("Learning rate", "", "Learning rate needs a number above 0"),
        ("Learning rate", "0", "Learning rate needs a number above 0"),
        ("Batch size", "2.5", "Batch size needs a whole number from 1 to 1,024"),
        ("Rotate", "-1", "Rotate needs a number from 0 to 180"),
        ("Neurons", "", "Neurons needs a whole number"),
        ("Neurons", "-5", "Neurons needs a whole number"),
    ):
        field = page.get_by_role("spinbutton", name=label)
        right = field.input_value()
        field.fill(wrong)
        page.click("#start")
        expect(field).to_be_focused()
        alerts = page.locator("#recipe").get_by_role("alert")
        expect(alerts).to_contain_text([words])
        assert 0 < alerts.bounding_box()["y"] - field.bounding_box()["y"] < 60
        field.fill(right)
        field.blur()
        expect(alerts).to_have_count(0)
    assert runs_on(server) == []


def test_the_keyboard_keeps_its_place_in_the_layers(training):
    page = training
    page.get_by_label("Neurons").fill("64")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Remove layer 1")).to_be_focused()
    expect(page.locator("#parameters")).to_contain_text("50,890")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Remove layer 1, Sigmoid")).to_be_focused()


def test_runs_are_named_by_what_differs_and_one_that_did_not_learn_says_so(training):
    page = training
    set_field(page, "epochs", "1")
    set_field(page, "learning_rate", "10")
    page.dblclick("#start")
    expect(page.locator("#run-state")).to_have_text("did not learn")
    expect(page.locator("#run-error")).to_contain_text("rate of 10 is likely too high")
    set_field(page, "learning_rate", "0.1")
    page.select_option("[name=activation]", "tanh")
    page.click("#start")
    expect(page.locator("#run-choice option")).to_have_text(
        ["1. classic, rate 10, 1 epoch", "2. classic, tanh, 1 epoch"]
    )
    page.select_option("#run-choice", index=0)
    expect(page.locator("#run-settings")).to_contain_text("dense 256 → sigmoid → dense 10")
    page.click("#reuse")
    expect(page.locator("[name=learning_rate]")).to_have_value("10")
    expect(page.locator("[name=activation]")).to_have_value("sigmoid")


def test_a_run_that_went_on_after_its_save_is_not_removed_unasked(training, server):
    page = training
    set_field(page, "epochs", "100")
    for button in ("#start", "#pause"):
        page.click(button)
    page.click("#step")
    expect(page.locator("#update")).to_be_visible()
    page.fill("#save-name", "halfway")
    page.get_by_role("button", name="Save").dblclick()
    expect(page.locator("#saved")).to_have_text("Saved as halfway.")
    expect(page.locator("#save-error")).to_be_empty()
    page.click("#resume")
    expect(page.locator("#saved")).to_be_empty()
    page.click("#stop")
    for yes, left in ((False, 1), (True, 0)):
        with answering(page, yes=yes):
            page.click("#remove-run")
        eventually(lambda left=left: len(runs_on(server)) == left)
    expect(page.locator("#no-run")).to_be_visible()
