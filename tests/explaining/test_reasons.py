import numpy as np
import pandas as pd
import pytest

from claimdash import plan_study, train
from claimdash.charts.explaining import one_claim
from claimdash.explaining.additive import Terms
from claimdash.explaining.claim import Claim, place_of
from claimdash.explaining.reasons import reasons
from claimdash.modelling.running.predictor import final_model, fold_model
from tests.predicting.claims import as_table

CASES = [
    (target, model) for target in ("Fraud", "Status", "Cost") for model in ("boosting", "linear", "tree")
] + [("Cost", "two_stages")]


@pytest.mark.parametrize(("target", "model"), CASES)
def test_reasons_add_up_to_the_prediction_alone_or_among_others(runs, target, model):
    run = runs[target]
    frame, predictor = run.table.frame.head(60), final_model(run, model)
    found = reasons(run, model, frame)
    said = (
        predictor.predict(frame)
        if target == "Cost"
        else predictor.predict_proba(frame)[range(60), found.labels]
    )
    assert found.start + found.effects.sum(axis=1).to_numpy() == pytest.approx(said)
    alone = reasons(run, model, frame.iloc[[41]])
    assert alone.effects.loc[41].tolist() == pytest.approx(found.effects.loc[41].tolist(), rel=1e-4, abs=1e-6)
    assert alone.words().loc[41].tolist() == found.words().loc[41].tolist()


@pytest.mark.parametrize(("target", "model"), [case for case in CASES if case[1] != "tree"])
def test_terms_rebuild_the_models_own_output_before_any_remainder_is_shared_out(runs, target, model):
    predictor = fold_model(runs[target], model, 0)
    fit = predictor.fits[model]
    X = fit.encoder.transform(predictor.values(runs[target].table.frame.head(200)))
    terms, own = Terms(fit, np.arange(X.shape[1]), X.shape[1], X), fit.of_matrix(X).reshape(200, -1)
    assert terms.output(terms.constant + terms.of(X).sum(axis=1)) == pytest.approx(own, rel=1e-3)
    start, effects = terms.effects(X, np.zeros(200, dtype=int))
    assert start + effects.sum(axis=1) == pytest.approx(own[:, 0], rel=0.01, abs=0.005)


@pytest.mark.parametrize(
    ("target", "model"), [case for case in CASES if case[0] != "Status" and case != ("Fraud", "tree")]
)
def test_reasons_find_planted_effects_and_give_noise_little(runs, target, model):
    run = runs[target]
    frame = run.table.frame.head(300)
    found = reasons(run, model, frame)
    sizes = found.effects.abs().mean()
    assert sizes[["Noise", "Branch", "Amount Claimed"]].max() < 0.25 * sizes["Cause"]
    old_thefts = (frame["Cause"] == "Theft") & (frame["Age"] > 40)
    assert found.words()["Reason 1"][old_thefts].str.startswith("Cause is Theft (+").mean() > 0.9


def test_a_tree_has_reasons_for_just_the_columns_that_it_asks_about(runs):
    """A lone tree fits some noise, and true reasons show that it did."""
    for run in runs.values():
        fit = final_model(run, "tree").fits["tree"]
        asked = {
            fit.encoder.features[column].input.name
            for column in fit.estimator.estimator_.tree_.feature
            if column >= 0
        }
        sizes = reasons(run, "tree", run.table.frame.head(300)).effects.abs().max()
        assert set(sizes.index[sizes > 1e-9]) == asked


def test_no_claims_and_unseen_values_are_explained(runs):
    run = runs["Fraud"]
    frame = run.table.frame.head(2).assign(Cause="Meteor", Age=np.nan)
    for model in ("boosting", "tree"):
        assert reasons(run, model, frame.head(0)).words().shape == (0, 3)
        assert np.isfinite(reasons(run, model, frame).effects.to_numpy()).all()


def test_one_claim_is_judged_by_the_model_that_did_not_see_it(runs):
    run = runs["Fraud"]
    place = int(np.flatnonzero(run.table.frame["Cause"] == "Glass")[0])
    origin = run.table.origin.iloc[place]
    claim = Claim(run, "boosting", place_of(run, origin["source"], origin["row"]))
    before, after = claim.what_if(1, "Cause", "Theft")
    assert before == pytest.approx(run.output("boosting")[place, 1]) == claim.reasons(1).prediction[0]
    assert after > 2 * before
    assert place_of(run, origin["source"], 10**6) is None


@pytest.mark.parametrize("target", ["Fraud", "Cost"])
def test_a_text_is_quoted_by_its_telling_word_and_no_other(target):
    chance = np.random.default_rng(0)
    fillers = chance.choice(["called", "wrote", "about", "the", "car", "van", "rear", "door"], (900, 7))
    lawyer = chance.random(900) < 0.3
    notes = [
        f"Zebedee{'x' * (n % 400)} {' '.join(words)}{' solicitor' if own else ''}"
        for n, (words, own) in enumerate(zip(fillers, lawyer, strict=True))
    ]
    outcomes = {
        "Fraud": np.where(chance.random(900) < 0.05 + 0.6 * lawyer, "Yes", "No"),
        "Cost": chance.gamma(4, 200 + 900 * lawyer).round(2),
    }
    table = as_table(pd.DataFrame({"Description": notes, "Age": chance.integers(18, 80, 900), **outcomes}))
    run = train(
        table, plan_study(table, target, models=["linear"], folds=2, drop=list(outcomes.keys() - {target}))
    )
    label = run.target.classes.index("Yes") if target == "Fraud" else None
    first = reasons(run, "linear", table.frame, label).words()["Reason 1"]
    assert first[lawyer].str.startswith('Description mentions "solicitor" (+').all()
    assert first[~lawyer].str.startswith("The wording of Description (-").all()
    chart = one_claim(Claim(run, "linear", int(np.flatnonzero(lawyer[run.rows])[0])), label)
    assert "solicitor" in chart.title and "Zebedee" not in chart.title + chart.numbers.to_csv()
