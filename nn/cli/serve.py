"""`digitlab serve`"""

import errno
import signal
import sys
import webbrowser
from threading import Thread

import click


@click.command()
@click.option(
    "--host",
    help="The address to listen on.  [default: 127.0.0.1, and with --class every address]",
)
@click.option("--port", default=5000, type=click.IntRange(0, 65535))
@click.option(
    "--class",
    "with_class",
    is_flag=True,
    help="Give everyone on the network who has the join link a lab of their own.",
)
@click.option(
    "--model",
    "models",
    multiple=True,
    help="A name or a file to offer beside the shipped models. Repeatable.",
)
@click.option("--no-browser", is_flag=True, help="Only print the link, and do not open it.")
def serve(
    host: str | None, port: int, with_class: bool, models: tuple[str, ...], no_browser: bool
) -> None:
    """Serve the page and the API."""
    from nn.web import create_app, links
    from nn.web.server import listen

    host = host or ("0.0.0.0" if with_class else "127.0.0.1")
    app = create_app(host, models, with_class=with_class)
    try:
        server = listen(app, host, port)
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            command = "digitlab serve --class" if with_class else "digitlab serve"
            message = f"Port {port} is taken. Try: {command} --port {port + 1}"
        else:
            message = f"Cannot listen on {host}, port {port}: {error}"
        raise click.ClickException(message) from error

    port = int(getattr(server, "effective_port", port))
    app.config["LISTENING"] = host, port
    link = links.server_url(host, port)
    click.echo(f"digitlab is at {link}")
    if app.config["LAB"] != "off":
        link = links.key_link(app, link) + ("&view=class" if with_class else "")
        click.echo(f"Your own lab, for you alone: {link}")
    if classroom := app.extensions["lab"].classroom:
        for join_link in links.join_links(app, classroom.register.code):
            click.echo(f"Students join at: {join_link}")
    if sys.stdout.isatty() and not no_browser:
        # Some browsers return only when they are closed.
        Thread(target=webbrowser.open, args=[link], daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server.run()
