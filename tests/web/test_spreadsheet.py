"""The CSV files that the page saves."""

import csv
import io

import pytest


def test_text_stays_text_and_numbers_stay_numbers_even_without_the_lab(client):
    rows = [["=1+1", "@a", 'Zoë, "Z"\nline', "-5", "-"], [-5, -0.25, 1e-07, None, 0]]
    text = client.post("/spreadsheet", json=rows).json["csv"]
    assert text[0] == "\N{BYTE ORDER MARK}"
    assert list(csv.reader(io.StringIO(text[1:]))) == [
        ["'=1+1", "'@a", 'Zoë, "Z"\nline', "-5", "-"],
        ["-5", "-0.25", "1e-07", "", "0"],
    ]


def test_a_cell_is_text_or_a_number(client):
    assert client.post("/spreadsheet", json=[[["=1+1"]]]).status_code == 400


@pytest.mark.parametrize(
    ("query", "accepted", "line"),
    [
        ("", "", "1.5 s,0.25,3"),
        ("", "es", "1.5 s;0,25;3"),
        ("?lang=es", "en-US", "1.5 s;0,25;3"),
        ("", "es-MX,es;q=0.9", "1.5 s,0.25,3"),
        ("?locale=es-MX", "es", "1.5 s,0.25,3"),
        ("?locale=es-../x", "es", "1.5 s;0,25;3"),
    ],
)
def test_columns_and_decimals_suit_the_visitors_spreadsheet(query, accepted, line, client):
    headers = {"Accept-Language": accepted}
    reply = client.post(f"/spreadsheet{query}", json=[["1.5 s", 0.25, 3]], headers=headers)
    assert reply.json["csv"][1:] == line + "\r\n"


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("delimiter", ",;")
def test_no_formula_appears_whichever_delimiter_splits_the_file(language, delimiter, client):
    rows = [[1, name, 2] for name in ("a;=1+1;", "a,=1+1,", 'a;"=1+1";', "a; @x", "a;=", "=1;+2")]
    text = client.post(f"/spreadsheet?lang={language}", json=rows).json["csv"]
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]


def test_a_long_cell_takes_no_backtracking(client):
    """A pattern that backtracks would need hours for these."""
    cells = ["-" + "1" * 10**6 + "x", "+" + ",111" * 10**5 + "x", ";" + " " * 10**6]
    text = client.post("/spreadsheet", json=[[cell] for cell in cells]).json["csv"]
    assert text[1:].splitlines() == [f"'{cells[0]}", f'"\'{cells[1]}"', cells[2]]
