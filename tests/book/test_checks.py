import json

import numpy as np
import pandas as pd
import pytest

from claimdash.book.ledger import sums
from claimdash.book.understanding import book_of
from claimdash.checks import findings, positions
from claimdash.cli import main
from claimdash.reading import from_frame, read


def sums_in(table):
    return sums(table, book_of(table))


def found(frame):
    """Each code with the positions of its rows."""
    table = from_frame(frame)
    return {one.code: one.rows is not None and sorted(positions(table, one)) for one in findings(table)}


@pytest.mark.parametrize("rows", [1, 5, 30, 200, 3000])
def test_a_clean_file_raises_nothing(claims, rows):
    assert found(claims.head(rows)) == {}


@pytest.mark.parametrize(
    ("column", "value", "code"),
    [
        ("Cost", -250.0, "negative_amounts"),
        ("Cost", 4e9, "absurd_amounts"),
        ("Cost", 999_999, "placeholder_values"),
        ("Age", 0, "placeholder_values"),
        ("Age", 999, "placeholder_values"),
        ("Age", -1, "placeholder_values"),
        ("Reported", pd.Timestamp("2017-06-01"), "dates_out_of_order"),
        ("Reported", pd.Timestamp("2150-01-01"), "future_dates"),
        ("Loss Date", pd.Timestamp("1970-01-01"), "outlying_dates"),
        ("Claim No", "C999999", "repeated_claim_numbers"),
    ],
)
def test_a_planted_fault_is_found_with_its_rows(claims, column, value, code):
    claims.loc[[7, 90], column] = value
    assert found(claims) == {code: [7, 90]}


def test_duplicates_are_listed_by_their_number_in_the_file(claims, tmp_path):
    pd.concat([claims.head(50), claims.iloc[[3]]]).to_csv(tmp_path / "claims.csv", index=False)
    (finding,) = findings(read(tmp_path / "claims.csv"))
    assert (finding.code, finding.rows["row"].tolist()) == ("duplicate_rows", [5, 52])
    assert f"{claims.Cost[3]:,.2f}" in finding.message


def test_a_row_in_two_appended_files_is_listed(claims, tmp_path):
    claims[:50].to_csv(tmp_path / "a.csv", index=False)
    claims[49:99].to_csv(tmp_path / "b.csv", index=False)
    (finding,) = findings(read(tmp_path / "a.csv", tmp_path / "b.csv"))
    assert finding.rows.to_numpy().tolist() == [["a.csv", 51], ["b.csv", 2]]


def test_rows_that_are_alike_by_chance_are_not_called_duplicates(claims):
    assert found(claims[["Branch", "Age", "Outcome"]]) == {}


def test_named_dates_are_checked_even_when_many_are_out_of_order(claims):
    claims.loc[:599, "Reported"] = claims["Loss Date"] - pd.Timedelta(days=30)
    assert found(claims) == {"dates_out_of_order": list(range(600))}


def test_a_time_of_day_puts_no_date_out_of_order(claims):
    assert found(claims.assign(**{"Loss Date": claims["Loss Date"] + pd.Timedelta(hours=15)})) == {}


@pytest.mark.parametrize("seed", range(25))
def test_a_sum_is_found_among_other_columns_with_the_rows_that_break_it(seed):
    rng = np.random.default_rng(seed)
    rows, terms = rng.choice([60, 400, 3000]), rng.integers(2, 5)
    size = rng.lognormal(7, 1.5, (rows, 1))
    values = (size * rng.lognormal(0, 1, (rows, 9)) * (rng.random((rows, 9)) < rng.uniform(0.2, 1, 9))).round(
        2
    )
    frame = pd.DataFrame(values, columns=list("abcdefghi"))
    frame["t"] = frame.iloc[:, :terms].sum(axis=1)
    broken = np.sort(rng.choice(rows, rows // 30, replace=False))
    frame.loc[broken, "t"] += rng.choice([5, 900, 250_000], len(broken))
    frame = frame.replace({"a": {0: np.nan}}).fillna({"a": pd.Series(0, broken)})
    frame = frame[rng.permutation(frame.columns)]
    (rule,) = sums_in(from_frame(frame))
    assert (set(rule.added), rule.subtracted, rule.total) == (set("abcd"[:terms]), (), "t")
    assert found(frame)["ledger_broken"] == broken.tolist()


def test_gross_less_recoveries_is_written_as_people_write_it(claims, rng):
    recovered = (claims.Cost * rng.random(len(claims)) * (rng.random(len(claims)) < 0.1)).round(2)
    table = from_frame(claims.assign(Recoveries=recovered, Net=claims.Cost - recovered))
    assert [str(rule) for rule in sums_in(table)] == ["Cost - Recoveries = Net"]


def test_the_list_stays_short_and_the_most_serious_comes_first(claims, rng):
    for index in range(8):
        claims[f"Fee {index}"] = rng.lognormal(5, 1, len(claims)).round(2) * np.where(
            claims.index == index, -1, 1
        )
    claims.loc[20, "Cost"] = 1e12
    listed = findings(from_frame(claims.assign(Same="a")))
    assert [one.severity for one in listed] == ["serious", "warning", "warning", "warning", "note"]
    assert sum(len(one.rows) for one in listed if one.code == "negative_amounts") == 8


def test_real_files(real_table):
    assert [str(rule) for rule in sums_in(real_table("anu-travel.csv"))] == [
        "Paid Loss + Outstanding Reserve = Incurred Loss"
    ]
    (age,) = findings(real_table("carclaims.csv"), "FraudFound")
    assert (age.code, age.column, len(age.rows)) == ("placeholder_values", "Age", 320)
    worst = findings(real_table("tsa-2007-2009.xls"))[0]
    assert worst.code == "absurd_amounts" and "3,000,000,000,000" in worst.message


def test_profile_prints_totals_to_the_cent_and_findings_with_rows(tmp_path, capsys):
    path = tmp_path / "claims.csv"
    path.write_text(
        "Date,Paid,Kind\n2020-03-01,0.10,a\n2021-04-30,0.20,b\n2020-05-01,,b\n2020-03-01,0.10,a\n"
    )
    assert main(["profile", str(path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    date, paid, kind = printed["columns"]
    assert printed["rows"] == 4
    assert date == {
        "name": "Date",
        "kind": "date",
        "missing": 0,
        "distinct": 3,
        "min": "2020-03-01",
        "max": "2021-04-30",
    }
    assert [paid[key] for key in ("missing", "distinct", "sum", "min", "max")] == [1, 2, 0.4, 0.1, 0.2]
    assert (kind["kind"], kind["distinct"]) == ("category", 2)


def test_profile_as_text(claims, tmp_path, capsys):
    claims.loc[4, "Cost"] = -20
    claims.to_csv(tmp_path / "claims.csv", index=False)
    assert main(["profile", str(tmp_path / "claims.csv")]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert f"{claims.Cost.sum():,.2f}" in printed
    assert "Cost is negative in 1 row" in printed and "Rows: 6." in printed
