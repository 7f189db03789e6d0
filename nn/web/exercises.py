"""What the Code view needs from the server. Students' code is never run here."""

import gzip
import io
import re
import zipfile
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from flask import Blueprint, Response, request, send_file
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from werkzeug.exceptions import NotFound

from nn.data.mnist import STARTER
from nn.exercises import runtime
from nn.exercises.texts import IMPORTS, SOLUTION, load_exercises
from nn.model.network import Network
from nn.store import modelfile
from nn.store.files import ASSETS, PACKAGE
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web.language import language_code
from nn.web.resources import cached, cpu_slot

routes = Blueprint("code", __name__)

# The page hands the worker every file as a blob, so the worker needs no network, and gets none.
# Code that a student pastes in therefore cannot use the visitor's cookie.
WORKER_POLICY = (
    "default-src 'none'; script-src blob: 'wasm-unsafe-eval'; connect-src blob:; worker-src 'none'"
)
BROWSER_MODULES = (
    "text/messages",
    "exercises/browser",
    "exercises/bytecode",
    "exercises/checker",
    "exercises/figures",
    "exercises/forward_checks",
    "exercises/network",
    "exercises/program",
    "exercises/training_checks",
    "exercises/trial",
)
MAX_HIDDEN = 1024
POWER = re.compile(r"\^\((.*?)\)")  # as in e^(z)
MARKDOWN = MarkdownIt(options_update={"typographer": True}).enable("smartquotes")


@routes.app_template_global()
def code_exercises() -> dict[str, Any]:
    """Return what the view's template shows, in the request's language."""
    return {
        "exercises": load_exercises(language_code()),
        "imports": IMPORTS,
        "markdown": lambda text: Markup(MARKDOWN.renderInline(text)),
        "formula": lambda line: Markup(POWER.sub(r"<sup>\1</sup>", str(escape(line)))),
    }


@routes.get("/code/worker.js")
def worker() -> Response:
    """Send the worker's script, whose Content-Security-Policy binds all that it runs."""
    response = send_file(ASSETS / "static" / "js" / "code" / "worker.js", "text/javascript")
    response.headers["Content-Security-Policy"] = WORKER_POLICY
    return response


@routes.get("/code/runtime")
def list_runtime() -> dict[str, Any]:
    """List the runtime's files. The list is empty while the server lacks any of them."""
    return {"files": runtime.file_names()}


@routes.get("/code/runtime/<name>")
def runtime_file(name: str) -> Response:
    """Send one of the runtime's files, and nothing else that its folder may hold."""
    if name not in runtime.file_names():
        raise NotFound
    path = runtime.folder() / name
    if path.suffix in (".zip", ".whl") or not request.accept_encodings["gzip"]:
        return send_file(path, "application/octet-stream")
    stamp = path.stat().st_mtime_ns
    content = io.BytesIO(cached(gzipped, path, stamp))
    response = send_file(content, "application/octet-stream", etag=f"gzip-{stamp}")
    response.content_encoding, response.vary = "gzip", "Accept-Encoding"
    return response


def gzipped(path: Path, _stamp: int) -> bytes:
    """Return a file compressed. The stamp only tells the cache when the file has changed."""
    return gzip.compress(path.read_bytes(), 6, mtime=0)


@routes.post("/lab/code/runtime")
def download_runtime() -> dict[str, Any]:
    """Download the runtime, unless it is there. The reply waits until it is."""
    runtime.download()
    return list_runtime()


@routes.get("/code/files/checker.zip")
def checker() -> Response:
    """Send the checker's modules and the solution, as they are on this server."""
    paths = {f"nn/{module}.py": PACKAGE / f"{module}.py" for module in BROWSER_MODULES}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, path in (paths | {SOLUTION.name: SOLUTION}).items():
            # A bare ZipInfo has no date, so the same files always give the same ETag.
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    file.seek(0)
    return send_file(file, "application/zip", etag=sha256(file.getvalue()).hexdigest())


@routes.get("/code/files/starter.npz")
def starter() -> Response:
    """Send the starter sample of MNIST."""
    return send_file(STARTER)


@routes.post("/code/model")
@cpu_slot()
def make_model() -> Response:
    """Turn W1, b1, W2 and b2, sent one after another as float32, into a model file."""
    body = request.get_data()
    hidden, rest = divmod(len(body) - 4 * 10, 4 * (784 + 1 + 10))
    if rest or not 1 <= hidden <= MAX_HIDDEN:
        raise DigitlabError(
            say("A model needs one hidden layer of 1 to {most} neurons.", most=MAX_HIDDEN)
        )
    numbers = np.frombuffer(body, "<f4")
    W1, b1, W2, b2 = np.split(numbers, np.cumsum([hidden * 784, hidden, 10 * hidden]))
    network = Network.from_arrays([W1.reshape(hidden, 784), b1, W2.reshape(10, hidden), b2])
    with TemporaryDirectory() as folder:
        modelfile.save(network, path := Path(folder, "model.npz"))
        return Response(path.read_bytes(), mimetype="application/octet-stream")
