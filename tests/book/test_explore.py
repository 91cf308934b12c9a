import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score

from claimdash.book import roles
from claimdash.book.grouping import groups
from claimdash.book.understanding import book_of
from claimdash.charts.exploring import explore, explore_columns, explore_largest, over_time, totals
from claimdash.exploring import association, information
from claimdash.exploring.pivot import Field, Measure, Pivot
from claimdash.plotting import theme
from claimdash.reading import from_frame


def test_gain_is_mutual_information_in_bits(rng):
    first = rng.integers(-1, 5, 500)
    second = (first + rng.integers(0, 3, 500)) % 4
    assert information.gain(first, second) == pytest.approx(mutual_info_score(first, second) / np.log(2))


def test_a_column_with_many_values_does_not_win_by_chance(claims, rng):
    many = np.char.add("v ", rng.integers(0, 600, len(claims)).astype(str))
    weak = np.where(rng.random(len(claims)) < 0.25, claims.Outcome, "Paid")
    chart = explore.information_gain(from_frame(claims.assign(many=many, weak=weak)), "Outcome")
    ranked = chart.numbers.set_index("Column")
    assert ranked["Information gain (bits)"].idxmax() == "many"
    assert chart.title == "weak tells most about Outcome"
    assert "Claim No" not in ranked.index


def test_the_summary_equals_pandas(claims):
    claims.loc[::7, "Cost"] = np.nan
    ours = explore.number_summary(from_frame(claims)).numbers.set_index("Column").drop(columns="Total")
    np.testing.assert_allclose(ours, claims[["Age", "Cost"]].describe().T)


def test_associations_equal_scipy_and_scikit_learn(claims, rng):
    claims["Older"] = claims.Age + rng.normal(0, 20, len(claims))
    claims["Office"] = np.where(rng.random(len(claims)) < 0.6, claims.Branch, "East")
    strength = association.associations(from_frame(claims)).set_index(["First column", "Second column"])[
        "Strength"
    ]
    assert strength["Age", "Older"] == pytest.approx(stats.spearmanr(claims.Age, claims.Older).statistic)
    shared = normalized_mutual_info_score(claims.Branch, claims.Office, average_method="min")
    assert strength["Branch", "Office"] == pytest.approx(shared**0.5)
    assert strength["Branch", "Cost"] < 0.06


def test_a_heavy_tail_gets_log_bands_with_zeros_apart(claims):
    claims.loc[:299, "Cost"] = 0
    rows = explore_columns.distribution(from_frame(claims), "Cost").numbers.set_index("Cost")["Claims"]
    assert (rows["0"], rows.sum()) == (300, len(claims))
    assert rows["1k to 2k"] == claims.Cost.between(1000, 2000, inclusive="left").sum()


def test_whole_numbers_get_bands_that_do_not_overlap(claims):
    rows = explore_columns.distribution(from_frame(claims), "Age").numbers.set_index("Age")["Claims"]
    assert rows["30 to 34"] == claims.Age.between(30, 34).sum()


def test_stray_dates_do_not_stretch_the_time_axis(claims):
    claims.loc[0, "Reported"], claims.loc[1, "Reported"] = (
        pd.Timestamp("1901-01-01"),
        pd.Timestamp("2099-01-01"),
    )
    parts = groups(from_frame(claims), "Reported", 6)
    assert parts.labels == ["Earlier", "2018", "2019", "2020", "2021", "Later"]
    assert parts.codes[:2].tolist() == [0, 5]


def test_missing_values_are_set_against_the_cutoff(claims):
    claims.loc[:1199, "Age"] = np.nan
    chart = explore.missing(from_frame(claims), "Outcome", 0.3)
    assert chart.numbers.to_numpy().tolist() == [["Age", 0.4, "Yes"]]
    assert chart.figure.layout.shapes[0].x0 == 0.3


def test_the_overview_holds_no_personal_data(claims):
    claims["Contact"] = np.where(claims.Outcome == "Paid", "ann@example.org", "bob@example.org")
    charts = explore.overview(from_frame(claims), "Outcome")
    assert len(charts) >= 3
    assert not any("example.org" in chart.title + chart.numbers.to_csv() for chart in charts)


def odd_table(rng):
    rows = int(rng.choice([1, 2, 9, 40, 400]))
    makers = [
        lambda: rng.lognormal(5, 3, rows).round(2) * rng.choice([1, 1, 1, 0, -1], rows),
        lambda: rng.lognormal(5, 2, rows) * (rng.random(rows) < 0.1),
        lambda: rng.normal(1e9, 1e-3, rows),
        lambda: rng.integers(0, rng.choice([1, 3, 30, 900]), rows),
        lambda: rng.integers(2001, 2005, rows),
        lambda: (
            pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, rng.choice([1, 20, 9000]), rows), "D")
        ),
        lambda: np.char.add("v ", rng.integers(0, rng.choice([1, 2, 40]), rows).astype(str)),
        lambda: rng.choice(["Open", "Closed", "(empty)", "Rows", "All"], rows),
        lambda: [f"a note of some length about claim {rng.integers(999)}" for _ in range(rows)],
    ]
    headers = ["Rows", "Share", "Year", "Outcome", "Paid", "Closed", "Group", "Density", "Status", "Reported"]
    columns = {
        name: pd.Series(rng.choice(makers)()).mask(rng.random(rows) < rng.choice([0, 0, 0.3, 0.97]))
        for name in rng.choice(headers, rng.integers(1, 6), replace=False)
    }
    return from_frame(pd.DataFrame(columns | {"Kept": np.arange(rows) % 3}))


@pytest.mark.parametrize("seed", range(20))
def test_every_chart_copes_with_odd_tables(seed):
    rng = np.random.default_rng(seed)
    table = odd_table(rng)
    target = str(rng.choice(roles.possible_targets(table))) if roles.possible_targets(table) else None
    money = next(iter(book_of(table).measures), None)
    charts = [*explore.overview(table, target), explore.together(table), explore.other_summary(table)]
    charts += [explore.number_summary(table), money and explore_largest.concentration(table, money)]
    charts.append(money and explore_largest.largest(table, money, target))
    for name in table.columns():
        charts.append(explore_columns.distribution(table, name))
        assert charts[-1].numbers["Claims"].sum() == len(table)
        if target not in (None, name):
            charts += [
                explore_columns.outcome_by(table, name, target),
                over_time.undecided(table, target),
            ]
        if explore_columns.has_density(table, name):
            charts.append(explore_columns.density(table, name, target))
        dates = [Field(each, "Year") for each in table.columns("date")[:1] if each != name]
        for measure in [Measure(), *[Measure("Average", money)] * bool(money), Measure("Share", name, "a")]:
            pivot = Pivot((Field(name),), next(iter(dates), None), (measure,))
            charts += [totals.chart_of(table, pivot), totals.table_of(table, pivot)]
        counts = totals.table_of(table, Pivot((*dates, Field(name)))).numbers.iloc[:, -1]
        assert counts.sum() == (2 + len(dates)) * len(table)
    for chart in filter(None, charts):
        assert "nan" not in chart.title.split() and chart.numbers.columns.is_unique
        assert chart.figure is None or theme.finish(chart)["layout"]
