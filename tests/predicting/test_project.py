import dataclasses
import io
import json
import os
import random
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from claimdash import month_end
from claimdash.comparing.scores import leaderboard
from claimdash.comparing.verdict import verdict
from claimdash.errors import ClaimdashError
from claimdash.export import report
from claimdash.modelling.running import fitting
from claimdash.predicting import scoring
from claimdash.project import file as project
from claimdash.project import recipes
from claimdash.project.choices import Choices
from claimdash.project.project import Project
from claimdash.reading import Upload, read
from tests.predicting.claims import as_file, claims, predictions

FORMAT_1 = Path(__file__).with_name("synthetic-format-1.claimdash")  # Saved by the first release.


def reopened(table, runs=(), report=None):
    return project.load(
        Upload(
            "p.claimdash",
            project.to_bytes(dataclasses.replace(Project.of(table, runs), report=report or Choices())),
        )
    )


@pytest.mark.parametrize("task", ["classes", "amounts"])
def test_everything_comes_back_without_training(request, monkeypatch, task):
    run = request.getfixturevalue(task)
    monkeypatch.delattr(fitting, "fit")
    opened = reopened(run.table, [run], Choices(title="Q3"))
    (again,) = opened.runs
    assert (again.study, again.findings, opened.report.title) == (run.study, run.findings, "Q3")
    assert verdict(again).text == verdict(run).text
    pd.testing.assert_frame_equal(leaderboard(again), leaderboard(run))
    pd.testing.assert_frame_equal(leaderboard(again.latest), leaderboard(run.latest))


def test_the_table_comes_back_whole():
    first = Upload("b.csv", "No,Paid,When,Empty,=1+1\n9,TBC,2020-01-02 03:04,,ሰላም\n007,5,,,b\n".encode())
    table = read(first, Upload("a.csv", b"No,Paid\n8,1\n"))
    again = reopened(table).table
    pd.testing.assert_frame_equal(again.frame, table.frame)
    assert again.origin.to_numpy().tolist() == table.origin.to_numpy().tolist()
    for name in ("name", "kinds", "digest", "reading", "findings"):
        assert getattr(again, name) == getattr(table, name)
    assert again.findings[-1].rows.to_numpy().tolist() == [["b.csv", 2]]


def test_only_json_parquet_and_the_claim_files_are_inside(classes):
    with zipfile.ZipFile(io.BytesIO(project.to_bytes(Project.of(classes.table, [classes])))) as archive:
        assert json.loads(archive.read("project.json"))["format"] == 2
        for name in set(archive.namelist()) - {"project.json", "files/1"}:
            assert len(pd.read_parquet(io.BytesIO(archive.read(name))))


def test_the_user_is_told_if_refitting_changes_the_predictions(classes):
    (run,) = reopened(classes.table, [classes]).runs
    assert scoring.refit_findings(run, "linear") == scoring.refit_findings(run, "tree") == ()
    older = dataclasses.replace(run.results["linear"], output=run.output("linear") * 0.9 + 0.05)
    changed = dataclasses.replace(run, results={**run.results, "linear": older})
    assert [each.code for each in scoring.refit_findings(changed, "linear")] == ["refit_differs"]


def test_a_failed_write_keeps_the_old_file(classes, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "p.claimdash"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ClaimdashError, match="No space left"):
        project.save(path, Project.of(classes.table, [classes]))
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


def test_a_newer_project(classes, monkeypatch):
    monkeypatch.setattr(project, "FORMAT", project.FORMAT + 1)
    data = project.to_bytes(Project.of(classes.table))
    monkeypatch.undo()
    with pytest.raises(ClaimdashError, match="newer claimdash"):
        project.load(Upload("p", data))


def test_a_damaged_project_is_refused_or_unharmed(classes):
    whole, chance, refused = project.to_bytes(Project.of(classes.table, [classes])), random.Random(0), 0
    for turn in range(40):
        at = chance.randrange(len(whole))
        data = whole[:at] + (chance.randbytes(4) + whole[at + 4 :] if turn % 4 else b"")
        try:
            opened = project.load(Upload("p", data))
        except ClaimdashError as error:
            refused += "damaged" in str(error)
        else:
            np.testing.assert_array_equal(opened.runs[0].output("linear"), classes.output("linear"))
    assert refused > 30


def test_format_1_opens_and_predicts():
    opened = project.load(FORMAT_1)
    assert (len(opened.table), opened.table.reading.date_order) == (120, "dmy")
    assert opened.table.findings[0].rows["row"].tolist() == [5]
    assert (opened.report.title, opened.report.notes) == ("Synthetic claims", {"summary": "A note."})
    assert [run.plan.target for run in opened.runs] == ["Cost", "Status"]
    for run in opened.runs:
        assert verdict(run).text
        new = scoring.read_new(run, [as_file(claims(5, 1))])
        assert predictions(run, "linear", new.claims.frame).notna().all(axis=None)


def test_format_2_opens_whole_and_goes_on_working():
    opened = project.load(FORMAT_1.with_name("synthetic-format-2.claimdash"))
    position = month_end(opened.table)
    assert (position["claims"], position["open"], position["incurred"]) == (478, 42, 2_748_438.83)
    assert len(opened.filtered(()).table) == 2_263 and len(opened.sources.options.edits) == 5
    forecast, outcome = opened.runs
    assert leaderboard(forecast)["deviance"]["baseline"] == pytest.approx(0.4762, abs=1e-4)
    assert (len(outcome.rows), outcome.study.outcome, opened.run) == (436, ("Declined",), outcome)
    assert (opened.decisions_for(outcome).capacity, opened.pack.large) == (25, 20_000)
    charts, failed = recipes.made(opened)
    assert (len(charts), failed, opened.report.title_of(charts[0])) == (2, [], "Our models")
    assert (opened.report.style.numbers, opened.report.notes) == ("1.234,56", {"summary": "A note."})
    assert len(predictions(outcome, "linear", outcome.table.frame)) == len(outcome.table)
    assert b"Synthetic Insurer" in report.to_bytes(opened, ".html")
