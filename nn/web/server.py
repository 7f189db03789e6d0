"""The app under waitress."""

import json
import logging
import socket
import sys
from contextlib import suppress
from typing import Any, cast

from flask import Flask
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask, ThreadedTaskDispatcher

from nn.speed.threads import usable_cores
from nn.web.readers import WORKERS, Readers
from nn.web.replies import TOO_LARGE
from nn.web.resources import MAX_BODY_BYTES

MAX_CONNECTIONS = 500  # Windows can watch 512 sockets.
CROWDED = 400


class JsonErrorTask(ErrorTask):
    """What waitress refuses before the app sees it is JSON too."""

    def execute(self) -> None:
        error = cast(Any, self.request).error
        message = TOO_LARGE if error.code == 413 else f"{error.reason}: {error.body}"
        body = json.dumps({"error": message}).encode()
        self.status, self.content_length = f"{error.code} {error.reason}", len(body)
        self.response_headers = [("Content-Type", "application/json")]
        self.set_close_on_finish()
        self.write(body)


class Connection(HTTPChannel):
    """When they are many, a new one takes the place of the one that has been silent longest.

    That is a stalled upload, or a browser's spare connection, which it opens again at need.
    """

    error_task_class = JsonErrorTask

    def __init__(self, server: Any, *args: Any, **kwargs: Any) -> None:
        connections = list(server.active_channels.values())
        unserved = [each for each in connections if not (each.requests or each.will_close)]
        if len(connections) >= CROWDED and unserved:
            quietest = min(unserved, key=lambda each: each.last_activity)
            quietest.will_close = True
            with suppress(OSError):  # Or waitress would wait for a stalled reader to make room.
                quietest.socket.shutdown(socket.SHUT_RDWR)
        super().__init__(server, *args, **kwargs)

    def writable(self) -> bool:
        """Waits for a thread that is sending. waitress would spin, and so hold that thread up."""
        if not super().writable():
            return False
        with self.outbuf_lock:
            return bool(super().writable())


class ThreadsAtNeed(ThreadedTaskDispatcher):
    """A request that waits for a worker must hold up no other. `turns` bounds the real work."""

    def add_task(self, task: Any) -> None:
        wanted = min(self.active_count + len(self.queue) + 1, MAX_CONNECTIONS)
        if wanted > len(self.threads):
            self.set_thread_count(wanted)
        super().add_task(task)


def allow_open_files(count: int) -> None:
    """macOS allows only 256 unless it is asked for more."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < count:
            with suppress(ValueError):  # The system's own limit is lower.
                resource.setrlimit(resource.RLIMIT_NOFILE, (count, most))


def listen(app: Flask, host: str, port: int) -> Any:
    """A server that is bound, and ready to `run()`."""
    BaseWSGIServer.channel_class = Connection
    if usable_cores() > 1:  # Other servers, such as gunicorn, bring their own workers.
        app.extensions["readers"] = Readers(WORKERS)
    allow_open_files(4 * MAX_CONNECTIONS)  # An upload and a reply may each have a file too.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Bound here, as waitress would first set SO_REUSEADDR, with which Windows shares a taken port.
    addresses: Any = Adjustments(host=host, port=port).listen
    return create_server(
        app,
        sockets=[socket.create_server(address, family=family) for family, *_, address in addresses],
        _dispatcher=ThreadsAtNeed(),
        recv_bytes=2**16,  # Most drawings then come in one piece.
        connection_limit=MAX_CONNECTIONS,
        asyncore_use_poll=True,  # where the system has it: select() takes no file past the 1,024th
        # A client that is cut off while it sends may never read the refusal. So a body a little
        # too large is taken in for the app to refuse, and only a huge one is cut off.
        max_request_body_size=3 * MAX_BODY_BYTES,
        clear_untrusted_proxy_headers=False,  # The lab must see them, to refuse them.
    )
