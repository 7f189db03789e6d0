"""How the lab's jobs, worker processes and temporary files end, however that comes about."""

import errno
import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests

from nn import DigitlabError
from nn.lab.temporary import PREFIX, TemporaryFolder, write_pickles
from tests.server import SERVE, eventually, key, serving, with_key
from tests.web.lab_helpers import (
    ONE_LAYER,
    browser,
    get_run,
    keep_example,
    own_models,
    start_tiny_run,
    wait_for_end,
)

ENDLESS = {"layers": ONE_LAYER, "epochs": 100, "batch_size": 1}


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """Give the server a temporary folder of its own, and one worker of each kind."""
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr("nn.lab.scheduler.MAX_WORKERS", 1)
    return tmp_path / "temporary"


@pytest.fixture
def slow_job(tmp_path, monkeypatch):
    """Replace teaching and synthesis by a job that notes its process, and waits to be let go."""
    folder = tmp_path / "job"
    folder.mkdir()

    def job(network, *_):
        (folder / str(os.getpid())).touch()
        while folder.exists():
            time.sleep(0.01)
        return network, {"count": 1}

    class Job:
        def wait_for_start(self):
            return int(eventually(lambda: next(folder.iterdir(), None)).name)

        def finish(self):
            shutil.rmtree(folder, ignore_errors=True)

    monkeypatch.setattr("nn.lab.workspace.teach_and_score", job)
    monkeypatch.setattr("nn.lab.scheduler.synthesise_handwriting", job)
    yield Job()
    Job().finish()


@pytest.fixture
def start_teaching():
    """Return a function that posts to /lab/teach in the background, with a client's cookies."""

    def start(client):
        keep_example(client)
        name = client.application.config["SESSION_COOKIE_NAME"]
        other_tab = client.application.test_client()
        other_tab.set_cookie(name, client.get_cookie(name).value)
        return threads.submit(other_tab.post, "/lab/teach?model=classic")

    threads = ThreadPoolExecutor()
    yield start
    threads.shutdown(wait=False)


def test_teaching_can_be_watched_runs_once_and_follows_its_owner(serve, slow_job, start_teaching):
    guest = browser(serve())
    assert guest.get("/lab/teach").json["state"] == "idle"
    reply = start_teaching(guest)
    slow_job.wait_for_start()
    assert "already learning" in guest.post("/lab/teach").json["error"]
    guest.get(f"/?key={key()}")
    running = {"state": "running", "model": "classic", "result": None, "error": None}
    assert guest.get("/lab/teach").json == running
    slow_job.finish()
    result = reply.result().json
    assert guest.get("/lab/teach").json == running | {"state": "done", "result": result}
    assert own_models(guest) == [result["name"]] == ["classic-taught-1"]


def test_teaching_ends_when_its_student_is_removed(serve, slow_job, start_teaching, home):
    teacher = with_key(serve(with_class=True))
    student = browser(teacher.application, f"/?join={teacher.get('/lab/class').json['code']}")
    reply, worker = start_teaching(student), slow_job.wait_for_start()
    teacher.delete(f"/lab/class/students/{teacher.get('/lab/class').json['students'][0]['id']}")
    assert "has just been closed" in reply.result().json["error"]
    assert not psutil.pid_exists(worker)
    assert not list(home.rglob("*.npz"))


def test_teaching_has_a_time_limit(lab, slow_job, monkeypatch):
    monkeypatch.setattr("nn.lab.workspace.MAX_TEACHING_SECONDS", 0.2)
    keep_example(lab)
    reply = lab.post("/lab/teach")
    assert (reply.status_code, "was stopped after" in reply.json["error"]) == (413, True)
    assert lab.get("/lab/teach").json["error"] == reply.json["error"]


def test_synthesis_ends_when_its_run_is_paused_and_fails_nothing(lab, slow_job):
    run = start_tiny_run(lab, real_handwriting=True)
    worker = slow_job.wait_for_start()
    lab.post(f"/lab/runs/{run}/pause")
    eventually(lambda: not psutil.pid_exists(worker))
    assert lab.post(f"/lab/runs/{run}/resume").json["state"] == "running"


def test_a_worker_that_dies_fails_one_run(serve):
    app = serve()
    lab, (worker,) = browser(app), app.extensions["lab"].scheduler.slices.workers
    runs = [start_tiny_run(lab, seed=seed, **ENDLESS) for seed in range(2)]
    eventually(lambda: all(get_run(lab, run)["step"] for run in runs))
    submit = worker.submit

    def die_once(*_):
        worker.submit = submit
        return submit(os._exit, 1)

    worker.submit = die_once
    eventually(lambda: "failed" in [get_run(lab, run)["state"] for run in runs])
    failed, other = sorted((get_run(lab, run) for run in runs), key=lambda run: run["state"])
    assert "ended unexpectedly" in failed["error"]
    eventually(lambda: get_run(lab, other["id"])["step"] > other["step"])
    assert get_run(lab, other["id"])["state"] == "running"


def test_the_form_starts_the_worker_that_its_run_will_use(lab):
    (worker,) = lab.application.extensions["lab"].scheduler.slices.workers
    assert worker.executor is None
    lab.post("/lab/preview", json={"recipe": "classic"})
    assert worker.executor is not None


def checkpoints_in(folder):
    return [path for path in folder.glob("*/*") if path.name != "lock"]


def test_a_run_has_one_file_and_losing_the_folder_harms_no_later_run(lab, temporary):
    run = wait_for_end(lab, start_tiny_run(lab))["id"]
    eventually(lambda: len(checkpoints_in(temporary)) == 1)
    lab.delete(f"/lab/runs/{run}")
    assert checkpoints_in(temporary) == []

    lost = wait_for_end(lab, start_tiny_run(lab))["id"]
    shutil.rmtree(temporary)
    assert lab.get(f"/lab/runs/{lost}?weights=now").json["losses"]
    saving = lab.post("/lab/models", json={"run": lost, "name": "lost"})
    assert "temporary folder was cleaned" in saving.json["error"]
    assert wait_for_end(lab, start_tiny_run(lab))["state"] == "done"


def test_a_full_temporary_folder_is_explained_and_left_with_no_half_file(temporary):
    class DiskFillsUp:
        def __reduce__(self):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(DigitlabError, match="temporary folder is full"):
        write_pickles(temporary / "checkpoint", bytes(100_000), DiskFillsUp())
    assert list(temporary.iterdir()) == []


def test_a_server_clears_the_folders_of_dead_servers_and_no_others(temporary):
    alive = TemporaryFolder()
    in_use = alive.new_file().path.parent
    for name in (f"{PREFIX}dead", "another-program"):
        (temporary / name).mkdir()
        (temporary / name / "lock").touch()
    TemporaryFolder()
    assert set(temporary.iterdir()) == {in_use, temporary / "another-program"}
    alive.remove()


SERVERS = {
    "serve": SERVE,
    "flask": ("flask", "run", "--port", "{port}"),
    "gunicorn": ("gunicorn", "--threads", "8", "--bind", "127.0.0.1:{port}", "app:app"),
}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("server", "ending"),
    [("serve", "terminate"), ("serve", "kill"), ("flask", "terminate"), ("gunicorn", "terminate")],
)
def test_workers_come_with_the_first_run_and_go_with_the_server(server, ending, temporary):
    if server == "gunicorn" and os.name == "nt":
        pytest.skip("gunicorn does not run on Windows")
    with (
        serving(SERVERS[server], DIGITLAB_LAB="1", TMPDIR=str(temporary)) as (url, process),
        requests.Session() as session,
    ):
        session.headers["Connection"] = "close"
        for path in ("/", "/lab/runs", "/lab/mistakes?model=classic"):
            assert session.get(url + path).ok
        parent = psutil.Process(process.pid)
        assert len(parent.children(recursive=True)) == (server == "gunicorn")
        run = session.post(f"{url}/lab/runs", json={"recipe": "classic", "settings": ENDLESS})
        eventually(lambda: session.get(f"{url}/lab/runs/{run.json()['id']}").json()["step"])
        family = parent.children(recursive=True)
        assert len(family) > (server == "gunicorn")
        getattr(process, ending)()
        eventually(lambda: all(map(has_ended, [parent, *family])))
    assert not list(temporary.glob("digitlab*"))
