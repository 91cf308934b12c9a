import numpy as np
import pandas as pd
import pytest

from claimdash import leaderboard, verdict
from claimdash.comparing import learning
from claimdash.comparing.scores import score_of
from claimdash.explaining.relativities import relativities
from claimdash.modelling.planning import improved
from claimdash.modelling.running.predictor import training_data
from claimdash.modelling.running.runner import train
from tests.modelling.making import FOR_AMOUNTS, costs, run_of, statuses


def test_every_model_is_positive_balanced_and_better_than_the_mean():
    run = run_of(costs(3000), "Cost", FOR_AMOUNTS)
    board = leaderboard(run).drop("baseline")
    assert all(run.output(model).min() > 0 for model in FOR_AMOUNTS)
    assert board["total_ratio"].between(0.95, 1.05).all()
    assert (board["deviance"] < score_of(run, "baseline")).all()


def test_mostly_zeros_and_one_huge_loss_upset_no_model():
    frame = costs(8000)
    frame["Cost"] *= np.random.default_rng(1).random(8000) < 0.01
    frame.loc[7, "Cost"] = 9e4
    run = run_of(frame, "Cost", FOR_AMOUNTS)
    assert run.plan.cap and run.actual.max() == 9e4
    assert (leaderboard(run)["deviance"] < 1.15 * score_of(run, "baseline")).all()


def test_a_cap_is_loaded_back_to_the_true_total():
    run = run_of(costs(3000), "Cost", ["linear", "boosting"], cap=0.8)
    assert leaderboard(run)["total_ratio"].between(0.96, 1.04).all()


def test_relativities_recover_planted_rates_under_exposure():
    random = np.random.default_rng(0)
    area, years = random.choice(["Town", "Country"], 30_000, p=[0.3, 0.7]), random.uniform(0.1, 1, 30_000)
    years[area == "Town"] /= 2
    counts = random.poisson(years * np.where(area == "Town", 0.6, 0.2))
    run = run_of(
        pd.DataFrame({"Area": area, "Exposure": years, "Claim Count": counts}), "Claim Count", ["linear"]
    )
    assert (run.plan.exposure, run.target.power) == ("Exposure", 1)
    table = relativities(run).table.set_index("Level")["Effect"]
    assert table.to_dict() == pytest.approx({"Country (base)": 1, "Town": 3}, rel=0.08)


@pytest.mark.parametrize(("error", "wording"), [(0.05, "No model beats it"), (3, "beats your own")])
def test_the_handlers_estimate_stands_on_the_leaderboard(error, wording):
    frame = costs(1500)
    frame["Guess"] = frame["Cost"] * np.random.default_rng(1).lognormal(0, error, 1500)
    run = run_of(frame, "Cost", estimate="Guess", drop=["Guess"], folds=10)
    assert run.predicted("estimate") == pytest.approx(frame["Guess"][frame["Guess"] > 1])
    note = verdict(run).notes[0]
    assert wording in note and note.startswith("No") == (error < 1)


def test_bands_make_classes():
    frame = costs()
    run = run_of(frame, "Cost", bands=(500, 2000))
    assert run.target.classes == ("Low (up to 500)", "Fair (500 to 2,000)", "High (over 2,000)")
    assert np.bincount(run.actual)[2] == (frame["Cost"] > 2000).sum()
    assert np.bincount(run_of(frame, "Cost", bands="thirds").actual) == pytest.approx([200] * 3, abs=15)


@pytest.mark.parametrize("periods", [1, 3])
def test_later_periods_are_tested_on_earlier_ones(periods):
    frame = statuses(1200)
    frame.loc[:4, "Loss Date"] = pd.NaT
    run = run_of(frame, "Status", time="Loss Date", folds=periods)
    assert run.fold_names == ("2021", "2022", "2023")[-periods:] and run.used == 1195 and run.latest is None
    folds = training_data(run).sample.folds
    dates = frame["Loss Date"].dropna().to_numpy()
    for fold in range(periods):
        past, future = folds.split(fold)
        assert dates[past].max() < dates[future].min() and len(past) == (dates < dates[future].min()).sum()


def test_a_tiny_last_period_is_merged():
    years = np.repeat([2019, 2020, 2021, 2022], [250, 200, 145, 5])
    run = run_of(statuses().drop(columns="Loss Date").assign(Year=years), "Status", time="Year")
    assert run.fold_names == ("2021 to 2022",) and len(run.rows) == 150


def test_the_latest_period_stands_beside_the_verdict_and_shows_drift():
    frame = statuses(3000)
    recent = frame["Loss Date"] >= "2023-01-01"
    frame.loc[recent, "Status"] = np.random.default_rng(0).permutation(frame.loc[recent, "Status"])
    run = run_of(frame, "Status", ["linear"])
    assert score_of(run, "linear", "roc_auc") > 0.7 > 0.57 > score_of(run.latest, "linear", "roc_auc")
    assert any("Loss Date 2023" in note for note in verdict(run).notes)


def test_tuning_mends_a_poor_setting_and_repeats_exactly():
    frame = statuses(3000).assign(Other=np.random.default_rng(9).normal(size=3000))
    frame["Status"] = np.where(np.sin(3 * frame["Size"]) + frame["Other"] / 2 > 0, "Paid", "Denied")
    before = run_of(frame, "Status", ["tree"], settings={"tree": {"depth": 1}})
    study = improved(before, 600)
    assert study.study.trials > improved(before, 0).study.trials >= 2
    after, again = (train(before.table, study) for _ in range(2))
    assert score_of(after, "tree") > score_of(before, "tree") + 0.05
    assert (after.output("tree") == again.output("tree")).all()


def test_the_learning_curve_tells_hunger_from_plenty():
    plenty = run_of(statuses(20_000), "Status", ["linear"])
    assert "would not help" in learning.diagnosis(plenty, "linear")
    random = np.random.default_rng(0)
    measures = random.normal(size=(400, 40))
    wide = (
        pd.DataFrame(measures)
        .add_prefix("Measure ")
        .assign(Status=np.where(measures.sum(axis=1) > 0, "A", "B"))
    )
    assert "would help" in learning.diagnosis(run_of(wide, "Status", ["linear"]), "linear")
