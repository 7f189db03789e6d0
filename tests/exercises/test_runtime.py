"""Fetching and serving the runtime. A loopback server stands in for Pyodide's distribution."""

import gzip
import hashlib
import json
import subprocess
import tarfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from nn.exercises import runtime
from nn.text.errors import DigitlabError

WHEEL = f"numpy-2.0-cp314-cp314-{runtime.PLATFORM}.whl"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """Serve a folder of small files, with the runtime's names, in place of the distribution."""
    lock = {"packages": {"numpy": {"file_name": WHEEL, "sha256": sha256(WHEEL)}}}
    contents = {name: name for name in runtime.SHA256} | {"pyodide-lock.json": json.dumps(lock)}
    folder = tmp_path / "mirror"
    folder.mkdir()
    for name, text in (contents | {WHEEL: WHEEL}).items():
        (folder / name).write_text(text)
    monkeypatch.setattr(runtime, "SHA256", {name: sha256(text) for name, text in contents.items()})
    monkeypatch.setattr(runtime, "PIP_NUMPY_SHA256", sha256(WHEEL))
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setattr(runtime, "DISTRIBUTION", f"http://127.0.0.1:{server.server_port}/")
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder
        server.shutdown()


def test_the_server_fetches_the_runtime_once_and_then_serves_it_to_anyone(mirror, lab, client):
    assert client.get("/code/runtime").json == {"files": []}
    assert client.post("/lab/code/runtime").status_code == 403
    files = lab.post("/lab/code/runtime").json["files"]
    assert files == [*runtime.SHA256, WHEEL]
    for path in mirror.iterdir():
        path.unlink()
    assert lab.post("/lab/code/runtime").json == client.get("/code/runtime").json
    with client.get(f"/code/runtime/{WHEEL}") as response:
        assert response.text == WHEEL
    headers = {"Accept-Encoding": "gzip"}
    with client.get("/code/runtime/pyodide.mjs", headers=headers) as response:
        assert gzip.decompress(response.data) == b"pyodide.mjs"
    for path in ("runtime/pyodide.mjs", "files/checker.zip"):  # A second visit fetches nothing.
        with client.get(f"/code/{path}", headers=headers) as response:
            known = headers | {"If-None-Match": response.headers["ETag"]}
        assert client.get(f"/code/{path}", headers=known).status_code == 304


@pytest.mark.parametrize("name", ["pyodide.asm.wasm", WHEEL])
def test_a_wrong_checksum_leaves_no_runtime(mirror, lab, name):
    (mirror / name).write_text("tampered")
    assert "wrong checksum" in lab.post("/lab/code/runtime").json["error"]
    assert runtime.file_names() == []
    assert not (runtime.folder() / name).exists()


def test_a_named_folder_is_served_but_not_its_other_files(mirror, client, monkeypatch):
    monkeypatch.setenv("DIGITLAB_PYODIDE", str(mirror))
    (mirror / "notes.txt").write_text("private")
    assert WHEEL in client.get("/code/runtime").json["files"]
    assert client.get("/code/runtime/notes.txt").status_code == 404


def test_packages_from_npm_and_pip_are_verified(mirror, monkeypatch):
    def run(command, cwd, **options):
        with tarfile.open(Path(cwd, "pyodide.tgz"), "w:gz") as package:
            package.add(mirror, "package")
        Path(cwd, WHEEL).write_bytes((mirror / WHEEL).read_bytes())
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", run)
    (mirror / WHEEL).write_text("tampered")
    with pytest.raises(DigitlabError, match="wrong checksum"):
        runtime.install_packages("npm")
    assert runtime.file_names() == []
    (mirror / WHEEL).write_text(WHEEL)
    runtime.install_packages("npm")
    assert WHEEL in runtime.file_names()


def test_only_the_worker_may_run_webassembly_and_it_has_no_network(client):
    with client.get("/code/worker.js") as response:
        (policy,) = response.headers.getlist("Content-Security-Policy")
    sources = {source for directive in policy.split(";") for source in directive.split()[1:]}
    assert sources == {"'none'", "blob:", "'wasm-unsafe-eval'"}
    assert "unsafe" not in client.get("/").headers["Content-Security-Policy"]
