"""Taking results home: a chart's values, saved figures, printed reports and Python scripts."""

import csv
import re
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.helpers import open_view, swipe
from tests.browser.lab_helpers import list_runs, start_and_wait
from tests.server import owner

SVG = "{http://www.w3.org/2000/svg}"
MARGINS = dict.fromkeys(("top", "right", "bottom", "left"), "0.5in")
AWKWARD_NAME = '=1+1 <b>&"\x01' + "long" * 60
ADD_A_CHART = """async (name) => {
    const { chart } = await import("/static/js/lib/chart.js");
    const holder = Object.assign(document.createElement("div"), { id: "own", className: "chart" });
    document.body.prepend(holder);
    const lines = [
        { name, series: 0, points: [[-5, -0.5], [0, 0.25], [5, 1]] },
        { name: "other", series: 1, points: [[-5, 0], [4, 0.75]] },
    ];
    const axes = { xLabel: "x", yLabel: "y", xRange: [-5, 5], yRange: [-1, 1] };
    chart(holder, lines, { title: name, ...axes });
}"""


def download_chart(page, chart, kind):
    """Download a chart as PNG, SVG or CSV, and return the file's path."""
    page.click(f"{chart} summary")
    with page.expect_download() as download:
        page.click(f"{chart} button:text('{kind}')")
    page.keyboard.press("Escape")
    assert re.fullmatch(rf"digitlab-[\w-]+\.{kind.lower()}", download.value.suggested_filename)
    return download.value.path()


def read_csv(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def svg_texts(path):
    return [text.text for text in ElementTree.parse(path).iter(f"{SVG}text")]


def count_printed_pages(page):
    """Return how many pages the view prints on, in A4 and in Letter."""
    files = (page.pdf(format=paper, margin=MARGINS) for paper in ("A4", "Letter"))
    return [len(re.findall(rb"/Type /Page\b", file)) for file in files]


def test_a_run_is_read_saved_and_printed_on_white_in_the_dark_theme(visit, server):
    page = visit(f"{server}/?view=train&epochs=1&batch_size=100", color_scheme="dark")
    start_and_wait(page)
    [listed] = list_runs(server)
    run = owner(server).get(f"{server}/lab/runs/{listed['id']}").json()

    page.locator("#accuracy-chart [role=slider]").press("End")
    expect(page.locator("#accuracy-chart .tip")).to_have_text(
        f"updates: 90accuracy{run['accuracy']:.1%}"
    )

    headings, *rows = read_csv(download_chart(page, "#loss-chart", "CSV"))
    assert headings == ["updates", "each batch (loss)", "smoothed (loss)"]
    assert np.array_equal(np.array(rows, float), np.array(run["losses"])[:, [0, 3, 4]])

    drawing = download_chart(page, "#loss-chart", "SVG")
    wanted = {"Loss of each batch, and smoothed", run["label"], "updates", "loss", "smoothed"}
    assert wanted <= set(svg_texts(drawing))
    assert not re.search(r"var\(|class=|style=", drawing.read_text("utf-8"))
    with Image.open(download_chart(page, "#loss-chart", "PNG")) as picture:
        colours = [colour for _, colour in sorted(picture.getcolors(2**24), reverse=True)]
    white, text, line = (255, 255, 255, 255), (25, 28, 46, 255), (196, 98, 0, 255)
    assert colours[0] == white
    assert {text, line} <= set(colours)

    page.evaluate("window.print = () => (document.title = 'printed'); 0")
    page.click("#print-run")
    expect(page).to_have_title("printed")
    assert count_printed_pages(page) == [1, 1]
    page.emulate_media(media="print")
    expect(page.locator("main")).to_be_hidden()
    expect(page.locator("#report .figures > svg")).to_have_count(2)
    expect(page.locator("#report li span")).to_have_text([*run["summary"], run["data"]])
    expect(page.locator("#report table")).to_contain_text(f"{run['accuracy']:.1%}")
    expect(page.locator("#report h2")).to_have_css("color", "rgb(25, 28, 46)")

    page.emulate_media(media="screen")
    open_view(page, "models")
    count_printed_pages(page)
    expect(page.locator("#report")).to_have_count(0)


def test_the_largest_race_prints_on_one_page(visit, server):
    session = owner(server)
    for seed in range(6):
        conv = {"kind": "conv", "filters": 2 + seed, "padding": 1, "bias": False, "stride": 2}
        layers = [*[conv] * 31, {"kind": "dense", "neurons": 10}]
        form = {"recipe": "quick", "settings": {"layers": layers, "seed": seed, "epochs": 100}}
        run = session.post(f"{server}/lab/runs", json=form).json()
        session.post(f"{server}/lab/runs/{run['id']}/stop")
    page = visit(f"{server}/?view=race&lang=es", 320)
    expect(page.locator("#standings tbody tr")).to_have_count(6)
    assert count_printed_pages(page) == [1, 1]
    expect(page.locator("#report tbody tr")).to_have_count(6)
    assert page.text_content("#report ol").count("sin sesgo") == 6 * 31


def test_mouse_finger_and_keys_find_the_values_and_a_name_stays_text(visit, server):
    page = visit(server, 400, has_touch=True)
    page.evaluate(ADD_A_CHART, AWKWARD_NAME)
    slider, tip = page.locator("#own [role=slider]"), page.locator("#own .tip")
    values = tip.locator("strong, b, i:not(:empty)")

    slider.hover(position={"x": 210, "y": 50})
    expect(values).to_have_text(["x: 0", "0.25", "0.75", "at 4"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    page.mouse.move(200, 600)
    expect(tip).to_be_hidden()

    swipe(page, [(x, 100) for x in range(300, 40, -20)])
    expect(values).to_have_text(["x: −5", "−0.5", "0"])
    page.keyboard.press("ArrowRight")
    expect(slider).to_have_attribute(
        "aria-valuetext", f"x: 0; {AWKWARD_NAME} 0.25; other 0.75 at 4"
    )
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()

    assert read_csv(download_chart(page, "#own", "CSV")) == [
        ["x", f"'{AWKWARD_NAME} (y)", "other (y)"],
        *(["-5", "-0.5", "0"], ["0", "0.25", ""], ["4", "", "0.75"], ["5", "1", ""]),
    ]
    texts = svg_texts(download_chart(page, "#own", "SVG"))
    assert sum(text.startswith('=1+1 <b>&"') for text in texts) == 2  # The title and the legend.
    assert max(map(len, texts)) < len(AWKWARD_NAME) / 2


def test_copy_as_python_needs_no_clipboard_api(visit, server):
    page = visit(f"{server}/?view=train&data=starter")
    page.evaluate("delete Navigator.prototype.clipboard")  # It is absent over plain http.
    form = {"recipe": "classic", "settings": {"learning_rate": 0.25}}
    script = owner(server).post(f"{server}/lab/script", json=form).json()["script"]
    expect(page.locator("#parameters")).not_to_be_empty()
    page.fill("#recipe [name=learning_rate]", "0.25")

    for message in ("clipboard", "Not copied"):
        page.click("#as-python")
        expect(page.locator("#script-state")).to_contain_text(message)
        with page.expect_download() as download:
            page.click("#script-file")
        assert download.value.path().read_text("utf-8") == script
        page.click("#script-close")
        expect(page.locator("#as-python")).to_be_focused()
        page.evaluate("document.execCommand = () => false; 0")  # The browser now refuses to copy.

    page.evaluate("document.body.prepend(document.createElement('textarea'))")
    page.press("body > textarea", "ControlOrMeta+v")
    expect(page.locator("body > textarea")).to_have_value(script)
