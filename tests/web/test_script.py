import ast
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nn
from nn.lab.record import Order
from nn.lab.script import script_of
from nn.store import registry
from tests.server import ROOT
from tests.web.test_lab import ended

# Work enough for a batch to be shared among threads, whose number then decides the weights.
OWN_LAYERS = [
    {"kind": "conv", "filters": 12, "size": [3, 5], "padding": 1, "stride": 2},
    {"kind": "batchnorm"},
    {"kind": "tanh"},
    {"kind": "dropout", "rate": 0.3},
    {"kind": "dense", "neurons": 12},
]
CHANGES = {"layers": OWN_LAYERS, "seed": 7, "learning_rate": 1 / 300, "batch_size": 512}


def recipe_in(script):
    """Runs the script only as far as its recipe."""
    names = {}
    exec(ast.unparse(ast.parse(script).body[:3]), names)
    return names["recipe"]


@pytest.mark.parametrize(("recipe", "settings"), [("classic", {}), ("quick", CHANGES)])
def test_the_script_trains_the_same_weights_as_the_lab(recipe, settings, lab, tmp_path):
    form = {"recipe": recipe, "data": "starter", "settings": settings | {"epochs": 1}}
    run = ended(lab, lab.post("/lab/runs", json=form).json["id"])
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
    script = script_of(Order(recipe, "starter"), f"classic, {name}", 1000)
    assert recipe_in(script) == recipe
    assert len(ast.parse(script).body) == 8


def test_what_the_lab_would_refuse_gets_no_script(lab, client):
    reply = lab.post("/lab/script", json={"recipe": "classic", "settings": {"optimiser": 'x")#'}})
    assert (reply.status_code, "There is no optimiser" in reply.json["error"]) == (400, True)
    assert client.post("/lab/script", json={"recipe": "classic"}).status_code == 403
