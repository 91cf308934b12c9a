import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as oracle

from claimdash.comparing import amounts, confusion
from claimdash.comparing.scores import fold_scores
from claimdash.comparing.significance import corrected_t_test, holm, p_value
from claimdash.modelling import metrics
from tests.modelling.making import costs, run_of, statuses

# Alamir et al. (2021): the forest's confusion matrix, and both models' accuracy in each fold.
MATRIX = np.array(
    [[2452, 5, 34, 2, 25], [4, 685, 1, 1, 1], [33, 2, 798, 0, 43], [7, 0, 0, 76, 1], [24, 30, 50, 0, 2280]]
)
FOREST = np.array([97.45, 98.94, 96.99, 97.03, 98.39, 97.07, 96.73, 89.42, 93.17, 96.59])
SVM = np.array([98.96, 99.19, 99.11, 99.40, 99.63, 97.22, 98.10, 79.18, 96.45, 98.80])


def test_the_published_matrix():
    scores = metrics.matrix_scores(MATRIX)
    expected = {
        "precision_macro": 0.951549,
        "recall_macro": 0.947154,
        "f1_macro": 0.949076,
        "class_accuracy_macro": 0.983949,
        "accuracy": 0.959872,
    }
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-6)
    assert metrics.per_class(MATRIX)["accuracy"][3:] == pytest.approx([0.998322, 0.973451], abs=1e-6)


def test_the_published_folds_are_too_close_to_call():
    assert (FOREST.mean(), SVM.mean()) == pytest.approx((96.178, 96.604))
    assert corrected_t_test(SVM - FOREST, 1 / 9) == pytest.approx((0.23977, 0.8159), abs=5e-5)


def test_holm_by_hand():
    assert holm({"a": 0.01, "b": 0.04, "c": 0.03}) == pytest.approx({"a": 0.03, "c": 0.06, "b": 0.06})


@pytest.mark.parametrize(
    ("actual", "predicted", "gini"),
    [
        ([1, 2, 3], [10, 20, 30], 1),
        ([1, 2, 3], [30, 20, 10], -1),
        ([1, 1, 0, 1], [0.86, 0.26, 0.52, 0.32], -1 / 3),
    ],
)
def test_the_contests_gini(actual, predicted, gini):
    assert metrics.gini(np.array(actual), np.array(predicted)) == pytest.approx(gini)


@pytest.mark.parametrize("seed", range(5))
def test_gini_properties(seed):
    random = np.random.default_rng(seed)
    outcome, tied, weight = (
        random.integers(2, size=80),
        random.integers(6, size=80),
        random.integers(1, 4, 80),
    )
    assert metrics.gini(outcome, tied) == pytest.approx(2 * oracle.roc_auc_score(outcome, tied) - 1)
    assert metrics.gini(np.sort(random.gamma(1, size=80)), np.ones(80), weight) == 0
    repeated = metrics.gini(np.repeat(outcome, weight), np.repeat(tied, weight))
    assert metrics.gini(outcome, tied, weight) == pytest.approx(repeated)


def test_class_scores_equal_scikit_learns():
    frame = statuses()
    frame.loc[frame["Size"] > 1.2, "Status"] = "Referred"
    run = run_of(frame.assign(Size=frame["Size"] + np.random.default_rng(0).normal(size=600)), "Status")
    for model in run.models:
        for rows, (_, scores) in zip(run.fold_rows(), fold_scores(run, model).iterrows(), strict=True):
            actual, named = run.actual[rows], run.predicted(model)[rows]
            macro = oracle.precision_recall_fscore_support(actual, named, average="macro", zero_division=0)
            expected = {
                "accuracy": oracle.accuracy_score(actual, named),
                "roc_auc": oracle.roc_auc_score(actual, run.output(model)[rows], multi_class="ovr"),
                "balanced_accuracy": oracle.balanced_accuracy_score(actual, named),
                "g_mean": stats.gmean(oracle.recall_score(actual, named, average=None)),
            } | dict(zip(("precision_macro", "recall_macro", "f1_macro"), macro, strict=False))
            assert scores[list(expected)].to_dict() == pytest.approx(expected)
    table = confusion.per_class(run, "tree")
    expected = oracle.multilabel_confusion_matrix(run.actual, run.predicted("tree")).reshape(-1, 4)
    assert (table[["TN", "FP", "FN", "TP"]].to_numpy() == expected).all()
    listed = confusion.claims_in(run, "tree", "Paid", "Denied")
    assert len(listed) == confusion.matrix(run, "tree")[1, 0] > 0
    assert set(frame["Status"].iloc[listed]) == {"Paid"}


@pytest.mark.parametrize(
    ("change", "power"),
    [(lambda c: c, 2), (lambda c: c * (c > 1500), 1.5), (lambda c: c // 2000, 1), (lambda c: c - 500, 0)],
)
def test_amount_scores_equal_scikit_learns(change, power):
    frame = costs()
    frame["Cost"], frame["Years"] = change(frame["Cost"]), np.random.default_rng(1).uniform(0.2, 1, 600)
    run = run_of(frame, "Cost", exposure="Years", task="regression")
    assert run.target.power == power
    rows, scores = run.fold_rows()[0], fold_scores(run, "linear").iloc[0]
    used = frame.iloc[run.rows[rows]]
    pair, weight = (
        (used["Cost"] / used["Years"], run.output("linear")[rows]),
        {"sample_weight": used["Years"]},
    )
    assert scores["deviance"] == pytest.approx(oracle.mean_tweedie_deviance(*pair, power=power, **weight))
    assert scores["mae"] == pytest.approx(oracle.mean_absolute_error(*pair, **weight))
    assert scores["rmse"] == pytest.approx(oracle.root_mean_squared_error(*pair, **weight))
    assert scores["total_ratio"] == pytest.approx(run.predicted("linear")[rows].sum() / used["Cost"].sum())
    assert (fold_scores(run, "baseline")["gini"] == 0).all()
    tenths = amounts.lift(run, "linear")
    assert tenths["Actual"].mean() == pytest.approx(frame["Cost"].sum() / frame["Years"].sum())
    assert tenths["Predicted"].is_monotonic_increasing
    assert amounts.errors(run, "linear")["Claims"].sum() == 600
    by_cause = amounts.actual_against_expected(run, "linear", "Cause").set_index("Level")["Actual"]
    totals = frame.groupby("Cause")[["Cost", "Years"]].sum()
    assert by_cause.to_dict() == pytest.approx((totals["Cost"] / totals["Years"]).to_dict())


@pytest.mark.parametrize("share_paid", [0.5, 0.15])
def test_the_bootstrap_agrees_with_resampling_rows(share_paid):
    frame = statuses(2000)
    frame.loc[np.random.default_rng(2).random(2000) > 2 * share_paid, "Status"] = "Denied"
    run = run_of(frame, "Status", holdout=0.3)

    def lead(rows):
        one, other = (
            run.target.signed_score(run.actual[rows], run.output(m)[rows], None) for m in ("linear", "tree")
        )
        return one - other

    draws = np.random.default_rng(3).integers(len(run.rows), size=(1000, len(run.rows)))
    z = abs(lead(slice(None))) / np.std([lead(rows) for rows in draws])
    assert p_value(run, "linear", "tree") == pytest.approx(2 * stats.norm.sf(z), abs=0.01, rel=0.25)
