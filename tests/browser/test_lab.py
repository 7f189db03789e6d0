import re

import pytest
from playwright.sync_api import expect

from tests.browser.hands import draw, draw_and_wait, pixels
from tests.server import eventually


@pytest.fixture
def training(visit, server):
    page = visit(f"{server}/?view=train")
    expect(page.locator("#parameters")).to_contain_text("203,530")
    return page


def set_field(page, name, value):
    page.fill(f"[name={name}]", value)
    page.locator(f"[name={name}]").blur()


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
    page.click("#pause")
    page.click("#step")
    expect(page.locator("#update-images canvas")).to_have_count(8)
    expect(page.locator("#update-layers")).to_contain_text("weights 256×784")
    expect(page.locator("#update-gradients")).to_contain_text("Mean of all 8")
    page.reload()
    expect(state).to_have_text("paused")
    page.click("#resume")
    expect(state).to_have_text("running")
    page.click("#stop")
    expect(state).to_have_text("stopped")
    page.click("#look")
    draw_and_wait(page, "0")
    expect(page.locator("#model")).to_have_value(re.compile("^run:"))


def test_the_settings_travel_in_the_address(training, visit):
    training.select_option("#add-layer", "conv")
    training.select_option("#add-layer", "maxpool")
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
        expect(page.locator("#toast")).to_contain_text(reply)
    page.click("[data-view=models]")
    card = page.get_by_role("region", name="my net", exact=True)
    expect(card.locator("polyline")).to_have_count(1)
    expect(page.get_by_role("button", name="Delete")).to_have_count(1)
    with page.expect_download() as download:
        card.get_by_text("Download").click()
    upload = {"name": "copy.npz", "mimeType": "application/zip"}
    page.set_input_files("#model-file", upload | {"buffer": download.value.path().read_bytes()})
    for answer, left in (("dismiss", 1), ("accept", 0)):
        page.once("dialog", lambda dialog, answer=answer: getattr(dialog, answer)())
        card.get_by_text("Delete").click()
        expect(card).to_have_count(left)
    page.get_by_role("region", name="copy").get_by_text("Use").click()
    expect(page.locator("#model")).to_have_value("copy")


def test_a_race_on_each_axis_and_the_gradient_noise(visit, server):
    page = visit(f"{server}/?view=race")
    page.click("[value=learning-rate]")
    expect(page.locator("#standings td", has_text="done")).to_have_count(2)
    for axis, label in (("seconds", "seconds"), ("step", "updates"), ("images", "images seen")):
        page.select_option("#axis", axis)
        expect(page.locator("#race-accuracy")).to_contain_text(label)
    expect(page.locator("#race-accuracy polyline")).to_have_count(2)
    page.click("[value=gradient-noise]")
    expect(page.locator("#noise-chart")).to_contain_text("1024")


def test_a_mistake_opens_in_the_inside_view(visit, server):
    page = visit(f"{server}/?view=mistakes&model=classic")
    cell = page.locator("#confusion .hot").first
    count, label, answer = re.findall(r"\d+", cell.get_attribute("aria-label"))
    cell.click()
    expect(page.locator("#gallery-title")).to_contain_text(f"{label} read as {answer}")
    expect(page.locator("#mistakes button")).to_have_count(int(count))
    page.locator("#mistakes button").first.click()
    expect(page.locator("#answer")).to_have_text(answer)


def test_correct_review_remove_and_learn(visit, server):
    page = visit(f"{server}/?model=classic")
    draw_and_wait(page, "7")
    for digit in "51":
        page.click(f"#correct [value='{digit}']")
        expect(page.locator("#toast")).to_contain_text(f"Kept as a {digit}")
    page.click("[data-view=teach]")
    page.get_by_label("Remove this 5").click()
    expect(page.locator("#examples figure")).to_have_count(1)
    page.click("#learn")
    page.click("#use-taught")
    expect(page.locator("#model")).to_have_value("classic-taught-1")
    expect(page.locator("#answer")).to_have_text("1")
