import csv
import datetime as dt
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from claimdash.errors import ClaimdashError
from claimdash.export import sheets
from claimdash.reading import Upload, read

TEXTS = [
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    "+cmd|x",
    "-",
    "-5.25",
    "007",
    "http://x.example",
    "<r><t>a</t></r>",
    "ሰላም",
]


def test_text_stays_text_in_excel():
    frame = pd.DataFrame({"=A1": pd.Categorical(TEXTS)})
    sheet = openpyxl.load_workbook(io.BytesIO(sheets.to_xlsx({"Claims": frame}))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ["=A1", *TEXTS]
    ]


def test_no_cell_of_a_csv_is_a_formula_and_it_reads_back_as_typed():
    data = sheets.to_csv(pd.DataFrame({"=A1": TEXTS, "Paid": -1.0}))
    written = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert [row[0] for row in written] == ["'=A1", *(f"'{text}" for text in TEXTS[:4]), *TEXTS[4:]]
    assert written[1][1] == "-1"
    assert read(Upload("out", data), real_values=("-",)).frame["=A1"].tolist() == TEXTS


def test_numbers_dates_and_blanks_keep_their_types_in_excel():
    frame = pd.DataFrame(
        {"Paid": [1.5, np.nan, np.inf], "When": pd.to_datetime(["2020-01-02", None, "1850-01-01"])}
    )
    book = openpyxl.load_workbook(io.BytesIO(sheets.to_xlsx({"a/b": frame, "A:B": frame}, {"Paid": "0.0%"})))
    assert book.sheetnames == ["a b", "A B 2"]
    assert list(book.active.values)[1:] == [
        (1.5, dt.datetime(2020, 1, 2)),
        (None, None),
        ("inf", "1850-01-01 00:00:00"),
    ]
    assert (book.active["A2"].number_format, book.active.freeze_panes) == ("0.0%", "A2")


@pytest.mark.parametrize("cells", [np.zeros(sheets.EXCEL_ROWS), ["x" * 40_000]])
def test_what_excel_cannot_hold_is_refused_and_not_cut(cells):
    with pytest.raises(ClaimdashError, match="Use CSV"):
        sheets.to_xlsx({"Claims": pd.DataFrame({"a": cells})})


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_a_csv_gives_pythons_reader_every_cell_back(separator):
    random = np.random.default_rng(0)
    cells = ["".join(random.choice(list('ab ,;|"\t\r\né'), size)) for size in random.integers(6, size=400)]
    amounts = random.normal(size=400) * 10.0 ** random.integers(-9, 12, size=400)
    frame = pd.DataFrame({'A, "b"': cells, "Paid": np.where(amounts > 1e9, np.nan, amounts)})
    text = sheets.to_csv(frame, separator, ",").decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    assert header == list(frame) and [row[0] for row in rows] == cells
    np.testing.assert_array_equal([float(row[1].replace(",", ".") or "nan") for row in rows], frame["Paid"])
    assert sheets.to_csv(pd.DataFrame({"No": [2015060222904.0]})) == b"No\r\n2015060222904\r\n"
    assert sheets.to_csv(pd.DataFrame({"Alone": ["", "a"]})) == b'Alone\r\n""\r\na\r\n'
