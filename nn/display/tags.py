"""The pieces of HTML that the displays are built from. A string is always text, never markup."""

import base64
import io
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

from PIL import Image

from nn.engine.arrays import Array, as_bytes

Content = Element | str

# Each of these can be read on white and on black.
BLUE, ORANGE, GREY = "#2f86e0", "#d9730d", "#808080"
LEFT, RIGHT = "text-align:left", "text-align:right"
TILE = 36  # pixels along the longer side
PIXEL_RATIO = 2  # Images have this many pixels to each of the page's, for dense screens.


def tag(name: str, /, *contents: Content, **attributes: str) -> Element:
    """Return an HTML element with these children and attributes."""
    element = Element(name, attributes)
    for content in contents:
        if isinstance(content, Element):
            element.append(content)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + content
        else:
            element.text = (element.text or "") + content
    return element


def heading(title: str, facts: str) -> Element:
    """Return a paragraph with a bold title and a few facts."""
    return tag("p", tag("strong", title), f": {facts}")


def table(columns: dict[str, str], rows: Iterable[Sequence[Content]]) -> Element:
    """Return a table of the rows. `columns` maps each column's title to its style."""

    def row(kind: str, cells: Iterable[Content]) -> Element:
        styled = zip(cells, columns.values(), strict=True)
        return tag("tr", *(tag(kind, cell, style=style) for cell, style in styled))

    return grid([row("th", columns)], [row("td", cells) for cells in rows])


def grid(head: list[Element], body: list[Element]) -> Element:
    """Return a table of rows that are already elements."""
    return tag("table", tag("thead", *head), tag("tbody", *body), style="margin-left:0")


def truncation_note(shown: int, count: int, which: str) -> list[Element]:
    """Return a note if a table shows only some of what there is, and else nothing."""
    return [tag("p", f"Of {count:,}, these are the {shown} {which}.")] if shown < count else []


def picture(image: Image.Image, description: str) -> Element:
    """Return an <img> that holds the image itself."""
    file = io.BytesIO()
    image.save(file, "PNG")
    source = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    width = str(max(image.width // PIXEL_RATIO, 1))
    return tag("img", src=source, alt=description, width=width, style="max-width:100%")


def resize(image: Image.Image, scale: float) -> Image.Image:
    """Return the image at `scale` page pixels for each of its own. Enlarged, they stay square."""
    width, height = (max(round(side * scale * PIXEL_RATIO), 1) for side in image.size)
    method = Image.Resampling.NEAREST if scale > 1 else Image.Resampling.BICUBIC
    return image.resize((width, height), method)


def tiles(images: Iterable[Array]) -> Element:
    """Return small pictures side by side, for a row of a table."""
    row = tag("span")
    for pixels in images:
        image = Image.fromarray(as_bytes(pixels))
        row.append(picture(resize(image, TILE / max(image.size)), ""))
        row[-1].set("style", "display:inline;vertical-align:middle;margin:1px")
    return row
