import datetime as dt
import gzip
import io
import random
import sys
import zipfile

import pandas as pd
import pytest
import xlsxwriter
import xlwt

from claimdash import memory
from claimdash.errors import ClaimdashError
from claimdash.reading import Upload, from_frame, pasted, read
from claimdash.reading.formats import apart, delimited, limits
from tests.reading.making import finding, listed, text, values, workbook

ROWS = [
    ["Cause", "Paid", "Loss Date"],
    ["Fire", 1234.5, dt.date(2014, 12, 31)],
    ["Hail", 7, dt.date(2011, 3, 10)],
]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])
CSV = FRAME.to_csv(index=False)
CLEAN = text(CSV).frame


def written(save):
    output = io.BytesIO()
    save(output)
    return output.getvalue()


def old_excel(output):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Claims")
    for row, cells in enumerate(ROWS):
        for at, cell in enumerate(cells):
            sheet.write(row, at, cell, xlwt.easyxf(num_format_str="dd/mm/yyyy" if at == 2 else "General"))
    book.save(output)


def zipped(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def with_far_cell(place):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ROWS[0])
        sheet.write(place, "x")
    return output.getvalue()


FORMATS = {
    "xlsx": workbook({"Claims": ROWS}).data,
    "1904": workbook({"Claims": ROWS}, date_1904=True).data,
    "xls": written(old_excel),
    "ods": written(lambda output: FRAME.to_excel(output, engine="odf", index=False)),
    "parquet": written(FRAME.to_parquet),
    "gzip": gzip.compress(CSV.encode()),
    "tabs": CSV.replace(",", "\t").encode(),
    "bars": CSV.replace(",", "|").encode(),
    "european": b"Cause;Paid;Loss Date\r\nFire;1.234,50;31.12.2014\r\nHail;7,00;10.03.2011",
    "sep line": ("sep=;\n" + CSV.replace(",", ";")).encode("utf-8-sig"),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "windows": CSV.replace("1234.5", "£1234.5").encode("cp1252"),
}


@pytest.mark.parametrize("data", FORMATS.values(), ids=FORMATS)
def test_every_format_is_told_by_its_content_and_reads_alike(data):
    pd.testing.assert_frame_equal(read(Upload("claims.xls", data)).frame, CLEAN)


def test_pasted_cells_and_frames_read_alike():
    pd.testing.assert_frame_equal(read(pasted(CSV.replace(",", "\t"))).frame, CLEAN)
    pd.testing.assert_frame_equal(from_frame(FRAME).frame, CLEAN)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a;b\nx;1.234,50\n", {"a": ["x"], "b": [1234.5]}),
        ("Paid\n1,5\n2,25\n", {"Paid": [1.5, 2.25]}),
        ("Paid, net;Cause\n1,5;Fire\n2,5;Hail\n", {"Paid, net": [1.5, 2.5], "Cause": ["Fire", "Hail"]}),
        ("Items,Paid\na;b;c,1\nd;e;f,2\n", {"Items": ["a;b;c", "d;e;f"], "Paid": [1, 2]}),
        ("Name\nSmith, J\nJones, K\n", {"Name": ["Smith, J", "Jones, K"]}),
        ("Year 1,Year 2\n1,2\n3,4\n", {"Year 1": [1, 3], "Year 2": [2, 4]}),
        ("Title\nMore\nAnd more\n\nCause;Paid\nFire;1,5\n", {"Cause": ["Fire"], "Paid": [1.5]}),
        ('Cause, Paid\nFire, "1,200.50"\nHail, 3\n', {"Cause": ["Fire", "Hail"], "Paid": [1200.5, 3]}),
    ],
)
def test_separators(content, expected):
    assert text(content).frame.to_dict("list") == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_batches_and_a_late_accent(monkeypatch, encoding):
    monkeypatch.setattr(delimited, "BATCH_BYTES", 4096)
    monkeypatch.setattr(delimited, "HEAD_BYTES", 4096)
    table = text("Town,Paid\n" + "".join(f"Bern,{n}\n" for n in range(3000)) + "\nZürich,£5\n", encoding)
    assert values(table, "Paid") == [*range(3000), 5]
    assert values(table, "Town")[-1] == "Zürich"
    assert table.origin["row"].iloc[-1] == 3003


def test_the_encoding_is_shown_and_can_be_set():
    table = read(Upload("claims.csv", "Town,Paid\nŁódź,5\n".encode("cp1250")), encoding="windows-1250")
    assert values(table, "Town") == ["Łódź"]
    assert "windows-1250 text" in str(table.reading)


def test_hidden_and_cover_sheets_are_passed_over():
    cover = [["Claims report"], ["Prepared by", "Jo"], *[["A line of notes"]] * 20]
    file = workbook({"Old": ROWS * 5, "Cover": cover, "Claims": ROWS}, hidden=["Old"])
    table = read(file)
    pd.testing.assert_frame_equal(table.frame, CLEAN)
    assert table.reading.layouts[0].sheets == ("Old", "Cover", "Claims")
    assert "Cover" in finding(table, "other_sheets").message
    assert len(read(file, sheets=("old",))) == 10
    with pytest.raises(ClaimdashError, match="Old, Cover, Claims"):
        read(file, sheets=("Claims", "Nope"))


def test_workbook_cells_keep_their_precision_and_their_errors():
    rows = [[], [None, "Paid", "Rate", "Fraud"], [None, 5, 0.3039014374, True], [None, "#N/A", 1 / 3, False]]
    table = read(workbook({"S": rows}))
    assert values(table, "Rate") == [0.3039014374, 1 / 3]
    assert values(table, "Fraud") == ["TRUE", "FALSE"]
    assert listed(table, "odd_cells") == [4]


def test_frames_of_any_type():
    frame = pd.DataFrame(
        {
            "Claim No": [2015060222904.0, None, 2015060222905.0],
            "When": pd.to_datetime(["2020-01-01 23:30", None, "2020-01-02 00:00"]).tz_localize("Asia/Tokyo"),
            "Month": pd.period_range("2020-01", periods=3, freq="M"),
            "Mixed": [1.5, "2", None],
            "Flag": [True, False, None],
            "Band": pd.cut([1, 5, 9], [0, 4, 10]),
            "Delay": pd.to_timedelta([1, 2, 3], "D"),
            0: None,
        }
    )
    table = from_frame(frame)
    assert values(table, "Claim No") == ["2015060222904", None, "2015060222905"]
    assert values(table, "When") == ["2020-01-01", None, "2020-01-02"]
    assert values(table, "Month")[2] == "2020-03-01"
    assert values(table, "Mixed") == [1.5, 2, None]
    assert values(table, "Flag") == ["True", "False", None]
    assert values(table, "Band") == ["(0, 4]", "(4, 10]", "(4, 10]"]
    assert values(table, "Delay") == [1, 2, 3]
    assert (
        table.digest
        == from_frame(frame.copy()).digest
        != from_frame(frame.assign(Mixed=[1.5, 3, None])).digest
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (
            b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "EncryptedPackage".encode("utf-16-le"),
            "password",
        ),
        (zipped({"content.xml": "", "META-INF/manifest.xml": "<manifest:encryption-data/>"}), "password"),
        (b"%PDF-1.7\n", "PDF"),
        (b"", "empty"),
        (b"\n \n,,\n,,\n", "empty"),
        (workbook({"S": []}).data, "empty"),
        (b"Cause,Paid\n", "header but no rows"),
        (b"Cause,Paid", "header but no rows"),
        (b"<html><table></table></html>", "web page"),
        (zipped({"claims.csv": CSV}), "zip archive"),
        (FORMATS["xlsx"][:900], "damaged"),
        (FORMATS["gzip"][:-9], "damaged"),
        (FORMATS["parquet"][:-9], "damaged"),
        (("a," * 5_000 + "a\n").encode() * 2, "limit is 5,000"),
        (with_far_cell("XFD1048576"), "XFD1048576"),
        (with_far_cell("EM1048576"), "EM1048576"),
        (("a," * 3_000 + "a\n").encode() * 2 + b"\n" * 1_000_000, "nearly empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(ClaimdashError, match=cause):
        read(Upload("claims.xlsx", data))


@pytest.mark.parametrize("name", ["gzip", "xlsx"])
def test_what_a_file_unpacks_to_is_limited(monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 50)
    with pytest.raises(ClaimdashError, match="limit"):
        read(Upload("claims", FORMATS[name]))


def test_a_missing_file(tmp_path):
    with pytest.raises(ClaimdashError, match="cannot be opened"):
        read(tmp_path / "nothing.csv")


@pytest.mark.parametrize("name", FORMATS)
def test_damaged_files_give_a_table_or_our_own_error(name):
    chance, refused = random.Random(name), 0
    for _ in range(25):
        data = bytearray(FORMATS[name])
        at = chance.randrange(len(data))
        match chance.randrange(3):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + chance.randrange(1, 20)]
            case 2:
                data[at : at + 3] = chance.randbytes(3)
        try:
            table = read(Upload("claims", bytes(data)))
        except ClaimdashError:
            refused += 1
        else:
            assert len(table) == len(table.origin) > 0
            assert list(table.frame) == table.columns()
    assert refused


@pytest.mark.parametrize("name", ["tabs", "gzip", "xlsx", "xls", "parquet"])
@pytest.mark.parametrize(("folder", "limit", "used"), [group[:3] for group in memory.CGROUP_FILES])
def test_a_file_that_would_not_fit_in_a_container_is_refused(
    monkeypatch, tmp_path, name, folder, limit, used
):
    (tmp_path / folder).mkdir(exist_ok=True)
    for file, content in {limit: "1000010", used: "1000000", "memory.stat": "anon 5"}.items():
        (tmp_path / folder / file).write_text(content)
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    with pytest.raises(ClaimdashError, match="GB of memory"):
        read(Upload("claims", FORMATS[name]))


@pytest.mark.parametrize("name", ["xlsx", "parquet"])
def test_a_parser_that_crashes_costs_only_that_file(monkeypatch, name):
    with monkeypatch.context() as patched:
        patched.setattr(apart, "COMMAND", (sys.executable, "-c", "import os; os.abort()"))
        with pytest.raises(ClaimdashError, match="damaged"):
            read(Upload("claims", FORMATS[name]))
    assert len(read(Upload("claims", FORMATS[name]))) == 2
