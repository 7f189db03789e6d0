"""The entry point for `flask run` and for servers such as `gunicorn app:app`."""

from nn.web import create_app

app = create_app()
