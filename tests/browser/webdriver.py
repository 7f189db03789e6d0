"""Drives the system's Firefox and WebKit, which Playwright cannot do.

Both take WebDriver's commands: WebKit over HTTP, and Firefox over a socket, since Debian has no
geckodriver. Each function gives `send(command, **parameters)`, for the commands in COMMANDS.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import requests

from tests.needs import lacking
from tests.server import eventually, free_port

COMMANDS = {"Navigate": "url", "ExecuteScript": "execute/sync", "PerformActions": "actions"}


@contextmanager
def firefox(folder):
    """Start Firefox with its profile in `folder`, and give a function that sends it commands."""
    port = free_port()
    (folder / "user.js").write_text(f'user_pref("marionette.port", {port});')
    program = shutil.which("firefox-esr") or "firefox"
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", folder]
    with running(command, port, folder), socket.create_connection(("127.0.0.1", port)) as link:
        stream = link.makefile("rb")

        def receive():  # Each message is its length, a colon, and JSON.
            length = b""
            while (byte := stream.read(1)).isdigit():
                length += byte
            return json.loads(stream.read(int(length)))

        def send(command, **parameters):
            message = json.dumps([0, 0, f"WebDriver:{command}", parameters])
            link.sendall(f"{len(message)}:{message}".encode())
            *_, error, result = receive()
            assert not error
            return result.get("value")

        with stream:
            receive()  # Firefox sends a greeting first.
            send("NewSession")
            yield send


@contextmanager
def webkit(folder):
    """Start WebKit with its home in `folder`, and give a function that sends it commands."""
    port = free_port()
    if not shutil.which("WebKitWebDriver"):
        lacking("WebKitWebDriver")

    def post(path, body):
        reply = requests.post(f"http://127.0.0.1:{port}/session{path}", json=body)
        assert reply.ok, reply.text
        return reply.json()["value"]

    with running(["xvfb-run", "-a", "WebKitWebDriver", f"--port={port}"], port, folder):
        session = post("", {"capabilities": {}})["sessionId"]
        yield lambda command, **parameters: post(f"/{session}/{COMMANDS[command]}", parameters)


@contextmanager
def running(command, port, home):
    """Start a program and wait for its port. Afterwards, end it together with its children."""
    if not shutil.which(command[0]) or os.name != "posix":
        lacking(command[0])
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    variables = os.environ | {"HOME": str(home), "TMPDIR": str(home)}
    with subprocess.Popen(command, env=variables, start_new_session=True, **options) as process:

        def is_listening():
            assert process.poll() is None, f"{command[0]} ended"
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            eventually(is_listening)
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
