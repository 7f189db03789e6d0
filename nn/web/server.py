"""The app under waitress."""

import json
import logging
import socket
from typing import Any, cast

from flask import Flask
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from nn.web.replies import TOO_LARGE
from nn.web.turns import MOST_BODY_BYTES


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


def listen(app: Flask, host: str, port: int) -> Any:
    """A server that is bound, and ready to `run()`."""
    HTTPChannel.error_task_class = JsonErrorTask
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Bound here, as waitress would first set SO_REUSEADDR, with which Windows shares a taken port.
    addresses: Any = Adjustments(host=host, port=port).listen
    return create_server(
        app,
        sockets=[socket.create_server(address, family=family) for family, *_, address in addresses],
        threads=4,
        # A client that is cut off while it sends may never read the refusal. So a body a little
        # too large is taken in for the app to refuse, and only a huge one is cut off.
        max_request_body_size=3 * MOST_BODY_BYTES,
        clear_untrusted_proxy_headers=False,  # The lab must see them, to refuse them.
    )
