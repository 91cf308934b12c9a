import numpy as np
import pandas as pd
import pytest

from claimdash import ClaimdashError, read
from claimdash.book.bands import in_order
from claimdash.book.conditions import passing
from claimdash.book.spelling import near_misses
from claimdash.charts.exploring import explore, explore_columns, explore_largest, totals
from claimdash.cli import main
from claimdash.exploring import phrases
from claimdash.exploring.patterns.odd import find_odd_claims
from claimdash.exploring.pivot import Field, Measure, Pivot
from claimdash.reading import from_frame
from claimdash.synthetic import history
from tests.overview.books import LEDGER, csv, extract, listed

CLAIMS = history.extract(LEDGER, "2024-12-31").assign(
    Fault=lambda frame: np.where(frame.index % 2, "Not at fault", "Own")
)
CLAIMS.loc[::7, "Region"] = None
TABLE, YEAR, TOTAL = from_frame(CLAIMS), Field("Loss Date", "Year"), Measure("Total", "Incurred")
PHRASES = {
    "cause contains THE": CLAIMS.Cause == "Theft",
    "Cause does not contain i": ~CLAIMS.Cause.str.contains("i", case=False),
    "Incurred over 1,000": CLAIMS.Incurred > 1000,
    "incurred < 2.5k": CLAIMS.Incurred < 2500,
    "over 1000": CLAIMS.Incurred > 1000,
    "Paid between 100 and 900": CLAIMS.Paid.between(100, 900),
    "Paid is not 0": CLAIMS.Paid != 0,
    "Region is not North": CLAIMS.Region != "North",
    "Region is north or blank": (CLAIMS.Region == "North") | CLAIMS.Region.isna(),
    "Closed Date is blank": CLAIMS["Closed Date"].isna(),
    "since 2023": CLAIMS["Loss Date"] >= "2023",
    "Report Date after March 2023": CLAIMS["Report Date"] >= "2023-04",
    "Loss Date before 15/06/2023": CLAIMS["Loss Date"] < "2023-06-15",
    "Loss Date Q2 2023": CLAIMS["Loss Date"].between("2023-04-01", "2023-06-30"),
    "without the declined": CLAIMS.Status != "Declined",
    "Fault Not at fault": CLAIMS.Fault == "Not at fault",
    "Claim Number contains 0012": CLAIMS["Claim Number"].str.contains("0012"),
}


@pytest.mark.parametrize("text", PHRASES)
def test_typed_filters(text):
    rule = phrases.parse(TABLE, text)
    assert PHRASES[text].any() and (passing(TABLE, [rule]) == PHRASES[text]).all()
    assert phrases.parse(TABLE, str(rule)) == rule


@pytest.mark.parametrize(
    "text", ["Region is Nroth", "Paid over lots", "__import__('os')", "Cause", "Cause over 3"]
)
def test_a_filter_that_is_not_understood_is_refused(text):
    with pytest.raises(ClaimdashError):
        passing(TABLE, [phrases.parse(TABLE, text)])


def test_the_command_line_has_every_test(tmp_path, capsys):
    (path := tmp_path / "claims.csv").write_bytes(csv(CLAIMS).data)
    rules = [
        "Cause~=i",
        "Cause!~=wind",
        "Incurred>500",
        "Paid<9000",
        "Region!=North",
        "Region!=",
        "Loss Date>=2023",
    ]
    assert main(["overview", str(path), "--json", *(f"--where={each}" for each in rules)]) == 0
    kept = CLAIMS.query(
        "Cause in ['Collision', 'Fire', 'Injury'] and Incurred > 500 and Paid < 9000 and Region != 'North'"
    )
    assert (
        f'"claims": {(kept.Region.notna() & (kept["Loss Date"] >= "2023")).sum()},' in capsys.readouterr().out
    )


def test_the_pivot_equals_pandas_with_its_subtotals():
    measures = (TOTAL, Measure(), Measure("Median", "Paid"), Measure("Share", "Status", "Open"))
    chart = totals.table_of(TABLE, Pivot((YEAR, Field("Region")), Field("Lawyer"), measures))
    frame = CLAIMS.assign(
        Year=CLAIMS["Loss Date"].dt.year.astype(str), Region=CLAIMS.Region.fillna("(empty)")
    )
    assert len(chart.numbers) == len(frame.groupby(["Year", "Region"])) + 3 + 1
    for at, (year, region, *cells) in enumerate(chart.numbers.itertuples(index=False)):
        own = frame[
            ((frame.Year == year) | (year == "Total"))
            & ((frame.Region == region) | (region in ("Total", "")))
        ]
        for place, part in enumerate([own[own.Lawyer == "No"], own[own.Lawyer == "Yes"], own]):
            true = [
                part.Incurred.sum(min_count=1),
                len(part),
                part.Paid.median(),
                (part.Status == "Open").mean(),
            ]
            np.testing.assert_allclose(cells[4 * place : 4 * place + 4], true)
            assert (
                listed(chart, at, chart.numbers.columns[2 + 4 * place]).index.tolist() == part.index.tolist()
            )


def test_a_rare_costly_cause_gets_its_bar_and_the_title():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"Cause": [f"Cause {n}" for n in rng.integers(0, 40, 2000)], "Paid": rng.integers(100, 900, 2000)}
    )
    frame["Loss Date"] = pd.to_datetime(
        [f"{year}-05-01" for year in rng.choice([2010, 2012, *[2023] * 998], 2000)]
    )
    frame.loc[:2, ["Cause", "Paid"]] = "Fire", 20_000
    table, paid = from_frame(frame), (Measure("Total", "Paid"),)
    chart = totals.chart_of(table, Pivot((Field("Cause"),), None, paid))
    assert chart.title == "Total Paid is highest for Fire, at 60,000" and chart.numbers.Cause[0] == "Fire"
    assert chart.numbers["Total Paid"].sum() == frame.Paid.sum()
    both = totals.table_of(table, Pivot((YEAR, Field("Cause")), None, paid)).numbers
    assert set(both.Cause) >= set(frame.Cause) and {"2010", "2012"} <= set(both.iloc[:, 0])


def test_the_pivot_adds_no_currencies_and_no_extracts():
    mixed = from_frame(CLAIMS.assign(Currency=np.where(CLAIMS.index % 2, "USD", "EUR")))
    numbers = totals.table_of(mixed, Pivot((Field("Cause"),), None, (TOTAL, Measure()))).numbers
    assert list(numbers)[:2] == ["Currency", "Cause"] and np.isnan(numbers["Total Incurred"].iloc[-1])
    assert numbers.Claims.iloc[-1] == len(CLAIMS)
    two = read(extract("2023-12-31"), extract("2024-12-31"))
    assert totals.table_of(two, Pivot((), None, (TOTAL,))).numbers.iloc[0, 0] == pytest.approx(
        CLAIMS.Incurred.sum()
    )
    by_file = totals.table_of(two, Pivot((Field("Source file"),), None, (TOTAL,))).numbers["Total Incurred"]
    assert by_file.count() == 2 and by_file.max() == pytest.approx(CLAIMS.Incurred.sum())
    with pytest.raises(ClaimdashError, match="whole claim"):
        totals.table_of(
            from_frame(LEDGER),
            Pivot((Field("Transaction Date", "Year"),), None, (Measure("Total", "Reserve"),)),
        )


@pytest.mark.parametrize(
    "labels",
    [
        ["1-5", "6-10", "11-20", "21+"],
        ["none", "1 to 7", "8 to 15", "more than 30"],
        ["no change", "under 6 months", "1 year", "2 to 3 years", "4 to 8 years"],
        ["less than 20,000", "20,000 to 29,000", "more than 69,000"],
        ["$0-$50K", "$50K-$100K", "$500K-$1M", "$1M+"],
        ["up to 1,000", "1,000 to 5,000", "over 5,000"],
    ],
)
def test_bands_are_in_their_order(labels):
    assert in_order(sorted(labels)) == in_order(labels[::-1]) == labels
    assert in_order(["Team 1", "Team 2", "Theft"]) is in_order(["2021-03-01", "2020-05-01"]) is None


def test_slips_are_suggested_and_neighbours_are_not():
    counts = pd.Series(
        {
            "London": 900,
            "Team A": 800,
            "Paid": 700,
            "Zone 11": 600,
            "Lodnon": 3,
            "Team D": 2,
            "Unpaid": 2,
            "Zone 12": 1,
        }
    )
    assert near_misses(counts) == {"Lodnon": "London"}


def test_years_signs_and_thin_bars():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"UW Year": rng.integers(2006, 2023, 900), "Recovery": -rng.lognormal(6, 1.2, 900).round()}
    )
    frame["Moved"], frame["Fraud"] = ["Lately"] * 4 + ["No"] * 896, ["Yes"] * 3 + ["No"] * 850 + ["Yes"] * 47
    frame.loc[5, "Recovery"], frame.loc[700:, "Recovery"] = -9_000_500, 0
    table = from_frame(frame)
    assert explore.number_summary(table).numbers.Column.tolist() == ["Recovery"]
    assert not explore_columns.has_density(table, "UW Year")
    assert explore_largest.largest(table, "Recovery", None).title == "The largest Recovery is -9,000,500"
    assert "times the usual -" in str(find_odd_claims(table).iloc[0].tolist())
    assert '75.0% for "Lately" (4 claims)' in explore_columns.outcome_by(table, "Moved", "Fraud").title


def test_the_question_of_the_thefts(real_table):
    table = real_table("synthetic-lossrun-december.xlsx")
    asked = ["theft", "Incurred over 1,000", "since 2019", "Status is not Declined"]
    kept = table.frame[passing(table, [phrases.parse(table, text) for text in asked])]
    assert (len(kept), round(kept.Incurred.sum())) == (500, 3_015_457)
