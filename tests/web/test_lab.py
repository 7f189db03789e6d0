"""Training runs and saved models, over HTTP."""

import errno

import numpy as np
import pytest

from nn import RECIPES, Dense, Network, save, train
from nn.store import registry
from nn.store.files import WEIGHTS_FOLDER
from tests.drawings import png
from tests.server import eventually
from tests.web.lab_helpers import (
    MODEL,
    dense_layers,
    own_models,
    start_run,
    start_tiny_run,
    upload,
    wait_for_end,
)
from tests.web.lab_helpers import shared_workers as shared_workers
from tests.web.test_inspect import unpack_tiles


def test_a_run_is_the_same_training_as_anywhere_else(lab, starter):
    run = wait_for_end(lab, lab.post("/lab/runs", json={"recipe": "quick"}).json["id"])
    assert (run["state"], run["data"]) == ("done", "the MNIST starter sample")
    assert run["diagnosis"] is None
    assert run["accuracy"] > 0.95 > run["accuracies"][0][3]
    lab.post("/lab/models", json={"run": run["id"], "name": "mine"})
    network = RECIPES["quick"].build()
    list(train(network, starter.images[:9000], starter.labels[:9000], RECIPES["quick"]))
    assert np.array_equal(registry.open_model("mine").vector, network.vector)


@pytest.mark.parametrize("recipe", ["classic", "quick"])
def test_pause_step_resume_and_stop(recipe, lab):
    run = start_run(lab, recipe, epochs=100, batch_size=4)
    path = f"/lab/runs/{run}"
    assert lab.post(f"{path}/step").status_code == 400
    lab.post(f"{path}/pause")
    first, second = (lab.post(f"{path}/step").json for _ in range(2))
    assert second["step"] == first["step"] + 1 == lab.get(path).json["step"]
    assert second["loss"] == pytest.approx(np.mean(second["losses"]), rel=1e-4)
    assert second["layers"][0]["shape"] == [10, 4]
    mean = np.mean([unpack_tiles(single) for single in second["singles"]], axis=0)
    np.testing.assert_allclose(
        mean, unpack_tiles(second["mean"]), atol=0.03 * second["mean"]["scale"]
    )
    assert lab.post(f"/predict?model=run:{run}", data=png("1")).status_code == 200
    lab.post(f"{path}/resume")
    assert lab.post("/lab/models", json={"run": run, "name": "halfway"}).status_code == 200
    eventually(lambda: lab.get(path).json["step"] > second["step"])
    assert lab.post(f"{path}/stop").json["state"] == "stopped"


def conv_layer(filters):
    return {"kind": "conv", "filters": filters, "size": 3}


def test_a_diverged_run_is_a_clear_state(lab):
    run = wait_for_end(lab, start_run(lab, learning_rate=1e9))
    assert run["state"] == "diverged"
    assert "learning rate" in run["error"]
    assert lab.post("/lab/models", json={"run": run["id"], "name": "bad"}).status_code == 400


def test_a_long_run_that_diverges_early_still_has_a_chart(lab):
    run = wait_for_end(lab, start_run(lab, learning_rate=100, epochs=100))
    assert run["state"] == "diverged"
    assert run["losses"][-1][0] == run["step"] > 1
    assert len(run["losses"]) >= min(run["step"], 30)
    assert np.isfinite(run["losses"]).all()


@pytest.mark.parametrize(
    ("settings", "status", "cause"),
    [
        ({"epochs": 101}, 413, "100 epochs"),
        ({"batch_size": 5000}, 413, "1,024 images"),
        ({"layers": [{"kind": "dense", "neurons": n} for n in (60000, 10)]}, 413, "parameters"),
        (
            {"layers": [conv_layer(400), conv_layer(1), {"kind": "dense", "neurons": 10}]},
            413,
            "activations",
        ),
        (
            {"layers": [conv_layer(99), conv_layer(99), {"kind": "dense", "neurons": 10}]},
            413,
            "multiplicat",
        ),
        ({"learning_rate": -1}, 400, "learning_rate"),
        ({"layers": [{"kind": "dense", "neurons": 3}]}, 400, "10 to 12 outputs"),
        ({"colour": "red"}, 400, "colour"),
    ],
)
def test_limits_and_bad_settings_are_named(settings, status, cause, lab):
    response = lab.post("/lab/runs", json={"recipe": "classic", "settings": settings})
    assert response.status_code == status
    assert cause in response.json["error"]


def test_the_count_of_runs_is_limited(lab):
    for _ in range(6):
        lab.post(f"/lab/runs/{start_run(lab, epochs=100)}/pause")
    assert "At most 6 runs" in lab.post("/lab/runs", json={"recipe": "quick"}).json["error"]


def test_a_refused_race_leaves_the_last_one_alone(lab):
    last = [run["id"] for run in lab.post("/lab/experiments/initialisation").json["runs"]]
    for _ in range(4):
        lab.post(f"/lab/runs/{start_run(lab, epochs=100)}/pause")
    assert lab.post("/lab/experiments/batch-size").status_code == 413
    assert [run["id"] for run in lab.get("/lab/runs").json["runs"] if run["race"]] == last


def test_a_run_is_saved_only_until_it_learns_more(lab, monkeypatch):
    run = start_run(lab, batch_size=8)
    path, saving = f"/lab/runs/{run}", {"run": run, "name": "halfway"}
    lab.post(f"{path}/pause")
    lab.post(f"{path}/step")
    assert [lab.post("/lab/models", json=saving).status_code for _ in range(2)] == [200, 200]
    assert lab.get(path).json["saved_as"] == "halfway"
    lab.post(f"{path}/resume")
    assert wait_for_end(lab, run)["saved_as"] is None
    assert "already a model" in lab.post("/lab/models", json=saving).json["error"]

    monkeypatch.setattr("nn.lab.runs.MAX_KEPT", 1)
    assert lab.post("/lab/runs", json={"recipe": "classic"}).status_code == 413
    lab.post("/lab/models", json={"run": run, "name": "finished"})
    start_run(lab)
    assert lab.get(path).status_code == 404


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"learning_rate": 10}, "rate of 10 is likely too high"),
        ({"learning_rate": 1, "optimiser": "adamw"}, "rate of 1 is likely too high"),
        ({"learning_rate": 1e-6}, "too low"),
        ({"batch_size": 1024, "learning_rate": 0.01}, "only 9 updates"),
        ({"layers": dense_layers(1)}, "too narrow"),
        ({"layers": dense_layers(*[16] * 6)}, "vanishes"),
        ({"layers": dense_layers(32, 32, 32, activation="relu"), "initialisation": "small"}, "He"),
        ({"augmentation": {"shift": 14}}, "augmentation"),
    ],
)
def test_a_run_that_did_not_learn_says_so_and_why(settings, cause, lab):
    run = wait_for_end(lab, start_run(lab, **settings))
    assert run["diagnosis"].startswith(f"It did not learn: it gets {run['accuracy']:.1%}")
    assert cause in run["diagnosis"]


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "classic"),
        ({"layers": dense_layers(256, activation="tanh")}, "classic, tanh"),
        ({"optimiser": "adamw", "learning_rate": 0.001}, "classic, AdamW, rate 0.001"),
        ({"layers": dense_layers(64, activation="relu")}, "classic, dense 64 → ReLU → dense 10"),
        ({"shuffle": False, "seed": 3}, "classic, not shuffled, seed 3"),
        ({"augmentation": {"rotate": 15}, "epochs": 1}, "classic, 1 epoch, shift 0"),
    ],
)
def test_a_run_is_named_by_what_differs(settings, name, lab):
    run = lab.post("/lab/runs", json={"recipe": "classic", "settings": settings}).json
    assert run["label"] == name
    assert {"batch 32", "rotate 15"} < set(run["summary"])


def test_mistakes_open_the_images_behind_a_cell(lab):
    found = lab.get("/lab/mistakes?model=classic").json
    confusion, worst = np.array(found["confusion"]), found["images"][0]
    assert found["matching"] == confusion.sum() - confusion.trace()
    assert worst["confidence"] == max(image["confidence"] for image in found["images"])
    cell = lab.get("/lab/mistakes?model=classic&label={label}&answer={answer}".format(**worst)).json
    assert cell["matching"] == confusion[worst["label"], worst["answer"]]
    again = lab.post("/inspect?model=classic", json={"pixels": worst["pixels"], "prepared": True})
    assert again.json["prediction"] == worst["answer"]


def test_a_model_of_other_classes_is_described_and_never_tested_on_digits(lab, shapes_model):
    described = lab.get("/lab/models").json["models"][-1]
    assert (described["classes"], described["size"]) == (["circle", "square", "star"], [20, 32])
    assert "test images of its own" in lab.get("/lab/mistakes?model=shapes").json["error"]
    assert "own classes (circle, square, star)" in lab.post("/lab/teach?model=shapes").json["error"]


def test_upload_download_and_delete(lab, home):
    names = [
        upload(lab, MODEL, name).json["name"]
        for name in ("a.npz", "A.npz", "cnn.npz", "../<b>.npz")
    ]
    assert names == ["a", "A-1", "cnn-1", "b"]
    with lab.get("/lab/models/a/file") as response:
        assert response.data == (home / "models/a.npz").read_bytes()
    assert "truncated" in upload(lab, MODEL[:500], "half.npz").json["error"]
    assert [lab.delete(f"/lab/models/{n}").status_code for n in ("a", "a", "cnn")] == [
        200,
        404,
        400,
    ]


def test_a_name_is_never_a_path_markup_or_a_shipped_models(lab, home):
    run = wait_for_end(lab, start_tiny_run(lab))
    for name in ["", "../up", "a/b", "<img>", ".hidden", "cnn", "CNN", "x" * 61]:
        assert lab.post("/lab/models", json={"run": run["id"], "name": name}).status_code == 400
    assert {path.name for path in home.iterdir()} == {"key", "runs.sqlite"}


def model_file(network, folder):
    save(network, folder / "model.npz")
    return (folder / "model.npz").read_bytes()


def test_an_upload_that_is_too_costly_or_reads_lines_is_refused_and_not_kept(lab, tmp_path):
    wide, long_history = (
        Network([Dense(8000), Dense(10)], initialisation=None),
        Network([Dense(10)]),
    )
    long_history.history.extend([{"loss": 1}] * 100_000)
    for network in (wide, long_history):
        assert upload(lab, model_file(network, tmp_path), "costly.npz").status_code == 413
    reply = upload(lab, (WEIGHTS_FOLDER / "lines.npz").read_bytes(), "lines.npz")
    assert (reply.status_code, "no one answer" in reply.json["error"]) == (400, True)
    assert own_models(lab) == []


def test_the_list_of_models_thins_out_a_long_history(lab):
    network = Network([Dense(10)])
    network.history.extend({"epoch": epoch, "loss": 1} for epoch in range(1, 5001))
    registry.save_new(network, "patient")
    history = lab.get("/lab/models").json["models"][-1]["history"]
    assert (len(history), history[-1]["epoch"]) == (200, 5000)


def test_a_full_disk_is_reported_and_loses_nothing(lab, home, monkeypatch):
    run = wait_for_end(lab, start_tiny_run(lab))["id"]
    lab.post("/lab/models", json={"run": run, "name": "first"})

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        response = lab.post("/lab/models", json={"run": run, "name": "second"})
    assert (response.status_code, "No space left" in response.json["error"]) == (507, True)
    assert [path.name for path in (home / "models").iterdir()] == ["first.npz"]
    assert lab.post("/lab/models", json={"run": run, "name": "second"}).status_code == 200


def test_one_bad_file_in_the_users_folder_stops_nothing(lab, home):
    (home / "models").mkdir(parents=True)
    (home / "models/broken.npz").write_text("oops")
    assert [model["name"] for model in lab.get("/models").json["models"]] == ["cnn", "classic"]
    assert "not a digitlab model" in lab.get("/lab/models").json["models"][2]["error"]


def test_the_form_takes_its_choices_from_the_engine(lab):
    choices = lab.get("/lab/recipes").json
    assert {"value": "adamw", "name": "AdamW"} in choices["optimisers"]
    assert [each["value"] for each in choices["schedules"]] == ["constant", "linear", "cosine"]
    layers = {layer["kind"]: layer for layer in choices["layers"]}
    facts = ("name", "type", "default", "min", "max")
    assert [tuple(map(field.get, facts)) for field in layers["conv"]["fields"]] == [
        ("filters", "integer", 16, 1, 65536),
        ("size", "integer", 3, 1, 32),
        ("padding", "integer", 0, 0, 32),
        ("bias", "boolean", True, None, None),
        ("stride", "integer", 1, 1, 32),
    ]
    assert tuple(map(layers["dropout"]["fields"][0].get, facts)) == ("rate", "number", 0.2, 0, 0.95)
    ours = ("dense", "conv", "maxpool", "batchnorm", "dropout", "sigmoid", "relu", "tanh")
    assert [kind for kind in ours if layers[kind]["needs_maps"]] == ["conv", "maxpool"]
    assert [kind for kind in ours if layers[kind]["is_activation"]] == ["sigmoid", "relu", "tanh"]
