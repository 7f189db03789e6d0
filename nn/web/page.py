"""Serve the page, and tell browsers what it and other sites' pages may do."""

import gzip
import re
from urllib.parse import urlencode, urlsplit

from flask import Flask, Response, g, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from nn.text.errors import DigitlabError
from nn.web.access import is_at_this_machine
from nn.web.assets import TYPES, read_assets

SECRET_ARGUMENTS = {"key", "join", "me"}
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
COMPRESSED_TYPES = {"text/html", "application/json", *TYPES.values()}
MIN_COMPRESSED_BYTES = 1400  # A smaller reply fits into one packet as it is.
# What an allowed origin may ask for. `<digit-pad>` needs the static files.
CORS_PATHS = {r"/predict(/batch)?\Z": {"methods": ["POST"]}, r"/static/.*": {"methods": ["GET"]}}
DEFAULT_PORTS = {"http": 80, "https": 443}


def install(app: Flask, allowed_origins: list[str]) -> None:
    """Add the page to the app, and the headers of every reply."""
    app.add_url_rule("/", view_func=page)
    app.after_request(add_security_headers)
    app.after_request(compress)
    if allowed_origins:
        from flask_cors import CORS

        # flask-cors takes some plain origins for patterns, so each is given as an exact pattern.
        patterns = [
            origin if origin == "*" else re.compile(re.escape(normalise_origin(origin)) + r"\Z")
            for origin in allowed_origins
        ]
        CORS(app, resources=CORS_PATHS, origins=patterns, always_send=False)


def page() -> ResponseReturnValue:
    """Return the page.

    If the address holds the key, a class's code or a student's secret, `visitors` has already used
    it. The browser is sent on to the same address without it, so that it stays out of shared links.
    """
    if SECRET_ARGUMENTS & request.args.keys():
        rest = [pair for pair in request.args.items(multi=True) if pair[0] not in SECRET_ARGUMENTS]
        return redirect(url_for("page") + (f"?{urlencode(rest)}" if rest else ""), 303)
    response = make_response(render_page(), {"Cache-Control": "private, no-cache"})
    response.add_etag(weak=True)  # A browser that has this very page is not sent it again.
    return response.make_conditional(request)


def render_page(turned_away: str | None = None) -> str:
    """Render the page for this visitor. `turned_away` says why their link did not let them in."""
    return render_template(
        "index.html",
        assets=read_assets(),
        lab=bool(g.get("role")),
        role=g.get("role"),
        has_class=g.get("has_class", False),
        at_this_machine=is_at_this_machine(),
        turned_away=turned_away,
    )


def add_security_headers(response: Response) -> Response:
    """Add the headers that the route has not set itself, as Code's worker does its policy."""
    for name, value in SECURITY_HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def compress(response: Response) -> Response:
    """Compress a reply of text, if the client can read gzip. A file or a stream goes as it is."""
    is_text = response.mimetype in COMPRESSED_TYPES and response.is_sequence
    if is_text and len(response.data) >= MIN_COMPRESSED_BYTES:
        response.vary.add("Accept-Encoding")
        if request.accept_encodings["gzip"]:
            # JSON is made for each request, such as each move of the pen, so it must be quick.
            response.data = gzip.compress(response.data, 1 if response.is_json else 6)
            response.content_encoding = "gzip"
    return response


def normalise_origin(origin: str) -> str:
    """Return an origin as browsers send it: in lower-case ASCII, with no path or default port."""
    if origin == "null":  # This is the origin of a page that was opened from a file.
        return origin
    try:
        url = urlsplit(origin)
        if not (url.scheme and url.hostname):
            raise ValueError("it needs a scheme and a host")
        host = url.hostname.encode("idna").decode()
        port = "" if url.port in (None, DEFAULT_PORTS.get(url.scheme)) else f":{url.port}"
    except ValueError as error:
        raise DigitlabError(
            f"DIGITLAB_ORIGINS holds {origin!r}: {error}. An origin is like https://example.org."
        ) from error
    return f"{url.scheme}://[{host}]{port}" if ":" in host else f"{url.scheme}://{host}{port}"
