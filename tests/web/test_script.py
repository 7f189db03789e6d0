"""Copy as Python."""

import ast
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nn
from nn.lab.script import write_script
from nn.lab.trainer import RunRequest
from nn.store import registry
from tests.server import ROOT
from tests.web.lab_helpers import shared_workers as shared_workers
from tests.web.lab_helpers import (
    wait_for_end,
)

# These layers are enough work for a batch to be shared among threads.
OWN_LAYERS = [
    {"kind": "conv", "filters": 12, "size": [3, 5], "padding": 1, "stride": 2},
    {"kind": "batchnorm"},
    {"kind": "tanh"},
    {"kind": "dropout", "rate": 0.3},
    {"kind": "dense", "neurons": 12},
]
CHANGES = {"layers": OWN_LAYERS, "seed": 7, "learning_rate": 1 / 300, "batch_size": 512}


def recipe_in(script):
    """Run the script only as far as its recipe, and return that."""
    names = {}
    exec(ast.unparse(ast.parse(script).body[:3]), names)
    return names["recipe"]


@pytest.mark.parametrize(("recipe", "settings"), [("classic", {}), ("quick", CHANGES)])
def test_the_script_trains_the_same_weights_as_the_lab(recipe, settings, lab, tmp_path):
    form = {"recipe": recipe, "data": "starter", "settings": settings | {"epochs": 1}}
    run = wait_for_end(lab, lab.post("/lab/runs", json=form).json["id"])
    lab.post("/lab/models", json={"run": run["id"], "name": "mine"})
    (tmp_path / "train.py").write_text(lab.post("/lab/script", json=form).json["script"], "utf-8")

    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "train.py"], cwd=tmp_path, env=variables, check=True)

    [file] = tmp_path.glob("*.npz")
    scripts, labs = nn.load(file), registry.open_model("mine")
    np.testing.assert_equal(scripts.params, labs.params)
    assert scripts.classes == labs.classes
    assert scripts.history[-1]["validation_accuracy"] == run["accuracy"]


@pytest.mark.parametrize("name", nn.RECIPES)
def test_a_script_is_short_and_its_comments_alone_are_translated(name, lab):
    english, spanish = (
        lab.post(f"/lab/script?lang={code}", json={"recipe": name}).json["script"]
        for code in ("en", "es")
    )
    assert recipe_in(english) == nn.RECIPES[name]
    assert english.count("\n") < 40
    assert max(map(len, (english + spanish).splitlines())) <= 100
    assert english != spanish
    assert ast.dump(ast.parse(english)) == ast.dump(ast.parse(spanish))


@given(st.text() | st.text("\"'\\\n\r\0{}#)é"))
def test_a_name_stays_text(name):
    recipe = nn.RECIPES["classic"].replace(name=name)
    script = write_script(RunRequest(recipe, "starter"), f"classic, {name}", 1000)
    assert recipe_in(script) == recipe
    assert len(ast.parse(script).body) == 8


def test_what_the_lab_would_refuse_gets_no_script(lab, client):
    reply = lab.post("/lab/script", json={"recipe": "classic", "settings": {"optimiser": 'x")#'}})
    assert (reply.status_code, "There is no optimiser" in reply.json["error"]) == (400, True)
    assert client.post("/lab/script", json={"recipe": "classic"}).status_code == 403


OWN_FILE = """
import numpy as np
import nn

class Leaky(nn.Layer, frozen=True):
    slope: float = 0.1
    bias: float = 0

    def forward(self, params, x, rng):
        factors = np.where(x > 0, np.float32(1), np.float32(self.slope))
        return factors * x + self.bias, factors

    def backward(self, params, factors, dy):
        return factors * dy

class Halved(nn.Optimiser):
    def step(self, gradient, rate):
        self.weights -= rate / 2 * gradient
"""
# This runs in a process of its own, since a class that is once defined stays in the engine's lists.
WITH_OWN_FILE = """
import numpy as np
import nn
from nn.speed.workers import import_user_file
from nn.web import create_app
from tests.server import with_key
from tests.web.lab_helpers import wait_for_end

import_user_file("mine.py")
lab = with_key(create_app("127.0.0.1"))
choices = lab.get("/lab/recipes").json
assert choices["optimisers"][-1] == {"value": "halved", "name": "Halved"}
assert [field["default"] for field in choices["layers"][-1]["fields"]] == [0.1, 0]

leaky = {"kind": "leaky", "slope": 0.2, "bias": 0.5}
layers = [{"kind": "dense", "neurons": 16}, leaky, {"kind": "dense", "neurons": 10}]
settings = {"layers": layers, "optimiser": "halved", "epochs": 1, "augmentation": {}}
form = {"recipe": "classic", "settings": settings}
run = wait_for_end(lab, lab.post("/lab/runs", json=form).json["id"])
assert run["state"] == "done", run["error"]
lab.post("/lab/models", json={"run": run["id"], "name": "own"})
print(script := lab.post("/lab/script", json=form).json["script"])
exec(script, names := {})
assert np.array_equal(names["network"].vector, nn.load("own").vector)
"""


def test_a_users_own_layers_and_optimisers_are_listed_trained_and_imported(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_FILE)
    variables = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", WITH_OWN_FILE]
    script = subprocess.check_output(command, cwd=tmp_path, env=variables, encoding="utf-8")
    for code in ("\nimport mine ", "mine.Leaky(slope=0.2, bias=0.5)", "optimiser=mine.Halved"):
        assert code in script
