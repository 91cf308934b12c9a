import io
import re

import openpyxl
import pandas as pd

from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.runner import train
from claimdash.project import file as project
from claimdash.project.project import Project
from tests.browser import driving
from tests.browser.test_data import tab
from tests.predicting.claims import as_table, claims


def cells(data):
    return list(openpyxl.load_workbook(io.BytesIO(data), read_only=True).active.values)


def test_train_save_restart_and_predict_next_year(visit, real_data, tmp_path):
    saved, new = tmp_path / "p.claimdash", real_data / "tsa-2015.xlsx"
    with driving.Server() as first:
        visitor = visit(at=first).open().upload(real_data / "tsa-2014.xls").go("train")
        visitor.page.get_by_test_id("stMain").get_by_role("button", name="Train").first.click()
        verdict = visitor.until_page("compare").text
        tab(visitor.go("predict"), "Save and repeat")
        assert "contains the claims" in visitor.text
        saved.write_bytes(visitor.download(visitor.page.get_by_role("button", name=re.compile("Save$"))))
        visitor.page.close()
    visitor = visit().open().upload(saved)
    assert visitor.go("compare").text == verdict
    tab(visitor.go("predict"), "New claims").upload(new)
    download = visitor.page.get_by_role("button", name="Download your sheet")
    written = cells(visitor.download(download))
    assert len(written) == 1 + 8_667
    assert [row[:11] for row in written] == cells(new.read_bytes())
    assert "promised" in visitor.text


def test_the_form_agrees_with_a_file_and_the_study_runs_again(visitor, tmp_path):
    table = as_table(claims(300, 0).drop(columns="Cost"))
    run = train(table, plan_study(table, "Status", models=["linear"], folds=2, drop=["Loss Date"]))
    project.save(tmp_path / "p.claimdash", Project.of(table, [run]))
    (tmp_path / "one.csv").write_text("Age;Cause;Loss Date\n31;Theft;\n")
    claims(200, 1).to_csv(tmp_path / "next.csv", index=False)
    page = visitor.upload(tmp_path / "p.claimdash").go("predict").upload(tmp_path / "one.csv").page
    from_file = pd.read_csv(
        io.BytesIO(visitor.download(page.get_by_role("button", name="As CSV", exact=True))),
        sep=";",
        decimal=",",
    )

    tab(visitor, "One claim").choose("Cause", "Theft")
    assert "Averaged over Age" in visitor.text
    page.get_by_role("spinbutton", name="Age").fill("31")
    page.keyboard.press("Enter")
    assert f"Denied: {from_file['probability Denied'][0]:.1%}" in visitor.settle().text

    tab(visitor, "Save and repeat").upload(tmp_path / "next.csv")
    assert "next.csv, 200 claims" in visitor.until_page("compare").text
