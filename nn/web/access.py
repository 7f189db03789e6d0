"""Decide whether the server has a lab, and tell where a request comes from."""

import os
import re
from ipaddress import ip_address
from typing import Any, Literal
from urllib.parse import urlsplit

import click
from flask import Flask, current_app, request
from werkzeug.exceptions import Forbidden

from nn.text.errors import DigitlabError
from nn.text.messages import say

# The lab is for nobody, for those who have a link or are at this machine, or for everyone.
LabMode = Literal["off", "invited", "on"]
PROXY_HEADERS = (
    "forwarded",
    "x-forwarded",
    "x-real-ip",
    "via",
    "cf-connecting-ip",
    "true-client-ip",
)


def install(app: Flask, host: str | None, with_class: bool, url: str | None) -> None:
    """Set the lab's mode from DIGITLAB_LAB.

    Without that variable, only `digitlab serve` and `flask run` have a lab. They give a `host`.
    Behind a proxy, `url` is the server's public address.
    """
    setting = os.environ.get("DIGITLAB_LAB", "")
    modes: dict[str, LabMode] = {"0": "off", "1": "on", "": "off" if host is None else "invited"}
    if setting not in modes:
        raise DigitlabError(f"DIGITLAB_LAB is 1 or 0, not {setting!r}.")
    if setting == "0" and with_class:
        raise DigitlabError("A class needs the lab, and DIGITLAB_LAB=0 turns it off. Unset that.")
    app.config["LAB"] = modes[setting]
    # Behind a proxy every request comes from this machine, and no header proves anything.
    app.config["TRUSTS_LOOPBACK"] = not url and (with_class or is_loopback(host or ""))
    app.config["PUBLIC_URL"] = url
    if url:
        app.config["SESSION_COOKIE_SECURE"] = url.startswith("https:")
        app.config["APPLICATION_ROOT"] = urlsplit(url).path or "/"
    if app.config["LAB"] == "off":
        app.before_request(refuse_lab_requests)


def flask_run_options() -> dict[str, Any]:
    """Return the options of `flask run`, or none if another program is creating the app."""
    context = click.get_current_context(silent=True)
    if context and context.command.callback and context.info_name == "run":
        return context.params if context.command.callback.__module__ == "flask.cli" else {}
    return {}


def is_lab_request() -> bool:
    """Return whether the request's path is one of the lab's."""
    return f"{request.path}/".startswith("/lab/")


def refuse_lab_requests() -> None:
    """Answer 403 to a request for the lab, on a server that has none."""
    if is_lab_request():
        raise Forbidden(
            say(
                "The lab is closed. Run `digitlab serve` on your own machine, or set "
                "DIGITLAB_LAB=1."
            )
        )


def is_cross_site() -> bool:
    """Return whether another site's page sent the request. A link to our page does not count."""
    origin = request.headers.get("Origin")
    site = request.headers.get("Sec-Fetch-Site", "none")
    public = urlsplit(current_app.config["PUBLIC_URL"] or "")  # A proxy may rewrite the host.
    is_our_origin = (
        origin is None
        or origin.partition("://")[2] == requested_host()
        or (bool(public.netloc) and origin == f"{public.scheme}://{public.netloc}")
    )
    return request.endpoint != "page" and not (site in ("same-origin", "none") and is_our_origin)


def is_at_this_machine() -> bool:
    """Return whether the request seems to come straight from this machine.

    The visitors of a proxy that adds no header seem so too, so this never makes anyone the owner.
    """
    return (
        current_app.config["TRUSTS_LOOPBACK"]
        and is_loopback(request.remote_addr or "")
        and is_loopback(re.sub(r":\d{1,5}$", "", requested_host()))
        and not any(name.lower().startswith(PROXY_HEADERS) for name, _ in request.headers)
    )


def requested_host() -> str:
    """Return the host and port that were asked for, as an Origin header would name them."""
    # Werkzeug's `host` is empty for a name with an underscore, which Windows allows for a computer.
    return request.host or request.headers.get("Host", "")


def is_loopback(host: str) -> bool:
    """Return whether a host name or address can only mean this machine."""
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback
