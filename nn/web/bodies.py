"""Images and JSON out of a request's body."""

import binascii
import re
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import numpy as np
from flask import request
from werkzeug.sansio import multipart

from nn.engine.arrays import Array
from nn.model.digits import SIDE
from nn.pictures.decode import Source
from nn.pictures.memory import room_for
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say

Body = TypeVar("Body")

MAX_BATCH = 256
MAX_PARTS = 1000  # of a form, text fields included
MAX_NESTING = 16
MAX_JSON_VALUES = 250_000  # A full batch of pixel lists has about 210,000.
NOT_PUNCTUATION = bytes(set(range(256)) - set(b"[]{},"))
JSON_START = re.compile(rb"(\xef\xbb\xbf)?\s{0,99}[\[{]")
URL_SAFE = bytes.maketrans(b"-_", b"+/")
FILE_FIELDS = ("file", "image")
DATA_URL = re.compile(r"\s*data:[^,]*,", re.IGNORECASE)
COPIES = 5  # Parsing JSON or base64 takes up to this many times its size.
CHUNK = 2**16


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


@dataclass
class Part:
    """A part of a multipart form."""

    field: str
    has_file_name: bool
    content: bytes

    def is_image(self) -> bool:
        """Many clients name no file for bytes from memory. Text holds no NUL, and images do."""
        return self.has_file_name or self.field in FILE_FIELDS or b"\0" in self.content

    def source(self) -> bytes:
        if self.has_file_name or not self.content.isascii() or b"\0" in self.content:
            return self.content
        return from_base64(self.content.decode(), self.field)


def is_json() -> bool:
    """By its type or by its look, since `curl -d` calls everything a form."""
    return not is_multipart() and (request.is_json or bool(JSON_START.match(request.get_data())))


def is_multipart() -> bool:
    return request.mimetype == "multipart/form-data"


def json_body(kind: type[Body]) -> Body:
    data = request.get_data().removeprefix(b"\xef\xbb\xbf")
    # Counting the punctuation is far quicker than parsing, so an oversized body costs little.
    punctuation = data.translate(None, NOT_PUNCTUATION)
    if len(punctuation) > MAX_JSON_VALUES:
        raise TooLarge(f"The JSON is past the limit of {MAX_JSON_VALUES:,} values.")
    depth = 0
    for bracket in punctuation.replace(b",", b""):
        depth += 1 if bracket in b"[{" else -1
        if depth > MAX_NESTING:
            raise TooLarge(f"The JSON is nested past the limit of {MAX_NESTING} levels.")
    try:
        with room_for(COPIES * len(data)):
            return msgspec.json.decode(data, type=kind)
    except msgspec.ValidationError as error:
        raise DigitlabError(f"The JSON has the wrong form: {error}.") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        if re.search(rb"[\[,:]\s*-?(NaN|Infinity)", data):
            raise DigitlabError("The JSON holds NaN or Infinity. Send finite numbers.") from error
        raise DigitlabError(f"The body is not valid JSON: {error}.") from error


def one_image() -> Source:
    if is_multipart():
        parts = [part for part in form_parts() if part.field in FILE_FIELDS]
        files = [part for part in parts if part.has_file_name] or parts
        if len(files) != 1:
            raise DigitlabError(
                'Send one file, in the field "file" or "image". For more, use /predict/batch.'
            )
        return files[0].source()
    if is_json():
        return json_body(ImageBody).source()
    if not request.get_data():
        raise DigitlabError(say("The body is empty. Send an image's bytes, a file or JSON."))
    return request.get_data()


def many_images() -> list[Source | DigitlabError]:
    """An entry that is no image becomes its error, and leaves the others alone."""
    items: list[Any]
    if is_multipart():
        items = [part for part in form_parts() if part.is_image()]
        if not items:
            raise DigitlabError('Send at least one file, in the field "file" or "image".')
    else:
        items = json_body(BatchBody).images
    if len(items) > MAX_BATCH:
        raise TooLarge(f"A batch is limited to {MAX_BATCH} images, and this has {len(items):,}.")
    return list(map(batch_entry, items))


def form_parts() -> list[Part]:
    """In the order sent. `request.files` groups them by field, and omits any with no file name."""
    body, boundary = request.get_data(), request.mimetype_params.get("boundary", "").encode()
    decoder = multipart.MultipartDecoder(boundary, 8 * CHUNK, max_parts=MAX_PARTS)
    parts: list[Part] = []
    pieces: list[bytes] = []
    try:
        for start in range(0, len(body) + CHUNK, CHUNK):
            decoder.receive_data(body[start : start + CHUNK] or None)  # None marks the end.
            while not isinstance(
                event := decoder.next_event(), multipart.NeedData | multipart.Epilogue
            ):
                if isinstance(event, multipart.Field | multipart.File):
                    parts.append(Part(event.name, isinstance(event, multipart.File), b""))
                elif isinstance(event, multipart.Data):
                    pieces.append(event.data)
                    if not event.more_data:
                        parts[-1].content, pieces = b"".join(pieces), []
    except ValueError as error:
        raise DigitlabError(f"The multipart body is malformed: {error}.") from error
    return parts


def batch_entry(item: Any) -> Source | DigitlabError:
    try:
        if isinstance(item, Part):
            return item.source()
        if not isinstance(item, dict):
            item = {"pixels" if isinstance(item, list) else "image": item}
        return msgspec.convert(item, ImageBody).source()
    except msgspec.ValidationError as error:
        return DigitlabError(f"An entry is base64 text, or an object as for /predict: {error}.")
    except DigitlabError as error:
        return DigitlabError(str(error))  # A copy, whose traceback keeps no text alive.


def from_base64(text: str, field: str = "image") -> bytes:
    start = prefix.end() if (prefix := DATA_URL.match(text)) else 0
    try:
        with room_for(COPIES * len(text)):
            plain = text[start:].encode("ascii").translate(URL_SAFE, b" \t\r\n=")
            return binascii.a2b_base64(plain + b"=" * (-len(plain) % 4), strict_mode=True)
    except ValueError as error:
        raise DigitlabError(
            f'"{field}" holds text that is neither a data URL nor base64: {error}.'
        ) from error


def pixel_array(pixels: list[float | list[float]]) -> Array:
    lengths = [len(row) for row in pixels if isinstance(row, list)]
    is_flat = not lengths and len(pixels) == SIDE * SIDE
    if not is_flat and (lengths != [SIDE] * SIDE or len(pixels) != SIDE):
        count = sum(lengths) + len(pixels) - len(lengths)
        raise DigitlabError(f'"pixels" needs 784 numbers, or 28 rows of 28. It has {count}.')
    return np.array(pixels, np.float64).reshape(SIDE, SIDE)
