import csv
import io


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
