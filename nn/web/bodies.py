"""Get images, files and JSON out of a request's body."""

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
from nn.pictures.memory import reserve_memory
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say

Body = TypeVar("Body")

MAX_BATCH = 256
MAX_FORM_PARTS = 1000  # Text fields count too.
MAX_JSON_DEPTH = 16
MAX_JSON_VALUES = 250_000  # A full batch of pixel lists has about 210,000.
PARSING_OVERHEAD = 5  # Parsing JSON or base64 takes up to this many times its size in memory.
CHUNK_BYTES = 2**16
IMAGE_FIELDS = ("file", "image")
ALL_BUT_JSON_PUNCTUATION = bytes(set(range(256)) - set(b"[]{},"))
JSON_START = re.compile(rb"(\xef\xbb\xbf)?\s{0,99}[\[{]")
DATA_URL_PREFIX = re.compile(r"\s*data:[^,]*,", re.IGNORECASE)
FROM_URL_SAFE_BASE64 = bytes.maketrans(b"-_", b"+/")


class ImageBody(msgspec.Struct):
    """An image in JSON: either a file in base64, or 28x28 pixels."""

    image: str | None = None
    pixels: list[float | list[float]] | None = None

    def source(self) -> Source:
        """Return the image in a form that `decode` takes."""
        if self.pixels is not None and self.image is None:
            return pixel_array(self.pixels)
        if self.image is not None and self.pixels is None:
            return from_base64(self.image)
        raise DigitlabError('The JSON needs either "image", in base64, or "pixels", and not both.')


class BatchBody(msgspec.Struct):
    """A batch in JSON. Its entries are checked one by one, so that a bad one fails alone."""

    images: list[Any]


@dataclass
class FormPart:
    """A file or a text field in a multipart form."""

    field: str
    file_name: str | None
    content: bytes = b""

    def is_file(self) -> bool:
        """Return whether this is a file. Many clients give no name to one, but text has no NUL."""
        return self.file_name is not None or b"\0" in self.content

    def source(self) -> bytes:
        """Return the image's bytes, which a text field holds in base64."""
        if self.is_file() or not self.content.isascii():
            return self.content
        return from_base64(self.content.decode(), self.field)


def one_image() -> Source:
    """Return the request's image, whether it came in a form, in JSON or as the whole body."""
    if is_multipart():
        parts = [part for part in form_parts() if part.field in IMAGE_FIELDS]
        files = [part for part in parts if part.file_name is not None] or parts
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


def batch_images() -> list[Source | DigitlabError]:
    """Return the images of a batch, with an error in the place of each entry that is not one."""
    entries: list[Any]
    if is_multipart():
        entries = [part for part in form_parts() if part.field in IMAGE_FIELDS or part.is_file()]
        if not entries:
            raise DigitlabError('Send at least one file, in the field "file" or "image".')
    else:
        entries = json_body(BatchBody).images
    if len(entries) > MAX_BATCH:
        raise TooLarge(f"A batch is limited to {MAX_BATCH} images, and this has {len(entries):,}.")
    return [image_or_error(entry) for entry in entries]


def image_or_error(entry: Any) -> Source | DigitlabError:
    """Return the image in one entry of a batch, or what is wrong with the entry."""
    try:
        if isinstance(entry, FormPart):
            return entry.source()
        if not isinstance(entry, dict):
            entry = {"pixels" if isinstance(entry, list) else "image": entry}
        return msgspec.convert(entry, ImageBody).source()
    except msgspec.ValidationError as error:
        return DigitlabError(f"An entry is base64 text, or an object as for /predict: {error}.")
    except DigitlabError as error:
        return DigitlabError(str(error))  # The original's traceback would keep the entry in memory.


def uploaded_file() -> tuple[str, bytes]:
    """Return the name and the content of the file in the form's field "file"."""
    for part in form_parts() if is_multipart() else []:
        if part.field == "file" and part.file_name is not None:
            return part.file_name, part.content
    raise DigitlabError('Send a form with the file in the field "file".')


def is_multipart() -> bool:
    """Return whether the body is a multipart form."""
    return request.mimetype == "multipart/form-data"


def form_parts() -> list[FormPart]:
    """Return the parts of a multipart form, in the order in which they were sent.

    Every route reads forms through this. Flask's `request.files` loses the order between fields,
    and takes a file without a name for text, which destroys an image.
    """
    body, boundary = request.get_data(), request.mimetype_params.get("boundary", "").encode()
    decoder = multipart.MultipartDecoder(boundary, 8 * CHUNK_BYTES, max_parts=MAX_FORM_PARTS)
    parts: list[FormPart] = []
    chunks: list[bytes] = []
    try:
        for start in range(0, len(body) + CHUNK_BYTES, CHUNK_BYTES):
            decoder.receive_data(body[start : start + CHUNK_BYTES] or None)  # None marks the end.
            event = decoder.next_event()
            while not isinstance(event, multipart.NeedData | multipart.Epilogue):
                if isinstance(event, multipart.Field | multipart.File):
                    parts.append(FormPart(event.name, getattr(event, "filename", None)))
                elif isinstance(event, multipart.Data):
                    chunks.append(event.data)
                    if not event.more_data:
                        parts[-1].content, chunks = b"".join(chunks), []
                event = decoder.next_event()
    except ValueError as error:
        raise DigitlabError(f"The multipart body is malformed: {error}.") from error
    return parts


def is_json() -> bool:
    """Return whether the body is JSON, by its type or its start: `curl -d` calls it a form."""
    return not is_multipart() and (request.is_json or bool(JSON_START.match(request.get_data())))


def json_body(body_type: type[Body]) -> Body:
    """Parse the body as JSON, and check that it has the form of `body_type`."""
    data = request.get_data().removeprefix(b"\xef\xbb\xbf")
    check_json_size(data)
    try:
        with reserve_memory(PARSING_OVERHEAD * len(data)):
            return msgspec.json.decode(data, type=body_type)
    except msgspec.ValidationError as error:
        raise DigitlabError(f"The JSON has the wrong form: {error}.") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        if re.search(rb"[\[,:]\s*+-?(NaN|Infinity)", data):
            raise DigitlabError("The JSON holds NaN or Infinity. Send finite numbers.") from error
        raise DigitlabError(f"The body is not valid JSON: {error}.") from error


def check_json_size(data: bytes) -> None:
    """Refuse JSON with too many values or levels. Counting commas is far quicker than parsing."""
    punctuation = data.translate(None, ALL_BUT_JSON_PUNCTUATION)
    if len(punctuation) > MAX_JSON_VALUES:
        raise TooLarge(f"The JSON is past the limit of {MAX_JSON_VALUES:,} values.")
    depth = 0
    for bracket in punctuation.replace(b",", b""):
        depth += 1 if bracket in b"[{" else -1
        if depth > MAX_JSON_DEPTH:
            raise TooLarge(f"The JSON is nested past the limit of {MAX_JSON_DEPTH} levels.")


def from_base64(text: str, field: str = "image") -> bytes:
    """Decode a data URL or bare base64. It may be URL-safe, lack its padding or hold spaces."""
    start = prefix.end() if (prefix := DATA_URL_PREFIX.match(text)) else 0
    try:
        with reserve_memory(PARSING_OVERHEAD * len(text)):
            letters = text[start:].encode("ascii").translate(FROM_URL_SAFE_BASE64, b" \t\r\n=")
            return binascii.a2b_base64(letters + b"=" * (-len(letters) % 4), strict_mode=True)
    except ValueError as error:
        raise DigitlabError(
            f'"{field}" holds text that is neither a data URL nor base64: {error}.'
        ) from error


def pixel_array(pixels: list[float | list[float]]) -> Array:
    """Convert 784 numbers, or 28 rows of 28, to an array of 28x28."""
    lengths = [len(row) for row in pixels if isinstance(row, list)]
    is_flat = not lengths and len(pixels) == SIDE * SIDE
    if not is_flat and (lengths != [SIDE] * SIDE or len(pixels) != SIDE):
        count = sum(lengths) + len(pixels) - len(lengths)
        raise DigitlabError(f'"pixels" needs 784 numbers, or 28 rows of 28. It has {count}.')
    return np.array(pixels, np.float64).reshape(SIDE, SIDE)
