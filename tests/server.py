"""Real servers, in processes of their own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import requests

from nn.store.files import home

ROOT = Path(__file__).parents[1]
SERVE = ("nn", "serve", "--port", "{port}")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def key():
    return (home() / "key").read_text()


def with_key(app):
    """Return a test client that has been to the owner's link."""
    client = app.test_client()
    client.get("/", query_string={"key": key()})
    return client


def owner(url):
    """Return a session, for a real server, that has been to the owner's link."""
    session = requests.Session()
    session.headers["Connection"] = "close"
    session.get(url, params={"key": key()})
    return session


def eventually(condition, seconds=120):
    """Return the condition's first true value. The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value


def wait_until_up(port, is_alive):
    """Wait until the server at this port answers, and return its address."""
    url = f"http://127.0.0.1:{port}"

    def is_up():
        assert is_alive(), "the server ended"
        try:
            return requests.get(f"{url}/healthz").ok
        except requests.ConnectionError:
            return False

    eventually(is_up)
    return url


@contextmanager
def serving(command=SERVE, port=None, **variables):
    """Run `python -m <command>`, and give its address and its process."""
    port = port or free_port()
    arguments = [sys.executable, "-m", *(word.format(port=port) for word in command)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(arguments, cwd=ROOT, env=os.environ | variables, **quiet) as process:
        try:
            yield wait_until_up(port, lambda: process.poll() is None), process
        finally:
            process.terminate()
