import errno
import io
import shutil
from pathlib import Path

import numpy as np
import pytest

from nn import RECIPES, train
from nn.lab import examples
from nn.lab.experiments import EXPERIMENTS
from nn.lab.teaching import teach
from nn.reading import read
from nn.store import registry
from tests.drawings import png
from tests.server import eventually
from tests.web.test_inspect import unpacked

FIXTURES = Path(__file__).parents[1] / "fixtures"


def start(lab, recipe="classic", **settings):
    order = {"recipe": recipe, "settings": {"epochs": 1} | settings}
    return lab.post("/lab/runs", json=order).json["id"]


def ended(lab, run):
    eventually(lambda: lab.get(f"/lab/runs/{run}").json["state"] != "running")
    return lab.get(f"/lab/runs/{run}").json


def test_a_run_is_the_same_training_as_anywhere_else(lab, starter):
    run = ended(lab, lab.post("/lab/runs", json={"recipe": "quick"}).json["id"])
    assert (run["state"], run["data"]) == ("done", "the MNIST starter sample")
    assert run["accuracy"] > 0.95 > run["accuracies"][0][3]
    lab.post("/lab/models", json={"run": run["id"], "name": "mine"})
    network = RECIPES["quick"].build()
    list(train(network, starter.images[:9000], starter.labels[:9000], RECIPES["quick"]))
    assert np.array_equal(registry.open_model("mine").vector, network.vector)


@pytest.mark.parametrize("recipe", ["classic", "quick"])
def test_pause_step_resume_and_stop(recipe, lab):
    run = start(lab, recipe, epochs=100, batch_size=4)
    path = f"/lab/runs/{run}"
    assert lab.post(f"{path}/step").status_code == 400
    lab.post(f"{path}/pause")
    first, second = (lab.post(f"{path}/step").json for _ in range(2))
    assert second["step"] == first["step"] + 1 == lab.get(path).json["step"]
    assert second["loss"] == pytest.approx(np.mean(second["losses"]), rel=1e-4)
    assert second["layers"][0]["shape"] == [10, 4]
    mean = np.mean([unpacked(single) for single in second["singles"]], axis=0)
    np.testing.assert_allclose(mean, unpacked(second["mean"]), atol=0.03 * second["mean"]["scale"])
    assert lab.post(f"/predict?model=run:{run}", data=png("1")).status_code == 200
    lab.post(f"{path}/resume")
    assert lab.post("/lab/models", json={"run": run, "name": "halfway"}).status_code == 200
    eventually(lambda: lab.get(path).json["step"] > second["step"])
    assert lab.post(f"{path}/stop").json["state"] == "stopped"


def test_a_diverged_run_is_a_clear_state(lab):
    run = ended(lab, start(lab, learning_rate=1e9))
    assert run["state"] == "diverged"
    assert "learning rate" in run["error"]
    assert lab.post("/lab/models", json={"run": run["id"], "name": "bad"}).status_code == 400


@pytest.mark.parametrize(
    ("settings", "status", "cause"),
    [
        ({"epochs": 101}, 413, "100 epochs"),
        ({"batch_size": 5000}, 413, "1,024 images"),
        ({"layers": [{"kind": "dense", "neurons": n} for n in (60000, 10)]}, 413, "parameters"),
        ({"learning_rate": -1}, 400, "learning_rate"),
        ({"colour": "red"}, 400, "colour"),
    ],
)
def test_limits_and_bad_settings_are_named(settings, status, cause, lab):
    response = lab.post("/lab/runs", json={"recipe": "classic", "settings": settings})
    assert response.status_code == status
    assert cause in response.json["error"]


def test_the_count_of_runs_is_limited(lab):
    for _ in range(6):
        lab.post(f"/lab/runs/{start(lab, epochs=100)}/pause")
    assert "At most 6 runs" in lab.post("/lab/runs", json={"recipe": "quick"}).json["error"]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_experiment_shows_what_its_text_promises(name, lab):
    runs = [ended(lab, run["id"]) for run in lab.post(f"/lab/experiments/{name}").json["runs"]]
    assert {run["state"] for run in runs} == {"done"}
    losses = [np.array(run["losses"])[:, 3] for run in runs]
    if name == "batch-size":
        noise = [np.diff(loss[len(loss) // 2 :]).std() for loss in losses]
        assert noise[0] > noise[1] > noise[2]
        assert runs[2]["accuracy"] < runs[1]["accuracy"]
    elif name == "gradient-noise":
        cosines = [mean for _, mean, _, _ in runs[0]["noise"]]
        assert cosines[0] < 0.3 < cosines[5] < cosines[-1]
    elif name == "initialisation":
        assert losses[1][: len(losses[1]) // 2].mean() == pytest.approx(2.3, abs=0.02)
        assert runs[0]["accuracy"] > 0.9
    else:
        assert runs[1]["accuracy"] > runs[0]["accuracy"] + 0.05


def test_mistakes_open_the_images_behind_a_cell(lab):
    found = lab.get("/lab/mistakes?model=classic").json
    confusion, worst = np.array(found["confusion"]), found["images"][0]
    assert found["matching"] == confusion.sum() - confusion.trace()
    assert worst["confidence"] == max(image["confidence"] for image in found["images"])
    cell = lab.get("/lab/mistakes?model=classic&label={label}&answer={answer}".format(**worst)).json
    assert cell["matching"] == confusion[worst["label"], worst["answer"]]
    again = lab.post("/inspect?model=classic", json={"pixels": worst["pixels"], "prepared": True})
    assert again.json["prediction"] == worst["answer"]


def upload(lab, data, name):
    return lab.post("/lab/models/upload", data={"file": (io.BytesIO(data), name)})


def test_upload_download_and_delete(lab, home):
    data = (FIXTURES / "model-format-1.npz").read_bytes()
    names = [
        upload(lab, data, name).json["name"] for name in ("a.npz", "A.npz", "cnn.npz", "../<b>.npz")
    ]
    assert names == ["a", "A-1", "cnn-1", "b"]
    with lab.get("/lab/models/a/file") as response:
        assert response.data == (home / "models/a.npz").read_bytes()
    assert "truncated" in upload(lab, data[:500], "half.npz").json["error"]
    assert [lab.delete(f"/lab/models/{n}").status_code for n in ("a", "a", "cnn")] == [
        200,
        404,
        400,
    ]


@pytest.mark.parametrize("name", ["", "../up", "a/b", "<img>", ".hidden", "cnn", "CNN", "x" * 61])
def test_a_name_is_never_a_path_markup_or_a_shipped_models(name, lab, home):
    run = ended(lab, start(lab, batch_size=1000))
    assert lab.post("/lab/models", json={"run": run["id"], "name": name}).status_code == 400
    assert not home.exists()


def test_a_full_disk_is_reported_and_loses_nothing(lab, home, monkeypatch):
    run = ended(lab, start(lab))["id"]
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


def test_nothing_is_stored_unless_the_visitor_asks(lab, home):
    pixels = lab.post("/inspect", data=png("7")).json["input"]
    lab.post("/predict", data=png("7"))
    assert not home.exists()
    kept = lab.post("/lab/examples", json={"pixels": pixels, "label": 1}).json["id"]
    assert lab.get("/lab/examples").json["examples"] == [{"id": kept, "label": 1, "pixels": pixels}]
    lab.delete(f"/lab/examples/{kept}")
    assert lab.post("/lab/teach").status_code == 400


@pytest.mark.parametrize("version", range(1, examples.FORMAT + 1))
def test_every_format_of_example_opens(version, home, starter):
    (home / "examples/4").mkdir(parents=True)
    shutil.copy(FIXTURES / f"example-format-{version}.png", home / "examples/4/1.png")
    (home / "examples/4/2.png").write_text("oops")
    (example,), unreadable = examples.kept()
    assert (example.label, unreadable) == (4, ["4/2.png"])
    assert np.array_equal(example.image, starter.images[starter.labels == 4][0])


@pytest.mark.parametrize("name", ["classic", "cnn"])
def test_teaching_learns_a_new_form_in_a_copy_and_keeps_the_rest(name, starter, starter_test):
    original = registry.open_model(name)
    before = original.vector.copy()
    ones = [read(png("W", pen=pen)).digits[0].scored.image for pen in (8, 12, 16)]
    taught = teach(original, np.array(ones), np.array([3, 3, 3]), starter)
    assert read(png("W", pen=10, scale=1.7), taught).text == "3"
    assert np.array_equal(original.vector, before)
    scores = [net.accuracy(starter_test.images, starter_test.labels) for net in (original, taught)]
    assert scores[1] > scores[0] - 0.006
    assert name == "classic" or read(png("★"), taught).status == "not_a_digit"
