"""BLAS's threads. Each test has a fresh process, since the limit is for a whole process."""

import os
import subprocess
import sys
import weakref

import numpy as np
import pytest

from nn import RECIPES
from nn.speed import threads
from nn.speed.data_parallel import data_parallel
from tests.server import ROOT

PRELUDE = """
import threading, numpy as np, nn
from threadpoolctl import threadpool_info

def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

def training():
    recipe = nn.Recipe([nn.Dense(10)])
    return nn.train(recipe.build(), np.zeros((100, 28, 28)), np.arange(100) % 10, recipe)

before = blas_threads()
"""
SCRIPTS = {
    "a server holds BLAS to one thread": """
from nn.web import create_app
create_app()
assert 1 in blas_threads() or not before
""",
    "interleaved runs give BLAS its threads back": """
first, second = training(), training()
next(first), next(second), list(first)
assert 1 in blas_threads() or not before
list(second)
assert blas_threads() == before
""",
    "runs on overlapping threads give BLAS its threads back": """
first = training()
next(first)
second = training()
for work in (lambda: next(second), None, lambda: list(second)):
    if work:
        thread = threading.Thread(target=work)
        thread.start(), thread.join()
    else:
        list(first)
assert blas_threads() == before
""",
}


@pytest.mark.parametrize("claim", SCRIPTS)
def test_blas_threads(claim):
    two_threads = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    script = PRELUDE + SCRIPTS[claim]
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=two_threads, check=True)


def test_threads_keep_within_a_containers_quota(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # loky treats this as it does a quota.
    assert threads.default_threads() == 1


def test_one_thread_holds_one_shards_arrays_at_a_time(rng):
    passes = []

    def loss_and_gradient(*_):
        assert all(earlier() is None for earlier in passes)
        passes.append(weakref.ref(forward := np.zeros(1)))
        return 0.0, np.zeros(1), forward

    with data_parallel(loss_and_gradient, threads=1) as sharded:
        *_, kept = sharded(RECIPES["cnn"].build(), None, np.zeros(96), np.zeros(96), rng)
    assert len(passes) == 3
    assert kept is passes[-1]()
