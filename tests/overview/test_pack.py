import numpy as np
import pandas as pd
import pytest

from claimdash import month_end, read
from claimdash.charts.overview import pack, ratios
from claimdash.edits import Filter
from claimdash.overview.doubts import questions, vetted
from claimdash.overview.pack import Pack
from claimdash.overview.standing import standing
from claimdash.plotting import theme
from claimdash.project.project import Project
from claimdash.synthetic import history
from tests.overview.books import LEDGER, charts, csv, extract, listed

CLAIMS = history.extract(LEDGER, "2024-12-31")
PREMIUMS = history.premiums(400, 2022, 2024)


def of(frame, *others, **choices):
    return charts(csv(frame, as_at="2024-12-31"), *others, **choices)


def test_each_figure_equals_a_plain_sum_and_lists_its_claims():
    found, years = of(CLAIMS, asked=Pack(large=20_000)), CLAIMS.groupby(CLAIMS["Loss Date"].dt.year)
    table, still = found["averages"].numbers, CLAIMS[CLAIMS.Status == "Open"]
    np.testing.assert_allclose(table[["Paid", "Outstanding"]][:3], years[["Paid", "Outstanding"]].sum())
    np.testing.assert_allclose(table["Average"], [*years.Incurred.mean(), CLAIMS.Incurred.mean()])
    assert table["Average without nil claims"].iloc[-1] == pytest.approx(
        CLAIMS.Incurred[CLAIMS.Incurred > 0].mean()
    )
    assert table["Loss year"].iloc[2] == "2024 (immature)"
    assert listed(found["averages"], 1, "Outstanding").Outstanding.sum() == table["Outstanding"][1]
    assert (
        len(listed(found["position"], 0, "Open")) == len(still) == found["by-month"].numbers["Open"].iloc[-1]
    )
    months = found["by-month"].numbers
    assert ((months.New - months.Closed).cumsum() == months.Open).all()
    old = still[still["Report Date"] < "2024-01-01"]
    assert found["open-by-age"].title.startswith(f"{len(old)} of {len(still)} open claims")
    assert found["open-by-reserve"].numbers.Outstanding.sum() == still.Outstanding.sum()
    assert set(listed(found["large-losses"], 99)["Claim Number"]) == set(
        CLAIMS["Claim Number"][CLAIMS.Incurred > 20_000]
    )
    assert found["by-category"].numbers.Cause[0] == CLAIMS.groupby("Cause").Incurred.sum().idxmax()


def test_a_part_year_and_month_are_marked():
    found = charts(extract("2024-08-15"))
    assert found["by-year"].numbers["Loss year"].iloc[-1] == "2024 (part and immature)"
    assert found["by-month"].numbers.Month.iloc[-1] == "Aug 2024 (part)"


@pytest.mark.parametrize("seed", range(5))
def test_a_storm_is_an_event_and_chance_is_not(seed):
    rng = np.random.default_rng(seed)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1800, 5000), "D")
    frame = pd.DataFrame({"Loss Date": days, "Paid": rng.lognormal(6, 1, 5000).round(2)})
    assert "events" not in of(frame)
    frame.loc[:24, "Loss Date"] = pd.Timestamp("2022-02-18")
    assert of(frame)["events"].numbers.Day.tolist() == ["18 Feb 2022"]


def test_exceptions():
    frame = CLAIMS.assign(**{"Last Activity Date": CLAIMS["Closed Date"].fillna(pd.Timestamp("2024-12-31"))})
    first, second = frame.index[(frame.Status == "Open") & (frame["Report Date"] < "2024-03-01")][:2]
    closed = frame.index[frame.Status == "Settled"][0]
    frame.loc[[first, closed], "Outstanding"], frame.loc[second, "Last Activity Date"] = (
        [0, 250],
        pd.Timestamp("2024-03-01"),
    )
    chart = of(frame.assign(Incurred=frame.Paid + frame.Outstanding))["exceptions"]
    assert [listed(chart, row).index.tolist() for row in range(3)] == [[first], [closed], [second]]


@pytest.mark.parametrize("signs", [False, True])
def test_currencies_are_never_added(signs):
    codes = np.where(CLAIMS.index % 3, "GBP", "EUR")
    frame = CLAIMS.assign(Currency=codes)
    if signs:
        marks = pd.Series(codes).map({"GBP": "£", "EUR": "€"})
        frame = CLAIMS.assign(
            **{name: marks + CLAIMS[name].astype(str) for name in ("Paid", "Outstanding", "Incurred")}
        )
    figures, true = month_end(read(csv(frame))), CLAIMS.groupby(codes).Incurred.sum().round(2)
    assert figures["incurred"] is None and figures["claims"] == len(CLAIMS)
    assert {code: each["incurred"] for code, each in figures["currencies"].items()} == true.to_dict()
    years = [each for each in pack.whole(read(csv(frame)), Pack())["Position"] if each.key == "by-year"]
    assert [round(each.numbers.Incurred.sum(), 2) for each in years] == [true["GBP"], true["EUR"]]
    assert [each.title[:5] for each in years] == ["GBP: ", "EUR: "]
    assert month_end(read(csv(frame), filters=(Filter("Currency", ("EUR",)),)))["incurred"] == true["EUR"]


def doubtful(kind):
    frame, row = CLAIMS.copy(), CLAIMS.index[CLAIMS.Status == "Open"][0]
    if kind == "copies":
        return pd.concat([frame, frame[:3]]), CLAIMS.Incurred.sum()
    frame.loc[row, "Outstanding"] = {"stand-in": 9_999_999, "absurd": 4_100_200_000}[kind]
    return frame.assign(Incurred=frame.Paid + frame.Outstanding), CLAIMS.Incurred.sum() - CLAIMS.Outstanding[
        row
    ]


@pytest.mark.parametrize("kind", ["stand-in", "absurd", "copies"])
def test_what_is_in_doubt_is_asked_about_once_before_it_is_counted(kind):
    frame, sure = doubtful(kind)
    project = Project.opened([csv(frame)])
    [question] = questions(project.rows)
    assert month_end(project.rows)["incurred"] == round(sure, 2)
    assert questions(project.filtered((Filter("Status", ("Open",)),)).rows) == [question]
    assert np.sum(standing(project.rows).cost == 0) == np.sum(CLAIMS.Incurred == 0), "Unknown is not nil"
    for answer, total in zip(question.answers, (sure, frame.Incurred.sum()), strict=True):
        answered = project.corrected(**answer.changes)
        assert not questions(answered.rows) and month_end(answered.rows)["incurred"] == round(total, 2)


@pytest.mark.parametrize("way", ["beside", "before", "joined"])
def test_premiums_are_matched_to_totals_and_never_copied(way):
    claims, premiums = csv(CLAIMS, as_at="2024-12-31"), csv(PREMIUMS, "premiums.csv")
    files = {"beside": [claims, premiums], "before": [premiums, claims], "joined": [claims]}[way]
    table = read(*files, **{"join": premiums, "on": "Region"} if way == "joined" else {})
    assert table.columns() == list(CLAIMS)
    numbers = ratios.by_segment(table, Pack(), True).numbers
    keys = [CLAIMS["Loss Date"].dt.year.rename("Year"), "Region"]
    true = (
        PREMIUMS.set_index(["Year", "Region"])
        .join(CLAIMS.groupby(keys).Incurred.agg(["sum", "size"]))
        .sort_index()
    )
    np.testing.assert_allclose(numbers["Loss ratio"][:-1], true["sum"] / true["Earned Premium"])
    np.testing.assert_allclose(numbers[ratios.FREQUENCY][:-1], 100 * true["size"] / true["Vehicle Years"])
    assert numbers.Premium.iloc[-1] == PREMIUMS["Earned Premium"].sum()


def test_premiums_follow_the_filter_and_leave_out_what_they_do_not_cover():
    rules = (Filter("Region", ("North",)), Filter("Loss Date", low="2023"))
    north = of(CLAIMS, csv(PREMIUMS, "p.csv"), filters=rules)["loss-ratio"].numbers
    assert (
        north.Premium.tolist()
        == PREMIUMS.query("Region == 'North' and Year > 2022")["Earned Premium"].tolist()
    )
    chart = of(CLAIMS, csv(PREMIUMS[PREMIUMS.Region != "West"], "p.csv"))["loss-ratio"]
    assert chart.numbers.Incurred.sum() == pytest.approx(CLAIMS.Incurred[CLAIMS.Region != "West"].sum())
    assert f"Left out {(CLAIMS.Region == 'West').sum()} claims" in chart.caption


@pytest.mark.parametrize("written", ["%Y-%m-01", "end", "%b %Y", "quarter"])
def test_premiums_by_month_or_quarter(written):
    months = pd.period_range("2023-01", "2025-12", freq="Q" if written == "quarter" else "M")
    texts = {"end": months.end_time.strftime("%Y-%m-%d"), "quarter": months.strftime("Q%q %Y")}
    premiums = pd.DataFrame(
        {"Period": texts.get(written, months.strftime(written)), "Written Premium": 7, "Earned Premium": 1000}
    )
    numbers = of(CLAIMS, csv(premiums, "p.csv"))["loss-ratio"].numbers
    assert numbers.Premium.tolist() == [1000 * len(months) / 3] * 2
    np.testing.assert_allclose(
        numbers.Incurred, CLAIMS.groupby(CLAIMS["Loss Date"].dt.year).Incurred.sum()[1:]
    )


@pytest.mark.parametrize("seed", range(25))
def test_any_part_of_a_book_gives_charts_or_says_what_would(seed):
    rng = np.random.default_rng(seed)
    rows = history.transactions(seed, int(rng.choice([3, 12, 150])), "2023-01-01", "2024-12-31")
    frame = [
        history.extract(rows, "2024-12-31"),
        history.snapshots(rows, ["2023-12-31", "2024-12-31"]),
        rows,
    ][seed % 3]
    frame = frame.loc[:, rng.random(frame.shape[1]) < 0.75]
    frame = frame.mask(rng.random(frame.shape) < rng.choice([0, 0.1]))
    table = vetted(read(csv(frame), *[csv(PREMIUMS, "p.csv")] * (seed % 2)))
    asked = Pack(grain=str(rng.choice(["Year", "Quarter"])))
    for part in pack.PARTS:
        found = pack.charts(table, asked, part)
        assert found or pack.more(table, asked, part), part
        for chart in found:
            assert "nan" not in f"{chart.title} {chart.caption}".split() and chart.numbers.columns.is_unique
            assert chart.figure is None or theme.finish(chart)["layout"]
            for row in (0, len(chart.numbers) - 1) if chart.figure is None else (0,):
                assert len(
                    listed(chart, row, chart.numbers.columns[-1] if chart.figure is None else None)
                ) <= len(frame)


def test_the_loss_run(real_data):
    files = [
        real_data / f"synthetic-{name}.xlsx" for name in ("lossrun-december", "premium", "lossrun-november")
    ]
    found = charts(*files)
    assert (
        found["movement"].title == "Incurred rose by 637,354: 481,802 on 62 new claims and 155,552 on others"
    )
    assert found["by-month"].title == "In Dec 2026, 62 claims came in and 73 closed, leaving 378 open"
    year = found["loss-ratio"].numbers.set_index("Period").loc["2021"]
    assert (year["Premium"], round(year["Loss ratio"], 3)) == (7_215_000, 0.736)


@pytest.mark.parametrize("way", ["subtotals", "reissued", "thousands"])
def test_premium_tables_as_people_keep_them(way):
    years = PREMIUMS.groupby("Year", as_index=False).sum(numeric_only=True).assign(Region="All regions")
    table = {
        "subtotals": pd.concat([PREMIUMS, years]).sort_values("Year", kind="stable"),
        "reissued": pd.concat(
            [
                (PREMIUMS * [1, 1, 3, 3]).assign(**{"As At": "2024-11-30"}),
                PREMIUMS.assign(**{"As At": "2024-12-31"}),
            ]
        ),
        "thousands": PREMIUMS.assign(**{"Earned Premium (£000)": PREMIUMS["Earned Premium"] / 1000}).drop(
            columns="Earned Premium"
        ),
    }[way]
    ours, plain = (of(CLAIMS, csv(each, "p.csv"))["loss-ratio"].numbers for each in (table, PREMIUMS))
    pd.testing.assert_frame_equal(ours, plain)


def test_financial_years_with_no_first_day_give_no_ratio():
    table = read(
        csv(CLAIMS),
        csv(PREMIUMS.assign(Year=PREMIUMS.Year.map(lambda year: f"{year}/{year - 1999}")), "p.csv"),
    )
    assert (
        not pack.charts(table, Pack(), "Loss ratio")
        and "first day" in pack.more(table, Pack(), "Loss ratio")[0]
    )
