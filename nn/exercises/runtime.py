"""Find or fetch Pyodide and its numpy, the Python runtime that the server hands to browsers.

`python -m nn.exercises.runtime` fills the runtime's folder: through npm and pip where Node is
installed, and otherwise from Pyodide's own distribution.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from filelock import FileLock

from nn.data.mnist import describe_failure
from nn.store.files import atomic_write, home
from nn.text.errors import DigitlabError
from nn.text.messages import say

VERSION = "314.0.8"
DISTRIBUTION = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"
SHA256 = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
    "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
}
# The npm package has no numpy, so pip fetches this wheel. The distribution has its own.
PLATFORM = "pyemscripten_2026_0_wasm32"
PIP_NUMPY = "numpy==2.6.0"
PIP_NUMPY_SHA256 = "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"


def folder() -> Path:
    """Return the folder that holds the runtime, or will."""
    return Path(os.environ.get("DIGITLAB_PYODIDE") or home() / "pyodide").expanduser().absolute()


def file_names() -> list[str]:
    """Return the names of the runtime's files, with numpy last, or [] if any is missing."""
    wheels = sorted(path.name for path in folder().glob(f"numpy-*-{PLATFORM}.whl"))
    is_complete = wheels and all((folder() / name).is_file() for name in SHA256)
    return [*SHA256, wheels[-1]] if is_complete else []


def download() -> None:
    """Download the runtime from Pyodide's own distribution, and verify each file."""
    import pooch  # It is slow to import, and needed only once.

    pooch.get_logger().setLevel("WARNING")

    def fetch(name: str, checksum: str) -> None:
        downloader = pooch.HTTPDownloader(timeout=15)
        try:
            pooch.retrieve(DISTRIBUTION + name, checksum, name, folder(), downloader=downloader)
        except (OSError, ValueError) as error:
            cause = describe_failure(error, urlsplit(DISTRIBUTION).netloc)
            raise DigitlabError(
                say("Python's {name} could not be downloaded: {cause}.", name=name, cause=cause)
            ) from error

    with _lock():
        if file_names():
            return
        for name, checksum in SHA256.items():
            fetch(name, checksum)
        numpy = json.loads((folder() / "pyodide-lock.json").read_bytes())["packages"]["numpy"]
        fetch(numpy["file_name"], numpy["sha256"])


def install_packages(npm: str) -> None:
    """Fetch the runtime as the packages `pyodide` from npm and `numpy` from pip, and verify it."""
    with _lock(), TemporaryDirectory() as temporary:
        if file_names():
            return
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        for_pyodide = ["--only-binary", ":all:", "--platform", PLATFORM, "--python-version", "3.14"]
        for command in [npm, "pack", f"pyodide@{VERSION}"], [*pip, *for_pyodide, PIP_NUMPY]:
            done = subprocess.run(command, cwd=temporary, capture_output=True, text=True)
            if done.returncode:
                raise DigitlabError(f"{command[-1]} could not be fetched.\n{done.stderr.strip()}")
        with tarfile.open(next(Path(temporary).glob("*.tgz"))) as package:
            for name, checksum in SHA256.items():
                member = package.extractfile(f"package/{name}")
                _store(name, member.read() if member else b"", checksum)
        wheel = next(Path(temporary).glob("*.whl"))
        _store(wheel.name, wheel.read_bytes(), PIP_NUMPY_SHA256)


def _store(name: str, content: bytes, checksum: str) -> None:
    if hashlib.sha256(content).hexdigest() != checksum:
        raise DigitlabError(f"{name} has the wrong checksum.")
    with atomic_write(folder() / name) as file:
        file.write(content)


def _lock() -> FileLock:
    """Return a lock on the folder, so that a second fetch waits for the first and then ends."""
    folder().mkdir(parents=True, exist_ok=True)
    return FileLock(folder() / ".lock")


if __name__ == "__main__" and not file_names():
    try:
        if npm := shutil.which("npm"):
            install_packages(npm)
        else:
            download()
    except (DigitlabError, OSError) as error:
        sys.exit(f"The Code view's Python was not fetched: {error}")
    print(f"The Code view's Python is now in {folder()}")
