import gc
import os
import weakref
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

from claimdash.charts.exploring.explore_columns import distribution
from claimdash.cli import main
from claimdash.edits import Filter
from claimdash.errors import ClaimdashError
from claimdash.export import report
from claimdash.modelling.running import fitting
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import Style
from claimdash.predicting import scoring
from claimdash.project import file, recipes
from claimdash.project.choices import LAST_TIME, TITLE
from claimdash.project.journal import Journal
from claimdash.project.outline import Outline
from claimdash.project.project import Project
from claimdash.project.repeat import repeated
from claimdash.project.session import MOST_RESULTS, Session
from claimdash.reading import Upload
from tests.predicting.claims import as_file, claims, predictions
from tests.predicting.test_project import FORMAT_1
from tests.project.work import FEBRUARY, FIRES, JANUARY, STATUS, finished, shown, trained


def added_charts(project):
    return recipes.made(project)[0]


def with_causes(project):
    return recipes.added(project, distribution(project.table, "Cause"))


def test_one_report_holds_all_claims_and_filtered_ones_and_says_which():
    project = with_causes(with_causes(trained().project).filtered(FIRES)).filtered(())
    _, whole, part = added_charts(project)
    assert (len(whole.numbers), len(part.numbers)) == (3, 2)
    assert "Cause is Fire or Theft" in part.caption
    assert "Cause is" not in whole.caption


def test_undo_brings_back_the_models_of_a_replaced_file_without_training(monkeypatch):
    session = trained()
    run = session.project.run
    monkeypatch.delattr(fitting, "fit")
    session.open(Project.opened([FEBRUARY]))
    assert session.project.run is None
    session.undo()
    assert session.project.run is run


def test_undo_lets_go_of_old_tables():
    session, tables = Session(), []
    for seed in range(MOST_RESULTS + 8):
        session.open(Project.opened([as_file(claims(20, seed))]))
        tables.append(weakref.ref(session.project.table))
    gc.collect()
    assert sum(each() is not None for each in tables) == MOST_RESULTS + 1


def test_the_best_model_is_used_unless_the_user_chose():
    session = trained(study=replace(STATUS, models=("tree",)))
    session.change(lambda project: replace(project, model="tree"))
    session.train([replace(STATUS, models=("tree", "linear"))])
    project = finished(session)
    assert project.model_of(project.run) == "linear"
    assert replace(project, model="tree").model_of(project.run) == "tree"


@pytest.mark.parametrize("with_a_run", [True, False])
def test_repeat_makes_the_charts_from_the_new_file_and_marks_the_old_words(with_a_run):
    old = with_causes((trained().project if with_a_run else Project.opened([JANUARY])).filtered(FIRES))
    words = old.report.retitled(added_charts(old)[-1], "Fires lead").written(TITLE, "January")
    session = Session()
    session.train_waiting(repeated(replace(old, report=words), [FEBRUARY]))
    new = finished(session)
    counts = claims(240, 2)["Cause"].value_counts()[["Fire", "Theft"]]
    chart, document = added_charts(new)[-1], report.compose(new)
    assert dict(chart.numbers.iloc[:, :2].to_numpy()) == counts.to_dict()
    assert (document.title, document.title_of(chart)) == ("January" + LAST_TIME, "Fires lead" + LAST_TIME)
    assert [run.used for run in new.runs] == [240] * with_a_run
    assert session.past == [None]


def test_a_row_that_was_put_out_is_found_again_or_listed():
    frame = claims(50, 1)
    old = Project.opened([as_file(frame)]).corrected(rows_out=("7",))
    moved = repeated(old, [as_file(frame[::-1])])
    assert set(frame["Claim No"]) - set(moved.table.frame["Claim No"]) == {"0100005"}
    frame.loc[5, "Cost"] = 1.0
    changed = repeated(old, [as_file(frame)])
    assert len(changed.table) == 50
    assert "0100005" in changed.skipped[0]


def test_the_journal_holds_no_claim_unless_asked_and_is_one_browser_s(home):
    def on_disk():
        return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())

    session = trained(Journal("mine"))
    session.change(lambda project: project.corrected(rows_out=("7",)))
    cells = claims(200, 1)[["Claim No", "Cost"]].astype(str).to_numpy().ravel()
    assert b"january.csv" in on_disk()
    assert not [cell for cell in cells if cell.encode() in on_disk()]
    assert Journal("another").recent() == []
    session.keep_claims(True)
    assert shown(Journal("mine").open(Journal("mine").recent()[0])) == shown(session.project)
    session.keep_claims(False)
    assert [path.suffix for path in home.glob("*/*")] == [".json"]
    session.journal.delete(session.project.id)
    assert on_disk() == b""


def test_format_1_can_be_filtered_corrected_trained_and_saved_again():
    old = file.load(FORMAT_1)
    session, new = Session(), scoring.read_new(old.run, [as_file(claims(5, 1))]).claims.frame
    again = file.load(Upload("p", file.to_bytes(old)))
    pd.testing.assert_frame_equal(*(predictions(each.run, "linear", new) for each in (old, again)))
    session.open(again.filtered((Filter("Cause", ("Fire", "Hail")),)))
    assert len(session.project.table) == old.table.frame["Cause"].isin(["Fire", "Hail"]).sum()
    assert session.project.runs == again.runs
    session.train_waiting(again.corrected(rows_out=("2",)))
    assert [run.used for run in finished(session).runs] == [119, 119]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / FEBRUARY.name).write_bytes(FEBRUARY.data)
    project = with_causes(trained().project).reporting(style=Style("Acme Mutual"), title="January")
    file.save("p.claimdash", project)
    return project


def test_like_gives_the_dashboard_s_report_and_keeps_earlier_runs(saved):
    words = "compare february.csv --like p.claimdash --save p.claimdash --report r.xlsx"
    assert main(words.split()) == 0
    session = Session()
    session.train_waiting(repeated(saved, [FEBRUARY]))
    after, expected = file.load("p.claimdash"), shown(finished(session))
    assert shown(after) | {"set-ups": None} == expected | {"set-ups": None}
    assert [run.used for run in after.runs] == [200, 240]
    assert "Acme Mutual" in str(list(openpyxl.load_workbook("r.xlsx").worksheets[0].values))


@pytest.mark.parametrize(
    "outputs",
    [
        "--predictions p.claimdash",
        "--predictions february.csv",
        "--save x.xlsx --report x.xlsx",
        "--predictions x.xlsx --report ./x.xlsx",
        "--report r.html --save missing/q.claimdash",
        "--report r.html --predictions locked.csv",
    ],
)
def test_an_unsafe_output_is_refused_before_training(saved, monkeypatch, outputs, tmp_path):
    (tmp_path / "locked.csv").touch(0o444)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.delattr(fitting, "fit")
    assert main(f"compare february.csv --like p.claimdash {outputs}".split()) == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_output_that_fails_late_does_not_cost_the_others(saved, monkeypatch, tmp_path):
    def replace_all_but_the_project(draft, path, move=os.replace):
        if str(path).endswith(".claimdash"):
            raise OSError(28, "No space left on device")
        move(draft, path)

    monkeypatch.setattr(os, "replace", replace_all_but_the_project)
    assert (
        main(
            [
                "compare",
                "february.csv",
                "--like",
                "p.claimdash",
                "--save",
                "q.claimdash",
                "--report",
                "r.xlsx",
            ]
        )
        == 2
    )
    assert {path.name for path in tmp_path.iterdir()} == {"february.csv", "p.claimdash", "r.xlsx"}


def test_the_last_mature_period_is_worked_out_afresh(real_data):
    old = trained(file=real_data / "tsa-2014.xls", study=replace(STATUS, target="Disposition", mature=True))
    session = Session()
    session.train_waiting(repeated(old.project, [real_data / "tsa-2015.xlsx"]))
    assert [each.run.plan.before[1][:4] for each in (old.project, finished(session))] == ["2014", "2015"]


def test_the_report_of_a_filtered_run_says_what_the_filter_left_out():
    session = Session()
    session.open(Project.opened([JANUARY], filters=FIRES))
    session.train([STATUS])
    seen, kept = shown(finished(session).filtered(())), (claims(200, 1)["Cause"] != "Hail").sum()
    assert "only of claims where Cause is Fire or Theft" in seen["summary"][0]
    assert f"for {kept} claims" in seen["method"][0]
    assert f"keeps {kept} of 200" in " ".join(map(str, seen["method"]))


def test_continue_says_that_it_left_out_a_chart_with_no_recipe():
    project = recipes.added(Project.opened([JANUARY]), Chart("one", "One claim", "", claims(1, 1)))
    for given in (JANUARY, FEBRUARY):
        assert "Left out 1 added chart" in Outline.of(project).continued([given]).skipped[0]


def test_repeat_asks_for_the_file_that_was_joined():
    teams = Upload("teams.csv", b"Cause,Team\nFire,A\nTheft,B\nHail,A\n")
    old = Project.opened([JANUARY], teams, filters=(Filter("Team", ("A",)),))
    with pytest.raises(ClaimdashError, match=r"teams\.csv was joined"):
        repeated(old, [FEBRUARY])
    assert len(repeated(old, [FEBRUARY], teams).table) == (claims(240, 2)["Cause"] != "Theft").sum()
