import argparse

import msgspec
import pandas as pd
import pytest

from claimdash.checks import findings
from claimdash.cli import sources
from claimdash.cli.repeat import command
from claimdash.decisions import Reading
from claimdash.edits import Filter
from claimdash.errors import ClaimdashError
from claimdash.reading import Upload, read
from tests.reading.making import codes, finding, listed, text, values, workbook

PAYMENTS = """Claim No,Payment Date,Paid,Reserve,Status
C1,2020-03-01,30,0,Closed
C1,2020-01-01,10,50,Open
C2,2020-02-01 15:00,5,20,Open
,2021-02-01,1,0,Open
,2021-02-02,2,0,Open
"""
POLICIES = Upload("policies.csv", b"Policy No,Premium,Claim count\nP1,100,2\nP2,200,0\nP3,300,1\n")
CLAIMS = Upload(
    "claims.csv", b"policy no,Paid,Cause\nP1,10,Fire\nP1,20,Hail\np3,5,Fire\nP9,7,Fire\n,1,Fire\n"
)


def test_append_matches_columns_in_any_order_case_and_spelling():
    first = Upload("a.csv", b"Paid,Status,Loss Date\n1.5,Open,12/31/2020\n2,Open,01/01/2021\n")
    second = Upload("b.csv", b"STATUS;loss_date;paid;Extra\nopen;03/04/2021;2,5;x\n")
    table = read(first, second)
    assert values(table, "Paid") == [1.5, 2, 2.5]
    assert values(table, "Status") == ["Open"] * 3
    assert values(table, "Loss Date")[2] == "2021-03-04"
    assert values(table, "Source file") == ["a.csv", "a.csv", "b.csv"]
    assert table.origin["row"].tolist() == [2, 3, 2]
    assert "Extra" in finding(table, "unmatched_columns").message
    assert "same_file" in codes(read(first, first))
    with pytest.raises(ClaimdashError, match="shares no column"):
        read(first, POLICIES)


def test_append_sheets():
    file = workbook({"Jan": [["Cause", "Paid"], ["Fire", 1]], "Feb": [["Paid", "Cause"], [2, "Hail"]]})
    table = read(file, sheets=("Jan", "Feb"))
    assert values(table, "Paid") == [1, 2]
    assert values(table, "Source file") == ["claims.xlsx, Jan", "claims.xlsx, Feb"]


def test_join_adds_up_and_reports_what_does_not_match():
    table = read(POLICIES, join=CLAIMS)
    assert values(table, "Paid") == [30, 0, 5]
    assert values(table, "Cause") == [None, None, "Fire"]
    assert listed(table, "join_left_out") == [5, 6]
    assert "holding 8 of Paid" in finding(table, "join_left_out").message
    assert listed(table, "join_no_match") == [3]


def test_next_month_s_join_adds_up_even_if_no_key_repeats():
    one = Upload("claims.csv", b"Policy No,Paid,Cause\nP1,10,Fire\n")
    assert values(read(POLICIES, join=one), "Paid") == [10, None, None]
    assert values(read(POLICIES, join=one), "Cause") == ["Fire", None, None]
    assert values(read(POLICIES, join=one, like=read(POLICIES, join=CLAIMS)), "Paid") == [10, 0, 0]
    assert len(read(POLICIES, join=Upload("c.csv", b"Policy No,Cover\nP1,Full\n"))) == 3


def test_join_the_other_way_keeps_every_claim():
    table = read(CLAIMS, join=POLICIES, on="policy no")
    assert values(table, "Premium") == [100, 100, 300, None, None]
    (repeats,) = [each for each in findings(table) if each.code == "join_repeats"]
    assert "400, not 500" in repeats.message
    with pytest.raises(ClaimdashError, match="No value"):
        read(CLAIMS, join=POLICIES, on="Cause=Policy No")


@pytest.mark.parametrize(("how", "paid"), [("sum", [40, 5, 1, 2]), ("latest", [30, 5, 1, 2])])
def test_one_row_for_each_claim(how, paid):
    table = text(PAYMENTS, one_row=how)
    assert values(table, "Paid") == paid
    assert values(table, "Reserve") == [0, 20, 0, 0]
    assert values(table, "Status")[0] == "Closed"
    said = {"sum": "Added up: Paid.", "latest": "Paid comes to 38, not 48."}[how]
    assert said in finding(table, "one_row_each").message


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        (Filter("status", ("closed",)), [2, 3]),  # The claim as it stands, with its whole history.
        (Filter("Paid", low="5", high="10"), [3, 4]),
        (Filter("Payment Date", high="2020-02-01"), [3, 4]),
        (Filter("Payment Date", ("2021",)), [5, 6]),
    ],
)
def test_filters(rule, rows):
    table = text(PAYMENTS, filters=(rule,))
    assert table.origin["row"].tolist() == rows
    assert table.caption.endswith(f"where {rule}")
    assert table.digest != text(PAYMENTS).digest


@pytest.mark.parametrize("rule", [Filter("Paid", low="99"), Filter("Paid", low="x"), Filter("Nope", ("x",))])
def test_a_filter_that_cannot_work_says_so(rule):
    with pytest.raises(ClaimdashError, match=rule.column):
        text(PAYMENTS, filters=(rule,))


def test_next_month_s_file_is_read_the_same_way():
    first = text("Code;Loss Date;Paid;Status\n1;12/31/2020;2.5;Closed\nX;01/02/2020;3;Open\n")
    later = text("status\tPAID\tloss date\tCode\nCLOSED\t1.234\t03/04/2021\t1\n", like=first)
    assert {name: values(later, name) for name in later.columns()} == {
        "Status": ["Closed"],
        "Paid": [1.234],
        "Loss Date": ["2021-03-04"],
        "Code": ["1"],
    }
    assert values(text("Loss Date\n13/04/2021\n03/04/2021\n", like=first), "Loss Date")[1] == "2021-04-03"


def test_a_reading_survives_json_and_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "claims.csv").write_text(PAYMENTS)
    options = {"separator": ",", "header_row": 1, "decimal": ".", "date_order": "mdy", "real_values": ("-",)}
    filters = (Filter("Status", ("Open", "Closed")), Filter("Paid", low="-2"))
    table = read("claims.csv", kinds={"Reserve": "category"}, one_row="sum", filters=filters, **options)
    assert msgspec.json.decode(msgspec.json.encode(table.reading), type=Reading) == table.reading
    parser = argparse.ArgumentParser()
    sources.add_arguments(parser)
    again = sources.read(parser.parse_args(command(table.reading, None)[2:]))
    assert again.digest == table.digest
    pd.testing.assert_frame_equal(again.frame, table.frame)


@pytest.mark.parametrize(
    ("name", "rows", "column", "total", "cells"),
    [
        ("tsa-2007-2009.xls", 47_912, "Close Amount", 2_636_477.48, 45_942),
        ("tsa-2014.xls", 8_855, "Close Amount", 538_739.51, 5_118),
        ("tsa-2015.xlsx", 8_667, "Close Amount", 611_137.05, 6_601),
        ("carclaims.csv", 15_420, "Deductible", 6_286_800, 15_420),
        ("anu-travel.csv", 2_107, "Incurred Loss", 3_177_191.67, 2_107),
        ("datacar.csv", 67_856, "claimcst0", 9_314_604.44, 67_856),
        ("aus-injury.csv", 22_036, "AggClaim", 845_459_954.88, 22_036),
        ("fremtpl2-claims.csv", 26_639, "ClaimAmount", 60_697_930.68, 26_639),
    ],
)
def test_real_files(real_table, name, rows, column, total, cells):
    table = real_table(name)
    assert (len(table), round(table.frame[column].sum(), 2), table.frame[column].count()) == (
        rows,
        total,
        cells,
    )


def test_real_classes_and_dates(real_table):
    assert real_table("tsa-2007-2009.xls").frame["Disposition"].value_counts().tolist() == [
        32_880,
        6_572,
        4_810,
    ]
    assert real_table("tsa-2014.xls").frame["Disposition"].value_counts().tolist() == [2_758, 1_668, 692]
    losses = values(real_table("anu-travel.csv"), "Loss Date")
    assert (min(losses), max(losses)) == ("2006-11-01", "2022-07-20")


def test_real_files_append_and_join(real_data):
    assert len(read(real_data / "tsa-2014.xls", real_data / "tsa-2015.xlsx")) == 17_522
    table = read(real_data / "fremtpl2-policies.csv.gz", join=real_data / "fremtpl2-claims.csv", on="IDpol")
    assert (len(table), table.frame["ClaimNb"].sum()) == (678_013, 36_102)
    assert round(table.frame["ClaimAmount"].sum(), 2) == 59_909_216.50
    assert [len(listed(table, f"join_{code}")) for code in ("left_out", "no_match", "contradiction")] == [
        195,
        653_069,
        9_116,
    ]
