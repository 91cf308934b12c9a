"""Files as report writers and spreadsheets leave them."""

import datetime as dt
import io

import pytest
import xlsxwriter

from claimdash.errors import ClaimdashError
from claimdash.reading import Upload, read
from tests.reading.making import codes, column, finding, listed, text, values, workbook

HEADER = "Claim No,Loss Date,Cause,Status,Paid\n"
CAUSES = ["Fire", "Theft", "Hail"]
LINES = [f"K{100 + n},2024-03-{n + 10},{CAUSES[n % 3]},Closed,{n * n + 7}.25\n" for n in range(12)]
ROWS, PAID = "".join(LINES), sum(n * n + 7.25 for n in range(12))


def drawn(draw):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Claims")
        sheet.write_row(0, 0, ["Claim No", "Cause", "Paid", "Other"])
        for row in range(1, 7):
            sheet.write_row(row, 0, [f"K{row}", CAUSES[row % 3], 1000.5 * row])
        draw(book, sheet)
    return Upload("claims.xlsx", output.getvalue())


@pytest.mark.parametrize(
    "after",
    [
        f"Total,-,-,-,{PAID}\n",
        f"12,Total,,,{PAID}\n",
        f"Total,2024-03-31,,,{PAID}\n",
        f"Yhteensä,,,,{PAID}\n",
        f",,,,{round(PAID)}\n",
        "\n\n,,Cause,Claims,Paid\n,,Fire,4,155\n,,Theft,4,195\n,,Hail,4,243\n",
        "\nRecords:,,,,12\nPrinted,2025-01-02\n",
    ],
)
def test_what_follows_the_claims_is_no_claim(after):
    table = text(HEADER + ROWS + after)
    assert (len(table), table.frame["Paid"].sum()) == (12, PAID)
    assert not any(each.answers or each.severity != "note" for each in table.findings)


@pytest.mark.parametrize("identity", ["K1,2024-01-01", "K1,", ",2024-01-01"])
def test_arithmetic_alone_never_removes_a_row_with_its_own_number_or_date(identity):
    assert len(text(HEADER + ROWS + f"{identity},,,{PAID}\n")) == 13


@pytest.mark.parametrize("amounts", [(100, 200, 300, 600), (0, 0, 0, 0), (50, 50, 100, 200)])
def test_claims_that_happen_to_add_up_stay_without_a_question(amounts):
    table = text("Cause,Paid\n" + "".join(f"{CAUSES[at % 2]},{paid}\n" for at, paid in enumerate(amounts)))
    assert (len(table), codes(table)) == (4, set())


@pytest.mark.parametrize(("amount", "rows"), [(70, 13), (PAID + 500, 12)])
def test_a_nameless_row_that_adds_up_nothing_is_asked_about(amount, rows):
    content = HEADER + ROWS + f",,,,{amount}\n"
    table = text(content)
    assert (len(table), listed(table, "doubtful_rows")) == (rows, [14])
    answered = [
        table.reading.options.corrected(**each.changes) for each in finding(table, "doubtful_rows").answers
    ]
    settled = [text(content, options=options) for options in answered]
    assert [(len(each), codes(each)) for each in settled] == [(13, {"chosen_rows"}), (12, {"chosen_rows"})]


def test_any_row_can_be_put_in_or_out():
    content = HEADER + ROWS + f"Total,,,,{PAID}\n"
    assert text(content, rows_in=(14,), rows_out=(2, 3)).origin["row"].tolist() == list(range(4, 15))
    with pytest.raises(ClaimdashError, match="no row 99"):
        text(content, rows_out=(99,))


def test_the_file_s_own_total_and_date_are_kept():
    (layout,) = text(
        f"Loss run as at 30 April 2024\nPrinted 2 May 2024\n{HEADER}{ROWS},,,,{PAID}\n"
    ).reading.layouts
    assert (layout.as_at, layout.totals) == (dt.date(2024, 4, 30), {"Paid": PAID})


def test_a_second_table_in_another_order_is_refused():
    with pytest.raises(ClaimdashError, match="Row 15 .* second table"):
        text(HEADER + ROWS + "\nClaim No,Loss Date,Status,Paid,Cause\nK1,2024-01-01,Open,5,Fire\n")


def test_ditto_marks_and_broken_lines():
    table = text('No\tCause\tPaid\nK1\tFire\t1\nK2\t"\t2\nK3\t"\t3\nK4\tHail\t4\n')
    assert (values(table, "Cause"), values(table, "Paid")) == (["Fire"] * 3 + ["Hail"], [1, 2, 3, 4])
    table = text("No|Note|Cause|Paid\nK1|leak|Water|1\nK2|roof\nand wall|Storm|2\nK3|door|Theft|3\n")
    assert (values(table, "Note")[1], values(table, "Paid")) == ("roof\nand wall", [1, 2, 3])


def test_a_claim_number_printed_only_once_goes_for_the_rows_under_it():
    lines = "".join(f"K{n},Fire,2024-01-0{n},5\n,,2024-02-0{n},7\n" for n in range(1, 5))
    table = text("Claim No,Cause,Payment Date,Amount\n" + lines)
    assert values(table, "Claim No") == ["K1", "K1", "K2", "K2", "K3", "K3", "K4", "K4"]


def test_a_merged_label_is_on_every_row_and_a_merged_amount_on_one():
    def draw(book, sheet):
        sheet.merge_range("B2:B4", "Flood", book.add_format())
        sheet.merge_range("C2:C4", 90, book.add_format())

    table = read(drawn(draw))
    assert (values(table, "Cause")[:3], values(table, "Paid")[:3]) == (["Flood"] * 3, [90, None, None])


@pytest.mark.parametrize(
    ("format", "stored", "read_as"),
    [("#,##0.00 USD", 41_234.56, 41_234.56), ("0.00 DKK", 12.5, 12.5), ("[h]:mm", 1 + 7 / 24, 31)],
)
def test_a_number_format_that_looks_like_a_date_s(format, stored, read_as):
    def draw(book, sheet):
        sheet.write_column(1, 3, [stored * n for n in range(1, 7)], book.add_format({"num_format": format}))

    assert values(read(drawn(draw)), "Other") == pytest.approx([read_as * n for n in range(1, 7)])


def test_hidden_rows_new_errors_and_formulas_that_were_never_calculated():
    hidden = read(drawn(lambda _, sheet: sheet.set_row(2, options={"hidden": True})))
    assert (len(hidden), listed(hidden, "hidden_rows")) == (6, [3])
    assert len(read(drawn(lambda _, sheet: sheet.write_formula("D2", "=A1:A9", None, "#SPILL!")))) == 6
    blank = read(drawn(lambda _, sheet: [sheet.write_formula(row, 3, "=C2*2") for row in range(1, 7)]))
    assert (values(blank, "Other"), finding(blank, "uncalculated").severity) == ([None] * 6, "serious")


def test_amounts_typed_as_text_in_a_workbook():
    table = read(workbook({"S": [["Paid"], ["4.162,35"], ["2.526"], [2.526]]}))
    assert values(table, "Paid") == [4162.35, 2526, 2.526]


def test_currencies_are_told_by_amounts_alone():
    assert values(column("Paid", "A$5", "HK$6"), "Currency") == ["AUD", "HKD"]
    assert values(column("Paid", "€5", "6 USD"), "Currency") == ["EUR", "USD"]
    assert "mixed_currencies" not in codes(column("Route", *range(20), "Madera Ave", "Copper Lane"))
    assert values(column("Paid", "7 341,63 руб.", "5,10 руб."), "Paid") == [7341.63, 5.1]
    assert not codes(column("Paid", "$67,349", "$12"))
    assert "unread_amounts" in codes(column("Paid", "12.50 quid", "7.10 quid", "9 quid"))


@pytest.mark.parametrize(
    "cell", ["01-MAR-24 11.30.00.000000 PM", "3/1/24 - 11:30 PM", "2024-03-01-23.30.00.000000"]
)
def test_times_as_databases_write_them(cell):
    assert str(column("Loss Date", cell, date_order="mdy").frame["Loss Date"][0]) == "2024-03-01 23:30:00"


def test_a_date_of_zero_is_no_date_and_nobody_is_born_after_the_last_loss():
    table = column("Closed Date", "0", "00/01/1900", "0", "2024-01-31", "0")
    assert (values(table, "Closed Date"), codes(table)) == ([None] * 3 + ["2024-01-31", None], set())
    assert values(text("Born,Loss Date\n19-Jul-25,08-Jun-05\n01-Feb-03,09-Jun-05\n"), "Born") == [
        "1925-07-19",
        "2003-02-01",
    ]


def rows_of(numbers, paid=5):
    return [["Claim No", "Status", "Paid"], *([f"K{n}", "Open", paid * n] for n in numbers)]


def test_sheets_with_the_same_columns_are_read_together():
    premium = [["Year", "Premium"], [2023, 10], [2024, 20]]
    table = read(workbook({"Jan": rows_of(range(1, 6)), "Feb": rows_of(range(6, 9)), "Premium": premium}))
    assert len(table) == 8 and finding(table, "several_sheets").in_view
    assert "Premium" in finding(table, "other_sheets").message and finding(table, "other_sheets").in_view


@pytest.mark.parametrize(
    ("sheets", "paid"),
    [
        ({"Open": rows_of(range(1, 4)), "All": rows_of(range(1, 7))}, 105),
        (
            {
                "Dec": [["As at 31 Dec 2024"], *rows_of(range(1, 7), 6)],
                "Nov": [["As at 30 Nov 2024"], *rows_of(range(1, 7))],
            },
            126,
        ),
    ],
)
def test_sheets_that_repeat_the_claims_are_not(sheets, paid):
    table = read(workbook(sheets))
    assert (len(table), table.frame["Paid"].sum(), finding(table, "other_sheets").severity) == (
        6,
        paid,
        "warning",
    )


def test_every_file_has_its_own_reading():
    claims = Upload("claims.csv", b"Policy No,Loss Date\n0001,25/12/2024\n0002,03/04/2024\n")
    covers = workbook(
        {
            "Notes": [["a", "b"], ["c", "d"]] * 9,
            "P": [["Policy No", "Start", "Premium"], [1, "03/01/2023", "1.200"], [2, "04/01/2023", "950"]],
        },
        "covers.xlsx",
    )
    own = {"covers.xlsx": {"sheets": ["P"], "decimal": ","}}
    table = read(claims, join=covers, files=own, date_order="mdy")
    assert values(table, "Loss Date") == ["2024-12-25", "2024-04-03"]
    assert (values(table, "Start"), values(table, "Premium")) == (["2023-03-01", "2023-04-01"], [1200, 950])
