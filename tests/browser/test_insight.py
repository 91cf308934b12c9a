import io
import re

import pandas as pd

from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.runner import train
from claimdash.project import file as project
from claimdash.project.project import Project
from claimdash.reading import read
from tests.browser.driving import ROOT

FRAUD = ROOT / "data" / "synthetic-fraud-claims.csv"


def sheet(visitor, button):
    data = visitor.download(visitor.page.get_by_role("button", name=re.compile(button)))
    return pd.read_excel(io.BytesIO(data), engine="openpyxl")


def test_each_pattern_lists_its_claims(visitor):
    visitor.upload(FRAUD).go("explore").pick("Patterns").choose("Number of groups", "3")
    assert " 3 " in visitor.card("groups").inner_text().splitlines()[0]
    assert "Why it is odd" in sheet(visitor.pick("Odd claims"), r"Download \d")
    assert "When Cause is Theft, then Fraud Found is Yes" in visitor.pick("Rules").text
    assert len(sheet(visitor, r"Download \d")) == (pd.read_csv(FRAUD)["Cause"] == "Theft").sum()


def test_a_saved_run_is_explained_and_gives_a_worklist(visitor, tmp_path):
    table = read(FRAUD)
    run = train(table, plan_study(table, "Fraud Found", models=["linear"], folds=3))
    project.save(tmp_path / "fraud.claimdash", Project.of(table, [run]))
    assert "most for fraud" in visitor.upload(tmp_path / "fraud.claimdash").go("explain").text
    assert "Cause alone moves" in visitor.pick("One column").choose("Column", "Cause").text
    assert "stays at" in visitor.pick("One claim").choose("Change", "Cause").text
    assert "goes from" in visitor.choose("To", "Windscreen").text
    assert "95% intervals" in visitor.pick("Weak spots").text
    assert "A decision tree in" in visitor.pick("Tree rules").text

    visitor.go("predict").page.get_by_role("tab", name="Decide").click()
    listed = sheet(visitor.settle(), "Download the worklist")
    assert len(listed) == 100 and listed["Reason 1"].notna().all()
    assert f"Reviewing 100 claims finds {(listed['Fraud Found'] == 'Yes').sum()} frauds" in visitor.text
    assert "checked on" in visitor.pick("Which need no review?").text
    assert "The chances of fraud" in visitor.pick("Are the predictions true?").text
