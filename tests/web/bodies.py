"""A digit, and the kinds of request body that can carry it."""

import io

import numpy as np

from tests.drawings import on_white, png

SEVEN = png("7")


PIXELS = np.asarray(on_white("7", scale=0.2, pen=2, margin=4).resize((28, 28)))


def upload(data):
    return io.BytesIO(data), "digit.png"


def form(*parts):
    """A multipart body of (field, file name or None, content)."""
    body = b""
    for field, name, content in parts:
        named = f'; filename="{name}"' if name else ""
        head = f'--edge\r\nContent-Disposition: form-data; name="{field}"{named}\r\n\r\n'
        body += head.encode() + content + b"\r\n"
    return {"data": body + b"--edge--\r\n", "content_type": "multipart/form-data; boundary=edge"}


def chunked(data):
    """As `flask run` and gunicorn hand on a body of unknown length."""
    return {
        "data": data,
        "headers": {"Transfer-Encoding": "chunked"},
        "environ_overrides": {"wsgi.input_terminated": True},
    }
