"""Each quicker way gives what scikit-learn's plain one does."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from claimdash import plan_study
from claimdash.modelling.models import estimators
from claimdash.modelling.running.runner import Training
from claimdash.reading import from_frame
from tests.modelling.making import run_of, statuses


def points(rows):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 5)).astype(np.float32)
    return X, np.digitize(X[:, 0] + X[:, 1] + random.normal(size=rows), [-1, 1])


@pytest.mark.parametrize(("rows", "apart"), [(600, 1e-3), (20_000, 0.01)])
def test_neighbours(rows, apart):
    X, y = points(rows)
    ours, theirs = (
        model.fit(X[200:], y[200:]).predict_proba(X[:200])
        for model in (estimators.Neighbours(20), KNeighborsClassifier(20))
    )
    assert np.abs(ours - theirs).mean() < apart


def test_logistic_regression_from_a_warm_start():
    X, y = points(30_000)
    ours, theirs = (
        model.fit(X, y).predict_proba(X) for model in (estimators.Logistic(tol=1e-3), LogisticRegression())
    )
    assert np.abs(ours - theirs).mean() < 0.005


def test_boosting_on_some_of_the_nil_rows_finds_the_true_frequencies(monkeypatch):
    monkeypatch.setattr(estimators, "LONG", 1_000)
    random = np.random.default_rng(0)
    X = random.integers(2, size=(200_000, 1)).astype(np.float32)
    y = random.poisson(0.01 + 0.02 * X[:, 0]).astype(float)
    model = estimators.Stopped(HistGradientBoostingRegressor(loss="poisson", learning_rate=0.3), 20_000)
    found = model.fit(X, y, np.ones(len(y))).predict(np.array([[0.0], [1.0]]))
    assert found == pytest.approx([0.01, 0.03], rel=0.1)


def test_a_wide_file_keeps_the_columns_that_matter():
    frame = statuses(1_500)
    noise = np.random.default_rng(1).normal(size=(len(frame), 150))
    run = run_of(frame.join(pd.DataFrame(noise).add_prefix("Measure ")), "Status", ["linear"])
    kept = {each.name for each in run.results["linear"].fits[0].encoder.inputs}
    assert {"Size", "Cause"} <= kept and len(kept) < 100


def test_a_model_that_has_finished_is_shown_as_it_will_end():
    table, seen = from_frame(statuses()), {}
    training = Training(table, plan_study(table, "Status", models=["linear", "forest"], folds=5))
    run = training.finish(on_done=lambda now: seen.setdefault(now.finished(), now.run(now.finished())))
    early = seen["baseline", "linear"]
    assert list(early.results) == ["baseline", "linear"] and not early.cancelled
    np.testing.assert_array_equal(early.output("linear"), run.output("linear"))
