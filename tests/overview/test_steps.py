import io
import json
import shlex
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from claimdash import ClaimdashError, book_of, month_end, plan_study, read, train
from claimdash.charts.exploring import totals
from claimdash.cli import main
from claimdash.edits import Bands, Calculate, Filter, Flag, Merge
from claimdash.exploring.pivot import Field, Measure, Pivot
from claimdash.export import report
from claimdash.modelling.study import Study
from claimdash.predicting.scoring import read_new
from claimdash.project import editing, file, monthly, recipes
from claimdash.project.journal import Journal
from claimdash.project.project import Decisions, Project
from claimdash.project.repeat import ready, repeated
from claimdash.reading import Upload
from claimdash.synthetic import history
from tests.overview.books import LEDGER, csv, extract

OCTOBER, NOVEMBER, DECEMBER = (extract(day) for day in ("2024-10-31", "2024-11-30", "2024-12-31"))
BEFORE, NOW = (history.extract(LEDGER, day) for day in ("2024-11-30", "2024-12-31"))
BY_REGION = Pivot((Field("Region"),), None, (Measure("Total", "Incurred"),))
STEPS = [
    Calculate("Delay", "days", "Loss Date", "Report Date"),
    Calculate("Days open", "days", "Report Date", "Closed Date"),
    Calculate("Paid share", "ratio", "Paid", "Incurred"),
    Calculate("To pay", "difference", "Incurred", "Paid"),
    Bands("Size", "Incurred", (1000, 5000)),
    Flag("Slow", Filter("Delay", ("10",), test="over")),
    Merge("Region", ("East", "West"), "Coasts"),
]


def stepped(project, steps=STEPS):
    for step in steps:
        project = editing.with_step(project, step)
    return project


def corrected(project, claim, column, text):
    table = project.sources.prepared
    source, row = table.origin[table.frame["Claim Number"] == claim].iloc[-1]
    return editing.with_step(project, editing.correction(project, source, row, column, text))


def saved(project):
    return file.load(Upload("p.claimdash", file.to_bytes(project)))


def test_new_columns_are_replayed_on_next_month_s_file():
    frame = repeated(saved(stepped(Project.opened([NOVEMBER]))), [DECEMBER]).table.frame
    delay = (NOW["Report Date"] - NOW["Loss Date"]).dt.days
    assert frame.Delay.tolist() == delay.tolist() and (frame.Slow == "Yes").tolist() == (delay > 10).tolist()
    np.testing.assert_allclose(frame["Paid share"], NOW.Paid / NOW.Incurred)
    np.testing.assert_allclose(frame["To pay"], NOW.Outstanding)
    bands = pd.cut(
        NOW.Incurred, [-1, 1000, 5000, np.inf], labels=["up to 1,000", "1,000 to 5,000", "over 5,000"]
    )
    assert frame.Size.tolist() == bands.tolist() and set(frame.Region) == {"North", "South", "Coasts"}


def test_a_new_column_of_a_ledger_is_about_the_whole_claim():
    table = stepped(Project.opened([csv(LEDGER)]), [Bands("Size", "Payment", (5000,))]).rows
    numbers = totals.table_of(table, Pivot((Field("Size"),))).numbers.set_index("Size")
    assert numbers.Claims["over 5,000"] == (LEDGER.groupby("Claim Number").Payment.sum() > 5000).sum()


def test_new_columns_are_inputs_and_targets_but_never_leak():
    table = stepped(Project.opened([DECEMBER])).table
    for moment in ("arrival", "review"):
        cost = plan_study(table, "Incurred", moment=moment)
        assert {"Delay", "Slow"} <= set(cost.inputs) and {"Size", "Paid share", "To pay", "Days open"} <= set(
            cost.left_out
        )
        assert "Incurred" in plan_study(table, "Size", moment=moment).left_out
    assert {"Delay", "Loss Date"} <= set(plan_study(table, "Slow").left_out)
    run = train(table, plan_study(table, "Size", models=["linear"], folds=2))
    new = read_new(run, [csv(NOW.drop(columns=["Paid", "Incurred", "Outstanding"])[:30])])
    assert len(new.claims) == 30 and set(run.plan.inputs) <= set(new.claims.kinds)


def test_a_new_name_changes_no_meaning_and_everything_follows_it():
    project = stepped(Project.opened([NOVEMBER])).filtered((Filter("Incurred", ("500",), test="over"),))
    project = recipes.added(project, totals.table_of(project.rows, BY_REGION)).expecting(
        Study("Incurred", drop=("Region",))
    )
    before = month_end(project.rows), recipes.made(project)[0][0].numbers.to_numpy().tolist()
    for old, new in (("Incurred", "X"), ("Region", "Paid area"), ("Delay", "Lag"), ("X", "=1+1")):
        project = editing.with_name(project, old, new)
    assert (month_end(project.rows), recipes.made(project)[0][0].numbers.to_numpy().tolist()) == before
    assert book_of(project.table).meaning("=1+1") == "incurred" and "Slow" in project.table.kinds
    later = repeated(saved(project), [DECEMBER])
    assert month_end(later.rows)["claims"] == (NOW.Incurred > 500).sum()
    assert ready(later)[1][0][1].left_out.keys() >= {"Paid area"} and not recipes.made(later)[1]
    back = editing.without_step(project, project.sources.options.edits[-2])
    assert "Incurred" in back.table.kinds and back.filters[0].column == "Incurred"
    with pytest.raises(ClaimdashError, match="already"):
        editing.with_name(project, "Cause", "lawyer")


def test_a_renamed_status_is_still_open_and_still_filtered():
    project = Project.opened([DECEMBER]).filtered((Filter("Status", ("Open",)),))
    project = stepped(project, [Merge("Status", ("Open",), "With us")])
    assert month_end(project.rows)["open"] == len(project.table) == (NOW.Status == "Open").sum()


def test_the_outcome_chosen_on_decide_follows_its_value_and_its_column():
    project = replace(Project.opened([DECEMBER]), decisions={"Cause": Decisions("Fire", 40)})
    project = editing.with_name(stepped(project, [Merge("Cause", ("Fire",), "Blaze")]), "Cause", "Peril")
    assert project.decisions == {"Peril": Decisions("Blaze", 40)}


def test_a_correction_holds_while_the_file_still_has_the_wrong_value():
    still = NOW[NOW.Status == "Settled"].merge(BEFORE)["Claim Number"][0]
    moving = BEFORE.merge(NOW, on="Claim Number").query("Paid_x != Paid_y")["Claim Number"].iloc[0]
    project = corrected(
        corrected(Project.opened([NOVEMBER]), still, "Region", "Abroad"), moving, "Paid", "1,234.5"
    )
    assert project.table.frame.set_index("Claim Number").Paid[moving] == 1234.5
    frame = repeated(saved(project), [DECEMBER]).table.frame.set_index("Claim Number")
    assert frame.Region[still] == "Abroad" and (frame.Region == "Abroad").sum() == 1
    assert frame.Paid[moving] == NOW.set_index("Claim Number").Paid[moving]
    with pytest.raises(ClaimdashError, match="is no number"):
        corrected(project, still, "Paid", "lots")


def test_one_of_two_equal_rows_is_corrected_without_a_claim_number():
    frame = pd.DataFrame({"Cause": ["Fire", "Fire", "Theft"], "Paid": [100.0, 100.0, 70.0]})
    project = Project.opened([csv(frame)])
    project = editing.with_step(project, editing.correction(project, "claims.csv", 3, "Paid", "10"))
    assert project.table.frame.Paid.tolist() == [100, 10, 70]
    other = repeated(project, [csv(frame[2:], "next.csv")])
    assert other.table.frame.Paid.tolist() == [70] and "step_skipped" in [
        each.code for each in other.table.findings
    ]


@pytest.mark.parametrize("keeps_claims", [False, True])
def test_no_corrected_cell_is_kept_unasked(keeps_claims):
    journal, claim = Journal("browser"), BEFORE["Claim Number"][0]
    journal.keep_claims(keeps_claims)
    journal.write(corrected(stepped(Project.opened([NOVEMBER])), claim, "Region", "Quackenbush"))
    text = next(journal.folder.glob("*.json")).read_text()
    assert "Quackenbush" not in text and claim not in text
    entry = journal.recent()[0]
    project = journal.open(entry) if keeps_claims else entry.outline.continued([NOVEMBER])
    assert (
        ("Quackenbush" in set(project.sources.table().frame.Region)) == keeps_claims == (not project.skipped)
    )
    assert "Delay" in project.table.kinds


@pytest.mark.parametrize("name", [None, "claims.csv"])
def test_a_project_gathers_its_history(name):
    october, november, december = (
        replace(each, name=name or each.name) for each in (OCTOBER, NOVEMBER, DECEMBER)
    )
    project = Project.opened([october]).corrected(rows_out=(f"{october.name}=4",))
    project = monthly.taking(project, [csv(history.premiums(400, 2022, 2024), "premiums.csv")])
    for each in (november, december):
        project = monthly.taking(saved(project), [each])
    assert [str(mark.day) for mark in book_of(project.rows).history.marks] == [
        "2024-10-31",
        "2024-11-30",
        "2024-12-31",
    ]
    assert len(project.table) == len(NOW) - 1 and project.rows.premiums is not None
    assert month_end(project.rows)["movement"] == month_end(read(NOVEMBER, DECEMBER))["movement"]
    again = monthly.taking(project, [extract("2024-12-31", lambda frame: frame[:-2], name or "again.csv")])
    assert len(book_of(again.rows).history.marks) == 3 and len(again.table) == len(NOW) - 3


def test_what_a_dropped_file_is_taken_for():
    project, payments = Project.opened([NOVEMBER]), LEDGER["Transaction Date"]
    earlier = monthly.taking(project, [OCTOBER])
    assert len(earlier.table) == len(BEFORE) and month_end(earlier.rows)["movement"]["since"] == "2024-10-31"
    others = csv(NOW.assign(**{"Claim Number": "Z" + NOW["Claim Number"]}), "others.csv")
    assert monthly.taking(project, [others]) is None
    assert repeated(project, [others]).sources.files == (others,)
    ledger = Project.opened([csv(LEDGER[payments <= "2024-11-30"])])
    for rows in (LEDGER[payments.between("2024-12-01", "2024-12-31")], LEDGER[payments <= "2024-12-31"]):
        assert month_end(monthly.taking(ledger, [csv(rows, "december.csv")]).rows)["paid"] == round(
            NOW.Paid.sum(), 2
        )


def sheets(data):
    book = openpyxl.load_workbook(io.BytesIO(data))
    return {sheet.title: list(sheet.values) for sheet in book if sheet.title not in ("Report", "Audit")}


def test_the_command_line_repeats_the_pack_and_its_own_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    project = corrected(
        stepped(Project.opened([NOVEMBER])), BEFORE["Claim Number"][0], "Cause", "Flood"
    ).packing(large=9000)
    project = editing.with_name(project, "Lawyer", "Represented")
    project = recipes.added(
        project, totals.table_of(project.sources.rows((Filter("Cause", ("i",), test="contains"),)), BY_REGION)
    )
    file.save("p.claimdash", project)
    for each in (NOVEMBER, DECEMBER):
        (tmp_path / each.name).write_bytes(each.data)
    assert main(["overview", DECEMBER.name, "--like", "p.claimdash", "--report", "r.xlsx", "--json"]) == 0
    figures, later = json.loads(capsys.readouterr().out), monthly.taking(project, [DECEMBER])
    assert figures["movement"]["since"] == "2024-11-30" and figures["incurred"] == round(
        NOW.Incurred.sum(), 2
    )
    ours = sheets((tmp_path / "r.xlsx").read_bytes())
    assert ours == sheets(report.to_bytes(later, ".xlsx")) and any(
        "claims over 9,000" in name for name in ours
    )
    [added] = [rows for name, rows in ours.items() if name.startswith("Total Incurred")]
    assert [row[1] for row in added if row[0] == "Total"][0] == pytest.approx(
        NOW.Incurred[later.table.frame.Cause.str.contains("i", case=False)].sum()
    )
    command = shlex.split(dict(report.compose(later).charts[-1].numbers.to_numpy())["The command"])
    assert main([*command[1:], "--report", "again.xlsx"]) == 0
    again = sheets((tmp_path / "again.xlsx").read_bytes())
    charts = [name for name in again if name != "Report" and not name.startswith("Files")]
    assert len(charts) > 10 and all(again[name] == ours[name] for name in charts)


def test_repeating_never_loses_history():
    later = repeated(Project.opened([NOVEMBER, DECEMBER]), [OCTOBER])
    assert month_end(later.rows) == month_end(read(OCTOBER)) and len(later.sources.files) == 3
    dates = LEDGER["Transaction Date"]
    ledger = Project.opened([csv(LEDGER[dates <= "2024-11-30"])])
    ledger = repeated(ledger, [csv(LEDGER[dates.between("2024-12-01", "2024-12-31")])])
    assert month_end(ledger.rows)["paid"] == round(NOW.Paid.sum(), 2)

    def bordereau(day):
        return extract(day, lambda frame: frame[~(frame["Closed Date"] < f"{day[:7]}-01")])

    first, second = bordereau("2024-11-30"), bordereau("2024-12-31")
    assert month_end(repeated(Project.opened([first]), [second]).rows) == month_end(read(first, second))
