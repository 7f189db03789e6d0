"""A font, as examples of printed digits and of letters."""

import io

from PIL import ImageFont

from nn.data.arrays import prepared
from nn.data.examples import Examples, Images
from nn.data.files import File
from nn.engine.arrays import Size
from nn.synthesis.printed import printed


def read_font(file: File) -> Examples:
    data = printed(ImageFont.truetype(io.BytesIO(file.read())))
    names = [data.classes[label] for label in data.labels]

    def images(size: Size) -> Images:
        return Images(data.images) if size == data.images.shape[1:] else prepared(data.images, size)

    return Examples(names, images)
