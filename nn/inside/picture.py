"""An uploaded picture as the reader sees it, for the page to show and to rub out in."""

import io
from base64 import b64encode
from typing import Any

from PIL import Image, ImageFilter

from nn.pictures.decode import Picture

PAPER_SIDE = 48
PAPER_WINDOW = 15  # Wider than a stroke at that size, and narrower than a shadow.


def shown(picture: Picture) -> dict[str, Any]:
    """`width` and `height` are the original's, as a reading's boxes are."""
    width, height = picture.size
    paper = bare_paper(picture.image)
    return {
        "image": data_url(picture.image),
        "paper": data_url(paper),
        "width": width,
        "height": height,
    }


def bare_paper(image: Image.Image) -> Image.Image:
    """The picture's light and shade without its writing, very small."""
    sample = image.resize((PAPER_SIDE, PAPER_SIDE), Image.Resampling.NEAREST)
    return sample.filter(ImageFilter.MedianFilter(PAPER_WINDOW))


def data_url(image: Image.Image) -> str:
    # JPEG would put fringes on a drawing's flat paper. A colour photo as PNG is many megabytes.
    kind = "png" if image.getcolors(4096) else "jpeg"
    file = io.BytesIO()
    image.save(file, kind, quality=92, compress_level=1)
    return f"data:image/{kind};base64,{b64encode(file.getvalue()).decode()}"
