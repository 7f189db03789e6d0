"""The command `digitlab serve`."""

import errno
import logging
import signal
import sys
import webbrowser
from contextlib import ExitStack
from socket import socket
from threading import Thread

import click

from nn.cli.options import import_option
from nn.cli.output import echo

DEFAULT_PORTS = range(5000, 5020)  # The first free one is taken. On a Mac, AirPlay holds 5000.


@click.command()
@click.option(
    "--host",
    help="The address to listen on.  [default: 127.0.0.1, and every address for a class that "
    "has no --url]",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The port to listen on.  [default: 5000, or else the next free one]",
)
@click.option(
    "--class",
    "with_class",
    is_flag=True,
    help="Give everyone on the network who has the join link a lab of their own.",
)
@click.option(
    "--url",
    "public_url",
    metavar="URL",
    help="The address at which a proxy offers this server, such as https://lab.example.org.",
)
@click.option(
    "--model",
    "models",
    multiple=True,
    help="A name or a file to offer beside the shipped models. Repeatable.",
)
@click.option("--no-browser", is_flag=True, help="Only print the link, and do not open it.")
@import_option
def serve(
    host: str | None,
    port: int | None,
    with_class: bool,
    public_url: str | None,
    models: tuple[str, ...],
    no_browser: bool,
) -> None:
    """Serve the page and the API."""
    # Flask is imported here, so that the other commands start sooner.
    from nn.speed.threads import usable_cores
    from nn.web import create_app, links
    from nn.web.readers import WORKERS, Readers
    from nn.web.server import create_server

    host = host or ("0.0.0.0" if with_class and not public_url else "127.0.0.1")
    if public_url and port is None:
        port = DEFAULT_PORTS[0]  # The proxy would not find the server at the next free port.
    app = create_app(host, models, with_class=with_class, url=public_url)
    if usable_cores() > 1:  # Other servers, such as gunicorn, bring their own processes.
        app.extensions["readers"] = Readers(WORKERS)
    with ExitStack() as on_exit:
        on_exit.callback(app.extensions["readers"].close)
        if lab := app.extensions.get("lab"):
            on_exit.callback(lab.close)
        sockets = listen(host, port, with_class)
        port = sockets[0].getsockname()[1]
        app.config["LISTENING"] = host, port
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A short queue is normal.
        server = create_server(app, sockets)

        local_url = links.server_url(host, port)
        link = url = app.config["PUBLIC_URL"] or local_url
        echo(f"digitlab is at {url}" + (f", by a proxy to {local_url}" if public_url else ""))
        if lab:
            link = links.key_link(app, url) + ("&view=class" if with_class else "")
            echo(f"Your own lab, for you alone: {link}")
        if lab and lab.classroom:
            lab.classroom.announce(url)
            join_links = links.join_links(app, lab.classroom.code)
            for join_link, adapter in join_links.items():
                network = f" ({adapter})" if len(join_links) > 1 else ""
                echo(f"Students join at: {join_link}{network}")
        if sys.stdout.isatty() and not no_browser:
            # With some browsers this call returns only when the browser is closed.
            Thread(target=webbrowser.open, args=[link], daemon=True).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run()


def listen(host: str, port: int | None, with_class: bool) -> list[socket]:
    """Open the port that the user chose, or else the first free one of the default ports."""
    from nn.web.server import open_port

    for candidate in DEFAULT_PORTS if port is None else [port]:
        try:
            return open_port(host, candidate)
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                raise click.ClickException(
                    f"Cannot listen on {host}, port {candidate}: {error}"
                ) from error
    command = "digitlab serve --class" if with_class else "digitlab serve"
    raise click.ClickException(f"Port {candidate} is taken. Try: {command} --port {candidate + 1}")
