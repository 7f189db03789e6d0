"""`digitlab serve`"""

import errno
import signal

import click


@click.command()
@click.option("--host", default="127.0.0.1", help="Any other than loopback turns the lab off.")
@click.option("--port", default=5000, type=click.IntRange(0, 65535))
@click.option(
    "--model",
    "models",
    multiple=True,
    help="A name or a file to offer beside the shipped models. Repeatable.",
)
def serve(host: str, port: int, models: tuple[str, ...]) -> None:
    """Serve the page and the API."""
    from nn.web import create_app
    from nn.web.server import listen

    app = create_app(host, models)
    try:
        server = listen(app, host, port)
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = f"Port {port} is taken. Try: digitlab serve --port {port + 1}"
        else:
            message = f"Cannot listen on {host}, port {port}: {error}"
        raise click.ClickException(message) from error
    address = f"[{host}]" if ":" in host else host
    click.echo(f"digitlab is at http://{address}:{getattr(server, 'effective_port', port)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server.run()
