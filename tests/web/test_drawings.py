"""Drawing one's own classes and pooling them as a class, over HTTP."""

import io
import re
import zipfile
from base64 import b64encode
from functools import cache

import numpy as np
import pytest

import nn
from nn.data import load
from nn.lab import pool
from nn.store import registry
from tests.drawings import png, write
from tests.server import with_key
from tests.web.lab_helpers import ONE_LAYER, browser, wait_for_end
from tests.web.lab_helpers import shared_workers as shared_workers
from tests.web.test_class import join

OWN, POOL = "/lab/sets/own", "/lab/sets/pool"
SHAPES = "071"  # These digits stand in for the drawings of the first three classes.
TINY = {"recipe": "classic", "settings": {"layers": ONE_LAYER, "epochs": 8, "batch_size": 4}}


@cache
def drawing(shape, variant):
    slant = np.array([[1, 0], [0.03 * variant - 0.3, 1]])
    return png([stroke @ slant for stroke in write(shape)], scale=0.5)


def name_classes(client, names, path=OWN):
    return client.post(f"{path}/classes", json={"classes": [{"name": name} for name in names]})


def add(client, label, shape="0", variant=0, path=OWN):
    body = {"label": label, "image": b64encode(drawing(shape, variant)).decode()}
    return client.post(f"{path}/drawings", json=body)


def draw_each(client, names, variants, path=OWN):
    for variant in variants:
        for name, shape in zip(names, SHAPES, strict=False):
            assert add(client, name, shape, variant, path).status_code == 200


def counts(client, path=OWN):
    return {each["name"]: each["count"] for each in client.get(path).json["classes"]}


def listed(client, path=OWN, **query):
    return client.get(f"{path}/drawings", query_string=query).json["drawings"]


def send_zip(client, content, name="set.zip"):
    return client.post(f"{OWN}/drawings.zip", data={"file": (io.BytesIO(content), name)})


def zip_of(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def train(client, data):
    return wait_for_end(client, client.post("/lab/runs", json=TINY | {"data": data}).json["id"])


def run_script(client, folder, monkeypatch):
    """Export the visitor's set, run Copy as Python beside it, and return the model."""
    monkeypatch.chdir(folder)
    (folder / "my-drawings.zip").write_bytes(client.get(f"{OWN}/drawings.zip").data)
    exec(client.post("/lab/script", json=TINY | {"data": "own"}).json["script"], {})
    [file] = folder.glob("*.npz")
    return nn.load(file)


def test_a_set_trains_a_model_that_explore_and_the_script_agree_with(lab, tmp_path, monkeypatch):
    names = ["moon", 'a/"b"', "10"]
    name_classes(lab, names)
    assert "too few drawings" in lab.post("/lab/runs", json=TINY | {"data": "own"}).json["error"]
    draw_each(lab, names, range(6))
    run = train(lab, "own")
    assert (run["state"], run["diagnosis"], run["data"]) == ("done", None, "your own drawings")
    lab.post("/lab/models", json={"run": run["id"], "name": "mine"})
    assert lab.post("/predict?model=mine", data=drawing("0", 9)).json["text"] == "moon"

    mistakes = lab.get("/lab/mistakes?model=mine").json
    assert (mistakes["accuracy"], mistakes["data"]) == (run["accuracy"], "your own drawings")
    assert len(lab.get("/lab/explore/map?model=mine&layer=1").json["places"]) == 6
    comparable = lab.get("/lab/explore/model?model=mine").json["comparable"]
    assert comparable == ["mine", f"run:{run['id']}"]

    scripts, labs = run_script(lab, tmp_path, monkeypatch), registry.open_model("mine")
    assert scripts.classes == labs.classes == ("10", 'a/"b"', "moon")
    np.testing.assert_equal(scripts.params, labs.params)

    # A model from outside the lab finds the same test, unless it was trained on it.
    registry.save_new(scripts, "outside")
    assert lab.get("/lab/mistakes?model=outside").json["images"] == mistakes["images"]
    test = load("my-drawings.zip", part="test")
    registry.save_new(nn.fit("classic", test, epochs=1, progress=False), "cheat")
    assert "needs test images" in lab.get("/lab/mistakes?model=cheat").json["error"]


def test_a_few_digits_stay_a_few_classes_in_the_lab_and_in_the_script(lab, tmp_path, monkeypatch):
    name_classes(lab, "07")
    draw_each(lab, "07", range(3))
    model = f"run:{train(lab, 'own')['id']}"
    assert lab.get(f"/lab/explore/model?model={model}").json["classes"] == ["0", "7"]
    assert run_script(lab, tmp_path, monkeypatch).classes == ("0", "7")


def test_drawings_are_relabelled_removed_and_restored_and_outlive_a_restart(lab, serve, home):
    name_classes(lab, ["star", "moon", "sun"])
    draw_each(lab, ["star", "moon", "sun"], range(2))
    assert add(lab, "star").status_code == 200  # The same ink is kept once.
    first, second = (f"{OWN}/drawings/{e['id']}" for e in listed(lab) if e["label"] == "star")
    lab.post(first, json={"label": "moon"})
    lab.delete(second)
    assert counts(lab) == {"star": 0, "moon": 3, "sun": 2}
    assert lab.get(f"{second}.png").status_code == 404
    lab.post(f"{second}/restore")
    assert lab.get(f"{second}.png").mimetype == "image/png"

    edits = [{"name": "moon", "was": "star"}, {"name": "star", "was": "moon"}, {"name": "new"}]
    lab.post(f"{OWN}/classes", json={"classes": edits})
    assert "no class named “sun”" in add(lab, "sun").json["error"]
    again = with_key(serve())
    assert list(counts(again).items()) == [("moon", 1), ("star", 3), ("new", 0)]
    assert listed(again) == listed(lab)
    assert lab.get("/lab/examples").json["examples"] == []
    (home / "drawings/classes.json").write_text("{")
    assert counts(with_key(serve())) == {"#1": 1, "#2": 3}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["one"], "2 to 20 classes"),
        ([f"c{n}" for n in range(21)], "2 to 20 classes"),
        (["Star", " star"], "Two classes are named"),
        (["star", "x" * 25], "1 to 24"),
        (["star", " "], "1 to 24"),
        (["star", "\u202emoon"], "1 to 24"),
        (["star", "N/A"], "missing label"),
    ],
)
def test_names_that_cannot_be_used_are_refused(lab, names, cause):
    assert cause in name_classes(lab, names).json["error"]
    assert counts(lab) == {}


def test_any_name_survives_a_zip_that_every_system_can_unpack(serve, tmp_path):
    names = ["..", "a/b", "c\\d:", "CON", "A", "a", "test", "train", "New folder", "x", "x copy"]
    names += ["=1+1", "<b>", "niño", "⭐", ".hidden", "end.", "class-1", "__MACOSX", "7"]
    app = serve()
    ann, bo = browser(app), browser(app)
    assert name_classes(ann, names).status_code == 200
    for variant, name in enumerate(names):
        add(ann, name, "7", variant)
    add(ann, "test", "0")
    content = ann.get(f"{OWN}/drawings.zip").data
    paths = [path for path in zipfile.ZipFile(io.BytesIO(content)).namelist() if "/" in path]
    assert all(re.fullmatch(r"(train|test)/(class-\d+|niño|x|7)/[\w-]+\.png", p) for p in paths)

    (tmp_path / "set.zip").write_bytes(content)
    data = load(tmp_path / "set.zip")
    assert (sorted(data.classes), data.passed_over) == (sorted(names), ())
    assert send_zip(bo, content).json == {"added": 21, "found": 21}
    assert send_zip(bo, content).json == {"added": 0, "found": 21}
    assert counts(bo) == counts(ann)
    assert [each["label"] for each in listed(bo) if each["is_held_back"]] == ["test"]


@pytest.mark.parametrize("name", ["other", "Other", "x"])
def test_one_more_class_among_digits_keeps_its_name_in_a_zip(serve, tmp_path, name):
    app = serve()
    ann, bo = browser(app), browser(app)
    name_classes(ann, ["0", "7", name])
    draw_each(ann, "07", range(7))
    add(ann, name, "1")
    (path := tmp_path / "set.zip").write_bytes(ann.get(f"{OWN}/drawings.zip").data)
    assert load(path).classes == load(path, part="test").classes == ("0", "7", name)
    assert send_zip(bo, path.read_bytes()).json == {"added": 15, "found": 15}
    assert counts(bo) == counts(ann)


def test_a_class_that_has_ended_takes_no_new_collection(serve):
    teacher = with_key(serve(with_class=True))
    teacher.delete("/lab/class")
    assert "has ended" in name_classes(teacher, "07", POOL).json["error"]
    teacher.post("/lab/class/code")
    assert name_classes(teacher, "07", POOL).status_code == 200


def test_an_import_is_whole_or_refused(lab, serve, monkeypatch):
    monkeypatch.setattr("nn.lab.drawings.MAX_EXAMPLES", 5)
    lab = with_key(serve())
    files = {f"shapes/{s}s/{n}.png": drawing(s, n) for s in "07" for n in range(2)}
    assert send_zip(lab, zip_of(files)).json["added"] == 4
    assert sum(each["is_held_back"] for each in listed(lab)) == 2
    more = {f"ones/{n}.png": drawing("1", n) for n in range(2)}
    for content, name, cause in [
        (zip_of(more), "set.zip", "At most 5"),
        (zip_of(more | {"ones/bad.png": b"?"}), "set.zip", "bad.png"),
        (zip_of(more)[:-30], "set.zip", "damaged"),
        (b"", "set.npz", "come as a .zip"),
    ]:
        assert cause in send_zip(lab, content, name).json["error"]
    assert counts(lab) == {"0s": 2, "7s": 2}


def test_a_guest_brings_their_classes_into_the_class_and_has_no_pool_before(serve):
    teacher = with_key(serve(with_class=True))
    name_classes(teacher, ["star", "moon"], POOL)
    guest = browser(teacher.application)
    name_classes(guest, ["cat", "dog"])
    add(guest, "dog")
    assert guest.get(POOL).status_code == 404
    assert guest.post("/lab/runs", json=TINY | {"data": "pool"}).status_code == 404
    guest.get(f"/?join={teacher.get('/lab/class').json['code']}")
    assert counts(guest) == {"cat": 0, "dog": 1}
    assert guest.get("/lab/data").json["default"] == "starter"


@pytest.fixture
def pooled(serve):
    """Return a teacher and three students, who have each drawn three stars and three moons."""
    teacher = with_key(serve(with_class=True))
    name_classes(teacher, ["star", "moon"], POOL)
    students = [join(teacher, name) for name in ("Ann", "Bo", "Cy")]
    for index, student in enumerate(students):
        draw_each(student, ["star", "moon"], range(3 * index, 3 * index + 3), POOL)
    return teacher, *students


def test_the_lesson_is_tested_on_students_that_neither_model_has_seen(pooled):
    teacher, ann, bo, _ = pooled

    def tested_on(student, data):
        model = f"run:{train(student, data)['id']}"
        sample = student.get(f"/lab/explore/model?model={model}").json["sample"]
        return sample and sample["pixels"], model

    def sizes(student, data):
        described = student.get(POOL).json["data"][data]
        return described["training"]["writers"], described["held_back"]["writers"]

    bos, model = tested_on(ann, "pool-mine")
    assert tested_on(ann, "pool-with-me")[0] == tested_on(bo, "pool")[0] == bos
    assert tested_on(bo, "pool-mine")[0] == tested_on(bo, "pool-with-me")[0] != bos
    assert [sizes(bo, data) for data in ("pool-mine", "pool-with-me")] == [(1, 1), (2, 1)]
    assert "only the teacher" in bo.post("/lab/script", json=TINY | {"data": "pool"}).json["error"]

    # Once Bo has taken his back, nobody whom the old model has learnt from takes his place.
    bo.delete(f"{POOL}/drawings")
    assert ann.get(f"/lab/explore/model?model={model}").json["sample"] is None
    assert sizes(teacher, "pool") == (1, 1)


def test_students_control_their_own_drawings_and_the_teacher_everyones(pooled, home, monkeypatch):
    teacher, ann, bo, cy = pooled
    anns, rude = (f"{POOL}/drawings/{listed(each, POOL)[0]['id']}" for each in (ann, bo))
    assert (len(listed(ann, POOL)), len(listed(teacher, POOL))) == (6, 18)
    assert {ann.delete(rude).status_code, ann.get(f"{rude}.png").status_code} == {404}
    refused = [ann.delete(POOL), ann.get(f"{POOL}/drawings.zip"), name_classes(ann, "ab", POOL)]
    assert {reply.status_code for reply in refused} == {403}
    assert ann.get(POOL).json["students"] == []

    monkeypatch.setattr(pool, "MAX_DRAWINGS", 18)
    assert "full, with 18" in add(ann, "star", "1", path=POOL).json["error"]
    teacher.post(f"{POOL}/open", json={"is_open": False})
    assert "closed" in add(ann, "star", "1", path=POOL).json["error"]
    assert "closed" in ann.post(anns, json={"label": "star"}).json["error"]
    assert ann.delete(anns).status_code == teacher.delete(rude).status_code == 200
    assert "closed" in ann.post(f"{anns}/restore").json["error"]
    teacher.post(f"{POOL}/open", json={"is_open": True})
    assert bo.post(f"{rude}/restore").status_code == 404
    assert teacher.post(f"{anns}/restore").status_code == 404
    assert counts(cy, POOL) == {"star": 9, "moon": 7}

    teacher.delete(f"/lab/class/students/{listed(cy, POOL)[0]['writer']}")
    assert counts(ann, POOL) == {"star": 6, "moon": 4}
    add(teacher, "star", path=POOL)
    assert len(list(home.rglob("*.png"))) == 11
    teacher.delete("/lab/class")
    assert (counts(teacher, POOL), list(home.rglob("*.png"))) == ({}, [])
