"""`digitlab serve --class --url`, behind a proxy that ends TLS."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
import requests

from nn import DigitlabError
from nn.web import guessing
from nn.web.server import is_answering
from tests.needs import lacking
from tests.server import ROOT, SERVE, eventually, free_port, key, serving, with_key
from tests.web.lab_helpers import ONE_LAYER, browser

URL = "https://lab.example.org"  # The test client only claims this address.
MAKE_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem "
    "-out fullchain.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
)
NGINX_CONFIGURATION = """
daemon off; master_process off; pid {folder}/pid; events {{}}
http {{
    access_log off;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    {server}
}}
"""


@contextmanager
def nginx(folder, port, upstream_port):
    """Run nginx as docs/deploying.md configures it, but on loopback and under /lab-3b/."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not (program and shutil.which("openssl")):
        lacking("nginx, or openssl")
    subprocess.run(
        MAKE_CERTIFICATE.split(),
        cwd=folder,
        check=True,
        capture_output=True,
    )
    documented = (ROOT / "docs/deploying.md").read_text("utf-8")
    server = re.search(r"server \{\n    listen 443.*?\n\}", documented, re.DOTALL)[0]
    for old, new in [
        ("listen 443", f"listen 127.0.0.1:{port}"),
        (":5000", f":{upstream_port}"),
        ("/etc/letsencrypt/live/lab.example.org", str(folder)),
        ("location /", "location /lab-3b/"),
    ]:
        server = server.replace(old, new)
    (folder / "nginx.conf").write_text(NGINX_CONFIGURATION.format(folder=folder, server=server))
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            eventually(lambda: process.poll() is not None or is_answering("127.0.0.1", port))
            yield
        finally:
            process.terminate()


def test_homework_behind_nginx_outlasts_a_killed_server(tmp_path):
    port, upstream_port = free_port(), free_port()
    origin = f"https://127.0.0.1:{port}"
    url = f"{origin}/lab-3b"
    command = (*SERVE, "--class", "--url", f"{url}/")

    def visit(link):
        session = requests.Session()
        session.trust_env, session.verify = False, str(tmp_path / "fullchain.pem")
        session.headers.update({"Origin": origin, "Connection": "close"})
        page = session.get(link)
        assert page.url == f"{url}/"
        script = re.search(r'src="(/lab-3b/assets/\w+/js/main.js)"', page.text)[1]
        assert session.get(origin + script).text == session.get(f"{url}/static/js/main.js").text
        return session

    with nginx(tmp_path, port, upstream_port):
        with serving(command, upstream_port) as (direct, process):
            assert visit(f"{url}/").get(f"{url}/lab/runs").status_code == 403
            assert requests.get(f"{direct}/lab/runs").status_code == 403
            teacher = visit(f"{url}/?key={key()}")
            (link,) = teacher.get(f"{url}/lab/class").json()["links"]
            student = visit(link)
            assert [(c.secure, c.path) for c in student.cookies] == [(True, "/lab-3b")]
            settings = {"layers": ONE_LAYER, "augmentation": {}, "batch_size": 512, "epochs": 1}
            run = student.post(f"{url}/lab/runs", json={"recipe": "classic", "settings": settings})
            path = f"runs/{run.json()['id']}"
            eventually(lambda: student.get(f"{url}/lab/{path}").json()["state"] == "done")
            before = teacher.get(f"{url}/lab/class/{path}").json()
            process.kill()
        with serving(command, upstream_port):
            assert teacher.get(f"{url}/lab/class/{path}").json() == before
            at_home = visit(student.get(f"{url}/lab/class/me/link").json()["link"])
            assert at_home.get(f"{url}/lab/{path}").json()["losses"] == before["losses"] != []


def test_with_a_url_no_header_makes_anyone_a_visitor_at_this_machine(serve, shapes_model):
    app = serve(with_class=True, url=URL)
    for headers in ({}, {"Host": "127.0.0.1:5000"}, {"X-Forwarded-For": "127.0.0.1"}):
        assert browser(app).get("/lab/runs", headers=headers).status_code == 403
        assert "shapes" not in app.test_client().get("/models", headers=headers).text
    teacher = with_key(app)
    assert teacher.post("/lab/class/code", headers={"Origin": URL}).status_code == 200
    assert teacher.post("/lab/class/code", headers={"Origin": f"{URL}.example"}).status_code == 403
    cookies = teacher.get("/?lang=es").headers.getlist("Set-Cookie")
    assert len(cookies) == 2 and all("; Secure" in cookie for cookie in cookies)


def test_guessing_the_code_is_slowed_down_for_each_address_and_for_all(serve, monkeypatch):
    monkeypatch.setattr(guessing, "MAX_WRONG_PER_ADDRESS", 2)
    monkeypatch.setattr(guessing, "MAX_WRONG_IN_ALL", 3)
    app = serve(with_class=True, url=URL)
    code = app.extensions["lab"].classroom.code

    def try_code(typed, address):
        headers = {"X-Forwarded-For": f"{typed}, 192.0.2.{address}"}  # The first part is made up.
        return app.test_client().get(f"/?join={typed}", headers=headers).status_code

    assert [try_code(typed, 1) for typed in ("a", "b", code)] == [403, 403, 429]
    assert [try_code(typed, 2) for typed in (code, "c", code)] == [303, 403, 429]
    app.extensions["guesses"].window_end = 0
    assert try_code(code, 1) == 303


@pytest.mark.parametrize(
    "url", ["lab.example.org", "ftp://a", "https://", "https://a/?b", "https://a:b"]
)
def test_a_url_that_is_no_address_is_refused(serve, url):
    with pytest.raises(DigitlabError, match="needs an address such as"):
        serve(url=url)
