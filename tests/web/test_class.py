"""`digitlab serve --class`, over HTTP."""

import csv
import io

import ifaddr
import pytest

from nn import DigitlabError
from nn.lab import classroom
from tests.server import eventually, key, with_key
from tests.web.lab_helpers import (
    ELSEWHERE,
    MODEL,
    browser,
    keep_example,
    own_models,
    start_tiny_run,
    upload,
)
from tests.web.lab_helpers import shared_workers as shared_workers
from tests.web.test_workspaces import assert_private


@pytest.fixture
def teacher(serve):
    return with_key(serve(with_class=True))


def class_view(teacher, **query):
    return teacher.get("/lab/class", query_string=query).json


def join(teacher, nickname=None, address=ELSEWHERE):
    student = browser(teacher.application, f"/?join={class_view(teacher)['code']}", address)
    if nickname:
        assert student.post("/lab/class/me", json={"nickname": nickname}).status_code == 200
    return student


def names(teacher):
    return [student["name"] for student in class_view(teacher)["students"]]


def test_each_students_things_are_theirs_alone_and_so_are_the_teachers(teacher):
    assert_private(join(teacher), join(teacher))
    assert_private(teacher, join(teacher, address="127.0.0.1"))


def test_without_the_code_nobody_on_the_network_has_the_lab(teacher):
    for link in ("/", "/?join=", "/?join=wrong", "/?join=ñ"):
        outsider = browser(teacher.application, link, ELSEWHERE)
        assert outsider.get("/lab/runs").status_code == 403
        assert class_view(teacher)["code"] not in outsider.get("/").text
    assert names(teacher) == []


def test_only_the_teacher_has_the_teachers_routes(teacher):
    rules = teacher.application.url_map.iter_rules()
    rules = [rule for rule in rules if rule.endpoint.startswith(("lab.class.", "lab.exports."))]
    assert len(rules) > 5
    for client in (join(teacher), browser(teacher.application)):
        for rule in rules:
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                assert client.open(rule.rule, method=method).status_code == 403


def test_joining_twice_previewing_and_the_teachers_own_click_add_nobody(teacher):
    link, student = f"/?join={class_view(teacher)['code'].upper()}", join(teacher)
    for client in (student, teacher, teacher.application.test_client(use_cookies=False)):
        assert client.get(link, follow_redirects=True).status_code == 200
    assert names(teacher) == ["Student 1"]


def test_a_nickname_is_visible_short_and_unlike_anyone_elses(teacher):
    *_, student = join(teacher, "otter"), join(teacher), join(teacher, "BOB"), join(teacher)

    def reply_to(nickname):
        return student.post("/lab/class/me", json={"nickname": nickname})

    invisible = ["", "  ", "\u200b", "\u200d", "\u3164", "\u2800", "\u0301", "a\x00", "\u202eAna"]
    for nickname in [*invisible, "x" * 25]:
        assert "1 to 24 letters" in reply_to(nickname).json["error"], ascii(nickname)
    cyrillic, wide, joined = ["\u043etter", "\u0412\u041e\u0412"], "\uff4ftter", "ot\u200dter"
    for nickname in ["OTTER", "student 2", "profe", "B0B", *cyrillic, wide, joined]:
        assert "is already" in reply_to(nickname).json["error"], ascii(nickname)
    for nickname in ["Iñaki", "Ольга", "अनु", "น้ำ", "小明", "❤️", "👩‍🔬", "otter 2", "Student 4"]:
        assert reply_to(nickname).json["name"] == nickname


def test_the_ranking_and_its_csv(teacher):
    slow, good = join(teacher, "=1+1"), join(teacher, 'Iñaki, "x"')
    poor, best, worst = (
        start_tiny_run(student, learning_rate=rate)
        for student, rate in ((slow, 0.0005), (good, 0.1), (good, 1e-9))
    )
    eventually(lambda: [run["state"] for run in class_view(teacher)["ranking"]] == ["done"] * 3)
    ranking = class_view(teacher)["ranking"]
    assert [(run["rank"], run["id"]) for run in ranking] == [(1, best), (2, poor), (3, worst)]
    assert ranking[0]["accuracy"] == good.get(f"/lab/runs/{best}").json["accuracy"]
    text = teacher.get("/lab/class/ranking.csv?ranked=best").data.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["Student"] for row in rows] == ['Iñaki, "x"', "'=1+1"]
    assert float(rows[0]["Accuracy"]) == pytest.approx(ranking[0]["accuracy"])
    assert teacher.post(f"/predict?model=run:{best}").status_code == 404


def test_a_new_code_keeps_those_who_are_in_and_a_removal_takes_only_one(teacher, home):
    staying, leaving = join(teacher, "otter"), join(teacher, "heron")
    old_link, leaver = (
        f"/?join={class_view(teacher)['code']}",
        class_view(teacher)["students"][1]["id"],
    )
    for student in (staying, leaving):
        upload(student, MODEL, "mine.npz")
    teacher.post("/lab/class/code")
    teacher.delete(f"/lab/class/students/{leaver}")
    assert leaving.get(old_link).status_code == leaving.get("/lab/runs").status_code == 403
    assert (names(teacher), own_models(staying)) == (["otter"], ["mine"])
    assert len(list(home.rglob("*.npz"))) == 1


def test_ending_the_class_deletes_the_students_work_and_none_of_the_teachers(teacher, home):
    student = join(teacher)
    for client in (student, teacher):
        upload(client, MODEL, "mine.npz")
    teacher.delete("/lab/class")
    assert student.get("/?join=").status_code == student.get("/lab/runs").status_code == 403
    assert list(home.rglob("*.npz")) == [home / "models/mine.npz"]


def test_a_full_class_says_so(teacher, monkeypatch):
    monkeypatch.setattr(classroom, "MAX_STUDENTS", 1)
    join(teacher)
    late, link = (
        browser(teacher.application, address=ELSEWHERE),
        f"/?join={class_view(teacher)['code']}",
    )
    assert "class is full" in late.get(link, follow_redirects=True).text
    assert late.get("/lab/runs").status_code == 403


def test_saved_work_follows_a_browser_from_guest_to_student_to_owner(teacher):
    client = browser(teacher.application)
    upload(client, MODEL, "a.npz")
    client.get(f"/?join={class_view(teacher)['code']}")
    keep_example(client)
    assert (names(teacher), own_models(client)) == (["Student 1"], ["a"])
    client.get(f"/?key={key()}")
    assert (names(teacher), own_models(teacher)) == ([], ["a"])
    assert len(teacher.get("/lab/examples").json["examples"]) == 1


def test_the_link_names_this_machine_on_each_network(teacher, monkeypatch):
    addresses = ["127.0.0.1", "169.254.0.9", ELSEWHERE, ("2001:db8::1", 0, 0)]
    adapter = ifaddr.Adapter("a", "a", [ifaddr.IP(address, 24, "a") for address in addresses])
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [adapter])
    teacher.application.config["LISTENING"] = "0.0.0.0", 80  # A test client binds nothing.
    (link,) = class_view(teacher)["links"]
    assert link == f"http://{ELSEWHERE}:80/?join={class_view(teacher)['code']}"
    assert teacher.get("/lab/class/qr.svg", query_string={"link": link}).mimetype == "image/svg+xml"


def test_a_class_does_not_start_on_a_damaged_register_or_without_the_lab(serve, home, monkeypatch):
    (home / "class").mkdir(parents=True)
    (home / "class/class.json").write_text("{")
    with pytest.raises(DigitlabError, match=r"class\.json is damaged"):
        serve(with_class=True)
    monkeypatch.setenv("DIGITLAB_LAB", "0")
    with pytest.raises(DigitlabError, match="needs the lab"):
        serve(with_class=True)


def test_a_second_server_is_refused_the_class_and_says_where_the_first_is(teacher, serve, home):
    join(teacher, "otter")
    first, register = (
        teacher.application.extensions["lab"],
        (home / "class/class.sqlite").read_bytes(),
    )
    first.classroom.announce("http://127.0.0.1:5007")
    with pytest.raises(DigitlabError, match=r"already open .* http://127\.0\.0\.1:5007"):
        serve(with_class=True)
    assert (home / "class/class.sqlite").read_bytes() == register
    first.close()
    assert names(with_key(serve(with_class=True))) == ["otter"]
