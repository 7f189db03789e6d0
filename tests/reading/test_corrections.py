"""What a taught model may change in a number, and what it must leave alone."""

import numpy as np
import pytest

import nn
from nn.lab import teaching
from nn.lab.examples import Example
from nn.reading import read
from nn.store.registry import open_model
from tests.drawings import mask, png, write


def with_stroke(lean, overshoot):
    """Return a 2 and a 3 with a leaning stroke between them."""
    stroke = [(85 + lean, -overshoot), (85, 100 + overshoot)]
    return [*write("2"), stroke, *(each + (105 + lean, 0) for each in write("3"))]


@pytest.fixture
def teach(monkeypatch):
    """Teach without the fine-tuning, which is slow and has tests of its own."""
    monkeypatch.setattr(teaching, "teach", lambda original, *_: original.copy())
    return lambda examples: teaching.teach_examples(open_model(), examples)


def test_a_sign_that_was_corrected_to_a_digit_is_learnt(teach, tmp_path):
    drawings = (png(with_stroke(lean, lean / 5), pen=10) for lean in range(20, 70, 4))
    misread = next(each for each in drawings if read(each).text == "2/3")
    nn.save(teach([Example.from_drawing(misread, 1, 1, open_model())]), tmp_path / "taught.npz")
    assert read(misread, tmp_path / "taught.npz").text == "213"
    assert read(mask(with_stroke(75, 25), pen=10), tmp_path / "taught.npz").text == "2/3"


def test_a_taught_copy_keeps_the_line_networks_help_with_touching_digits(teach, rng):
    taught = teach([Example.from_drawing(png("4"), 4, None, open_model())])
    texts = ["".join(map(str, digits)) for digits in rng.integers(2, 10, (12, 5))]
    images = [mask(write(text, gap=-14), pen=9) for text in texts]
    readings = [read(image) for image in images]
    assert np.any([each.tipped for reading in readings for each in reading.digits])
    assert [read(image, taught).text for image in images] == [each.text for each in readings]
