import dataclasses
import io

import numpy as np
import pandas as pd
import pytest

from claimdash import plan_study, read, train
from claimdash.charts.deciding import worklist_charts
from claimdash.deciding.automation import automation
from claimdash.deciding.calibration import calibration, worst_miss
from claimdash.deciding.worklist import Prices, Review, default_review, savings, worklist
from claimdash.reading import from_frame
from claimdash.ui.views.decide import worklist_file

REVIEW = Review(label=1, capacity=200, money="Amount Claimed", prices=Prices(100, 0.5))


def with_output(run, output):
    return dataclasses.replace(
        run, results={"linear": dataclasses.replace(run.results["linear"], output=output)}
    )


def test_savings_equal_a_plain_sum(runs, claims):
    run = runs["Fraud"]
    worth = claims["Amount Claimed"].clip(upper=claims["Amount Claimed"].quantile(0.99))
    fraud = claims["Fraud"] == "Yes"
    gain = 0.5 * worth * fraud - 100
    top = (run.output("linear")[:, 1] * worth).nlargest(200).index
    ways = savings(run, "linear", REVIEW).ways.set_index("Chosen")
    assert ways.loc["By the model", ["Caught", "Saved"]].tolist() == pytest.approx(
        [fraud[top].sum(), gain[top].sum()]
    )
    assert ways["Saved"]["Largest first"] == pytest.approx(
        gain[claims["Amount Claimed"].nlargest(200).index].sum()
    )
    assert ways["Saved"]["At random"] == pytest.approx(200 * gain.mean())
    assert ways["Saved"].is_monotonic_decreasing


def test_the_best_cut_off_is_chosen_without_the_outcomes(runs):
    run = runs["Fraud"]
    shuffled = dataclasses.replace(run, actual=np.random.default_rng(0).permutation(run.actual))
    assert savings(shuffled, "linear", REVIEW).worthwhile == savings(run, "linear", REVIEW).worthwhile > 0


def test_the_worklist_holds_the_claims_that_the_savings_count(runs):
    run = runs["Fraud"]
    listed = pd.read_excel(io.BytesIO(worklist_file(run, "boosting", REVIEW)), engine="openpyxl")
    assert (
        listed["Rank"].tolist() == list(range(1, 201)) and listed["Expected saving"].is_monotonic_decreasing
    )
    assert (listed["Fraud"] == "Yes").sum() == savings(run, "boosting", REVIEW).ways["Caught"][0]
    assert all(
        reason.startswith("Cause is " + cause)
        for reason, cause in zip(listed["Reason 1"], listed["Cause"], strict=True)
        if reason.startswith("Cause")
    )


def test_an_amounts_worklist_starts_with_the_dearest(runs):
    run = runs["Cost"]
    listed = worklist(run, "linear", Review(None, 100, prices=Prices(10, 0.1)))
    assert listed["Predicted Cost"].tolist() == pytest.approx(np.sort(run.predicted("linear"))[::-1][:100])


def test_calibration_tells_true_chances_from_inflated_ones(runs):
    run = runs["Fraud"]
    bands = calibration(run, "boosting", 1)
    assert bands["Claims"] @ bands["Actual"] == pytest.approx(run.actual.sum())
    drawn = np.random.default_rng(1).random(6_000) < run.output("linear")[:, 1]
    true = dataclasses.replace(run, actual=drawn.astype(int))
    assert worst_miss(calibration(true, "linear", 1)) is None
    assert worst_miss(calibration(with_output(true, run.output("linear") ** 0.5), "linear", 1)) is not None


@pytest.mark.parametrize(("target", "accuracy"), [("Fraud", 0.95), ("Status", 0.9), ("Cost", 0.9)])
def test_the_accuracy_asked_for_holds_on_other_claims(runs, target, accuracy):
    found = automation(runs[target], "boosting", accuracy, limit=700)
    assert found.chosen_on + found.checked == 6_000
    assert 0.2 < found.decided / found.checked < 0.95
    assert found.right / found.decided > accuracy - 0.015


def test_a_model_that_knows_nothing_decides_nothing(runs):
    noise = np.random.default_rng(0).dirichlet([0.3] * 3, 6_000)
    assert automation(with_output(runs["Status"], noise), "linear", 0.8).decided == 0


def test_the_first_answer_is_a_count_and_a_catch_is_worth_the_claim():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "capital_loss": rng.integers(0, 900, 1_000) * 100,
            "total_claim_amount": rng.integers(1, 900, 1_000) * 50,
            "severity": rng.choice(["Major", "Minor"], 1_000),
        }
    )
    fraud = rng.random(1_000) < np.where(frame["severity"] == "Major", 0.45, 0.05)
    table = from_frame(frame.assign(fraud_reported=np.where(fraud, "Y", "N")))
    run = train(table, plan_study(table, "fraud_reported", models=["linear"], folds=3))
    review = default_review(run)
    found = fraud[np.argsort(-run.output("linear")[:, 1])[:100]].sum()
    ways, curve = worklist_charts(run, "linear", review)
    assert (
        ways.title == f"Reviewing 100 claims finds {found} frauds, against {fraud.mean() * 100:.0f} at random"
    )
    assert review.money == "total_claim_amount"
    assert (
        "Expected saving" not in worklist(run, "linear", review) and "sav" not in curve.title + curve.caption
    )


def test_the_count_comes_from_the_latest_period(real_data):
    table = read(real_data / "carclaims.csv")
    run = train(table, plan_study(table, "FraudFound", models=["boosting", "linear"], folds=3))
    for model in ("boosting", "linear"):
        listed = worklist(run, model, default_review(run), with_reasons=False)
        assert set(listed["Year"]) == {1996}
        assert (listed["FraudFound"] == "Yes").sum() == savings(run, model, default_review(run)).ways[
            "Caught"
        ][0]


def test_of_several_later_periods_only_the_latest_counts(claims):
    dated = claims.drop(columns=["Status", "Cost"]).assign(Year=2020 + claims.index % 4)
    table = from_frame(dated)
    run = train(table, plan_study(table, "Fraud", models=["linear"], time="Year", folds=2))
    latest = (dated["Year"].iloc[run.rows] == 2023).to_numpy()
    top = np.argsort(-run.output("linear")[latest, 1])[:100]
    found = savings(run, "linear", Review(1, 100))
    assert found.ways["Caught"].tolist() == pytest.approx(
        [run.actual[latest][top].sum(), 100 * run.actual[latest].mean()]
    )
    assert set(worklist(run, "linear", Review(1, 100))["Year"]) == {2023}
