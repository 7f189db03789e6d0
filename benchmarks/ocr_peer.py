"""RapidOCR's PP-OCRv6 recogniser on one core, with every help that we can give it."""

import io
from importlib.metadata import distribution

import numpy as np
import onnxruntime
from PIL import Image, ImageOps

from nn.reading.ink import Box

MODEL = "rapidocr/models/PP-OCRv6_rec_small.onnx"
HEIGHT = 48
# RapidOCR pads every crop to the first width. The second is quicker, and less loses lone digits.
AS_SHIPPED, TRIMMED = 320, 96
MARGIN = 0.15  # of the writing's height


class Recogniser:
    """It is told where the writing is, and may answer only with these characters."""

    def __init__(self, characters: str, narrowest: int) -> None:
        self.narrowest = narrowest
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        path = str(distribution("rapidocr").locate_file(MODEL))
        self.session = onnxruntime.InferenceSession(path, options)
        known = ["", *self.session.get_modelmeta().custom_metadata_map["character"].splitlines()]
        self.alphabet = ["", *characters]  # CTC's blank comes first.
        self.outputs = list(map(known.index, self.alphabet))

    def read(self, file: bytes, box: Box | None) -> str:
        image = Image.open(io.BytesIO(file))
        if image.has_transparency_data:
            paper = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(paper, image.convert("RGBA"))
        left, top, width, height = box or (0, 0, *image.size)
        margin = MARGIN * height
        corners = left - margin, top - margin, left + width + margin, top + height + margin
        crop = image.crop(tuple(np.clip(corners, 0, 2 * image.size))).convert("L")
        crop = crop.resize((max(HEIGHT * crop.width // crop.height, HEIGHT // 3), HEIGHT))
        if np.median(crop) < np.mean(crop):  # light on dark
            crop = ImageOps.invert(crop)
        pixels = np.tile(np.asarray(crop, np.float32) / 127.5 - 1, (1, 3, 1, 1))
        pixels = np.pad(pixels, [(0, 0)] * 3 + [(0, max(self.narrowest - crop.width, 0))])
        best = self.session.run(None, {"x": pixels})[0][0][:, self.outputs].argmax(axis=1)
        return "".join(self.alphabet[index] for index in best[np.diff(best, prepend=0) != 0])
