"""Three classes that are no digits."""

import numpy as np
from PIL import Image, ImageDraw

NAMES = ("circle", "square", "star")


def shape(name, rng, size=(96, 96)):
    """Dark ink on white, as a Pillow image of (height, width)."""
    corners = {"circle": 24, "square": 4, "star": 5}[name]
    turns = np.arange(corners + 1) * (2 if name == "star" else 1) / corners
    angles = 2 * np.pi * turns + np.pi / 4 + rng.normal(0, 0.1)
    radii = min(size) * rng.uniform(0.3, 0.42, 2)
    points = np.stack([np.cos(angles), np.sin(angles)], axis=1) * radii + np.array(size[::-1]) / 2
    image = Image.new("L", size[::-1], 255)
    ImageDraw.Draw(image).line(points.ravel().tolist(), 0, max(min(size) // 16, 1))
    return image


def arrays(count, rng, size=(16, 24)):
    """Bright on black, with text labels."""
    labels = np.resize(NAMES, count)
    return 255 - np.array([shape(name, rng, size) for name in labels]), labels


def write_folders(root, each, rng, names=NAMES):
    for name in names:
        (root / name).mkdir(parents=True)
        for number in range(each):
            shape(name, rng).save(root / name / f"{number}.png")
