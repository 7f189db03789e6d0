"""A reading as its picture, with a box round each character, and a table of what they say."""

from xml.etree.ElementTree import Element

from PIL import Image, ImageDraw, ImageOps

from nn.display import tags
from nn.display.tags import BLUE, GREY, LEFT, ORANGE, PIXEL_RATIO, RIGHT
from nn.pictures.decode import Picture
from nn.reading.result import MIN_OK_CONFIDENCE, Character, Reading

MAX_WIDTH, MAX_HEIGHT = 560, 280  # in the page's pixels
MAX_ZOOM = 5
MAX_NUMBERS = 20
LINE_WIDTH = 2 * PIXEL_RATIO


def show_reading(reading: Reading) -> list[Element]:
    """Show the picture with its characters boxed, and a table of its numbers."""
    sure = "" if reading.confidence is None else f", with a confidence of {reading.confidence:.1%}"
    shown = [tags.heading("Reading", reading.status + sure)]
    if reading.picture:
        description = "The picture, with a box round each character"
        shown.append(tags.picture(draw_boxes(reading.picture, reading.digits), description))
    rows = [
        (
            str(run.line),
            tags.tag("strong", run.text),
            f"{run.confidence:.1%}",
            tags.tiles(each.image for each in run.characters),
        )
        for run in reading.runs[:MAX_NUMBERS]
    ]
    if rows:
        columns = {"line": RIGHT, "text": LEFT, "confidence": RIGHT, "characters": LEFT}
        shown.append(tags.table(columns, rows))
    return shown + tags.truncation_note(len(rows), len(reading.runs), "first numbers")


def draw_boxes(picture: Picture, characters: list[Character]) -> Image.Image:
    """Draw a box round each character: blue, or orange where the character is in doubt."""
    small = picture.image
    zoom = min(MAX_WIDTH / small.width, MAX_HEIGHT / small.height, MAX_ZOOM)
    image = tags.resize(small, zoom).convert("RGB")
    across, down = image.width / picture.size[0], image.height / picture.size[1]
    draw = ImageDraw.Draw(image)
    for each in characters:
        x, y, width, height = each.box
        left, top = max(x * across - LINE_WIDTH, 0), max(y * down - LINE_WIDTH, 0)
        right = min((x + width) * across + LINE_WIDTH, image.width - 1)
        bottom = min((y + height) * down + LINE_WIDTH, image.height - 1)
        colour = ORANGE if each.is_unknown or each.confidence < MIN_OK_CONFIDENCE else BLUE
        draw.rectangle(
            (left, top, max(left, right), max(top, bottom)), outline=colour, width=LINE_WIDTH
        )
    return ImageOps.expand(image, PIXEL_RATIO, GREY)  # White paper on a white page needs an edge.
