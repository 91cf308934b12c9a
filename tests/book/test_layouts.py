"""Ways in which claims systems lay out their money. Each must give the figures of the plain book."""

import numpy as np
import pandas as pd
import pytest

from claimdash import read
from claimdash.book import statement
from claimdash.checks import findings
from claimdash.reading import Upload

COUNT = 24


@pytest.fixture
def book():
    random = np.random.default_rng(7)
    is_open = np.arange(COUNT) % 3 == 1
    return pd.DataFrame(
        {
            "Claim No": [f"K{300 + n}" for n in range(COUNT)],
            "Loss Date": pd.date_range("2023-01-13", periods=COUNT, freq="9D"),
            "Status": np.where(is_open, "Open", "Closed"),
            "Paid": 4 * random.lognormal(6, 1, COUNT).round(2),
            "Reserve": 4.0 * random.integers(50, 900, COUNT) * is_open,
        }
    )


def opened(*contents, **options):
    texts = [
        each if isinstance(each, str) else each.to_csv(index=False, float_format="%.2f") for each in contents
    ]
    return read(*(Upload(f"{n}.csv", text.encode()) for n, text in enumerate(texts)), **options)


def assert_is(table, book):
    now = statement.standing(table)
    assert (now.claims, now.open) == (COUNT, COUNT // 3)
    assert (now.paid, now.outstanding) == pytest.approx((book["Paid"].sum(), book["Reserve"].sum()))
    assert not [each.message for each in findings(table) if each.answers or each.code == "money_unreconciled"]


def shares(book, *rows):
    """A row for each claim and each share of its money."""
    return pd.concat(
        [book.assign(Paid=book["Paid"] * part, Reserve=book["Reserve"] * part, **more) for part, more in rows]
    ).sort_index(kind="stable")


def developing(book, periods):
    stages = np.linspace(0, 1, len(periods) + 1)[1:]
    return pd.concat(
        book.assign(
            Period=name, Paid=book["Paid"] * done, Reserve=book["Reserve"] + book["Paid"] * (1 - done)
        )
        for name, done in zip(periods, stages, strict=True)
    )


def test_a_bordereau_adds_this_months_payments_to_the_earlier_ones(book):
    month = book["Paid"] / 4 * (book["Status"] == "Open")
    split = {"Paid This Month": month, "Previously Paid": book["Paid"] - month}
    assert_is(opened(book.drop(columns="Paid").assign(**split)), book)


def test_of_columns_for_two_dates_the_later_count(book):
    earlier = {"Paid Dec-24": book["Paid"] / 4, "Reserve Dec-24": book["Reserve"] + book["Paid"] * 0.75}
    renamed = book.rename(columns={"Paid": "Paid Jun-25", "Reserve": "Reserve Jun-25"})
    assert_is(opened(renamed.assign(**earlier)), book)


def test_payments_by_year_are_added(book):
    first = book["Paid"] * np.resize([0.25, 0.75, 1], COUNT)
    years = {"Paid in 2023": first, "Paid in 2024": book["Paid"] - first}
    assert_is(opened(book.drop(columns="Paid").assign(**years)), book)


def test_converted_amounts_count_among_several_currencies(book):
    rate = np.resize([1, 1.25], COUNT)
    mixed = book.assign(Currency=np.resize(["GBP", "USD"], COUNT), Paid=book["Paid"] * rate)
    assert statement.standing(opened(mixed)).paid is None
    both = mixed.rename(columns={"Reserve": "Reserve (GBP)"}).assign(**{"Paid (GBP)": book["Paid"]})
    assert_is(opened(both), book)


@pytest.mark.parametrize(
    "periods",
    [("Q3 2023", "Q1 2024"), ("FY24 Q4", "FY25 Q1"), ("November", "December", "January", "February")],
)
def test_snapshots_under_periods_in_words(book, periods):
    assert_is(opened(developing(book, periods).sample(frac=1, random_state=0)), book)


def test_one_answer_settles_all_of_a_snapshots_amounts(book):
    unlabelled = developing(book, "ab").drop(columns="Period")
    assert_is(opened(unlabelled, combines={"Paid": "balance"}), book)


def test_extracts_match_though_a_spreadsheet_dropped_the_zeros_and_a_header_changed(book):
    before = book.assign(**{"Claim No": [f"{300 + n:06}" for n in range(COUNT)], "Paid": book["Paid"] / 2})
    after = book.assign(**{"Claim No": 300 + np.arange(COUNT)})
    table = opened(before, after.rename(columns={"Claim No": "Claim Number", "Reserve": "Outstanding"}))
    assert_is(table, book)
    assert sum(each.code == "matched_columns" for each in table.findings) == 2


@pytest.mark.parametrize("number_once", [False, True])
def test_a_total_under_each_claims_parts(book, number_once):
    rows = shares(book, (0.75, {"Type": "Indemnity"}), (0.25, {"Type": "Legal"}), (1, {"Type": "Total"}))
    if number_once:
        rows.loc[rows.index.duplicated(), ["Claim No", "Loss Date", "Status"]] = None
    assert_is(opened(rows), book)


def test_claimants_with_dates_of_their_own_are_parts(book):
    first = {"Claimant No": 1, "Last Payment Date": book["Loss Date"] + pd.Timedelta(days=40)}
    second = {"Claimant No": 2, "Last Payment Date": book["Loss Date"] + pd.Timedelta(days=90)}
    assert_is(opened(shares(book, (0.75, first), (0.25, second))), book)


def test_lines_beside_a_total_are_no_claims(book):
    lines = [
        f"{label},,,{rows['Paid'].sum():.2f},{rows['Reserve'].sum()}"
        for label, rows in [
            *((f"{status} claims", own) for status, own in book.groupby("Status")),
            ("Total", book),
        ]
    ]
    assert_is(opened(book.to_csv(index=False) + "\n".join([*lines, "Less deductibles,,,-750,"])), book)


def test_a_closed_flag_shows_which_claims_are_open(book):
    flagged = book.drop(columns="Status").assign(**{"Closed?": np.where(book["Status"] == "Open", "N", "Y")})
    assert statement.standing(opened(flagged.drop(columns="Reserve"))).open == COUNT // 3


def ledger(book):
    dates = [{"Payment Date": book["Loss Date"] + pd.Timedelta(days=days)} for days in (20, 50)]
    rows = shares(book, (0.75, dates[0]), (0.25, dates[1])).reset_index(drop=True)
    return rows[["Claim No", "Payment Date", "Paid"]].rename(columns={"Paid": "Amount"})


@pytest.mark.parametrize("own_row", [False, True])
def test_a_void_cheque_is_not_paid(book, own_row):
    rows = ledger(book)
    if own_row:
        written = pd.concat([rows.assign(Type="Payment"), rows[::7].assign(Type="Void")])
    else:
        written = rows.assign(**{"Cheque Status": np.where(rows.index % 7, "Cleared", "Void")})
    table = opened(written)
    assert statement.standing(table).paid == pytest.approx(book["Paid"].sum() - rows["Amount"][::7].sum())
    assert any(each.code == "not_payments" and each.in_view for each in findings(table))


def test_claim_numbers_in_headings_become_a_column(book):
    blocks = [
        f"Claim: {number},,\n" + rows.iloc[:, 1:].assign(Payee="Garage").to_csv(index=False, header=False)
        for number, rows in ledger(book).round({"Amount": 2}).groupby("Claim No")
    ]
    now = statement.standing(opened("Payment Date,Amount,Payee\n" + "".join(blocks)))
    assert (now.claims, now.paid) == (COUNT, pytest.approx(book["Paid"].sum()))


def test_a_ledger_of_movements_adds_up_its_incurred_too(book):
    paid = ledger(book).rename(columns={"Amount": "Paid"})
    held = book[["Claim No"]].assign(**{"Payment Date": book["Loss Date"], "Paid": 0.0})
    rows = pd.concat(
        [held.assign(Reserve=book["Paid"] + book["Reserve"]), paid.assign(Reserve=-paid["Paid"])]
    )
    now = statement.standing(opened(rows.assign(Incurred=rows["Paid"] + rows["Reserve"])))
    assert now.incurred == pytest.approx(book["Paid"].sum() + book["Reserve"].sum())


def test_a_headline_that_does_not_add_up_says_so(book):
    table = opened(book.assign(Incurred=book["Paid"] * 1.3 + book["Reserve"] + np.arange(COUNT)))
    assert any(each.code == "money_unreconciled" and each.in_view for each in findings(table))


def test_fixed_widths_are_named(book):
    assert "one_column" in {each.code for each in opened(book.to_string(index=False)).findings}
