"""From a PDF of filled-in sheets to a spreadsheet."""

import csv

from PIL import Image
from playwright.sync_api import expect

from tests.browser.helpers import check_accessibility, open_view, upload, wait_for_answer
from tests.drawings import encode, on_white
from tests.sheets import pdf, sheet

PAGES = [
    [["Nails", "37", ""], ["24", "", "452"]],
    [["25", "73"], ["", "345"], ["47", "Wax"]],
    [["7", "52"], ["34", ""]],
]


def test_a_pdf_of_three_sheets_is_corrected_and_becomes_a_csv(visit, server):
    page = visit(server, permissions=["clipboard-read"])
    sheets = [sheet(rows, [170] * len(rows[0]), (640, 380)) for rows in PAGES]
    uploads = []
    page.on("request", lambda sent: "inspect/picture" in sent.url and uploads.append(sent))
    upload(page, pdf(sheets[0], sheets[1].rotate(180), sheets[2]), "stock.pdf")
    fields = page.locator("#grids input")
    expect(fields.nth(5)).to_have_value("452")
    expect(page.locator("#table-status")).to_contain_text("1 cell of words")

    box = page.locator("#cell-marks").bounding_box()  # The click is on the first row's blank cell.
    page.mouse.click(box["x"] + box["width"] * 480 / 640, box["y"] + box["height"] * 125 / 380)
    expect(fields.nth(2)).to_be_focused()
    expect(page.locator("#cell-marks .chosen")).to_be_visible()
    page.keyboard.type("=1+1")
    for key in ("ArrowDown", "ArrowLeft", "9", "Escape", "ArrowLeft", "ArrowUp"):
        page.keyboard.press(key)
    page.keyboard.type("<b>Nails")
    page.click("#copy-table")
    expect(page.locator("#toast")).to_have_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.splitlines() == ["<b>Nails\t37\t'=1+1", "24\t\t452"]
    check_accessibility(page, "#table")

    page.keyboard.press("n")  # Nothing is left to check here, so this turns the page.
    expect(page.locator("#page-number")).to_have_text("Page 2 of 3")
    expect(page.locator("#cell-note")).to_contain_text("Row 3, column 2")
    assert len(uploads) == 1
    page.keyboard.type("Wax")
    page.reload()
    open_view(page, "learn")
    open_view(page, "draw")
    expect(fields.nth(5)).to_have_value("Wax")
    wait_for_answer(page)
    with page.expect_download() as download:
        page.click("#download-table")
    assert download.value.suggested_filename == "stock.csv"
    assert list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines())) == [
        ["file", "page", "table", "row", "check", "1", "2", "3"],
        ["stock.pdf", "1", "1", "1", "", "<b>Nails", "37", "'=1+1"],
        ["stock.pdf", "1", "1", "2", "", "24", "", "452"],
        ["stock.pdf", "2", "1", "1", "", "25", "73", ""],
        ["stock.pdf", "2", "1", "2", "", "", "345", ""],
        ["stock.pdf", "2", "1", "3", "", "47", "Wax", ""],
        ["stock.pdf", "3", "1", "1", "", "7", "52", ""],
        ["stock.pdf", "3", "1", "2", "", "34", "", ""],
    ]

    upload(page, encode(Image.new("L", (300, 200), 240)))
    expect(page.locator("#verdict")).to_contain_text("No writing was found")
    expect(page.locator("#table")).to_be_hidden()
    expect(page.locator("#pager")).to_be_hidden()

    def doubt_the_second_number(route):
        reply = route.fetch().json()
        reply["numbers"][1]["confidence"] = 0.4
        route.fulfill(json=reply)

    page.route("**/inspect?*", doubt_the_second_number)
    upload(page, encode(on_white("28\n35\n74", scale=1, pen=7)))
    expect(page.locator("#answer mark")).to_have_text(["35"])
    expect(page.locator("#outlines .doubt")).to_have_count(1)
    expect(page.locator("#verdict")).to_contain_text("1 number to check")
