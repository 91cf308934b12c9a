import re

import numpy as np
import pandas as pd
import pytest

from claimdash import plan_study, train
from claimdash.deciding.answer import NO_USE, answer
from claimdash.deciding.worklist import default_review
from claimdash.modelling.run import last_fold
from claimdash.modelling.running.predictor import refit, training_data
from claimdash.reading import from_frame


def figures(run):
    said = answer(run, "linear", default_review(run))
    return said, [float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*", said.found)]


def test_a_rare_outcome_is_answered_with_a_count_and_its_money(runs, claims):
    said, found = figures(runs["Fraud"])
    top, fraud = np.argsort(-runs["Fraud"].output("linear")[:, 1])[:100], claims["Fraud"] == "Yes"
    assert found == [100, fraud[top].sum(), round(100 * fraud.mean())] and "frauds" in said.found
    worth = (
        claims["Amount Claimed"].clip(upper=claims["Amount Claimed"].quantile(0.99))[top][fraud[top]].sum()
    )
    assert f"with {float(f'{worth:.3g}'):,.0f} of Amount Claimed" in said.use


def test_classes_are_answered_in_claims_of_a_hundred(runs, claims):
    run = runs["Status"]
    right, blind = (
        np.mean(run.predicted("linear") == run.actual),
        claims["Status"].value_counts(normalize=True).max(),
    )
    assert figures(run)[1] == [round(100 * right), 100, round(100 * blind)]


def test_an_amount_is_answered_with_its_miss_beside_the_handlers(claims):
    guess = (claims["Cost"] * np.random.default_rng(0).lognormal(0, 0.1, len(claims))).round()
    table = from_frame(claims.drop(columns=["Fraud", "Status", "Exposure"]).assign(Guess=guess))
    run = train(
        table, plan_study(table, "Cost", models=["linear"], folds=3, estimate="Guess", drop=["Guess"])
    )
    said, found = figures(run)
    misses = [np.abs(each - claims["Cost"]).mean() for each in (run.predicted("linear"), guess)]
    assert found[:2] == [int(float(f"{each:.3g}")) for each in misses]
    assert said.use.startswith("Keep to Guess")


def test_a_useless_model_is_called_useless(claims):
    table = from_frame(claims[["Noise", "Branch", "Fraud"]])
    said, _ = figures(train(table, plan_study(table, "Fraud", models=["linear"], folds=3)))
    assert said.found.startswith("No model is of any use for predicting fraud") and said.use == NO_USE


def test_a_stray_cell_in_a_flag_changes_no_answer(claims):
    clean = claims.drop(columns=["Status", "Cost"])
    stray = pd.concat([clean, clean[:1].assign(Fraud="see file", Noise=9)], ignore_index=True)
    said = [
        figures(train(table, plan_study(table, "Fraud", models=["linear"], folds=3)))[0]
        for table in map(from_frame, (clean, stray))
    ]
    assert said[0] == said[1]


def test_of_several_later_periods_the_last_answers_as_if_it_were_the_only_one(claims):
    table = from_frame(claims.drop(columns=["Status", "Fraud"]).assign(Year=2020 + claims.index % 5))
    one, three = (
        train(table, plan_study(table, "Cost", models=["linear"], time="Year", folds=folds))
        for folds in (1, 3)
    )
    assert figures(one) == figures(three)
    refitted = refit(last_fold(three), "linear", 0).predict(training_data(one).values, one.rows)
    assert refitted == pytest.approx(one.output("linear"))
