"""Targets and inputs that break other tools."""

import dataclasses
import threading

import numpy as np
import pandas as pd
import pytest

from claimdash import ClaimdashError, final_model, leaderboard, plan_study, train, verdict
from claimdash.charts.comparing import compare
from claimdash.comparing.outlook import outlook
from claimdash.comparing.scores import predictions
from claimdash.modelling import catalogue
from claimdash.modelling.catalogue import MODELS
from claimdash.modelling.running import workers
from claimdash.modelling.running.job import Job
from claimdash.reading import from_frame
from tests.modelling.making import FOR_CLASSES, run_of, statuses


def test_a_class_of_two_is_named_before_training_and_kept_out_of_the_verdict():
    frame = statuses(102).assign(Status=["Closed"] * 50 + ["Open"] * 50 + ["Re-open"] * 2)
    table = from_frame(frame)
    study = plan_study(table, "Status", models=FOR_CLASSES)
    assert "Re-open (2)" in next(f for f in outlook(table, study)[1] if f.code == "small_classes").message
    run = train(table, study)
    assert run.models == list(study.models) and len(run.fold_names) == 10
    assert leaderboard(run).loc["baseline", "accuracy_scored"] == 0.5


def test_folds_give_way_to_a_rare_second_class():
    run = run_of(statuses(100).assign(Status=["Paid"] * 96 + ["Denied"] * 4), "Status", FOR_CLASSES, folds=10)
    assert len(run.fold_names) == 4 and len(run.models) == len(FOR_CLASSES)
    assert "fewer_folds" in [finding.code for finding in run.findings]


@pytest.mark.parametrize("labels", [("TRUE", "FALSE"), ("1", "2", "3")])
def test_labels_stay_the_users_and_blank_rows_are_counted(labels):
    frame = statuses(200).assign(Status=[*np.resize(labels, 190), *[None] * 10])
    run = run_of(frame, "Status")
    assert set(run.target.classes) == set(predictions(run)["actual"]) == set(labels)
    (blank,) = [finding for finding in run.findings if finding.code == "rows_not_used"]
    assert (run.used, len(blank.rows)) == (190, 10)
    assert set(final_model(run, "tree").predict(run.table.frame[190:])) <= set(labels)


@pytest.mark.parametrize(
    ("target", "choices", "message"),
    [
        ("Same", {}, "at least two outcomes"),
        ("Claim Number", {}, "is an identifier. Pick"),
        ("Loss Date", {}, "is a date. Pick"),
        ("Status", {"drop": ["Size", "Cause", "Branch", "Loss Date"]}, "No column is left"),
        ("Nothing", {}, 'no column "Nothing"'),
        ("Status", {"models": ["two_stages"]}, "no model"),
        ("Status", {"folds": 21}, "2 to 20"),
        ("Status", {"time": "Cause"}, "date or number"),
        ("Status", {"exposure": "Size"}, "needs an amount"),
        ("Status", {"settings": {"svm": {"gamma": 1}}}, "no setting"),
        ("Status", {"settings": {"svm": {"C": -1}}}, "cannot be -1"),
    ],
)
def test_what_cannot_be_trained_says_why(target, choices, message):
    frame = statuses(100).assign(Same="Closed", **{"Claim Number": [f"C{n:05}" for n in range(100)]})
    with pytest.raises(ClaimdashError, match=message):
        run_of(frame, target, **choices)


@pytest.mark.parametrize("published", [False, True])
def test_every_model_trains_on_awkward_columns(published):
    frame = statuses(6000).assign(Part=np.arange(6000) % 2, Garage=[f"G-{n % 3000}" for n in range(6000)])
    frame["Paid [gross], ETB"] = frame["Size"].where(frame["Part"] == 0) * 1e35
    run = run_of(
        frame, "Status", FOR_CLASSES, fold_column="Part", keep=list(frame), group=None, published=published
    )
    assert {"Garage", "Paid [gross], ETB"} <= set(run.plan.inputs)
    assert [result.error for result in run.results.values()] == [None] * len(FOR_CLASSES)


def test_derived_inputs_are_named_for_people_and_found_useful():
    frame = statuses(1500)
    delay = np.random.default_rng(4).integers(60, size=1500)
    frame["Report Date"] = frame["Loss Date"] + pd.to_timedelta(delay, "D")
    frame["Status"] = np.where(delay + 8 * frame["Size"] > 30, "Denied", "Paid")
    run = run_of(frame.drop(columns="Size"), "Status", ["tree"])
    names = {each.name for each in final_model(run, "tree").inputs}
    assert {"Days from Loss Date to Report Date", "Month of Loss Date", "Weekday of Report Date"} <= names
    assert leaderboard(run).loc["tree", "accuracy"] > 0.8


def broken(shape):
    raise RuntimeError("It broke")


def test_a_failing_model_keeps_its_row_and_spares_the_rest(monkeypatch):
    monkeypatch.setitem(MODELS, "forest", dataclasses.replace(MODELS["forest"], build=broken))
    run = run_of(statuses(), "Status", ["linear", "tree", "forest", "ensemble"])
    assert set(run.trained) == {"linear", "tree", "ensemble"}
    assert leaderboard(run).loc["forest", "note"] == "It broke"
    assert "Random forest has no result. It broke." in verdict(run).notes
    assert "It broke" in compare.charts(run)[0].numbers["Standing"].tolist()


def test_work_that_would_not_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(workers, "free_memory", lambda: 600_000)
    run = run_of(statuses(), "Status", ["tree", "svm"])
    assert run.trained == ["tree"] and "GB of memory" in run.results["svm"].error


def test_cancel_returns_during_a_fit_and_keeps_finished_models(monkeypatch):
    stuck, release = threading.Event(), threading.Event()

    def slow(shape):
        stuck.set()
        release.wait(60)
        return catalogue.tree(shape)

    monkeypatch.setitem(MODELS, "forest", dataclasses.replace(MODELS["forest"], build=slow))
    monkeypatch.setattr(workers, "cpu_count", lambda: 1)
    table, runs = from_frame(statuses()), []
    job = Job([(table, plan_study(table, "Status", models=["linear", "forest"], folds=3))], runs.append)
    assert stuck.wait(60) and 0 < job.progress < 1 and len(job.scores()) == 6
    job.cancel()
    assert job.state == "cancelled" and runs[0].trained == ["linear"] and runs[0].cancelled
    release.set()
    for thread in threading.enumerate():
        if thread.name == "training":
            thread.join()
    assert len(runs) == 1


def test_adding_a_model_trains_only_that_model(monkeypatch):
    first = run_of(statuses().drop(columns="Loss Date"), "Status")
    worked, work = [], workers.work
    monkeypatch.setattr(workers, "work", lambda data, part: worked.append(part.model) or work(data, part))
    study = plan_study(first.table, "Status", models=["linear", "tree", "bayes"], folds=3)
    second = train(first.table, study, [first])
    assert worked == ["bayes"] * 3 and (second.output("tree") == first.output("tree")).all()
    train(first.table, study.asking(settings={"tree": {"depth": 2}}), [second])
    assert worked[3:] == ["tree"] * 3
