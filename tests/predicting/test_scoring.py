import csv
import datetime as dt
import io

import joblib
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

from claimdash.cli import main
from claimdash.comparing.scores import score_of
from claimdash.deciding import worklist
from claimdash.edits import Filter
from claimdash.errors import ClaimdashError
from claimdash.explaining import reasons
from claimdash.export.predictions import scored_sheet
from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.runner import latest_test, train
from claimdash.predicting import drift, ranges, scoring, typed
from claimdash.project import file as project
from claimdash.project.project import Project
from claimdash.reading import Upload
from tests.predicting.claims import as_file, as_table, claims, predictions
from tests.reading.making import workbook


def score(run, file, model="linear", **options):
    new = scoring.read_new(run, [file])
    return new, scoring.scored(new, run, model, worklist.default_review(run), **options)


def cells(data):
    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(data)).active.values]


@pytest.mark.parametrize(
    ("task", "model"), [("classes", "linear"), ("classes", "tree"), ("amounts", "linear")]
)
def test_one_claim_gets_one_prediction_by_every_route(request, tmp_path, task, model):
    run = request.getfixturevalue(task)
    new = claims(40, 1)
    new.loc[7, ["Loss Date", "Cause", "Age"]] = ["03/04/2023", "THEFT ", 31]
    column = "probability Denied" if task == "classes" else "prediction"
    among = score(run, as_file(new), model)[1].loc[7]
    alone = score(run, as_file(new.iloc[[7], ::-1], sep=";"), model)[1].loc[0]
    form = typed.answer(run, model, {"Loss Date": dt.date(2023, 4, 3), "Cause": "Theft", "Age": 31.0})
    project.save(tmp_path / "p", Project.of(run.table, [run]))
    new.to_csv(tmp_path / "new.csv", index=False)
    paths = [str(tmp_path / name) for name in ("p", "new.csv", "o.csv", "m.joblib")]
    assert main(["predict", *paths[:2], "--out", paths[2], "--model", model, "--pipeline", paths[3]]) == 0
    pipeline = joblib.load(paths[3])
    others = [alone, form.result, pd.read_csv(paths[2]).loc[7]]
    assert [each[column] for each in others] == pytest.approx([among[column]] * 3, rel=1e-5)
    assert alone["reason 1"] == among["reason 1"] != ""
    for frame, row in ((new, 7), (new.iloc[[7]], 0)):
        assert pipeline.predict(frame)[row] == pytest.approx(among["prediction"])
        assert np.ravel(pipeline.predict_proba(frame)[row])[0] == pytest.approx(among[column], rel=1e-5)


def test_a_workbook_s_cells_come_back_unchanged(classes):
    rows = [
        ["age", "Cause ", "Loss Date", "Ref", "prediction", "Ref", "Seen"],
        [30, "theft  ", dt.datetime(2023, 1, 2, 9, 30), "00123", "=1+1", 0.1234567891234, True],
        ["TBC", "-", "31/01/2023", "123", None, 123, False],
        [55.5, "Flood", dt.datetime(2023, 1, 2), "123456789012345678", "<b>a</b>", -5, "TRUE"],
    ]
    new, result = score(classes, workbook({"New": [["New claims"], [], *rows]}))
    written = cells(scored_sheet(new, result, excel=True))
    assert [row[:7] for row in written] == rows
    assert [[type(cell) for cell in row[:7]] for row in written] == [list(map(type, row)) for row in rows]
    assert [row[7] for row in written] == ["prediction (2)", *result["prediction"]]


def test_a_csv_s_cells_come_back_unchanged(classes):
    rows = [["Claim No", "Loss Date", "Cause", "Age", "Note"], ["007", "1/2/23", " Fire", "30.0", "-"]]
    rows += [["08", "", "NA", "1,000", "ሰላም"]]
    new, result = score(classes, Upload("n.csv", "\n".join("\t".join(row) for row in rows).encode()))
    written = scored_sheet(new, result, excel=False).decode("utf-8-sig")
    assert [row[:5] for row in csv.reader(io.StringIO(written), delimiter="\t")] == rows
    assert cells(scored_sheet(new, result, excel=True))[1][:4] == [
        "007",
        dt.datetime(2023, 2, 1),
        " Fire",
        30,
    ]


def test_the_worklist_and_a_slow_model_s_reasons(classes, monkeypatch):
    monkeypatch.setattr(reasons, "SLOW_CLAIMS", 5)
    file = as_file(claims(30, 1))
    result = score(classes, file, "tree")[1].sort_values("worklist rank")
    wanted = classes.target.classes[worklist.default_review(classes).label]
    assert result["worklist rank"].tolist() == list(range(1, 31))
    assert result[f"probability {wanted}"].is_monotonic_decreasing
    assert (result["reason 1"] != "").tolist() == [True] * 5 + [False] * 25
    assert (score(classes, file, "tree", all_reasons=True)[1]["reason 1"] != "").all()


def test_a_missing_input_is_named(classes):
    with pytest.raises(ClaimdashError, match='needs "Cause"'):
        score(classes, as_file(claims(5, 1).drop(columns="Cause")))


def test_payments_are_added_up_as_in_training_and_every_row_is_answered():
    def payments(rows, seed):
        whole = claims(rows, seed).rename(columns={"Cost": "Paid"})
        return whole, pd.concat([whole.assign(Paid=whole["Paid"] / 2)] * 2)

    table = as_table(payments(200, 0)[1], one_row="sum", filters=(Filter("Age", low="30"),))
    run = train(table, plan_study(table, "Status", models=["linear"], folds=2, moment="review"))
    whole, halves = payments(20, 1)
    new, result = score(run, as_file(halves))
    expected = score(run, as_file(whole))[1]["probability Paid"]
    assert "Paid" in run.plan.inputs
    assert result["probability Paid"].tolist() == pytest.approx([*expected] * 2)
    (outside,) = [each for each in drift.findings(new, run, "linear") if each.code == "outside_filter"]
    assert len(outside.rows) == (whole["Age"] < 30).sum()


def test_drift_finds_a_planted_shift_and_counts_unseen_values(classes):
    same = claims(400, 1)
    assert drift.findings(score(classes, as_file(same))[0], classes, "linear") == ()
    moved = same.assign(Age=same["Age"] // 2)
    moved.loc[:2, "Cause"] = "Flood"
    new = score(classes, as_file(moved))[0]
    assert drift.shifted(new, classes) == ["Age"]
    (unseen,) = [each for each in drift.findings(new, classes, "linear") if each.code == "unseen_values"]
    assert unseen.rows["row"].tolist() == [2, 3, 4]


@pytest.mark.parametrize("model", ["linear", "tree"])
def test_the_real_score_stands_beside_the_latest_period_s(classes, model):
    fresh = claims(300, 1)
    new, result = score(classes, as_file(pd.concat([fresh, claims(600, 0).head(50)])), model)
    outcome = drift.outcome(new, classes, model)
    assert (outcome.key, outcome.rows, outcome.trained_on) == ("accuracy", 300, 50)
    assert outcome.real == pytest.approx(accuracy_score(fresh["Status"], result["prediction"][:300]))
    assert outcome.promised == score_of(latest_test(classes, model), model)
    assert "latest period" in str(outcome)
    assert drift.outcome(score(classes, as_file(fresh.drop(columns="Status")))[0], classes, model) is None


def test_the_range_holds_nine_new_amounts_in_ten(amounts):
    fresh = claims(4000, 1)
    new, result = score(amounts, as_file(fresh))
    inside = fresh["Cost"].between(result["range low"], result["range high"]).mean()
    assert 0.87 < inside < 0.93
    assert drift.outcome(new, amounts, "linear").covered == pytest.approx(inside)
    assert ranges.tested_coverage(amounts, "linear") == pytest.approx(0.9, abs=0.03)


def test_the_range_on_real_injury_claims_that_training_never_saw(real_data):
    frame = pd.read_csv(real_data / "aus-injury.csv").sample(frac=1, random_state=0)
    table = as_table(frame[5000:])
    run = train(table, plan_study(table, "AggClaim", models=["boosting"], folds=3))
    result = predictions(run, "boosting", scoring.read_new(run, [as_file(frame[:5000])]).claims.frame)
    actual = frame["AggClaim"].to_numpy()[:5000]
    assert 0.88 <= ((result["range low"] <= actual) & (actual <= result["range high"])).mean() <= 0.92


def test_next_year_s_real_claims_on_the_command_line(real_data, tmp_path):
    saved, out = str(tmp_path / "p.claimdash"), tmp_path / "o.xlsx"
    study = ["--target", "Disposition", "--models", "linear", "--folds", "2", "--save", saved]
    assert main(["compare", str(real_data / "tsa-2014.xls"), *study]) == 0
    assert main(["predict", saved, str(real_data / "tsa-2015.xlsx"), "--out", str(out)]) == 0
    written = cells(out.read_bytes())
    assert len(written) == 1 + 8_667
    assert [row[:11] for row in written] == cells((real_data / "tsa-2015.xlsx").read_bytes())
    assert {row[11] for row in written} == {"prediction", "Deny", "Settle", "Approve in Full"}


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (["--out", "new.csv"], "input files"),
        (["--out", "o.pdf"], ".csv or .xlsx"),
        (["--out", "o.csv", "--model", "svm"], "Choose from"),
    ],
)
def test_the_command_line_refuses_plainly(classes, tmp_path, monkeypatch, capsys, extra, cause):
    monkeypatch.chdir(tmp_path)
    project.save("p", Project.of(classes.table, [classes]))
    (tmp_path / "new.csv").write_bytes(data := as_file(claims(5, 1)).data)
    assert main(["predict", "p", "new.csv", *extra]) == 2
    assert cause in capsys.readouterr().err
    assert (tmp_path / "new.csv").read_bytes() == data


def test_a_form_averages_over_what_is_left_open_and_names_odd_values(classes):
    frame, thefts = classes.table.frame, typed.answer(classes, "linear", {"Cause": "Theft"})
    denied = (frame["Status"][frame["Cause"] == "Theft"] == "Denied").mean()
    assert thefts.result["probability Denied"] == pytest.approx(denied, abs=0.04)
    assert thefts.reasons[0].startswith("Cause is Theft (+") and not thefts.cautions
    cautions = typed.answer(classes, "linear", {"Cause": "Meteor", "Age": -4.0}).cautions
    assert len(cautions) == 2 and "Meteor" in cautions[0] and "Age is -4" in cautions[1]


def test_a_claim_with_no_exposure_is_listed_and_gets_no_amount():
    frame = claims(300, 0).drop(columns="Status").assign(Exposure=np.resize([0.5, 1, 0.25], 300))
    table = as_table(frame)
    run = train(table, plan_study(table, "Cost", models=["linear"], folds=2, exposure="Exposure"))
    new, result = score(run, as_file(frame.head(4).assign(Exposure=[1, None, -1, 0])))
    assert result["prediction"].isna().tolist() == [False, True, True, False]
    (found,) = [each for each in drift.findings(new, run, "linear") if each.code == "no_exposure"]
    assert found.rows["row"].tolist() == [3, 4] and "without 2" in scoring.summary(new, run, "linear", result)


def test_a_predicted_csv_has_the_file_s_separator_and_one_decimal_mark(classes):
    frame = claims(20, 3)
    new, result = score(classes, as_file(frame, sep=";", decimal=","))
    written = pd.read_csv(io.BytesIO(scored_sheet(new, result, excel=False)), sep=";", decimal=",")
    assert written["Cost"].tolist() == frame["Cost"].tolist()
    assert written["reason 1"].str.contains(r"\d,\d points").all()
    assert written["probability Paid"].tolist() == pytest.approx(
        result["probability Paid"].tolist(), abs=1e-4
    )
    assert [row[5] for row in cells(scored_sheet(new, result, excel=True))[1:]] == frame["Cost"].tolist()


def test_every_month_s_sheet_is_predicted_and_keeps_its_number_formats(classes):
    months, output = [claims(10, 3), claims(12, 4)], io.BytesIO()
    with pd.ExcelWriter(output, engine="openpyxl") as writer:
        for name, frame in zip(("Jan", "Feb"), months, strict=True):
            frame.to_excel(writer, sheet_name=name, index=False)
            for cell in writer.sheets[name]["F"][1:]:
                cell.number_format = f'"{name}" #,##0.0'
    new, result = score(classes, Upload("months.xlsx", output.getvalue()))
    book = openpyxl.load_workbook(io.BytesIO(scored_sheet(new, result, excel=True)))
    for name, frame in zip(("Jan", "Feb"), months, strict=True):
        assert [cell.value for cell in book[name]["F"][1:]] == frame["Cost"].tolist()
        assert {cell.number_format for cell in book[name]["F"][1:]} == {f'"{name}" #,##0.0'}
    together = pd.read_csv(io.BytesIO(scored_sheet(new, result, excel=False)))
    assert together["source"].str.contains("Feb").tolist() == [False] * 10 + [True] * 12
