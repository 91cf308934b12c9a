"""The ways in which a model could be flattered."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

from claimdash import final_model, leaderboard, plan_study, train, turns, verdict
from claimdash.charts.comparing import compare
from claimdash.comparing.method import caption, method
from claimdash.comparing.scores import score_of
from claimdash.modelling.catalogue import MODELS
from claimdash.modelling.folds import Folds
from claimdash.modelling.running import fitting, workers
from claimdash.modelling.running.fitting import Part, data_of, work
from claimdash.modelling.running.predictor import fold_model
from claimdash.modelling.running.runner import Training
from claimdash.modelling.sample import sample_of
from claimdash.reading import from_frame
from claimdash.synthetic import motor_claims
from tests.modelling.making import FOR_AMOUNTS, FOR_CLASSES, QUICK, costs, run_of, statuses


def with_everything(frame):
    """Adds blanks, a category with many values and some text."""
    random = np.random.default_rng(5)
    frame.loc[random.random(len(frame)) < 0.1, "Size"] = np.nan
    things = np.array(["watch", "laptop", "camera", "coat", "ring", "phone", "shoes", "bag"])
    texts = ["lost " + " and ".join(random.choice(things, 3)) for _ in range(len(frame))]
    return frame.assign(
        Town=[f"Town {chr(65 + n % 26)}{chr(97 + n // 26)}" for n in random.integers(60, size=len(frame))],
        Description=texts,
    )


@pytest.mark.parametrize(("make", "target"), [(statuses, "Status"), (costs, "Cost")])
def test_test_rows_have_no_say_in_any_model(make, target):
    """Scrambling the other test rows' inputs and every test row's outcome must change nothing."""
    table = from_frame(with_everything(make()))
    study = plan_study(
        table, target, folds=3, top_inputs=5, trials=2, **({"cap": 0.95} if target == "Cost" else {})
    )
    data = data_of(table, study, sample_of(table, study))
    test = data.sample.folds.split(0)[1]
    source = np.arange(len(table))
    source[test[1::2]] = test[1]
    actual = data.sample.actual.copy()
    actual[test] = actual.max()
    scrambled = dataclasses.replace(
        data,
        values={name: own[source] for name, own in data.values.items()},
        sample=dataclasses.replace(data.sample, actual=actual),
    )
    for model in set(FOR_CLASSES if target == "Status" else FOR_AMOUNTS) - {"ensemble"}:
        before, after = (work(each, Part(model, 0)).output for each in (data, scrambled))
        assert after[::2] == pytest.approx(before[::2], rel=1e-5), model


def test_blends_and_cutoffs_ignore_the_rows_that_they_are_scored_on():
    frame = statuses(900).assign(Part=np.arange(900) % 3)
    frame.loc[np.random.default_rng(0).random(900) < 0.7, "Status"] = "Denied"
    flipped = frame.copy()
    flipped.loc[frame["Part"] == 0, "Status"] = frame["Status"][frame["Part"] == 0].to_numpy()[::-1]
    table = from_frame(frame)
    study = plan_study(table, "Status", models=["linear", "bayes", "ensemble"], fold_column="Part")
    sample = sample_of(table, study)
    results = []
    for outcomes in (frame, flipped):
        training = Training(table, study)
        training.sample = dataclasses.replace(sample, actual=(outcomes["Status"] == "Paid").to_numpy(int))
        results.append(training.finish().results["ensemble"])
    assert results[0].cutoffs[0] < 0.5
    assert (results[0].blends[0], results[0].cutoffs[0]) == (results[1].blends[0], results[1].cutoffs[0])
    assert results[0].blends[1] != results[1].blends[1]


def test_shuffled_labels_score_at_chance_with_tuning_and_a_blend():
    frame = with_everything(statuses(1500))
    frame["Status"] = np.random.default_rng(1).permutation(frame["Status"])
    run = run_of(frame, "Status", ["linear", "boosting", "tree", "ensemble"], trials=3, folds=5)
    assert all(abs(score_of(run, model, "roc_auc") - 0.5) < 0.05 for model in run.models)
    assert verdict(run).best == "baseline"


def test_selection_among_noise_columns_finds_nothing():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(300, 500))).add_prefix("Measure ")
    run = run_of(
        frame.assign(Status=random.choice(["Paid", "Denied"], 300)), "Status", top_inputs=10, folds=5
    )
    assert len(fold_model(run, "linear", 0).fits["linear"].encoder.inputs) == 10
    assert score_of(run, "linear", "roc_auc") < 0.58
    assert verdict(run).text.startswith("No model clearly beats the baseline")


def test_the_validated_recipe_is_the_one_that_predicts():
    frame = with_everything(statuses()).assign(Part=[np.nan] * 500 + [1] * 100)
    run = run_of(frame, "Status", ["linear", "forest", "ensemble"], fold_column="Part")
    held_out = run.table.frame.iloc[run.rows]
    for model in run.trained:
        assert fold_model(run, model, 0).predict_proba(held_out) == pytest.approx(run.output(model))
    refitted = dataclasses.replace(
        run, results={m: dataclasses.replace(r, fits={}) for m, r in run.results.items()}
    )
    assert fold_model(refitted, "forest", 0).predict_proba(held_out) == pytest.approx(run.output("forest"))


@pytest.mark.parametrize(("make", "target"), [(statuses, "Status"), (costs, "Cost")])
def test_the_final_model_on_a_folds_rows_is_that_folds_model(make, target, monkeypatch):
    """The same tuned settings, blend and cut-off, and so the same predictions."""
    frame = with_everything(make()).assign(Part=[np.nan] * 500 + [1] * 100)
    if target == "Status":
        frame.loc[np.random.default_rng(0).random(600) < 0.7, "Status"] = "Denied"
    choices = {
        "fold_column": "Part",
        "trials": 3,
        "top_inputs": 4,
        "settings": {"tree": {"depth": 1}, "linear": {"freedom": 0.003}},
    }
    run = run_of(frame, target, ["linear", "tree", "ensemble"], **choices)
    split = Folds.split
    monkeypatch.setattr(Folds, "split", lambda folds, fold, inner=False: split(folds, 0, inner))
    for model in run.trained:
        final, tested = final_model(run, model), run.results[model]
        assert final.predict_proba(run.table.frame.iloc[run.rows]) == pytest.approx(run.output(model))
        assert (final.weights, final.cutoff) == (tested.blends[0], tested.cutoffs[0])
        for member, fit in final.fits.items():
            assert fit.settings == run.results[member].settings[0]
            assert repr(fit.estimator) == repr(run.results[member].fits[0].estimator)
    assert any(run.results[model].settings[0] != run.study.settings.get(model, {}) for model in QUICK)


def test_the_blend_weighs_the_tuned_models(monkeypatch):
    asked, fit = [], fitting.fit
    monkeypatch.setattr(fitting, "fit", lambda *given: asked.append(given[1::2]) or fit(*given))
    frame = statuses().drop(columns="Loss Date")
    frame["Status"] = np.where(np.sin(3 * frame["Size"]) > 0, "Paid", "Denied")
    choices = {"trials": 4, "holdout": 0.2, "settings": {"tree": {"depth": 1}}, "keep": ["Size"]}
    run = run_of(frame, "Status", [*QUICK, "ensemble"], **choices)
    tuned = [(model, run.results[model].settings[0]) for model in QUICK]
    assert sorted(asked[-2:], key=str) == tuned and tuned[1][1]["depth"] > 1
    said = " ".join(method(run))
    assert "Tuning changed" in said and "The blend is" in said


def test_a_baseline_always_stands_beside_the_models():
    run = run_of(statuses(), "Status", ["tree"])
    assert run.models == ["baseline", "tree"]
    assert sorted(run.rows) == list(range(600))
    assert all(abs(np.mean(run.actual[rows]) - run.actual.mean()) < 0.01 for rows in run.fold_rows())


def test_a_column_that_was_brought_back_is_named_in_every_caption():
    frame = statuses().assign(
        Letter=lambda f: f["Status"].str[0] + "-letter", **{"Claim Number": np.arange(600)}
    )
    assert set(run_of(frame, "Status").plan.left_out) == {"Letter", "Claim Number"}
    run = run_of(frame, "Status", keep=["Letter"])
    assert score_of(run, "tree") == 1
    assert all("Includes Letter" in chart.caption for chart in compare.charts(run))
    assert any("Letter" in note for note in verdict(run).notes)


def test_a_policys_claims_and_copies_of_a_row_stay_in_one_fold():
    frame = statuses()
    frame["Policy Number"] = [f"P{n:05}" for n in np.random.default_rng(0).integers(200, size=600)]
    frame.loc[:99, "Policy Number"] = None
    frame = pd.concat([frame, frame[:50]], ignore_index=True)
    run = run_of(frame, "Status", folds=5)
    assert "grouped by Policy Number" in caption(run)
    assert (pd.Series(run.fold).groupby(frame["Policy Number"]).nunique() == 1).all()
    assert (run.fold[:50] == run.fold[600:]).all()
    assert len(set(run.fold[:100])) == 5


def test_best_is_said_only_when_a_test_supports_it():
    close = verdict(run_of(statuses(), "Status", ["linear", "svm"], folds=10))
    assert close.tied_with and "too close to call" in close.text and "is best" not in close.text
    frame = statuses(3000).assign(Other=np.random.default_rng(9).normal(size=3000))
    frame["Status"] = np.where(frame["Size"] * frame["Other"] > 0, "Paid", "Denied")
    for choices in ({"folds": 5}, {"holdout": 0.2}):
        clear = verdict(run_of(frame, "Status", ["linear", "boosting"], keep=["Size", "Other"], **choices))
        assert (clear.best, clear.tied_with) == ("boosting", ()) and "is best" in clear.text


def test_an_approximation_or_a_sample_is_named(monkeypatch):
    monkeypatch.setitem(MODELS, "tree", dataclasses.replace(MODELS["tree"], most_rows=200))
    run = run_of(statuses(), "Status", ["svm", "tree"])
    assert "kernel approximated" in caption(run, "svm") and "sample of 200 rows" in caption(run, "tree")
    assert "sample of 200 rows" in leaderboard(run).loc["tree", "note"]


def test_predictions_are_the_same_at_any_number_of_workers(monkeypatch):
    table = from_frame(with_everything(statuses()))
    study = plan_study(table, "Status", models=FOR_CLASSES, folds=2)
    runs = []
    for count in (1, 4):
        for module in (workers, turns):
            monkeypatch.setattr(module, "cpu_count", lambda count=count: count)
        runs.append(train(table, study))
    assert runs[0].models == list(study.models)
    assert all((runs[0].output(model) == runs[1].output(model)).all() for model in study.models)
    other_seed = train(table, study.asking(seed=1, models=("baseline",)))
    assert (other_seed.fold != runs[0].fold).any()


@pytest.mark.parametrize("model", ["bayes", "svm", "forest", "neighbours"])
def test_probabilities_are_near_the_truth(model):
    frame = statuses(8000).assign(Twin=lambda f: f["Size"] * 2, Triplet=lambda f: f["Size"] + 1)
    run = run_of(frame, "Status", [model], holdout=0.4)
    chance = pd.Series(run.output(model)[:, 1])
    fifths = (
        pd.DataFrame({"chance": chance, "paid": run.actual})
        .groupby(chance.rank(method="first") // 641)
        .mean()
    )
    assert (fifths["chance"] - fifths["paid"]).abs().max() < 0.08


def test_look_alikes_do_not_chain_policies_into_one_huge_fold():
    table = from_frame(motor_claims())
    plan = plan_study(table, "Claim Status", moment="review")
    sample = sample_of(table, plan)
    sizes = np.bincount(sample.folds.fold)
    policies = table.frame[plan.group].iloc[sample.rows]
    assert sizes.max() < 1.5 * sizes.min()
    assert pd.Series(sample.folds.fold).groupby(policies.to_numpy()).nunique().max() == 1
