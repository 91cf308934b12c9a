import pandas as pd
import pytest

from claimdash.errors import ClaimdashError
from claimdash.reading import read
from tests.reading.making import codes, finding, listed, text, values, workbook

HEADER = "Claim No,Dept,Paid,Status\n"
ROWS = "C1,Motor,100.5,Open\nC2,Motor,200,Closed\nC3,Fire,300,Open\nC4,Fire,50,Closed\n"
CLEAN = text(HEADER + ROWS).frame


@pytest.mark.parametrize(
    "title",
    [
        "Acme Insurance\nClaims listing\nRun by: Jo\nPeriod: 2024\nConfidential\n\n",
        "Claims listing,,,\n",
        ",,Claims listing,\n",
        "Run date:,2024-05-01\nBranch:,North\n",
        "Branch,North\nPrepared by,Jo\n\n",
        "Report,Claims,Run on,2024-05-01\n",
        "\n\n\n",
        "# exported by the claims system, version 2\n",
        "Details,,Values,\n",
    ],
)
def test_titles_are_skipped(title):
    table = text(title + HEADER + ROWS)
    pd.testing.assert_frame_equal(table.frame, CLEAN)
    assert table.origin["row"][0] == title.count("\n") + 2


@pytest.mark.parametrize(
    "footer",
    [
        "Grand Totals,,650.5,\n",
        ",Total,650.5,\n",
        "TOTAL (4 claims),,650.50\n",
        ",,650.5,\n",
        "\n(4 rows affected)\n",
        "End of report,,,\n",
        "Total,,650.5,\n\nPrinted by Jo,Page 1 of 1\nConfidential\n",
        "\nOpen,2\nClosed,2\n",
        "-----,-----,-----,-----\n",
        HEADER,
    ],
)
def test_totals_and_footers_are_listed_and_are_not_claims(footer):
    table = text(HEADER + ROWS + footer)
    pd.testing.assert_frame_equal(table.frame, CLEAN)
    assert codes(table) and codes(table) <= {"total_rows", "note_rows"}


def test_subtotals_are_checked_against_their_own_rows():
    first, second, third, fourth = ROWS.splitlines(True)
    body = (
        f"Motor claims\n{first}{second},Motor Total,300.5,\n{third}{fourth},Fire Total,{{}},\nTotal,,650.5,\n"
    )
    table = text(HEADER + body.format(350))
    pd.testing.assert_frame_equal(table.frame, CLEAN)
    assert listed(table, "total_rows") == [5, 8, 9]
    assert "total_mismatch" not in codes(table)
    wrong = text(HEADER + body.format(360))
    assert listed(wrong, "total_mismatch") == [8]
    assert "is 360, but its rows add up to 350." in finding(wrong, "total_mismatch").message


def test_a_total_in_a_two_column_file():
    assert values(text("Dept,Paid\nMotor,10\nFire,20\nTotal,30\n"), "Paid") == [10, 20]


@pytest.mark.parametrize(
    "rows",
    [
        "C5,Total loss,650.5,Open\n",
        "C5,Total,70,Closed\n",
        "C5,Total Loss,,\n",
        "C5,,,\n",
        "C5,Marine,,\n",
        "C5,Police report: pending,,\n",
        "\nC5,Marine,,\n",
        ",,70,\n",
        "C5,Total Petroleum,70,\n",
    ],
)
def test_claims_that_look_like_totals_or_footers_stay(rows):
    assert len(text(HEADER + ROWS + rows)) == 5


def test_total_as_a_category_in_a_file_without_claim_numbers():
    rows = "Partial,10,Open\nTotal,20,Open\nPartial,5,Closed\nTotal,7,Closed\n"
    assert len(text("Damage,Paid,Status\n" + rows)) == 4
    assert len(text("Damage,Paid\nPartial,10\nPartial,10\nTotal,20\nPartial,3\nTotal,9\nTotal,7\n")) == 6


@pytest.mark.parametrize(
    ("top", "bottom", "merges"),
    [
        ([None, "Paid", None, None], ["Claim", "Gross", "Net", "Status"], ["B1:C1"]),
        (["Claim", "Paid", None, "Status"], [None, "Gross", "Net", None], ["A1:A2", "B1:C1", "D1:D2"]),
        (["Claim", "Paid", "Paid", "Status"], [None, "Gross", "Net", None], []),
    ],
)
def test_merged_headings(top, bottom, merges):
    table = read(
        workbook({"S": [top, bottom, ["C1", 10, 8, "Open"], ["C2", 20, 15, "Closed"]]}, merges=merges)
    )
    assert table.columns() == ["Claim", "Paid Gross", "Paid Net", "Status"]
    assert values(table, "Paid Net") == [8, 15]


def test_repeated_and_empty_headers_are_all_kept():
    table = text("Paid,Paid,Paid ,,Loss\u00a0Type,Paid (2)\n1,2,3,4,Fire,6\n7,8,9,10,Theft,12\n")
    assert table.columns() == ["Paid", "Paid (3)", "Paid (4)", "Column D", "Loss Type", "Paid (2)"]
    assert table.frame.iloc[0].tolist() == [1, 2, 3, 4, "Fire", 6]
    assert "Column D" in finding(table, "renamed_columns").message


def test_headers_that_are_years_or_have_gaps():
    assert text("Branch,2019,2020,2021\nNorth,5,6,7\nSouth,8,9,1\n").columns()[1:] == ["2019", "2020", "2021"]
    assert text(",Cause,Status\n0,Fire,Open\n1,Theft,Closed\n").columns() == ["Column A", "Cause", "Status"]
    assert len(text("Cause,Status\nFire,Open\nTheft,\n\nFlood,Closed\n")) == 3
    assert len(text("No,Paid\n1,TBC\n2,approx\n\n3,5\n4,6\n5,7\n")) == 5


def test_no_header_loses_no_row():
    table = text(ROWS)
    assert len(table) == 4
    assert "no_header" in codes(table)


def test_the_header_row_can_be_set():
    assert text("a,b\nc,d\ne,f\n", header_row=2).columns() == ["c", "d"]
    assert len(text("a,b\nc,d\ne,f\n", header_row=0)) == 3
    with pytest.raises(ClaimdashError, match="cannot be in row 9"):
        text("a,b\nc,d\n", header_row=9)


def test_a_row_of_units_is_no_claim():
    pd.testing.assert_frame_equal(text(HEADER + ",,(USD),\n" + ROWS).frame, CLEAN)


def test_a_stray_separator_never_shifts_values_unseen():
    table = text(HEADER + ROWS + "C5,Fire,1,200.00,Open\n" + "C6,Fire\n")
    assert table.columns() == list(CLEAN)
    assert listed(table, "long_rows") == [6]
    assert listed(table, "short_rows") == [7]
    with pytest.raises(ClaimdashError, match="Row 2 .* has 5 cells but the header has 4"):
        text(HEADER + "C5,Fire,1,200.00,Open\n" * 9)


@pytest.mark.parametrize("broken", ['C0,"Fire,1,Open\n', 'C0,Fire,1,"Open\n'])
def test_an_unclosed_quote_is_named(broken):
    with pytest.raises(ClaimdashError, match="Row 2 .* quotation mark"):
        text(HEADER + broken + ROWS)


def test_a_line_break_in_a_cell_keeps_the_spreadsheet_s_row_numbers():
    table = text('No,Note,Paid\n1,"two\nlines",5\n\n2,one,6\n')
    assert table.origin["row"].tolist() == [2, 4]
    assert values(table, "Note") == ["two\nlines", "one"]


@pytest.mark.parametrize(("rows", "cut"), [(65_535, True), (65_534, False)])
def test_a_file_that_fills_an_excel_sheet(rows, cut):
    assert ("excel_limit" in codes(text("Cause,Paid\n" + "Fire,5\n" * rows))) == cut
