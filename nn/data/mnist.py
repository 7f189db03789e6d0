"""Find MNIST: a local copy, a download, or the starter sample that ships with digitlab."""

import os
from errno import EACCES
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from nn.store.files import home
from nn.text.errors import DigitlabError
from nn.text.messages import join_messages, say

STARTER = Path(__file__).with_name("starter.npz")
MIRRORS = (
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
)
SHA256 = {
    "train-images-idx3-ubyte.gz": (
        "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"
    ),
    "train-labels-idx1-ubyte.gz": (
        "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"
    ),
    "t10k-images-idx3-ubyte.gz": "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
    "t10k-labels-idx1-ubyte.gz": "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
}


def local_copy() -> Path | None:
    """Return the folder that holds MNIST, or None if it has not been downloaded yet."""
    if named := os.environ.get("DIGITLAB_MNIST"):
        return Path(named).expanduser()
    folder = home() / "mnist"
    return folder if all((folder / name).is_file() for name in SHA256) else None


class NotDownloaded(DigitlabError):
    """MNIST could not be downloaded. The page shows only `args[0]`, the cause, without advice."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} It was to be saved in {home() / 'mnist'}. Try again, or work offline "
            "with `--data starter`, or name a folder that holds MNIST with `--data FOLDER` or "
            "DIGITLAB_MNIST."
        )


def download(progress: Any = True) -> Path:
    """Download and verify MNIST's four files, and return their folder.

    `progress` is True for a bar in the terminal, False for none, or an object that acts like tqdm.
    """
    import pooch  # It is slow to import, and is needed only once.

    pooch.get_logger().setLevel("WARNING")
    folder = home() / "mnist"
    downloader = pooch.HTTPDownloader(progressbar=progress, timeout=15)
    for name, checksum in SHA256.items():
        failures = []
        for mirror in MIRRORS:
            try:
                pooch.retrieve(mirror + name, checksum, name, folder, downloader=downloader)
                break
            except (OSError, ValueError) as error:
                failures.append(describe_failure(error, urlsplit(mirror).netloc))
        else:
            causes = join_messages("; ", dict.fromkeys(failures))
            raise NotDownloaded(
                say("MNIST's {name} could not be downloaded: {causes}.", name=name, causes=causes)
            )
    return folder


def describe_failure(error: Exception, host: str) -> str:
    """Say why a download failed. The libraries' own messages may hold a password or a path."""
    from requests import exceptions

    match error:
        case exceptions.HTTPError(response=reply) if reply is not None:
            who = say("the proxy") if reply.status_code == 407 else host
            return say(
                "{who} answered {status} {reason}",
                who=who,
                status=reply.status_code,
                reason=reply.reason,
            )
        case exceptions.ProxyError():
            return say("the proxy cannot be reached, or refused the request (see HTTPS_PROXY)")
        case exceptions.SSLError():
            return say(
                "no trusted connection to {host} could be made (see REQUESTS_CA_BUNDLE)", host=host
            )
        case exceptions.ConnectionError() | exceptions.Timeout():
            return say("{host} did not answer", host=host)
        case exceptions.ChunkedEncodingError():
            return say("the connection to {host} broke off", host=host)
        case ValueError() if "hash of downloaded file" in str(error):
            return say("what {host} sent has the wrong checksum", host=host)
        case ValueError():  # The mirrors' addresses are valid, so the proxy's must be at fault.
            return say(
                "the proxy's address is malformed or of an unsupported kind (see HTTPS_PROXY)"
            )
        case exceptions.RequestException():
            return str(error)
    cause = getattr(error, "strerror", None) or os.strerror(EACCES)  # pooch's own error has none.
    return say("it cannot be saved in digitlab's folder ({cause})", cause=cause)
