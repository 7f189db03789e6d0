"""Write replies as JSON, and turn every error into `{"error": message}`."""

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
from nn.web.bodies import CHUNK_BYTES, MAX_BATCH
from nn.web.language import translated
from nn.web.resources import MAX_BODY_BYTES, MEGABYTE

Json = dict[str, Any]  # what a route returns

STATUS_CODES = {
    NotFound: 404,
    TooLarge: 413,
    UnsupportedFormat: 415,
    OutOfMemory: 503,
    DigitlabError: 400,
}


def install(app: Flask) -> None:
    """Give the app our JSON encoder and our error handlers."""
    app.json = TranslatingJson(app)
    app.register_error_handler(DigitlabError, handle_refusal)
    app.register_error_handler(HTTPException, handle_http_error)
    app.register_error_handler(OSError, handle_disk_error)
    app.register_error_handler(MemoryError, lambda _: handle_refusal(out_of_memory()))


class TranslatingJson(JSONProvider):
    """Flask's JSON, done by msgspec. It takes messages and arrays, and writes NaN as null."""

    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return encode_json(obj).decode()

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        return msgspec.json.decode(s)


def encode_json(value: Any) -> bytes:
    """Encode a value that may hold numpy's arrays and numbers, and messages to translate."""
    return msgspec.json.encode(
        value, enc_hook=lambda item: for_reply(item) if isinstance(item, Message) else item.tolist()
    )


def for_reply(text: str) -> str:
    """Translate a text, and replace any lone surrogates in it, which UTF-8 cannot hold."""
    return translated(text).encode(errors="replace").decode()


def stream_json_list(name: str, items: Iterable[bytes]) -> Response:
    """Return `{name: [...]}` for items that are JSON already. A long reply waits on disk."""
    file = SpooledTemporaryFile(MEGABYTE)  # noqa: SIM115 (`chunks` closes it)

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            while chunk := file.read(CHUNK_BYTES):
                yield chunk

    file.write(f'{{"{name}":['.encode())
    for index, item in enumerate(items):
        file.write(b"," + item if index else item)
    file.write(b"]}\n")
    response = Response(chunks(), mimetype="application/json")
    response.content_length = file.tell()
    return response


def error_response(message: str, status: int) -> Response:
    """Return the reply for an error."""
    response = jsonify(error=for_reply(message))
    response.status_code = status
    return response


def handle_refusal(error: DigitlabError) -> Response:
    """Reply to input that digitlab refused."""
    status = next(code for kind, code in STATUS_CODES.items() if isinstance(error, kind))
    return error_response(str(error), status)


def handle_disk_error(error: OSError) -> Response:
    """Reply to a failure of the disk."""
    return error_response(*describe_disk_error(error))


def describe_disk_error(error: OSError) -> tuple[Message, int]:
    """Return a message that shows none of the server's paths, and the status that goes with it."""
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    cause = say("No space left on device") if is_full else error.strerror or say("unknown cause")
    message = say("The server's disk failed: {cause}. What was saved before is safe.", cause=cause)
    return message, 507 if is_full else 500


def handle_http_error(error: HTTPException) -> Response:
    """Reply to an error that Flask raised, in our own words where we have better ones."""
    allowed = ", ".join(error.valid_methods or ()) if isinstance(error, MethodNotAllowed) else ""
    messages = {
        404: f"There is nothing at {request.path}. GET /openapi.json lists the routes.",
        405: f"{request.path} does not take {request.method}. It takes {allowed}.",
        413: say(
            "The request is past the limit of {megabytes} MB, or of {files} files. Send fewer or "
            "smaller images.",
            megabytes=MAX_BODY_BYTES // MEGABYTE,
            files=MAX_BATCH,
        ),
        500: say("Something went wrong in the server. Its terminal shows the cause."),
    }
    status = error.code or 500
    response = error_response(messages.get(status, str(error.description)), status)
    if allowed:
        response.headers["Allow"] = allowed
    return response
