"""Who may use what. The lab is for the person at this machine."""

import os
import re
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

import click
from flask import Flask, current_app, request
from werkzeug.exceptions import Forbidden

from nn.errors import DigitlabError

Mode = Literal["off", "local", "on"]
FORWARDING = ("forwarded", "x-forwarded", "x-real-ip", "via", "cf-connecting-ip", "true-client-ip")
USUAL_PORTS = {"http": 80, "https": 443}


def lab_mode(host: str | None) -> Mode:
    """DIGITLAB_LAB decides. Else only `digitlab serve` or `flask run` on loopback has one."""
    if setting := os.environ.get("DIGITLAB_LAB"):
        if setting not in ("0", "1"):
            raise DigitlabError(f"DIGITLAB_LAB is 1 or 0, not {setting!r}.")
        return "on" if setting == "1" else "off"
    command = click.get_current_context(silent=True)
    if host is None and command and command.command.callback:
        is_flask_run = (
            command.command.callback.__module__ == "flask.cli" and command.info_name == "run"
        )
        host = command.params["host"] if is_flask_run else None
    return "local" if host and is_loopback(host) else "off"


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def refusal() -> str | None:
    """Why this request may not use the lab, if it may not."""
    mode: Mode = current_app.config["LAB"]
    if mode == "off":
        return "The lab is closed. Run `digitlab serve` on your own machine, or set DIGITLAB_LAB=1."
    origin = request.headers.get("Origin")
    site = request.headers.get("Sec-Fetch-Site", "none")
    is_foreign = site not in ("same-origin", "none") or (
        origin is not None and origin.partition("://")[2] != request.host
    )
    # A link from elsewhere may open the page: showing it changes nothing.
    if is_foreign and request.endpoint != "page":
        return "The lab does not answer another site's pages."
    is_direct = (
        is_loopback(request.remote_addr or "")
        and is_loopback(re.sub(r":\d+$", "", request.host))
        and not any(name.lower().startswith(FORWARDING) for name, _ in request.headers)
    )
    if mode == "local" and not is_direct:
        return "The lab is for the person at this machine. Open it at localhost, with no proxy."
    return None


def lab_is_open() -> bool:
    return refusal() is None


def guard_lab() -> None:
    if f"{request.path}/".startswith("/lab/") and (reason := refusal()):
        raise Forbidden(reason)


def allow_origins(app: Flask, origins: list[str]) -> None:
    from flask_cors import CORS

    exact = [o if o == "*" else re.compile(re.escape(as_browsers_send(o)) + r"\Z") for o in origins]
    CORS(app, resources=r"/predict(/batch)?\Z", origins=exact, methods=["POST"], always_send=False)


def as_browsers_send(origin: str) -> str:
    """In lower case and ASCII, with no path, and with no port if it is the scheme's usual one."""
    if origin == "null":  # of a page that was opened from a file
        return origin
    try:
        url = urlsplit(origin)
        if not (url.scheme and url.hostname):
            raise ValueError("it needs a scheme and a host")
        host = url.hostname.encode("idna").decode()
        port = "" if url.port in (None, USUAL_PORTS.get(url.scheme)) else f":{url.port}"
    except ValueError as error:
        raise DigitlabError(
            f"DIGITLAB_ORIGINS holds {origin!r}: {error}. An origin is like https://example.org."
        ) from error
    return f"{url.scheme}://[{host}]{port}" if ":" in host else f"{url.scheme}://{host}{port}"
