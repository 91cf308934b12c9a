"""What the defaults reach on public claim files."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from claimdash import leaderboard, plan_study, train, verdict
from claimdash.comparing import confusion
from claimdash.comparing.scores import score_of
from claimdash.modelling.metrics import gini
from claimdash.reading import from_frame
from claimdash.synthetic import contest


def run_on(table, target, **choices):
    return train(table, plan_study(table, target, **choices))


def test_tsa_dispositions(real_table):
    run = run_on(real_table("tsa-2007-2009.xls"), "Disposition", models=["boosting"])
    assert run.used == 44_262 and set(run.plan.left_out) == {"Claim Number", "Status", "Close Amount"}
    board = leaderboard(run)
    assert board.loc["baseline", "accuracy"] == pytest.approx(0.743, abs=5e-4)
    assert board.loc["boosting", "accuracy"] >= 0.765 and board.loc["boosting", "roc_auc"] >= 0.79


def test_motor_fraud(real_table):
    run = run_on(real_table("carclaims.csv"), "FraudFound", models=["boosting"])
    assert list(run.plan.left_out) == ["Sex", "MaritalStatus", "PolicyNumber"]
    assert score_of(run, "boosting", "roc_auc") >= 0.835
    assert confusion.matrix(run, "boosting")[1, 1] >= 923 / 3
    assert (
        "accura" not in verdict(run).text and "94% accurate and tells you nothing" in verdict(run).notes[-1]
    )
    assert score_of(run.latest, "boosting") == pytest.approx(0.74, abs=0.03)


def test_motor_claim_costs(real_table):
    run = run_on(real_table("datacar.csv"), "claimcst0", exposure="exposure")
    assert {"clm", "numclaims"} <= set(run.plan.left_out)
    assert score_of(run, "baseline", "gini") == 0
    deviance = leaderboard(run)["deviance"] / score_of(run, "baseline")
    assert deviance["linear"] < 1 and deviance["boosting"] < 1 and deviance.max() < 1.05


def test_injury_costs_do_not_learn_that_recent_claims_are_cheap(real_table):
    table = real_table("aus-injury.csv")
    run = run_on(table, "AggClaim", time="FinDate")
    assert run.plan.undated == ("AccDate", "ReportDate") and "AccMth" in run.plan.left_out
    dated = run_on(table, "AggClaim", time="FinDate", keep=["AccDate", "ReportDate", "AccMth", "ReportMth"])
    for model in run.trained:
        assert score_of(run, model) < min(score_of(dated, model), score_of(run, "baseline"))
        assert score_of(run, model, "total_ratio") > score_of(dated, model, "total_ratio")
    at_random = run_on(table, "AggClaim", models=["linear"], folds=2)
    assert at_random.plan.undated == run.plan.undated and "AccMth" in at_random.plan.left_out
    assert any("of the actual total" in note for note in verdict(at_random).notes)
    assert plan_study(table, "AggClaim").study.validation == "time"


def test_scikit_learns_published_claim_frequencies(real_data):
    frame = pd.read_csv(real_data / "fremtpl2-policies.csv.gz")
    tested = train_test_split(frame.index, test_size=0.33, random_state=0)[1]
    table = from_frame(frame.assign(Split=np.where(frame.index.isin(tested), 1, np.nan)))
    run = run_on(table, "ClaimNb", models=["linear", "boosting"], fold_column="Split")
    deviance = leaderboard(run)["deviance"]
    assert len(run.rows) == 223_745 and deviance["baseline"] == pytest.approx(0.625, abs=5e-4)
    assert deviance["linear"] <= 0.594 and deviance["boosting"] <= 0.575


def test_the_contests_shape_comes_near_the_true_means():
    frame, means = contest(1_000_000)
    run = run_on(from_frame(frame), "Claim_Amount", time="Calendar_Year", models=["two_stages"])
    assert run.fold_names == ("2007",)
    assert score_of(run, "two_stages", "gini") >= 0.85 * gini(run.actual, means[run.rows])
