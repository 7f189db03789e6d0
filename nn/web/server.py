"""Open a port, and run the app on it with waitress."""

import errno
import os
import socket
import sys
from contextlib import suppress
from typing import Any

import waitress.server
from flask import Flask

from nn.web.links import local_host
from nn.web.resources import MAX_BODY_BYTES

# A request that waits, as Teach does, holds a thread, and a browser sends up to six at once. Most
# threads are asleep: `resources` limits how many do heavy work.
THREADS = 256
MAX_CONNECTIONS = 500 if sys.platform == "win32" else 1000  # Windows can watch only 512 sockets.
IDLE_SECONDS = 20  # Then a stalled upload or a browser's spare connection gives up its place.
CONNECT_SECONDS = 0.2  # A server on this machine accepts at once, but Windows is slow to refuse.


def open_port(host: str, port: int) -> list[socket.socket]:
    """Return a listening socket for each of the host's addresses. Port 0 is any free port.

    This raises an OSError with errno EADDRINUSE if the port is taken.
    """
    # Windows and macOS let us bind 0.0.0.0:5000 while another program answers at 127.0.0.1:5000.
    if port and is_answering(local_host(host), port):
        raise OSError(errno.EADDRINUSE, os.strerror(errno.EADDRINUSE))
    addresses = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    sockets: list[socket.socket] = []
    try:
        for family, *_, (ip, _, *scope) in dict.fromkeys(addresses):
            # waitress's own sockets set SO_REUSEADDR, with which Windows shares a taken port.
            sockets.append(socket.create_server((ip, port, *scope), family=family))
            port = sockets[0].getsockname()[1]
    except OSError:
        for each in sockets:
            each.close()
        raise
    return sockets


def is_answering(host: str, port: int) -> bool:
    """Return whether some program accepts connections at the port."""
    try:
        with socket.create_connection((host, port), CONNECT_SECONDS):
            return True
    except OSError:
        return False


class NewestFirst(dict[int, Any]):
    """waitress's open sockets, in an order that accepts new connections last in each round.

    Otherwise waitress 3.1.0 gives a new connection the file number of an idle one that it has just
    closed, and then closes the new one too.
    """

    def items(self) -> Any:
        return reversed(super().items())


def create_server(app: Flask, sockets: list[socket.socket]) -> Any:
    """Return a waitress server for the app, ready to `run()`."""
    raise_open_file_limit(4 * MAX_CONNECTIONS)  # An upload and a reply may each have a file too.
    return waitress.server.create_server(
        app,
        map=NewestFirst(),
        sockets=sockets,
        url_prefix=app.config["APPLICATION_ROOT"].rstrip("/"),  # The proxy may strip it, or not.
        threads=THREADS,
        connection_limit=MAX_CONNECTIONS,
        channel_timeout=IDLE_SECONDS,
        cleanup_interval=1,
        recv_bytes=2**16,  # Most drawings then arrive in one piece.
        asyncore_use_poll=True,  # select() cannot watch a file whose number is above 1,023.
        # A client that is cut off while it sends may never read the refusal. So a body that is a
        # little too large is taken in for the app to refuse, and only a huge one is cut off.
        max_request_body_size=3 * MAX_BODY_BYTES,
        clear_untrusted_proxy_headers=False,  # The lab must see these headers to refuse them.
    )


def raise_open_file_limit(count: int) -> None:
    """Ask the system to let this process open `count` files. macOS allows 256 by default."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            soft = hard if 0 <= hard < count else count  # A negative limit means none.
            with suppress(ValueError):  # The system may have a lower limit of its own.
                resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
