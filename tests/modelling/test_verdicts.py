"""What is said of a run: one value for each score, a true leader, and tests that can be trusted."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, f1_score, mean_gamma_deviance, precision_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from claimdash import final_model, leaderboard, plan_study, train, verdict
from claimdash.charts.comparing import classes, scores
from claimdash.comparing import set_ups
from claimdash.comparing.method import caption
from claimdash.comparing.outlook import outlook
from claimdash.comparing.scores import score_of
from claimdash.explaining import segments
from claimdash.modelling import planning
from claimdash.modelling.running.predictor import training_data
from claimdash.modelling.running.runner import Training
from claimdash.reading import from_frame
from tests.modelling.making import QUICK, costs, run_of, statuses


def three_ways(rows=600):
    frame = statuses(rows)
    return frame.assign(Status=frame["Status"].mask(frame["Size"] + np.arange(rows) % 7 / 3 > 3, "Referred"))


def test_scores_that_follow_from_the_matrix_equal_it():
    run = run_of(three_ways(), "Status", folds=10)
    row, said = leaderboard(run).loc["tree"], run.predicted("tree")
    assert row["accuracy"] == pytest.approx(accuracy_score(run.actual, said))
    for key, score in (("precision_macro", precision_score), ("f1_macro", f1_score)):
        assert row[key] == pytest.approx(score(run.actual, said, average="macro", zero_division=0))
    assert list(classes.per_class(run, "tree").numbers)[-1] == "Accuracy against the rest"


def test_a_model_has_one_auc():
    frame = statuses(900)
    frame.loc[np.random.default_rng(0).random(900) < 0.6, "Status"] = "Denied"
    run = run_of(frame, "Status", ["tree"], folds=10)
    auc, curve = score_of(run, "tree"), classes.curves(run, 1, "roc")
    assert all(
        f"{auc:.3f}" in text
        for text in (verdict(run).text, curve.title, scores.by_fold(run, "roc_auc").title)
    )
    assert segments.overall(run, "tree") == auc
    assert np.trapezoid(curve.numbers.iloc[:, 2], curve.numbers.iloc[:, 1]) == pytest.approx(auc, abs=0.005)


def test_predicted_over_actual_is_a_ratio_of_totals():
    run = run_of(costs().assign(Cost=lambda frame: frame["Cost"] ** 2 / 1000), "Cost", folds=10)
    assert score_of(run, "tree", "total_ratio") == pytest.approx(
        run.predicted("tree").sum() / run.actual.sum()
    )


def test_a_good_estimate_wins_on_the_claims_that_have_one():
    frame = costs()
    guess = (frame["Cost"] * np.random.default_rng(0).lognormal(0, 0.2, 600)).round(1)
    guess[::10], guess[1::10] = np.nan, 0
    run = run_of(frame.assign(Estimate=guess), "Cost", estimate="Estimate", drop=["Estimate"], folds=5)
    found, has = verdict(run), guess > 0
    assert found.best == leaderboard(run).index[0] == "estimate" and found.text.startswith(
        "Your own estimate"
    )
    assert score_of(run, "estimate") == pytest.approx(mean_gamma_deviance(frame["Cost"][has], guess[has]))
    assert run.rows.tolist() == np.flatnonzero(has).tolist() and run.used == 600
    assert any("for 120 claims" in note for note in found.notes)
    assert scores.leaderboard(run).numbers["Standing"][0] == "Best"


@pytest.mark.parametrize("odd", [(-250.0,), (-40.0, -900.0, -12.5), (3e12,), (9_999_999.0, 9_999_999.0)])
def test_a_few_refunds_or_an_absurd_amount_change_nothing_and_are_named_first(odd):
    frame = costs()
    plain = run_of(frame, "Cost")
    run = run_of(pd.concat([frame, costs(len(odd), 1).assign(Cost=odd)]), "Cost")
    assert (run.target, run.plan.cap) == (plain.target, plain.plan.cap)
    assert verdict(run).text == verdict(plain).text
    (named,) = [each for each in outlook(run.table, run.plan)[1] if each.code == "odd_amounts"]
    assert len(named.rows) == len(odd) and named.message in verdict(run).notes
    assert final_model(run, "linear").predict(run.table.frame).min() > 0


def test_amounts_that_are_often_negative_all_count():
    run = run_of(costs().assign(Cost=lambda frame: frame["Cost"] - 700), "Cost")
    assert run.target.power == 0 and run.used == 600


def test_the_latest_period_needs_thirty_claims_on_each_side():
    assert run_of(statuses(200), "Status").latest is not None
    run = run_of(statuses(55), "Status")
    assert run.latest is None and any("needs 30 on each side" in note for note in verdict(run).notes)


def test_a_class_with_few_claims_in_the_latest_period_does_not_decide_it():
    frame = statuses(900)
    recent = frame.index[frame["Loss Date"] >= "2023-01-01"]
    frame.loc[[*recent[:2], *frame.index.difference(recent)[:12]], "Status"] = "Withdrawn"
    run = run_of(frame, "Status")
    assert run.target.small == () and run.latest.target.small == (2,)


def test_models_that_could_not_learn_say_so():
    frame = statuses()
    frame.loc[frame["Loss Date"] < "2023-01-01", "Status"] = "Paid"
    run = run_of(frame, "Status", time="Loss Date")
    assert verdict(run).text.startswith("The models could not learn")
    assert scores.leaderboard(run).title == "The models could not learn"
    assert "could not learn" in run_of(frame, "Status").no_latest


def test_a_latest_test_that_was_cancelled_is_marked_and_then_finished():
    table = from_frame(statuses())
    training = Training(table, plan_study(table, "Status", models=QUICK, folds=3))
    stopped = training.finish(on_done=lambda own: len(own.done) == len(own.parts) and own.cancel.set())
    assert stopped.cancelled and any("cancelled" in note for note in verdict(stopped).notes)
    again = train(table, stopped.plan, [stopped])
    assert again.latest is not None and not again.cancelled


def test_set_ups_are_named_by_what_differs_and_ranked_only_on_the_same_claims():
    table = from_frame(costs())
    choices = [{}, {"drop": ["Cause"]}, {"drop": ["Branch"]}, {"cap": 0.9}, {"time": "Loss Date", "folds": 1}]
    runs = [
        train(table, plan_study(table, "Cost", models=["linear"], **{"folds": 3} | each)) for each in choices
    ]
    names = set_ups.names(runs)
    for name, mark in zip(
        names[1:], ["without Cause", "without Branch", "capped", "Loss Date 2023"], strict=True
    ):
        assert mark in name and mark not in names[0]
    chart = scores.set_ups(runs[0], runs)
    assert set(chart.numbers["Set-up"]) == set(names[:4]) and "Not ranked" in chart.caption


def test_as_published_is_the_standard_forest_and_the_exact_svm(monkeypatch):
    run = run_of(three_ways(), "Status", None, published=True)
    data = training_data(run)
    rows, tested = data.sample.folds.split(0)
    standard = {"forest": RandomForestClassifier(100, random_state=0), "svm": OneVsRestClassifier(SVC(C=1))}
    for model, oracle in standard.items():
        X = run.results[model].fits[0].encoder.transform(data.values)
        said = oracle.fit(X[rows], data.sample.actual[rows]).predict(X[tested])
        assert (said == run.predicted(model)[run.fold == 0]).all() and not run.results[model].caveat
    monkeypatch.setattr(planning, "MOST_STANDARD_ROWS", 500)
    said = caption(run_of(three_ways(), "Status", None, published=True))
    assert "fewer than 100 trees" in said and "kernel approximated" in said


def test_a_large_loss_counts_if_its_estimate_bears_it_out_or_the_user_says_so():
    frame = costs().assign(**{"First Estimate": np.arange(600) * 7.5 + 100})
    frame.loc[5, "Cost"] = 4e6
    assert (run_of(frame, "Cost").used, run_of(frame, "Cost", keep=["Cost"]).used) == (599, 600)
    frame.loc[5, "First Estimate"] = 3e6
    assert run_of(frame, "Cost").used == 600


def test_the_time_of_an_export_is_no_period_to_test_on():
    stamp = pd.Timestamp("2024-03-01 09:00") + pd.to_timedelta(np.arange(600), "s")
    assert run_of(statuses().assign(**{"Export Time": stamp}), "Status").latest.study.time == "Loss Date"
