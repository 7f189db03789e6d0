"""The links that a server prints as it starts, and that a teacher shows to the class."""

import re
import subprocess
import sys
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

import ifaddr
from flask import Flask

from nn.text.errors import DigitlabError
from nn.web.page import normalise_origin

# A server that listens on one of these listens on every address, among them this loopback one.
WILDCARD_HOSTS = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}
# Each system's command that prints the routing table. It sends nothing over the network.
ROUTE_COMMAND = ["ip", "route"] if sys.platform == "linux" else ["netstat", "-rn"]


class Address(NamedTuple):
    """One of this machine's addresses, with its adapter's name, such as "en0"."""

    ip: str
    adapter: str


def local_host(host: str) -> str:
    """Return the host at which a program on this machine reaches a server bound to `host`."""
    return WILDCARD_HOSTS.get(host, host).strip("[]")


def server_url(host: str, port: int, scheme: str = "http") -> str:
    """Return the URL at which a browser on this machine finds the server."""
    host = local_host(host)
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def public_url(typed: str) -> str:
    """Return the address given with --url as a browser writes it, without a last slash."""
    try:
        url = urlsplit(typed)
        is_plain = re.fullmatch(r"[\w./~-]*", url.path, re.ASCII) and not re.search("[?#@ ]", typed)
        if url.scheme in ("http", "https") and is_plain:
            return normalise_origin(typed) + url.path.rstrip("/")
    except (ValueError, DigitlabError):
        pass
    raise DigitlabError(
        f"--url is {typed!r}, but needs an address such as https://lab.example.org or "
        "https://example.org/digitlab."
    )


def key_link(app: Flask, url: str) -> str:
    """Return the link that makes a browser the owner's."""
    return f"{url}/?key={app.config['SECRET_KEY']}"


def join_links(app: Flask, code: str) -> dict[str, str]:
    """Return a class's link on each network, the likeliest first, with its adapter's name.

    The name is empty if the server listens on one address only.
    """
    if url := app.config["PUBLIC_URL"]:
        return {f"{url}/?join={code}": ""}
    host, port = app.config["LISTENING"]
    addresses = network_addresses(ipv6=":" in host) if host in WILDCARD_HOSTS else ()
    # The Class view asks every few seconds, so the routes are read only when an address changes.
    ordered = app.extensions["resources"].cache.get(
        (default_route_first, addresses), lambda: default_route_first(addresses)
    )
    return {
        f"{server_url(ip, port)}/?join={code}": adapter for ip, adapter in ordered or [(host, "")]
    }


def network_addresses(*, ipv6: bool) -> tuple[Address, ...]:
    """Return the addresses of this machine that another machine might reach."""
    found = (
        (ip_address(ip.ip if isinstance(ip.ip, str) else ip.ip[0]), ip.nice_name)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if ip.is_IPv6 == ipv6
    )
    return tuple(
        Address(str(ip), name) for ip, name in found if not (ip.is_loopback or ip.is_link_local)
    )


def default_route_first(addresses: tuple[Address, ...]) -> list[Address]:
    """Sort the addresses so that the default route's comes first.

    That adapter leads to the school's network, while the others may be virtual or unplugged.
    Linux and macOS name a route's adapter, and Windows gives its address.
    """
    routes = default_routes() if len(addresses) > 1 else []

    def rank(address: Address) -> int:
        matches = (index for index, words in enumerate(routes) if set(address) & set(words))
        return next(matches, len(routes))

    return sorted(addresses, key=rank)


def default_routes() -> list[list[str]]:
    """Return the words of each default route in the routing table, or none if it is unreadable."""
    try:
        table = subprocess.run(ROUTE_COMMAND, capture_output=True, timeout=5, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    rows = [line.split() for line in table.decode(errors="replace").splitlines()]
    return [row for row in rows if row[:1] == ["default"] or row[:2] == ["0.0.0.0", "0.0.0.0"]]
