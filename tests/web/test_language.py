"""Which language each reply is in."""

import pickle
import re
import subprocess
import sys

import pytest
from flask import render_template_string

from nn import languages
from nn.text.errors import DigitlabError
from nn.text.messages import join_messages, plural, say
from tests.server import ROOT, eventually

SPANISH = {"Accept-Language": "es-MX,es;q=0.9,en;q=0.5"}
DENSE = {"kind": "dense", "neurons": 10}


def language_of(response):
    return re.search(r'<html lang="([\w-]+)"', response.text)[1]


@pytest.mark.parametrize(
    ("query", "accepted", "language"),
    [
        ("", "", "en"),
        ("", "es-419", "es"),
        ("", "ES", "es"),
        ("", "es-AR,en;q=0.8", "es"),
        ("", "en-GB,es;q=0.9", "en"),
        ("", "ca,es;q=0.8,en;q=0.6", "es"),
        ("", "en;q=0.2,es;q=0.9", "es"),
        ("", "fr,es;q=0", "en"),
        ("", "*", "en"),
        ("?lang=es", "en", "es"),
        ("?lang=en", "es", "en"),
        ("?lang=xx", "es", "es"),
        ("?lang=../es", "", "en"),
    ],
)
def test_the_address_decides_and_then_the_browser(query, accepted, language, client):
    assert language_of(client.get(f"/{query}", headers={"Accept-Language": accepted})) == language


def test_a_choice_is_remembered_but_the_browsers_language_is_not(client):
    assert "Accept-Language" in client.get("/", headers=SPANISH).vary
    assert language_of(client.get("/")) == "en"
    client.get("/?lang=es")
    assert language_of(client.get("/", headers={"Accept-Language": "en"})) == "es"
    client.get("/?lang=en")
    assert language_of(client.get("/", headers=SPANISH)) == "en"


def test_a_page_left_open_in_english_keeps_its_messages_in_english(client):
    client.get("/?lang=es")
    refusal = client.post("/inspect", data=b"junk", headers={"Accept-Language": "en"})
    assert "not an image" in refusal.json["error"]


def test_the_public_api_stays_english(client):
    client.get("/?lang=es")
    asked = {"headers": SPANISH, "query_string": {"lang": "es"}}
    assert "No es una imagen" in client.post("/inspect", data=b"junk", **asked).json["error"]
    assert "not an image" in client.post("/predict", data=b"junk", **asked).json["error"]
    batch = client.post("/predict/batch", json={"images": ["anVuaw=="]}, **asked)
    assert "not an image" in batch.json["results"][0]["error"]
    assert client.get("/models", **asked).json == client.get("/models").json
    assert client.get("/predict", **asked).json == client.get("/predict").json


def test_one_run_is_described_in_each_askers_language(lab):
    settings = {"learning_rate": 1e-9, "epochs": 1, "batch_size": 500, "layers": [DENSE]}
    started = lab.post("/lab/runs", json={"recipe": "classic", "settings": settings})
    path = f"/lab/runs/{started.json['id']}"
    eventually(lambda: lab.get(path).json["state"] == "done")
    english, spanish = lab.get(path).json, lab.get(path, headers=SPANISH).json
    assert english["label"] == "classic, dense 10, rate 1e-09, batch 500, 1 epoch"
    assert spanish["label"] == "classic, densa 10, tasa 1e-09, lote 500, 1 época"
    assert english["diagnosis"].startswith("It did not learn")
    assert re.match(r"No ha aprendido: acierta el \d+,\d\s%.*Prueba con", spanish["diagnosis"])
    assert spanish["state"] == "done"


def test_a_message_survives_an_error_and_another_process():
    parts = [plural("{n} epoch", "{n} epochs", 2), "{layer} 0.5", say("{number:g}", number=0.5)]
    error = pickle.loads(pickle.dumps(DigitlabError(join_messages("; ", parts))))
    assert str(error) == "2 epochs; {layer} 0.5; 0.5"
    assert languages.get_language("es").translate(str(error)) == "2 épocas; {layer} 0.5; 0,5"


def test_a_users_text_stays_text_and_is_not_translated(client):
    template = "{{ say('Saved as {name}.', name=name) }} {{ name }} {{ message }}"
    with client.application.test_request_context("/?lang=es"):
        for name, shown in (("<b>", "&lt;b&gt;"), ("Draw", "Draw")):
            rendered = render_template_string(template, name=name, message=say("Draw"))
            assert rendered == f"Guardado como {shown}. {shown} Dibujar"


def test_a_third_language_is_one_file_and_what_it_lacks_is_english(tmp_path, monkeypatch):
    catalogue = """
        msgid "{n} epoch"
        msgid_plural "{n} epochs"
        msgstr[0] "{n} epoka"
        msgstr[1] "{n} epoki"
        msgstr[2] "{n} epok"
    """
    (tmp_path / "pl.po").write_text(catalogue)
    monkeypatch.setattr(languages, "FOLDER", tmp_path)
    polish = languages.Language("pl")
    epochs = [polish.translate(plural("{n} epoch", "{n} epochs", n)) for n in (1, 3, 5)]
    assert (polish.name, epochs) == ("Polski", ["1 epoka", "3 epoki", "5 epok"])
    assert polish.translate(say("rate {rate:g}", rate=0.5)) == "rate 0,5"


def test_the_command_line_and_the_api_never_load_babel():
    program = (
        "import sys, nn.cli.predict, nn.web\n"
        "nn.web.create_app().test_client().post('/predict', headers={'Accept-Language': 'es'})\n"
        "assert 'babel' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
