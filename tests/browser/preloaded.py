"""A server for each test, forked from a process that has already done the slow imports.

A server that starts from nothing takes a second, and one that is forked a tenth of that.
"""

import multiprocessing
import os
from contextlib import contextmanager

from flask import Flask
from jinja2 import FileSystemBytecodeCache

from nn import languages
from nn.cli import main
from nn.lesson.text import chapters
from nn.store.files import home
from tests.server import free_port, wait_until_up

CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
PROCESSES = multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")
multiprocessing.set_forkserver_preload(
    ["nn.web.server", "nn.web.lab", "nn.web.explore", "scipy.sparse", __name__]
)
for code in languages.CODES:
    languages.get_language(code)
    chapters(code)  # This compiles the patterns of Markdown and of the syntax colouring.


def serve(port, options, environment):
    os.environ.clear()
    os.environ.update(environment)
    # The first server compiles the templates for all, in the folder of this run of pytest.
    Flask.jinja_options = {"bytecode_cache": FileSystemBytecodeCache(home().parents[1])}
    main(["serve", "--port", str(port), "--no-browser", *options])


@contextmanager
def forked_server(*options, port=None):
    """Run `digitlab serve` with this test's environment, and give its address."""
    port = port or free_port()
    process = PROCESSES.Process(target=serve, args=(port, options, dict(os.environ)))
    process.start()
    try:
        yield wait_until_up(port, process.is_alive)
    finally:
        process.terminate()
        process.join()
