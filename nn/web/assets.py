"""Serve the page's scripts and styles at addresses that a browser may keep for good.

Each address holds a hash of all the files, so an edit or an upgrade gives the page new addresses.
The same files are also under /static/, for other sites' pages, and there a browser asks each time.
"""

import mimetypes
import posixpath
import re
from hashlib import sha256

from flask import Flask, Response, current_app, url_for
from werkzeug.exceptions import NotFound

from nn.store.files import ASSETS

STATIC = ASSETS / "static"
# Python asks Windows's registry, where .js is often text/plain. Browsers refuse such a module.
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
KEEP_FOR_GOOD = "public, max-age=31536000, immutable"
IMPORT = re.compile(rb' from "(\.[\w./-]+)";')


class Assets:
    """The static files as they are at this moment, and the version that names them."""

    def __init__(self) -> None:
        self.files = {
            path.relative_to(STATIC).as_posix(): path.read_bytes()
            for path in sorted(STATIC.rglob("[!.]*"))
            if path.suffix in TYPES
        }
        digest = sha256()
        for name, content in self.files.items():
            digest.update(name.encode() + content)
        self.version = digest.hexdigest()[:12]

    def url(self, name: str) -> str:
        """Return the address of a file, such as css/base.css."""
        return url_for("asset", version=self.version, name=name)

    def with_imports(self, *modules: str) -> list[str]:
        """Return these modules and all that they import, which a browser can then fetch at once."""
        names = list(modules)
        for name in names:  # The list grows while it is read.
            for path in IMPORT.findall(self.files[name]):
                imported = posixpath.normpath(f"{name}/../{path.decode()}")
                if imported in self.files and imported not in names:
                    names.append(imported)
        return names

    def of_view(self, view: str, is_in_lab: bool) -> list[str]:
        """Return the style sheets and the modules that a view needs."""
        sheets = ["css/lab.css", f"css/{view}.css"] if is_in_lab else [f"css/{view}.css"]
        modules = self.with_imports(f"js/{view}/view.js")
        return [name for name in sheets if name in self.files] + modules


def install(app: Flask) -> None:
    """Add the route of the files to the app."""
    for suffix, mimetype in TYPES.items():
        mimetypes.add_type(mimetype, suffix)
    app.add_url_rule("/assets/<version>/<path:name>", view_func=asset)


def read_assets() -> Assets:
    """Read the files afresh, and keep them for the requests that follow a page."""
    assets = current_app.extensions["assets"] = Assets()
    return assets


def asset(version: str, name: str) -> Response:
    """Send a file. A version that is gone gets 404, so that no page mixes two versions."""
    assets = current_app.extensions.get("assets")
    if not assets or assets.version != version:  # Another process may have sent the page.
        assets = read_assets()
    if assets.version != version or name not in assets.files:
        raise NotFound
    mimetype = TYPES[posixpath.splitext(name)[1]]
    return Response(assets.files[name], mimetype=mimetype, headers={"Cache-Control": KEEP_FOR_GOOD})
