"""Worker processes, and the user's own files that they import."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from nn import DigitlabError
from nn.speed.workers import ONE_THREAD, JobCancelled, WorkerPool, import_user_file
from tests.server import ROOT

OWN_CODE = """
import nn

class Doubling(nn.Layer, frozen=True):
    def forward(self, params, x, rng):
        return 2 * x, None

class Signs(nn.Optimiser):
    pass
"""
# This script has no `if __name__ == "__main__"`, and spoils the user's file once it is imported.
SCRIPT = """
from pathlib import Path
import nn
from nn.speed.workers import WorkerPool, import_user_file

def known(layer):
    return nn.Recipe([layer, {"kind": "doubling"}], optimiser="signs").optimiser

for _ in range(2):
    import_user_file("my-layers.py")
Path("my-layers.py").write_text("half an edit")
print(WorkerPool().call(known, nn.Recipe([{"kind": "doubling"}]).layers[0]))
"""


def test_a_worker_has_one_thread_passes_errors_on_and_ends_when_its_job_is_unwanted():
    pool = WorkerPool()
    assert {pool.call(os.getenv, name) for name in ONE_THREAD} == {"1"}
    with pytest.raises(ValueError, match="seven"):
        pool.call(int, "seven")
    first = pool.call(os.getpid)
    with pytest.raises(JobCancelled):
        pool.call(time.sleep, 3600, is_wanted=iter([True, True, False]).__next__)
    assert not psutil.pid_exists(first)
    assert pool.call(os.getpid) not in (first, os.getpid())
    pool.stop()


def test_workers_know_a_users_layers_and_optimisers_and_run_no_other_file(tmp_path):
    (tmp_path / "my-layers.py").write_text(OWN_CODE)
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "random.py").write_text("print('A file that nobody asked for was run.')")
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-P", "script.py"],
        cwd=tmp_path,
        env=variables,
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("signs\n", "")


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("absent.py", None, "absent.py cannot be read"),
        ("random.py", "", "already has a module named random"),
        ("slip.py", "\nnumpy.zeros(3)", "slip.py, line 2: NameError"),
        ("slip.py", "\n\ndef f(:", "SyntaxError.*line 3"),
    ],
)
def test_a_file_that_cannot_be_imported_is_explained(name, source, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    if source is not None:
        (tmp_path / name).write_text(source)
    with pytest.raises(DigitlabError, match=cause):
        import_user_file(tmp_path / name)
