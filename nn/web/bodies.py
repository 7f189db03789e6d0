"""Images and JSON out of a request's body."""

import binascii
import re
from contextlib import ExitStack, closing
from typing import Any, TypeVar

import msgspec
import numpy as np
from flask import request
from werkzeug.formparser import MultiPartParser

from nn.digits import SIDE
from nn.engine.arrays import Array
from nn.errors import DigitlabError, TooLarge
from nn.reading.decode import MOST_BYTES, Source

Body = TypeVar("Body")

MOST_BODY_BYTES = MOST_BYTES
MOST_BATCH = 256
MOST_NESTING = 16
MOST_JSON_VALUES = 250_000  # A full batch of pixel lists has about 210,000.
NOT_PUNCTUATION = bytes(set(range(256)) - set(b"[]{},"))
JSON_START = re.compile(rb"(\xef\xbb\xbf)?\s{0,99}[\[{]")
URL_SAFE = bytes.maketrans(b"-_", b"+/")
FILE_FIELDS = ("file", "image")


class ImageBody(msgspec.Struct):
    image: str | None = None
    pixels: list[float | list[float]] | None = None

    def source(self) -> Source:
        if self.pixels is not None and self.image is None:
            return pixel_array(self.pixels)
        if self.image is not None and self.pixels is None:
            return from_base64(self.image)
        raise DigitlabError('The JSON needs either "image", in base64, or "pixels", and not both.')


class BatchBody(msgspec.Struct):
    images: list[Any]


def is_json() -> bool:
    """By its type or by its look, since `curl -d` calls everything a form."""
    return not is_multipart() and (request.is_json or bool(JSON_START.match(request.get_data())))


def is_multipart() -> bool:
    return request.mimetype == "multipart/form-data"


def json_body(kind: type[Body]) -> Body:
    data = request.get_data().removeprefix(b"\xef\xbb\xbf")
    # Counting the punctuation is far quicker than parsing, so an oversized body costs little.
    punctuation = data.translate(None, NOT_PUNCTUATION)
    if len(punctuation) > MOST_JSON_VALUES:
        raise TooLarge(f"The JSON is past the limit of {MOST_JSON_VALUES:,} values.")
    depth = 0
    for bracket in punctuation.replace(b",", b""):
        depth += 1 if bracket in b"[{" else -1
        if depth > MOST_NESTING:
            raise TooLarge(f"The JSON is nested past the limit of {MOST_NESTING} levels.")
    try:
        return msgspec.json.decode(data, type=kind)
    except msgspec.ValidationError as error:
        raise DigitlabError(f"The JSON has the wrong form: {error}.") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        if re.search(rb"[\[,:]\s*-?(NaN|Infinity)", data):
            raise DigitlabError("The JSON holds NaN or Infinity. Send finite numbers.") from error
        raise DigitlabError(f"The body is not valid JSON: {error}.") from error


def one_image() -> Source:
    if is_multipart():
        files = [file for field in FILE_FIELDS for file in request.files.getlist(field)]
        if len(files) != 1:
            raise DigitlabError(
                'Send one file, in the field "file" or "image". For more, use /predict/batch.'
            )
        return files[0].read()
    if is_json():
        return json_body(ImageBody).source()
    if not request.get_data():
        raise DigitlabError("The body is empty. Send an image's bytes, a file or JSON.")
    return request.get_data()


def many_images() -> list[Source | DigitlabError]:
    """An entry that is no image becomes its error, and leaves the others alone."""
    items: list[Any]
    if is_multipart():
        items = files_in_order()
        if not items:
            raise DigitlabError('Send at least one file, in the field "file" or "image".')
    else:
        items = json_body(BatchBody).images
    if len(items) > MOST_BATCH:
        raise TooLarge(f"A batch is limited to {MOST_BATCH} images, and this has {len(items):,}.")
    return list(map(batch_entry, items))


def files_in_order() -> list[bytes]:
    """`request.files` groups the files by field, which would muddle a batch that uses both."""
    parser = MultiPartParser(cls=list, max_form_memory_size=500_000, max_form_parts=1000)  # type: ignore[arg-type]
    boundary = request.mimetype_params.get("boundary", "").encode()
    try:
        files: Any = parser.parse(request.stream, boundary, request.content_length)[1]
    except ValueError as error:
        raise DigitlabError(f"The multipart body is malformed: {error}.") from error
    with ExitStack() as opened:
        return [opened.enter_context(closing(file)).read() for _, file in files]


def batch_entry(item: Any) -> Source | DigitlabError:
    if isinstance(item, bytes):
        return item
    fields = (
        item if isinstance(item, dict) else {"pixels" if isinstance(item, list) else "image": item}
    )
    try:
        return msgspec.convert(fields, ImageBody).source()
    except msgspec.ValidationError as error:
        return DigitlabError(f"An entry is base64 text, or an object as for /predict: {error}.")
    except DigitlabError as error:
        return error


def from_base64(text: str) -> bytes:
    payload = text.partition(",")[2] if text.startswith("data:") else text
    try:
        plain = payload.encode("ascii").translate(URL_SAFE, b" \t\r\n=")
        return binascii.a2b_base64(plain + b"=" * (-len(plain) % 4), strict_mode=True)
    except ValueError as error:
        raise DigitlabError(f'"image" is neither a data URL nor base64: {error}.') from error


def pixel_array(pixels: list[float | list[float]]) -> Array:
    lengths = [len(row) for row in pixels if isinstance(row, list)]
    is_flat = not lengths and len(pixels) == SIDE * SIDE
    if not is_flat and (lengths != [SIDE] * SIDE or len(pixels) != SIDE):
        count = sum(lengths) + len(pixels) - len(lengths)
        raise DigitlabError(f'"pixels" needs 784 numbers, or 28 rows of 28. It has {count}.')
    return np.array(pixels, np.float64).reshape(SIDE, SIDE)
