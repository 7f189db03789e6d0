"""The download, against a mirror on this machine."""

import hashlib
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from nn import DigitlabError
from nn.data import mnist
from tests.server import eventually, free_port


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def answering(status, length=0):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.end_headers()

        do_CONNECT = do_GET

    return serving(Handler)


def failure():
    with pytest.raises(DigitlabError) as caught:
        mnist.download(progress=False)
    return str(caught.value)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The first mirror is down, and the second serves this folder."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    for name in mnist.SHA256:
        (folder / name).write_text(name)
    checksums = {name: hashlib.sha256(name.encode()).hexdigest() for name in mnist.SHA256}
    with serving(partial(SimpleHTTPRequestHandler, directory=folder)) as address:
        monkeypatch.setattr(mnist, "MIRRORS", [f"http://127.0.0.1:{free_port()}/", address])
        monkeypatch.setattr(mnist, "SHA256", checksums)
        yield folder


def test_it_downloads_once_from_the_mirror_that_works(mirror, capsys):
    assert mnist.local_copy() is None
    folder = mnist.download()
    assert "100%" in capsys.readouterr().err
    for file in mirror.iterdir():
        file.unlink()
    assert mnist.local_copy() == mnist.download() == folder


def test_a_wrong_checksum_leaves_no_copy(mirror):
    (mirror / "t10k-labels-idx1-ubyte.gz").write_text("tampered")
    with pytest.raises(DigitlabError, match="checksum"):
        mnist.download()
    assert mnist.local_copy() is None


def test_with_no_network_the_message_says_what_to_do(mirror, monkeypatch):
    monkeypatch.setattr(mnist, "MIRRORS", mnist.MIRRORS[:1])
    with pytest.raises(DigitlabError, match="did not answer.*--data starter.*DIGITLAB_MNIST"):
        mnist.download()


@pytest.mark.parametrize(
    ("status", "length", "cause"), [(403, 0, "answered 403 Forbidden"), (200, 99, "broke off")]
)
def test_each_mirrors_failure_is_named(status, length, cause, mirror, monkeypatch):
    with answering(status, length) as address:
        monkeypatch.setattr(mnist, "MIRRORS", [address, mnist.MIRRORS[0]])
        assert re.search(f"{cause}; .* did not answer", failure())


@pytest.mark.parametrize("proxy", ["http://ann:secret@127.0.0.1:{}", "http://ann:secret@:{}"])
def test_a_dead_or_malformed_proxy_is_blamed(proxy, mirror, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.format(free_port()))
    message = failure()
    assert "the proxy" in message
    assert "checksum" not in message and "secret" not in message


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password_is_blamed(scheme, monkeypatch):
    with answering(407) as address:
        monkeypatch.setattr(mnist, "MIRRORS", [address.replace("http", scheme)])
        monkeypatch.setenv(f"{scheme}_proxy", address)
        assert "the proxy" in failure()


def test_a_folder_that_cannot_be_written_is_blamed(mirror, home):
    home.write_text("a file in the folder's place")
    assert re.search(f"cannot be saved in digitlab's folder.*{re.escape(str(home))}", failure())


def test_a_failure_that_guests_may_see_names_no_path(home):
    for error in PermissionError(f"Cannot write to {home}"), OSError(28, "Disk full", str(home)):
        assert str(home) not in mnist.describe_failure(error, "mirror")


def test_loading_mnist_does_not_wait_for_scipy():
    program = "import sys, nn.cli, nn.data; nn.data.load('starter'); exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_lab_reports_a_failed_download_and_can_try_again(mirror, lab):
    def fetch():
        lab.post("/lab/data")
        eventually(lambda: not lab.get("/lab/data").json["fetching"])
        return lab.get("/lab/data").json

    file = (mirror / "t10k-labels-idx1-ubyte.gz").rename(mirror / "aside")
    failed = fetch()
    assert failed["best"] == "starter"
    assert "could not be downloaded" in failed["error"]
    file.rename(mirror / "t10k-labels-idx1-ubyte.gz")
    done = fetch()
    assert (done["best"], done["error"]) == ("mnist", None)
    assert done["fetched"] > 0
