"""The app under waitress."""

import json
import logging
from typing import Any, cast

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from nn.web.bodies import MOST_BODY_BYTES
from nn.web.replies import TOO_LARGE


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
    return create_server(
        app,
        host=host,
        port=port,
        threads=4,
        # A client that is cut off while it sends may never read the refusal. So a body a little
        # too large is taken in for the app to refuse, and only a huge one is cut off.
        max_request_body_size=3 * MOST_BODY_BYTES,
        clear_untrusted_proxy_headers=False,  # The lab must see them, to refuse them.
    )
