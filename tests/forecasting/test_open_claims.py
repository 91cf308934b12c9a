import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from claimdash import final_model, plan_study, read, train
from claimdash.charts.forecasting import charts
from claimdash.cli import main
from claimdash.edits import Filter
from claimdash.forecasting import panel
from claimdash.modelling import metrics, questions
from claimdash.modelling.study import Study
from claimdash.predicting import drift, forecast, scoring
from claimdash.project import file as project
from claimdash.project import outlook
from claimdash.synthetic import history
from tests.overview.books import csv

DAY = "2024-12-31"
LEDGER = history.transactions(500, 1_500, "2018-01-01", "2025-12-31")
EXTRACT = history.extract(LEDGER, DAY)


def costs_of(table):
    return forecast.costs(train(table, Study(question="open_cost")), "ensemble")


def command(capsys, tmp_path, frame, *words):
    (tmp_path / "claims.csv").write_bytes(csv(frame, as_at=DAY).data)
    main(["forecast", str(tmp_path / "claims.csv"), "--json", *words])
    return json.loads(capsys.readouterr().out)


def test_nothing_after_the_as_at_date_changes_a_forecast():
    later = LEDGER["Transaction Date"] > DAY
    changed = LEDGER.assign(
        Payment=LEDGER["Payment"].mask(later, LEDGER["Payment"] * 7),
        Reserve=LEDGER["Reserve"].mask(later, LEDGER["Reserve"] * 3),
    )
    tables = [read(csv(each), filters=(Filter.as_at(DAY),)) for each in (LEDGER, changed, LEDGER[~later])]
    first, *others = (costs_of(table) for table in tables)
    assert len(first.expected) == (EXTRACT["Status"] == "Open").sum()
    for other in others:
        assert other.expected == pytest.approx(first.expected) and other.range == pytest.approx(first.range)


def test_the_worklist_is_the_open_claims_and_adds_up_to_the_total(capsys, tmp_path):
    said = command(capsys, tmp_path, EXTRACT, "--out", str(tmp_path / "out.csv"))
    listed, still_open = pd.read_csv(tmp_path / "out.csv"), EXTRACT[EXTRACT["Status"] == "Open"]
    expected = listed["expected final cost"]
    assert sorted(listed["Claim Number"]) == sorted(still_open["Claim Number"])
    assert said["booked"] == pytest.approx(still_open["Incurred"].sum())
    assert expected.sum() == pytest.approx(said["expected"], abs=1)
    assert said["low"] < said["expected"] < said["high"] and (expected >= listed["Incurred"] - 0.01).all()
    assert listed["shortfall"].is_monotonic_decreasing
    moves = listed["reason 2"].str.extract(r"\(([-+][\d,.]+)\)$")[0].str.replace(",", "").astype(float)
    assert 0 < moves.abs().max() < expected.max()


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (EXTRACT[EXTRACT["Status"] != "Open"], "settled claims only"),
        (EXTRACT.assign(Currency=np.resize(["EUR", "GBP"], len(EXTRACT))), "across currencies"),
        (EXTRACT.groupby("Status").tail(15), "closed"),
    ],
)
def test_a_file_that_cannot_support_a_cost_says_why(capsys, tmp_path, frame, cause):
    said = command(capsys, tmp_path, frame)
    assert said["expected"] is None
    assert any(each["code"] == "no_forecast" and cause in each["message"] for each in said["findings"])


def test_an_outcome_is_learned_from_decided_claims_only():
    table = read(csv(EXTRACT, as_at=DAY))
    run = train(table, Study(question="outcome", models=("linear",), folds=2))
    statuses = EXTRACT["Status"].iloc[run.rows]
    assert len(statuses) == (EXTRACT["Status"] != "Open").sum()
    assert (run.actual == run.target.classes.index("Declined")).tolist() == (statuses == "Declined").tolist()


def test_new_costs_keep_the_closed_claims_and_allow_for_the_open():
    table = questions.subject(read(csv(EXTRACT, as_at=DAY)), Study(question="new_cost"))
    final, closed = table.frame[panel.FINAL], EXTRACT["Status"] != "Open"
    assert final[closed].tolist() == pytest.approx(EXTRACT["Incurred"][closed].tolist())
    assert final[~closed].sum() > EXTRACT["Incurred"][~closed].sum()


@pytest.mark.parametrize("year", [2014, 2015, 2016, 2017])
def test_a_real_history_is_forecast_better_than_its_reserves(real_data, year):
    path = real_data / "lossrx-snapshots.csv.gz"
    last = pd.read_csv(path, dtype={"occurrence_number": str}).sort_values("eval_date")
    found = costs_of(read(path, filters=(Filter.as_at(f"{year}-12-31"),)))
    numbers = forecast.open_claims(found.run).frame["occurrence_number"].astype(str)
    actual = numbers.map(last.groupby("occurrence_number")["total_incurred"].last()).to_numpy() - found.paid
    ours, reserves = found.expected - found.paid, found.booked - found.paid
    assert abs(ours.sum() - actual.sum()) < abs(reserves.sum() - actual.sum())
    assert metrics.gini(actual, ours) >= metrics.gini(actual, reserves)


@pytest.mark.parametrize("question", ["closing", "open_cost", "new_cost"])
@pytest.mark.parametrize(("while_open", "after"), [("Live", "Done"), ("1 2 3", "9"), ("Z", "Z Court Cash")])
def test_a_status_under_any_name_is_no_input(question, while_open, after):
    marks = [np.resize(words.split(), len(EXTRACT)) for words in (while_open, after)]
    frame = EXTRACT.assign(Box=np.where(EXTRACT["Status"] == "Open", *marks)).drop(columns="Status")
    inputs = plan_study(read(csv(frame, as_at=DAY)), question=question).inputs
    assert "Box" not in inputs and {"Cause", "Lawyer"} <= set(inputs)


def test_with_no_reserves_there_is_no_shortfall(capsys, tmp_path):
    command(
        capsys, tmp_path, EXTRACT.drop(columns=["Outstanding", "Incurred"]), "--out", str(tmp_path / "o.csv")
    )
    listed = pd.read_csv(tmp_path / "o.csv")
    assert listed["shortfall"].isna().all() and (listed["expected final cost"] >= listed["Paid"]).all()


def test_with_no_reserves_no_chart_speaks_of_them():
    found = costs_of(read(csv(EXTRACT.drop(columns=["Outstanding", "Incurred"]))))
    words = " ".join(
        text for chart in charts(found.run, found.model) for text in (chart.title, *chart.numbers)
    ).lower()
    assert "cost to come" in words and not any(word in words for word in ("booked", "shortfall", "reserve"))


def test_later_claims_are_scored_against_the_same_outcome():
    old, later = EXTRACT[:800], EXTRACT[800:]
    run = train(read(csv(old)), Study(question="outcome", models=("linear",), folds=2))
    split = later["Status"].mask((later["Status"] == "Settled") & (later.index % 2 == 0), "Closed")
    new = scoring.read_new(run, [csv(later.assign(Status=split))])
    decided = (later["Status"] != "Open").to_numpy()
    chances = final_model(run, "linear").predict_proba(new.claims.frame)[
        :, run.target.classes.index("Declined")
    ]
    found = drift.outcome(new, run, "linear")
    assert found.rows == decided.sum()
    assert found.real == pytest.approx(
        roc_auc_score(later["Status"][decided] == "Declined", chances[decided])
    )


def test_a_saved_forecast_opens_with_the_same_worklist(capsys, tmp_path):
    saved = tmp_path / "p.claimdash"
    said = command(capsys, tmp_path, EXTRACT, "--save", str(saved))
    opened = project.load(saved)
    listed = outlook.worklist(outlook.outlook(opened, opened.filters))
    assert listed[outlook.EXPECTED].sum() == pytest.approx(said["expected"], abs=1)
    assert listed[outlook.CLOSING].sum() == pytest.approx(said["closing_in_12_months"], abs=0.1)
