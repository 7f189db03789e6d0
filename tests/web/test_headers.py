"""What the headers tell a browser: origins, types and the page's policy."""

import mimetypes

import pytest

from nn.text.errors import DigitlabError
from nn.web import create_app


def test_no_other_origin_is_allowed_unless_the_operator_names_it(client, monkeypatch):
    def allowed(client, path, origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return client.options(path, headers=headers).headers.get("Access-Control-Allow-Origin")

    assert allowed(client, "/predict", "https://a.example") is None
    monkeypatch.setenv("DIGITLAB_ORIGINS", "https://a.example, https://b.example")
    opened = create_app("127.0.0.1").test_client()
    assert allowed(opened, "/predict/batch", "https://a.example") == "https://a.example"
    assert allowed(opened, "/predict", "https://a.example.org") is None
    assert allowed(opened, "/lab/runs", "https://a.example") is None
    for origin, expected in (("https://b.example",) * 2, ("https://c.example", None)):
        with opened.get("/static/js/main.js", headers={"Origin": origin}) as script:
            assert script.headers.get("Access-Control-Allow-Origin") == expected


@pytest.mark.parametrize(
    ("setting", "origin"),
    [
        ("HTTP://A.Example:80/", "http://a.example"),
        ("https://a.example:443/app", "https://a.example"),
        ("https://a.example:80", "https://a.example:80"),
        ("http://[::1]:8080", "http://[::1]:8080"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_an_origin_is_allowed_however_the_operator_writes_it(setting, origin, monkeypatch):
    monkeypatch.setenv("DIGITLAB_ORIGINS", setting)
    response = create_app().test_client().post("/predict", headers={"Origin": origin})
    assert response.status_code == 400  # The other site's page can read an error too.
    assert response.headers["Access-Control-Allow-Origin"] == origin


def test_an_origin_that_could_never_match_is_refused(monkeypatch):
    monkeypatch.setenv("DIGITLAB_ORIGINS", "a.example")
    with pytest.raises(DigitlabError, match="needs a scheme"):
        create_app()


def test_scripts_are_javascript_whatever_the_system_says():
    mimetypes.add_type("text/plain", ".js")
    with create_app().test_client().get("/static/js/main.js") as response:
        assert response.mimetype == "text/javascript"


def test_the_page_has_a_strict_policy(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
