"""Small awkward tables give every chart of patterns, explanations and decisions."""

import numpy as np
import pandas as pd
import pytest

from claimdash.charts import deciding as decide
from claimdash.charts import explaining as explain
from claimdash.charts.exploring import patterns
from claimdash.deciding import automation, worklist
from claimdash.explaining.claim import Claim, striking_place
from claimdash.explaining.factors import default_class, factors
from claimdash.explaining.segments import segment_columns
from claimdash.exploring.patterns.tables import odd_with_reasons
from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.runner import train
from claimdash.reading import from_frame

SEEDS = range(8)


def awkward(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([50, 90, 400]))
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        rng.integers(int(rng.choice([3, 900])), size=rows), "D"
    )
    size = rng.lognormal(6, 2, rows).round(2)
    columns = {
        "Claim Number": [f"C{number}" for number in range(rows)],
        "Loss Date": day,
        "Reported": day + pd.to_timedelta(rng.integers(30, size=rows), "D"),
        "Amount Claimed": size * rng.choice([0, 1, 1, -1], rows),
        "Level": rng.choice(["<b>a</b>", "=1+1", "None"], rows),
        "Rank": rng.integers(3, size=rows),
        "Claims": (rng.random(rows) < 0.03).astype(int),
        "Predicted": rng.normal(size=rows),
        "Group": rng.integers(40, size=rows).astype(str).astype(object) + " Street",
        "Notes": [
            " ".join(rng.choice(["bag", "lost", "torn", "ring", "was", "the"], 7)) for _ in range(rows)
        ],
        "Constant": "x",
    }
    frame = pd.DataFrame(columns).sample(int(rng.integers(1, 12)), axis=1, random_state=seed)
    frame = frame.mask(rng.random(frame.shape) < rng.choice([0, 0.1, 0.4], frame.shape[1]))
    outcomes = [
        np.where(rng.random(rows) < 0.12, "Yes", "No"),
        np.where(size > 900, "Big", rng.choice(["A", "B", "C"], rows, p=[0.6, 0.38, 0.02])),
        size * (rng.random(rows) < 0.3),
        size - 500,
    ]
    return from_frame(frame.assign(Age=rng.integers(18, 80, rows), Actual=outcomes[seed % 4]))


@pytest.mark.parametrize("seed", SEEDS)
def test_patterns(seed):
    table = awkward(seed)
    charts = [
        *patterns.charts(table),
        *patterns.group_charts(table, "Actual", 3),
        patterns.rules(table, "Actual"),
    ]
    assert all("nan" not in chart.title for chart in charts)
    assert len(odd_with_reasons(table)) == len(patterns.odd_claims(table).numbers) <= 20


@pytest.mark.parametrize("seed", SEEDS)
def test_explanations_and_decisions(seed):
    table = awkward(seed)
    model = ("boosting", "linear", "forest")[seed % 3]
    options = [{"folds": 2}, {"holdout": 0.3}, {"folds": 2, "published": True}, {"folds": 2, "top_inputs": 1}]
    run = train(table, plan_study(table, "Actual", models=[model, "tree"], **options[seed // 2 % 4]))
    label, review = default_class(run), worklist.default_review(run)
    claim = Claim(run, model, striking_place(run, model))
    charts = [
        explain.what_matters(run, model),
        explain.one_claim(claim, label),
        explain.weak_spots(run, model),
        explain.rules_of_the_tree(run),
        *(explain.one_input(run, model, name, label) for name in factors(run)),
        *(explain.score_by(run, model, name) for name in segment_columns(run)),
        decide.true_chances(run, model, label),
        decide.first_to_open(run, model, review),
        *decide.worklist_charts(run, model, review),
        *decide.automation_charts(run, model, automation.default_accuracy(run, model)),
    ]
    assert all("nan" not in chart.title for chart in charts)
    assert len(worklist.worklist(run, model, review)) == review.capacity
    assert all(np.isfinite(claim.what_if(label, name, None)).all() for name in run.plan.inputs)
