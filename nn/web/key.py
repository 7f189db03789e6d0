"""The owner's key. It opens the user's folder, and signs every browser's cookie."""

import logging
import secrets
from datetime import timedelta
from hashlib import sha256

from flask import Flask

from nn.store.files import home, written_whole

KEY_BYTES = 24


def install(app: Flask) -> None:
    key = the_key()
    app.config.update(
        SECRET_KEY=key,
        # Browsers send a cookie to every port, so servers of two folders need two names.
        SESSION_COOKIE_NAME=f"digitlab_{sha256(key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),  # the most that browsers allow
        SESSION_REFRESH_EACH_REQUEST=False,  # Or a slow reply could bring back an older cookie.
    )


def the_key() -> str:
    path, fresh = home() / "key", secrets.token_hex(KEY_BYTES)
    try:
        kept = path.read_text("ascii", "ignore").strip() if path.exists() else ""
        if len(kept) >= len(fresh) and kept.isalnum():
            return kept
        with written_whole(path, private=True) as file:
            file.write(fresh.encode())
    except OSError as error:  # A folder that cannot be written is no reason not to read digits.
        logging.getLogger(__name__).warning(
            "The key cannot be kept in %s (%s), so it lasts until the server stops.",
            path,
            error.strerror,
        )
    return fresh
