"""The download, against a mirror on this machine."""

import hashlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from nn import DigitlabError
from nn.data import mnist
from tests.server import eventually, free_port


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The first mirror is down, and the second serves this folder."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    for name in mnist.SHA256:
        (folder / name).write_text(name)
    checksums = {name: hashlib.sha256(name.encode()).hexdigest() for name in mnist.SHA256}
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        ports = free_port(), server.server_port
        monkeypatch.setattr(mnist, "MIRRORS", [f"http://127.0.0.1:{port}/" for port in ports])
        monkeypatch.setattr(mnist, "SHA256", checksums)
        yield folder
        server.shutdown()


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
    with pytest.raises(DigitlabError, match="--data starter.*DIGITLAB_MNIST"):
        mnist.download()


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
