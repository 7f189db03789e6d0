"""JSON out, errors included."""

import errno
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

import msgspec
from flask import Flask, Response, jsonify, request
from flask.json.provider import JSONProvider
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from nn.pictures.memory import OutOfMemory, out_of_memory
from nn.text.errors import DigitlabError, NotFound, TooLarge, UnsupportedFormat
from nn.text.messages import Message, say
from nn.web.bodies import MAX_BATCH
from nn.web.language import translated
from nn.web.resources import MAX_BODY_BYTES

TOO_LARGE = say(
    "The request is past the limit of {megabytes} MB, or of {files} files. Send fewer or "
    "smaller images.",
    megabytes=MAX_BODY_BYTES >> 20,
    files=MAX_BATCH,
)
STATUS = {
    NotFound: 404,
    TooLarge: 413,
    UnsupportedFormat: 415,
    OutOfMemory: 503,
    DigitlabError: 400,
}


def plain(value: Any) -> Any:
    return encodable(value) if isinstance(value, Message) else value.tolist()


def encodable(text: str) -> str:
    """In the request's language, and without the lone surrogates that a user's text may hold."""
    return translated(text).encode(errors="replace").decode()


class FastJson(JSONProvider):
    """Unlike Flask's own, it translates, takes numpy's numbers, and writes no bare NaN."""

    encoder = msgspec.json.Encoder(enc_hook=plain)

    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return self.encoder.encode(obj).decode()

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        return msgspec.json.decode(s)


def install(app: Flask) -> None:
    app.json = FastJson(app)
    app.register_error_handler(DigitlabError, refused)
    app.register_error_handler(HTTPException, http_error)
    app.register_error_handler(OSError, disk_error)
    app.register_error_handler(MemoryError, lambda _: refused(out_of_memory()))


def long_list(name: str, items: Iterable[bytes]) -> Response:
    """`{name: [...]}` of items that are JSON already. Past a megabyte it waits on disk."""

    def length_and_chunks() -> Iterator[Any]:
        with SpooledTemporaryFile(2**20) as file:
            file.write(f'{{"{name}":['.encode())
            for index, item in enumerate(items):
                file.write(b"," + item if index else item)
            file.write(b"]}\n")
            yield file.tell()
            file.seek(0)
            while chunk := file.read(2**16):
                yield chunk

    body = length_and_chunks()
    return Response(body, headers={"Content-Length": next(body)}, mimetype="application/json")


def error(message: str, status: int) -> Response:
    response = jsonify(error=encodable(message))
    response.status_code = status
    return response


def refused(cause: DigitlabError) -> Response:
    return error(str(cause), next(code for kind, code in STATUS.items() if isinstance(cause, kind)))


def disk_error(cause: OSError) -> Response:
    message = say(
        "The server's disk failed: {cause}. What was saved before is safe.", cause=cause.strerror
    )
    return error(message, 507 if cause.errno in (errno.ENOSPC, errno.EDQUOT) else 500)


def http_error(cause: HTTPException) -> Response:
    allowed = ", ".join(cause.valid_methods or ()) if isinstance(cause, MethodNotAllowed) else ""
    messages = {
        404: f"There is nothing at {request.path}. GET /openapi.json lists the routes.",
        405: f"{request.path} does not take {request.method}. It takes {allowed}.",
        413: TOO_LARGE,
    }
    response = error(messages.get(cause.code or 500, str(cause.description)), cause.code or 500)
    if allowed:
        response.headers["Allow"] = allowed
    return response
