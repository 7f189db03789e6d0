"""The page also works in Firefox and WebKit."""

import pytest

from tests.browser.helpers import fit_strokes
from tests.browser.webdriver import firefox, webkit
from tests.server import eventually

INKED_PIXELS = """(canvas) => canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height)
    .data.filter((value, at) => at % 4 === 3 && value).length"""


@pytest.mark.parametrize("start", [firefox, webkit])
def test_a_drawing_is_read_and_outlives_a_new_load(start, server, tmp_path):
    with start(tmp_path) as send:

        def evaluate(selector, function):
            script = f"return ({function})(document.querySelector(arguments[0]))"
            return send("ExecuteScript", script=script, args=[selector])

        send("Navigate", url=f"{server}/?detail=why")
        eventually(
            lambda: evaluate("#result", "(card) => card.getAttribute('aria-busy')") == "false"
        )
        box = evaluate("#canvas", "(canvas) => canvas.getBoundingClientRect().toJSON()")
        for stroke in fit_strokes(box, "42"):
            first, *rest = ({"type": "pointerMove", "x": int(x), "y": int(y)} for x, y in stroke)
            down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
            mouse = {"type": "pointer", "id": "mouse", "actions": [first, down, *rest, up]}
            send("PerformActions", actions=[mouse])

        eventually(lambda: evaluate("#answer", "(answer) => answer.textContent") == "42")
        for canvas in ("#canvas", "#network", "#heat"):
            eventually(lambda canvas=canvas: evaluate(canvas, INKED_PIXELS) > 100)
        colour = evaluate(".night", "(card) => getComputedStyle(card).color")
        assert colour == "rgb(238, 240, 250)"

        send("Navigate", url=f"{server}/?lang=es")
        eventually(lambda: evaluate("#answer", "(answer) => answer.textContent") == "42")
