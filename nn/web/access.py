"""Where a request comes from, and to whom the server opens its lab."""

import os
import re
from ipaddress import ip_address
from typing import Any, Literal
from urllib.parse import urlsplit

import click
from flask import Flask, current_app, request

from nn.text.errors import DigitlabError

# Who has the lab: nobody, or those with a link or at this machine, or everyone.
Mode = Literal["off", "invited", "on"]
FORWARDING = ("forwarded", "x-forwarded", "x-real-ip", "via", "cf-connecting-ip", "true-client-ip")
USUAL_PORTS = {"http": 80, "https": 443}


def install(app: Flask, host: str | None, with_class: bool) -> None:
    """DIGITLAB_LAB decides. Else only `digitlab serve` and `flask run`, with a `host`, have one."""
    setting = os.environ.get("DIGITLAB_LAB", "")
    modes: dict[str, Mode] = {"0": "off", "1": "on", "": "off" if host is None else "invited"}
    if setting not in modes:
        raise DigitlabError(f"DIGITLAB_LAB is 1 or 0, not {setting!r}.")
    if setting == "0" and with_class:
        raise DigitlabError("A class needs the lab, and DIGITLAB_LAB=0 turns it off. Unset that.")
    app.config["LAB"] = modes[setting]
    app.config["WELCOMES_LOOPBACK"] = with_class or is_loopback(host or "")


def flask_run_options() -> dict[str, Any]:
    """Empty unless the app is being made by `flask run`."""
    context = click.get_current_context(silent=True)
    if context and context.command.callback and context.info_name == "run":
        return context.params if context.command.callback.__module__ == "flask.cli" else {}
    return {}


def mode() -> Mode:
    return current_app.config["LAB"]


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def is_foreign() -> bool:
    """Whether another site's page sent the request. A link from one may open ours."""
    origin = request.headers.get("Origin")
    site = request.headers.get("Sec-Fetch-Site", "none")
    return request.endpoint != "page" and (
        site not in ("same-origin", "none")
        or (origin is not None and origin.partition("://")[2] != request.host)
    )


def is_at_this_machine() -> bool:
    """As far as can be told. A bare proxy's visitors pass too, so this never makes an owner."""
    return (
        current_app.config["WELCOMES_LOOPBACK"]
        and is_loopback(request.remote_addr or "")
        and is_loopback(re.sub(r":\d+$", "", request.host))
        and not any(name.lower().startswith(FORWARDING) for name, _ in request.headers)
    )


def allow_origins(app: Flask, origins: list[str]) -> None:
    from flask_cors import CORS

    exact = [o if o == "*" else re.compile(re.escape(as_browsers_send(o)) + r"\Z") for o in origins]
    paths = {r"/predict(/batch)?\Z": {"methods": ["POST"]}, r"/static/.*": {"methods": ["GET"]}}
    CORS(app, resources=paths, origins=exact, always_send=False)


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
