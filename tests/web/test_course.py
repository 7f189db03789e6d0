"""A class that lasts for weeks: its rounds, results, homework and links, and a disk that fails."""

import csv
import errno
import io
import json
import shutil
import zipfile
from itertools import product
from unittest import mock

import numpy as np
import pytest
from itsdangerous import TimestampSigner

from nn import DigitlabError
from nn.data import mnist
from nn.lab import homework, rounds, runs
from nn.lab.database import Database
from nn.lab.workspace import Workspace
from tests.server import eventually, key, with_key
from tests.web.lab_helpers import (
    ELSEWHERE,
    FIXTURES,
    MODEL,
    ONE_LAYER,
    browser,
    get_run,
    own_models,
    start_run,
    upload,
    wait_for_end,
)
from tests.web.lab_helpers import shared_workers as shared_workers
from tests.web.test_class import class_view, join, names
from tests.web.test_class import teacher as teacher
from tests.web.test_drawings import POOL, add, counts, listed, name_classes

QUICK = {"layers": ONE_LAYER, "augmentation": {}, "batch_size": 512, "epochs": 1}
SPANISH = {"Accept-Language": "es"}


def train(client, **settings):
    return wait_for_end(client, start_run(client, **QUICK | settings))["id"]


def start_round(teacher, free=("learning_rate",), **form):
    form = {"recipe": "classic", "data": "starter", "settings": QUICK} | form
    return teacher.post("/lab/class/rounds", json={"form": form, "free": free})


def ranked_ids(teacher, **query):
    return [run["id"] for run in class_view(teacher, **query)["ranking"]]


def csv_rows(data, delimiter=","):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig")), delimiter=delimiter))


@pytest.fixture
def restart(serve):
    """Return a function that starts the server again, and moves the browsers over to it."""

    def restart_for(*clients, with_class=True):
        clients[0].application.extensions["lab"].close()
        app = serve(with_class=with_class)
        for client in clients:
            client.application = app

    return restart_for


def test_a_round_ranks_only_runs_that_keep_its_rules_and_outlasts_them(teacher, restart):
    otter, heron = join(teacher, "otter"), join(teacher, "heron")
    early = train(heron, learning_rate=1)
    start_round(teacher)
    winner, second = train(otter, learning_rate=0.5), train(heron, learning_rate=1e-9)
    too_long = train(heron, learning_rate=1, epochs=2, seed=1)
    standing = heron.get("/lab/class/me").json["round"]
    assert standing["broken"] == "epochs, seed"
    assert standing["best"] == get_run(heron, second)["accuracy"]
    teacher.post("/lab/class/rounds/end")
    late = train(otter, learning_rate=1)
    start_round(teacher, free=[])
    curves = teacher.get(f"/lab/class/runs/{winner}").json
    otter.delete(f"/lab/runs/{winner}")

    restart(teacher, otter)
    assert ranked_ids(teacher) == []
    assert ranked_ids(teacher, round=1) == [winner, second]
    assert set(ranked_ids(teacher, round="all")) == {early, winner, second, too_long, late}
    assert class_view(teacher, round=1)["ranking"][0]["choices"] == "rate 0.5"
    assert teacher.get(f"/lab/class/runs/{winner}").json == curves
    assert [run["id"] for run in otter.get("/lab/runs").json["runs"]] == [late]
    assert teacher.get("/lab/class?round=3").status_code == 404

    rows = csv_rows(teacher.get("/lab/class/ranking.csv?round=1").data)
    assert [row["State"] for row in rows] == ["done", "did not learn"]
    spanish = teacher.get("/lab/class/ranking.csv?round=1", headers=SPANISH).text
    for english in ("done", "did not learn", "starter", "rate", "epoch", "dense"):
        assert english not in spanish


def test_a_round_with_impossible_rules_or_past_the_limit_is_refused(teacher, monkeypatch):
    assert "free settings" in start_round(teacher, free=["luck"]).json["error"]
    assert "not been fetched" in start_round(teacher, data="mnist").json["error"]
    assert start_round(teacher, data="own").status_code == 400
    assert start_round(teacher, data="pool").status_code == 400  # Nothing has been drawn.
    assert start_round(teacher, settings={"epochs": 0}).status_code == 400
    monkeypatch.setattr("nn.lab.classroom.MAX_ROUNDS", 1)
    assert [start_round(teacher).status_code for _ in range(2)] == [200, 413]
    teacher.delete("/lab/class")
    assert "has ended" in start_round(teacher).json["error"]
    assert "has ended" in teacher.post("/lab/class/recipe", json={"fields": {}}).json["error"]


def test_a_round_on_the_pool_closes_it_and_allows_for_its_number_of_classes(teacher):
    teacher.post("/lab/sets/pool/classes", json={"classes": [{"name": "a"}, {"name": "b"}]})
    pool = teacher.application.extensions["lab"].classroom.pool
    students = [join(teacher), join(teacher)]
    for student, (shade, label) in product(class_view(teacher)["students"], enumerate("abab")):
        pool.add(student["id"], label, np.full((28, 28), 50 * shade + 50, np.uint8))
    start_round(teacher, data="pool")
    form = {"recipe": "classic", "data": "pool", "settings": QUICK}
    run = wait_for_end(students[0], students[0].post("/lab/runs", json=form).json["id"])
    train(students[1])
    assert ranked_ids(teacher) == [run["id"]]
    assert students[1].get("/lab/class/me").json["round"]["broken"] == "data"
    assert not pool.is_open


def test_at_the_limits_a_students_best_result_stays(teacher, monkeypatch):
    monkeypatch.setattr(runs, "MAX_KEPT", 1)
    monkeypatch.setattr(rounds, "MAX_RECENT_RESULTS", 1)
    student, ids = join(teacher), []
    for index, rate in enumerate((0.5, 0.001, 0.002, 0.003)):
        ids.append(train(student, learning_rate=rate))
        student.post("/lab/models", json={"run": ids[-1], "name": f"model {index}"})
    assert ranked_ids(teacher) == [ids[0], ids[3], ids[2]]  # the best, the kept and the latest


def test_the_owners_runs_outlast_a_restart_without_their_networks(lab, restart, home):
    done, removed = train(lab, learning_rate=0.5), train(lab)
    paused = start_run(lab, epochs=100)
    lab.post(f"/lab/runs/{paused}/pause")
    lab.delete(f"/lab/runs/{removed}")
    before = lab.get(f"/lab/runs/{done}", headers=SPANISH).json

    restart(lab, with_class=False)
    after = lab.get(f"/lab/runs/{done}?weights=now", headers=SPANISH).json
    assert after == before | {"has_network": False, "seconds_left": None}
    assert [run["state"] for run in lab.get("/lab/runs").json["runs"]] == ["done", "stopped"]
    saving = lab.post("/lab/models", json={"run": done, "name": "late"})
    assert "only its settings and curves" in saving.json["error"]
    for command in ("resume", "step"):
        assert "is over" in lab.post(f"/lab/runs/{paused}/{command}").json["error"]

    (home / "runs.sqlite").write_bytes(b"damaged" * 99)
    restart(lab, with_class=False)
    assert get_run(lab, train(lab))["state"] == "done"


def test_a_class_from_the_json_register_carries_on(serve, restart, home, monkeypatch):
    """The folder and the cookies were written by the last version that kept a class.json."""
    folder = FIXTURES / "class-format-1"
    shutil.copytree(folder / "home", home)
    (leftover := home / "class" / ("0" * 24)).mkdir()  # from an End that was interrupted
    old = json.loads((home / "class/class.json").read_bytes())
    saved = json.loads((folder / "cookies.json").read_bytes())
    monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _: saved["signed_at"])
    app = serve(with_class=True)
    clients = {who: app.test_client() for who in saved["cookies"]}
    for who, cookies in saved["cookies"].items():
        clients[who].set_cookie(*cookies.popitem())

    for _ in range(2):
        teacher, student = clients["teacher"], clients["inaki"]
        assert class_view(teacher)["code"] == old["code"]
        assert names(teacher) == ["Iñaki", "Student 3", "Student 4"]
        assert own_models(student) == ["mine"]
        assert len(student.get("/lab/examples").json["examples"]) == 1
        assert student.get("/lab/class/me").json["recipe"]["fields"] == old["recipe"]["fields"]
        assert not (leftover.exists() or (home / "class/class.json").exists())
        restart(*clients.values())


def test_a_damaged_database_is_named_and_no_work_is_deleted(teacher, restart, home):
    upload(student := join(teacher), MODEL, "mine.npz")
    (home / "class/class.sqlite").write_bytes(b"damaged" * 99)
    error = student.post("/lab/class/me", json={"nickname": "otter"}).json["error"]
    assert "is damaged" in error and str(home) not in error
    with pytest.raises(DigitlabError, match=r"class\.sqlite is damaged"):
        restart(teacher)
    (home / "class/class.sqlite").unlink()
    restart(teacher)
    assert len(list(home.rglob("mine.npz"))) == 1


def test_no_two_students_are_student_2_in_any_language(teacher):
    join(teacher, "student 2"), join(teacher, "Estudiante 4"), join(teacher), join(teacher)
    assert names(teacher)[2:] == ["Student 5", "Student 6"]


def test_progress_only_grows_and_holds_only_real_steps(teacher, restart):
    student = join(teacher)
    for progress, status in [
        ({"chapters": ["pixels"], "exercises": {"sigmoid": True, "softmax": False}}, 200),
        ({"chapters": ["loss"], "exercises": {"sigmoid": False}}, 200),
        ({"chapters": ["<b>"]}, 400),
        ({"exercises": {"mine": True}}, 400),
    ]:
        assert student.post("/lab/class/me/progress", json=progress).status_code == status
    restart(teacher)
    (seen,) = class_view(teacher)["students"]
    assert sorted(seen["chapters"]) == ["loss", "pixels"]
    assert seen["exercises"] == {"sigmoid": True, "softmax": False}


def hand_in(student, **body):
    return student.post("/lab/class/me/files", json=body)


def test_the_zip_has_a_safe_folder_for_each_nickname_and_only_what_was_handed_in(teacher):
    nicknames = ["Iñaki", "../../x", "x", "C:\\x", "NUL", "=1+1", "❤️", "students.csv"]
    students = [join(teacher, nickname) for nickname in nicknames]
    for nickname, student in zip(nicknames, students, strict=True):
        hand_in(student, code="an earlier try")
        hand_in(student, code=f"raise SystemExit('{nickname}')\r\n")
    for name in ("mine.npz", "private.npz", "regretted.npz"):
        upload(students[0], MODEL, name)
    hand_in(students[0], model="mine"), hand_in(students[0], model="regretted")
    students[0].delete("/lab/models/mine")
    students[0].delete("/lab/class/me/files/regretted.npz")
    students[0].post("/lab/class/me/draft", json={"source": "private"})

    archive = zipfile.ZipFile(io.BytesIO(teacher.get("/lab/class/work.zip").data))
    rows = csv_rows(archive.read("students.csv"))
    folders = ["Iñaki", "x", "x (3)", "C-x", "my-NUL", "1+1", "7", "students.csv (8)"]
    assert [row["Folder"] for row in rows] == folders
    assert rows[5]["Student"] == "'=1+1"
    code_files = [f"{folder}/code.py" for folder in folders]
    assert sorted(archive.namelist()) == sorted([*code_files, "Iñaki/mine.npz", "students.csv"])
    for nickname, name in zip(nicknames, code_files, strict=True):
        assert archive.read(name).decode() == f"raise SystemExit('{nickname}')\r\n"
    assert archive.read("Iñaki/mine.npz").startswith(b"PK")


def test_handing_in_has_limits_and_reaches_only_ones_own_files(teacher, monkeypatch):
    student, other = join(teacher), join(teacher)
    upload(student, MODEL, "mine.npz")
    for client, model in ((other, "mine"), (student, "cnn"), (student, "../../key")):
        assert hand_in(client, model=model).status_code == 404
    assert hand_in(student).status_code == 400
    assert hand_in(student, code="#" * 200_001).status_code == 413
    assert student.delete("/lab/class/me/files/..").status_code == 404
    monkeypatch.setattr(homework, "MAX_FILES", 1)
    assert [hand_in(student, code=code).status_code for code in "ab"] == [200, 200]
    assert "Take one back" in hand_in(student, model="mine").json["error"]
    assert other.get("/lab/class/me/files").json == {"files": []}


@pytest.mark.parametrize("gift", ["homework", "drawing", "result"])
def test_what_a_student_gave_the_class_stays_when_they_open_the_key(gift, teacher, restart):
    student = join(teacher, "otter")
    name_classes(teacher, "ab", POOL), name_classes(student, "cd"), add(student, "c")
    upload(student, MODEL, "mine.npz"), start_round(teacher)
    link = student.get("/lab/class/me/link").json["link"]
    {
        "homework": lambda: hand_in(student, model="mine"),
        "drawing": lambda: add(student, "a", path=POOL),
        "result": lambda: train(student),
    }[gift]()

    def in_class():
        archive = zipfile.ZipFile(io.BytesIO(teacher.get("/lab/class/work.zip").data))
        return archive.namelist(), listed(teacher, POOL), ranked_ids(teacher), names(teacher)

    before = in_class()
    student.get(f"/?key={key()}")
    assert (own_models(teacher), counts(teacher)) == (["mine"], {"c": 1, "d": 0})
    assert in_class() == before
    upload(at_home := browser(teacher.application, link, ELSEWHERE), MODEL, "later.npz")
    student.get(f"/?key={key()}")
    restart(teacher, at_home)
    assert (in_class(), own_models(at_home)) == (before, ["later"])


def test_a_personal_link_brings_the_work_along_until_the_teacher_replaces_it(teacher):
    student = join(teacher, "otter")
    upload(student, MODEL, "mine.npz")
    route = f"/lab/class/students/{class_view(teacher)['students'][0]['id']}/link"
    query = teacher.get(route).json["link"].rpartition("/")[2]
    assert student.get("/lab/class/me/link").json["link"].endswith(query)
    assert query[-20:] not in teacher.get("/lab/class").text
    at_home = browser(teacher.application, f"/{query}", ELSEWHERE)
    assert (own_models(at_home), names(teacher)) == (["mine"], ["otter"])
    assert teacher.get(f"/{query}").status_code == 403  # The teacher stays the teacher.

    def sync(client, source, base):
        return client.post("/lab/class/me/draft", json={"source": source, "base": base}).json

    assert sync(student, "first", None) == sync(at_home, None, None) == {"source": "first"}
    assert (
        sync(at_home, "second", "first") == sync(student, "stale", "first") == {"source": "second"}
    )

    teacher.post(route)
    assert at_home.get("/lab/runs").status_code == at_home.get(f"/{query}").status_code == 403
    at_home.get(f"/?join={class_view(teacher)['code']}")
    assert (own_models(at_home), own_models(student)) == ([], ["mine"])


def test_a_page_can_tell_a_removal_from_a_server_without_its_class(teacher, restart):
    student = join(teacher)
    teacher.post("/lab/class/recipe", json={"fields": {}})
    before = student.get("/lab/class/me")
    restart(teacher, student, with_class=False)
    assert student.get("/lab/class/me").json["has_class"] is False
    restart(teacher, student)
    assert student.get("/lab/runs").headers["Digitlab-Start"] != before.headers["Digitlab-Start"]
    teacher.delete(f"/lab/class/students/{class_view(teacher)['students'][0]['id']}")
    assert student.get("/lab/class/me").json["has_class"] is True
    student.get(f"/?join={class_view(teacher)['code']}")
    assert student.get("/lab/class/me").json["recipe"]["id"] != before.json["recipe"]["id"]


def test_on_a_full_disk_the_teacher_can_make_room_and_no_result_is_lost(teacher, restart, home):
    staying, leaving = join(teacher, "otter"), join(teacher, "heron")
    upload(leaving, MODEL, "mine.npz")
    write, code = Database.write, class_view(teacher)["code"]

    def write_if_there_is_room(database, *statements):
        if database.reserve.exists():
            raise OSError(errno.ENOSPC, "full")
        write(database, *statements)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "write", write_if_there_is_room)
        run = train(staying)
        assert class_view(teacher)["has_unsaved"] and ranked_ids(teacher) == [run]
        assert staying.post("/lab/class/me", json={"nickname": "stoat"}).status_code == 507
        teacher.post("/lab/class/code")
        teacher.delete(f"/lab/class/students/{class_view(teacher)['students'][1]['id']}")
        assert class_view(teacher)["code"] != code and names(teacher) == ["otter"]
        assert not list(home.rglob("*.npz"))
    eventually(lambda: not class_view(teacher)["has_unsaved"])
    restart(teacher)
    assert ranked_ids(teacher) == [run]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "write", write_if_there_is_room)
        assert teacher.delete("/lab/class").status_code == 200
    assert b"otter" not in (home / "class/class.sqlite").read_bytes()


@pytest.mark.parametrize("step", ["database.Database.write", "workspace.move_file"])
def test_joining_on_a_full_disk_shows_a_page_and_is_finished_by_a_reload(teacher, step):
    guest, code = browser(teacher.application), class_view(teacher)["code"]
    upload(guest, MODEL, "mine.npz")
    with mock.patch(f"nn.lab.{step}", side_effect=OSError(errno.ENOSPC, "full")):
        page = guest.get(f"/?join={code}", follow_redirects=True)
    assert (page.status_code, page.mimetype) == (507, "text/html")
    assert "No space left" in page.text
    assert guest.get("/").status_code == 200
    assert names(teacher) == ["Student 1"] and own_models(guest) == ["mine"]


def test_a_model_that_cannot_be_read_does_not_show_the_servers_paths(teacher, home):
    upload(student := join(teacher), MODEL, "mine.npz")
    with mock.patch(
        "nn.store.modelfile.load", side_effect=OSError(errno.EIO, "Bad sector", str(home))
    ):
        error = student.get("/lab/models").json["models"][-1]["error"]
    assert "Bad sector" in error and str(home) not in error


def test_mnist_that_cannot_be_saved_does_not_show_the_servers_paths(teacher, home):
    student, denied = join(teacher), PermissionError(errno.EACCES, "Permission denied", str(home))
    with mock.patch("pooch.retrieve", side_effect=denied):
        student.post("/lab/data")
        error = eventually(lambda: student.get("/lab/data").json["error"])
    assert "Permission denied" in error and str(home) not in error


def test_mnist_that_cannot_be_read_does_not_show_the_servers_paths(teacher, home, caplog):
    (home / "mnist").mkdir()
    for name in mnist.SHA256:
        (home / "mnist" / name).write_text("damaged")
    error = join(teacher).get("/lab/mistakes?model=classic").json["error"]
    assert "cannot read MNIST" in error and str(home) not in error
    assert str(home) in caplog.text


def test_an_end_that_is_interrupted_is_finished_at_the_next_start(teacher, serve, home):
    student = join(teacher, "otter")
    upload(student, MODEL, "mine.npz"), hand_in(student, code="mine"), train(student)
    (home / "class/collection").mkdir(exist_ok=True)

    def fail(_):
        raise OSError(errno.EIO, "interrupted")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workspace, "delete", fail)
        assert teacher.delete("/lab/class").status_code == 500
    teacher.application.extensions["lab"].close()
    assert names(with_key(serve(with_class=True))) == []
    assert not list((home / "class").glob("*/"))
    assert Database(home / "class/class.sqlite").read("SELECT * FROM results") == []
