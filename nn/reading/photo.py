"""Finding the ink in a photo or a scan, where the paper is never one flat colour.

The bare paper is estimated, shadows and all, and then subtracted. This is a black top-hat
transform, and unlike a single threshold it works in uneven light.
"""

from functools import reduce

import numpy as np
from PIL import Image, ImageChops, ImageFilter, ImageOps

from nn.engine.arrays import Array
from nn.reading.morphology import closing, erosion

BACKGROUND_SIDE = 400  # Light changes slowly, so the paper is estimated on a copy of this size.
MIN_WINDOW_GAIN = 1.15  # A wider window must gain this much, as it also takes shadows for ink.
MIN_LIGHT = 0.4  # of the brightest paper. Anything darker is more likely to be the table.
MIN_SIDE_TO_BLUR = 100  # In a smaller picture, blurring the grain would blur the strokes away.

MIN_CONTRAST = 12  # out of 255. A picture with less is blank.
NOISE_SIGMAS = 3  # Bare paper reaches this in places, but hardly ever half as much again.

DARK_SHADE = 100  # out of 255
CHALK_EVIDENCE = 4  # In a bright picture, chalk needs this many times the evidence of a pen.


def find_ink_in_photo(image: Image.Image) -> tuple[Array, float, float] | None:
    """Return an Ink's strength, contrast and noise, or None for bare paper."""
    if min(image.size) < 3:
        return None
    if is_light_on_dark(image.convert("L")):
        image = ImageOps.invert(image)
    darkening, noise = measure_darkening(image)
    strong = darkening[darkening > max(noise, darkening.max() / 3)]
    ink_pixels = np.count_nonzero(darkening > max(1.5 * noise, MIN_CONTRAST / 255))
    if ink_pixels < 3 or not strong.size:
        return None
    (peak,) = np.quantile(strong, (0.9,), method="nearest").tolist()
    strength = (darkening * (255 / peak)).clip(0, 255).astype(np.uint8)
    return strength, peak, noise


def measure_darkening(image: Image.Image) -> tuple[Array, float]:
    """Return the fraction of the paper's light that each pixel lacks, and the level of its noise.

    In a colour picture, each pixel is measured in its darkest channel.
    """
    background = estimate_background(image)
    lacking = reduce(ImageChops.lighter, ImageChops.subtract(background, image).split())
    if min(image.size) > MIN_SIDE_TO_BLUR:
        lacking = lacking.filter(ImageFilter.BoxBlur(1))
    light = np.asarray(background.convert("L"))
    darkening = np.asarray(lacking) / np.maximum(light, np.float32(MIN_LIGHT * light.max() + 1))

    # The noise is measured in the lighter half of the pixels, which holds no ink.
    sample = darkening[:: 1 + image.height // 200, :: 1 + image.width // 200].ravel()
    ranks = [round(quantile * (len(sample) - 1)) for quantile in (0.16, 0.5)]
    one_sigma_below, median = np.partition(sample, ranks)[ranks].tolist()
    return darkening - median, NOISE_SIGMAS * (median - one_sigma_below + 0.002)


def estimate_background(image: Image.Image) -> Image.Image:
    """Return the image with its writing painted over, which leaves the paper and the shadows.

    The closing's window grows until it is wider than the pen. From then on, a wider window no
    longer makes the ink stand out more.
    """
    factor = max(round((image.width * image.height) ** 0.5 / BACKGROUND_SIDE), 1)
    thumbnail = image.reduce(factor)
    pixels = np.atleast_3d(np.asarray(thumbnail))

    def ink_contrast(paper: Array) -> int:
        """Return the fifth largest difference, so that a few odd pixels do not decide."""
        return int(np.partition((paper - pixels).astype(np.int32), -5, axis=None)[-5])

    window = max(round((thumbnail.width * thumbnail.height) ** 0.5 / 24), 15) | 1
    paper = paint_over(pixels, window)
    while window < min(thumbnail.size) / 4:
        window = 2 * window + 1
        wider = paint_over(pixels, window)
        if ink_contrast(wider) < MIN_WINDOW_GAIN * ink_contrast(paper):
            break
        paper = wider
    if factor > 1:  # Take the darker side of a shadow's edge, or the edge would look like a line.
        paper = erosion(paper, (3, 3))
    small = Image.frombytes(image.mode, thumbnail.size, paper.tobytes())
    covered = 0, 0, image.width / factor, image.height / factor
    return small.resize(image.size, Image.Resampling.BILINEAR, covered)


def paint_over(pixels: Array, window: int) -> Array:
    """Paint over all that is dark and narrower than the window, in each channel."""
    margin = window // 2  # Extending the edges keeps a shadow at the border from looking narrow.
    padded = np.pad(pixels, ((margin, margin), (margin, margin), (0, 0)), mode="edge")
    return closing(padded, (window, window))[margin:-margin, margin:-margin]


def is_light_on_dark(grey: Image.Image) -> bool:
    """Return whether the writing is lighter than its background, as chalk is.

    The ink is whichever tone forms thin features. A shadow forms none.
    """
    factor = max(round((grey.width * grey.height) ** 0.5 / 200), 1)
    small = np.asarray(grey.reduce(factor))
    both_ways, evidence = np.dstack([~small, small]), np.zeros(2)
    for window in {max(round(small.size**0.5 / parts), 3) | 1 for parts in (70, 30, 12, 5)}:
        top_hat = paint_over(both_ways, window) - both_ways
        thin = top_hat.reshape(-1, 2).T.astype(np.float32, order="C")
        evidence += np.vecdot(thin * thin, thin) / window**4
    for_light, for_dark = evidence.tolist()
    is_dark_picture = np.count_nonzero(small < DARK_SHADE) > small.size / 2
    return bool(for_light > for_dark * (1 if is_dark_picture else CHALK_EVIDENCE))
