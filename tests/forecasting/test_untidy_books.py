"""A book as systems really export it gets the forecast of the clean one, or is told why not."""

import numpy as np
import pandas as pd
import pytest

from claimdash import book_of, plan_study, read, train
from claimdash.edits import Filter
from claimdash.modelling import questions
from claimdash.modelling.study import Study
from claimdash.predicting import forecast, scoring
from claimdash.project import outlook
from claimdash.project.project import Project
from tests.predicting.claims import as_file, as_table

END = pd.Timestamp("2025-06-30")


def book(seed=0, day=END, reserving=0.7, rows=3_000):
    """Synthetic claims as at that day. Slow ones cost more, and frauds are slow. Also the truth."""
    chance = np.random.default_rng(seed)
    reported = END - pd.to_timedelta(np.sort(chance.integers(0, 2_200, rows))[::-1], "D")
    cause, size = chance.choice(["Fire", "Theft", "Hail"], rows), chance.normal(size=rows)
    fraud = chance.random(rows) < np.where(cause == "Theft", 0.25, 0.06)
    days = np.ceil(150 * np.exp(0.6 * size + 0.3 * chance.normal(size=rows)) * np.where(fraud, 2.5, 1))
    cost = np.exp(8 + 0.7 * size + 0.5 * (cause == "Fire")).round(2) * (chance.random(rows) > 0.12)
    done = ((day - reported).days / days).to_numpy().clip(max=1)
    is_open = done < 1
    paid = (cost * np.where(is_open, 0.6 * done, 1)).round(2)
    frame = pd.DataFrame(
        {
            "Claim No": [f"S{n:05}" for n in range(rows)],
            "Date Reported": reported,
            "Date Closed": (reported + pd.to_timedelta(days, "D")).where(~is_open),
            "Status": np.where(is_open, "Open", "Closed"),
            "Cause": cause,
            "Age": chance.integers(18, 80, rows),
            "Paid": paid,
            "Reserve": ((cost - paid) * reserving + 200).round() * is_open,
            "Fraud": np.where(fraud & ~is_open, "Y", "N"),
        }
    )
    truth = pd.DataFrame(
        {"cost": cost, "fraud": fraud, "open": is_open, "days so far": (days * done).round()}
    )
    return frame[reported <= day], truth[reported <= day]


CLEAN, TRUTH = book()


def costs_of(frame):
    return forecast.costs(train(as_table(frame), Study(question="open_cost")), "ensemble")


@pytest.fixture(scope="module")
def clean():
    return costs_of(CLEAN)


@pytest.mark.parametrize(
    "untidy",
    [
        CLEAN.assign(**{"Shifts Missed": (TRUTH["days so far"] * TRUTH["cost"] / 20_000).round()}),
        CLEAN.assign(**{"Date Closed": CLEAN["Date Closed"].mask(CLEAN.index == 2_500, "2025-09-15")}),
        CLEAN.replace({"Paid": {0: np.nan}, "Reserve": {0: np.nan}}),
        CLEAN.assign(**{"Date Closed": CLEAN["Date Closed"].mask(TRUTH["cost"] == 0)}),
        CLEAN.assign(
            Status=CLEAN["Status"].mask(TRUTH["open"] & (CLEAN.index % 4 == 0), "Denied - Appealed")
        ),
        CLEAN.assign(Stage=np.where(TRUTH["days so far"] > 200, "Court", "Desk")),
        CLEAN.mask(
            (~TRUTH["open"] & (CLEAN.index % 12 == 0)).to_numpy()[:, None] & (CLEAN.columns == "Paid")
        ),
    ],
    ids=[
        "a count to date",
        "a mistyped date",
        "blank for nil",
        "nil claims undated",
        "appeals",
        "a stage",
        "lost amounts",
    ],
)
def test_it_is_forecast_as_the_clean_one_is(clean, untidy):
    found = costs_of(untidy)
    assert found.run.plan.inputs == clean.run.plan.inputs and book_of(found.run.table).as_at == END.date()
    assert len(found.expected) == TRUTH["open"].sum()
    assert found.expected.sum() == pytest.approx(clean.expected.sum(), rel=0.03)


def test_a_first_score_is_still_known_on_arrival_after_a_storm_of_small_claims():
    scored = CLEAN.assign(Triage=(TRUTH["cost"] / 500).round())
    storm = scored[TRUTH["open"]].tail(40).assign(Triage=0)
    storm = pd.concat([storm] * 10).assign(**{"Claim No": [f"H{n:05}" for n in range(400)]})
    for frame in (scored, pd.concat([scored, storm])):
        assert book_of(as_table(frame)).columns["Triage"].known == "arrival"


def test_the_last_closings_of_a_run_off_set_the_date_and_a_typo_is_listed():
    old = CLEAN[~TRUTH["open"] & (CLEAN["Date Reported"] < "2021-01-01")]
    assert book_of(as_table(old)).as_at == old["Date Closed"].max().date()
    typo = CLEAN.assign(**{"Date Closed": CLEAN["Date Closed"].mask(CLEAN.index == 100, "2025-09-15")})
    [listed] = [each for each in book_of(as_table(typo)).findings if each.code == "late_dates"]
    assert listed.rows["row"].tolist() == [102]


def test_an_extract_without_the_claims_closed_before_last_year_is_allowed_for():
    recent = CLEAN[TRUTH["open"] | (CLEAN["Date Closed"] > "2023-12-31")]
    medians = [outlook.outlook(Project.opened([as_file(each)]), ()).median_days for each in (CLEAN, recent)]
    assert medians[1] == pytest.approx(medians[0], rel=0.06)
    assert costs_of(recent).expected.sum() == pytest.approx(TRUTH["cost"][TRUTH["open"]].sum(), rel=0.1)


def test_high_reserves_do_not_price_new_claims():
    table = questions.subject(as_table(book(reserving=2.5)[0]), Study(question="new_cost"))
    assert table.frame["Final cost"].sum() == pytest.approx(TRUTH["cost"].sum(), rel=0.03)


def test_the_range_of_an_over_reserved_book_reaches_the_truth():
    found = costs_of(book(reserving=2.5)[0])
    assert found.range[0] < TRUTH["cost"][TRUTH["open"]].sum() < found.booked.sum() <= found.expected.sum()
    assert "the reserves may be high" in forecast.notes(found)[0]


def test_the_worklist_puts_true_shortfalls_first(clean):
    true = TRUTH["cost"][TRUTH["open"]].to_numpy() - clean.booked
    first = np.argsort(clean.booked - clean.expected)[: len(true) // 10]
    assert true[first].mean() > 2 * true.mean()


def test_lists_of_open_claims_and_a_filter_on_them_are_refused_for_what_they_are():
    days = pd.date_range("2021-06-30", END, freq="12ME")
    lists = pd.concat(book(day=day)[0].query("Status == 'Open'").assign(**{"As At": day}) for day in days)
    assert "leave these extracts when they close" in questions.why_not(as_table(lists), "open_cost")
    only_open = read(as_file(CLEAN), filters=(Filter("Status", ("Open",)),))
    assert "The filter leaves only open claims" in questions.why_not(only_open, "open_cost")


def test_a_new_claims_cost_is_tested_on_claims_that_have_mostly_closed():
    latest = train(as_table(CLEAN), Study(question="new_cost", models=("linear",), folds=2)).latest
    assert TRUTH["open"].to_numpy()[latest.rows].mean() < 0.2


@pytest.mark.parametrize("no", ["N", ""])
def test_undecided_claims_get_the_chances_of_claims_that_lasted_as_long(no):
    frame, truth = book(1, rows=8_000)
    frame["Fraud"] = frame["Fraud"].mask(frame["Fraud"] == "N", no)
    if not no:
        frame.loc[frame.index[frame["Fraud"] == "Y"][:30], "Fraud"] = "Yes"
    project = Project.opened([as_file(frame)])
    run = train(project.rows, plan_study(project.rows, question="outcome", models=["linear"], folds=3))
    waiting = outlook.undecided(run, project.sources)
    chances = scoring.scored(waiting, run, "linear", project.review_of(run))["probability Y"]
    frauds = truth["fraud"][truth["open"]]
    assert len(chances) == len(frauds) and frauds.mean() > 1.7 * truth["fraud"].mean()
    assert chances.sum() == pytest.approx(frauds.sum(), rel=0.2)
