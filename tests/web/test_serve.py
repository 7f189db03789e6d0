"""Real servers, the port that `digitlab serve` takes, and the links that it prints."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from subprocess import CompletedProcess
from threading import Barrier, Thread
from urllib.parse import urlsplit

import click
import ifaddr
import pytest
import requests
from flask import Flask

from nn.cli.serve import listen
from nn.web import create_app, links, server
from tests.drawings import png
from tests.server import SERVE, serving

STALLED_UPLOAD = b"POST /predict HTTP/1.1\r\nContent-Length: 9000000\r\n\r\nhalf"
ROUTING_TABLES = {
    "Linux": b"172.17.0.0/16 dev docker0 src 172.17.0.1\ndefault via 10.0.0.1 dev wifi0\n",
    "macOS": b"Destination Gateway Flags Netif\ndefault  10.0.0.1  UGScg  wifi0\n",
    "Windows": (
        b"Destino de red  M\xa0scara de red  Puerta de enlace  Interfaz  M\x82trica\r\n"
        b"  0.0.0.0  128.0.0.0  En v\xa1nculo  172.17.0.1  5\r\n"
        b"  0.0.0.0    0.0.0.0  10.0.0.1  10.0.0.7  35\r\n"
    ),
}


def check_public_routes_and_lab(url, lab_status):
    assert 'id="canvas"' in requests.get(url).text
    assert requests.post(f"{url}/predict", png("5")).json()["text"] == "5"
    assert requests.get(f"{url}/lab/runs").status_code == lab_status
    assert requests.get(f"{url}/lab/runs", headers={"X-Forwarded-For": "::1"}).status_code == 403


def stall_uploads(url, count, stack):
    for _ in range(count):
        upload = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(url).port)))
        upload.sendall(STALLED_UPLOAD)


@pytest.mark.parametrize(
    ("command", "lab_status"),
    [
        (("flask", "run", "--port", "{port}"), 200),
        (("gunicorn", "--workers", "2", "--bind", "127.0.0.1:{port}", "app:app"), 403),
    ],
)
def test_other_servers_run_the_app(command, lab_status):
    with serving(command) as (url, _):
        check_public_routes_and_lab(url, lab_status)


def test_serve_refuses_huge_bodies_outlasts_stalled_uploads_and_stops_during_a_run():
    server.raise_open_file_limit(4 * server.MAX_CONNECTIONS)
    with serving(SERVE) as (url, process), ExitStack() as stack:
        check_public_routes_and_lab(url, 200)
        assert "64 MB" in requests.post(f"{url}/predict", bytes(65 * 2**20)).json()["error"]
        connection = stack.enter_context(closing(HTTPConnection(urlsplit(url).netloc)))
        connection.request("POST", "/predict", headers={"Content-Length": str(2**31)})
        with connection.getresponse() as response:
            assert response.status == 413

        stall_uploads(url, 520, stack)
        assert requests.get(f"{url}/healthz", timeout=60).ok

        run = {"recipe": "quick", "settings": {"epochs": 100}}
        assert requests.post(f"{url}/lab/runs", json=run).ok
        process.terminate()
        assert process.wait(60) == 0


@pytest.fixture
def run_app():
    """Run an app under our server in a thread, and return its URL."""
    with ExitStack() as stack:

        def run(app):
            sockets = server.open_port("127.0.0.1", 0)
            running = server.create_server(app, sockets)
            thread = Thread(target=running.run, daemon=True)
            stack.callback(running.task_dispatcher.shutdown)
            stack.callback(thread.join)
            stack.callback(running.trigger.pull_trigger, running.close)
            thread.start()
            return f"http://127.0.0.1:{sockets[0].getsockname()[1]}"

        yield run


def test_a_class_of_30_can_wait_with_six_requests_each(run_app):
    app, everyone = Flask(__name__), Barrier(30 * 6 + 1)
    app.add_url_rule("/", view_func=lambda: str(everyone.wait(120)))
    url = run_app(app)
    with ThreadPoolExecutor(everyone.parties) as pool:
        assert all(pool.map(lambda _: requests.get(url).ok, range(everyone.parties)))


def test_stalled_uploads_lose_their_connections_to_others(run_app, monkeypatch):
    monkeypatch.setattr(server, "MAX_CONNECTIONS", 10)
    monkeypatch.setattr(server, "IDLE_SECONDS", 1)
    url = run_app(create_app())
    with ExitStack() as stack:
        stall_uploads(url, 12, stack)
        assert requests.get(f"{url}/healthz", timeout=60).ok


def test_closing_an_idle_connection_does_not_close_one_that_arrives_just_then():
    (listener,) = server.open_port("127.0.0.1", 0)
    waitress = server.create_server(Flask(__name__), [listener])

    def connect():
        client = socket.create_connection(listener.getsockname())
        waitress.asyncore.loop(5, use_poll=True, map=waitress._map, count=1)
        return client

    with closing(waitress), connect():
        (idle,) = waitress.active_channels.values()
        idle.last_activity = waitress.next_channel_cleanup = 0
        with connect():
            channels = set(waitress.active_channels.values())
            for channel in channels:
                channel.close()
    assert channels - {idle}
    waitress.task_dispatcher.shutdown()


def test_a_taken_port_is_noticed_where_binding_it_would_succeed(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        monkeypatch.setattr(socket, "create_server", lambda *_, **__: "bound, as on Windows")
        with pytest.raises(click.ClickException, match=f"taken. Try: .*--class --port {port + 1}"):
            listen("0.0.0.0", port, with_class=True)


def test_without_a_port_the_next_free_one_is_taken(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        monkeypatch.setattr(sys.modules[listen.__module__], "DEFAULT_PORTS", [taken, 0])
        (ours,) = listen("127.0.0.1", None, with_class=False)
        with ours:
            assert ours.getsockname()[1] != taken


@pytest.fixture
def app_on_two_networks(monkeypatch):
    addresses = {
        "lo": "127.0.0.1",
        "unplugged": "169.254.0.9",
        "docker0": "172.17.0.1",
        "wifi0": "10.0.0.7",
        "tunnel": ("2001:db8::1", 0, 0),
    }
    adapters = [ifaddr.Adapter(n, n, [ifaddr.IP(ip, 24, n)]) for n, ip in addresses.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    app = create_app()
    app.config["LISTENING"] = "0.0.0.0", 80  # Nothing is bound.
    return app


@pytest.mark.parametrize("system", ROUTING_TABLES)
def test_the_default_routes_link_comes_first(system, app_on_two_networks, monkeypatch):
    printed = CompletedProcess([], 0, ROUTING_TABLES[system])
    monkeypatch.setattr(links.subprocess, "run", lambda *_, **__: printed)
    assert list(links.join_links(app_on_two_networks, "abc").items()) == [
        ("http://10.0.0.7:80/?join=abc", "wifi0"),
        ("http://172.17.0.1:80/?join=abc", "docker0"),
    ]


def test_without_a_routing_table_the_links_keep_the_systems_order(app_on_two_networks, monkeypatch):
    monkeypatch.setattr(links, "ROUTE_COMMAND", ["no-such-command"])
    adapters = links.join_links(app_on_two_networks, "abc").values()
    assert list(adapters) == ["docker0", "wifi0"]
