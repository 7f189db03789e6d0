"""The addresses that a server prints, and that a class is shown."""

from ipaddress import ip_address

import ifaddr
from flask import Flask

EVERY_ADDRESS = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}  # and its loopback


def address_of(host: str, port: int, scheme: str = "http") -> str:
    """Where a browser on this machine finds the server."""
    host = EVERY_ADDRESS.get(host, host).strip("[]")
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def key_link(app: Flask, address: str) -> str:
    return f"{address}/?key={app.config['SECRET_KEY']}"


def join_links(app: Flask, code: str) -> list[str]:
    """One for each network that the server listens on."""
    host, port = app.config["LISTENING"]
    hosts = network_addresses(is_ipv6=":" in host) if host in EVERY_ADDRESS else []
    return [f"{address_of(each, port)}/?join={code}" for each in hosts or [host]]


def network_addresses(*, is_ipv6: bool) -> list[str]:
    """In the system's order, which has Wi-Fi and Ethernet before most tunnels and bridges."""
    found = [
        ip_address(ip.ip if isinstance(ip.ip, str) else ip.ip[0])
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if ip.is_IPv6 == is_ipv6
    ]
    return [str(each) for each in found if not (each.is_loopback or each.is_link_local)]
