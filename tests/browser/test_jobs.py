"""Whole jobs on the public claim files, as a new user would do them."""

import io

import docx
import openpyxl
import pptx


def test_forest_and_svm_on_ten_folds_reach_the_fold_bars_and_both_matrices(visitor, real_data):
    visitor.upload(real_data / "tsa-2007-2009.xls").go("train").pick("Any column").choose(
        "Predict", "Disposition"
    )
    visitor.only_models("Random forest", "SVM").train()
    assert "44,262 used" in visitor.text and "the verdict rests on AUC" in visitor.text
    assert visitor.card("folds").locator(".bars .point").count() == 3 * 10

    matrices = visitor.pick("Confusion matrices").card("confusion")
    assert matrices.locator(".hm").count() == 2
    assert {"Random forest", "SVM"} == set(matrices.locator(".annotation-text").all_text_contents())
    cell = matrices.locator(".heatmap-label text").first
    cell.click(force=True)
    visitor.page.get_by_role("button", name=f"Download {cell.text_content()} claims").wait_for()
    for view, chart in {"Classes": "averages", "Curves": "roc"}.items():
        assert visitor.pick(view).card(chart).is_visible()


def test_which_tsa_claims_will_be_denied_as_a_word_report(visitor, real_data):
    visitor.upload(real_data / "tsa-2014.xls", real_data / "tsa-2015.xlsx")
    assert "17,522 claims" in visitor.text
    visitor.go("train").train()
    verdict = visitor.page.locator("[data-testid=stMain] strong:not(.st-key-project *)").first.inner_text()
    report = visitor.go("report").download(visitor.page.get_by_role("button", name="Word", exact=True))
    document = docx.Document(io.BytesIO(report))
    assert "in 100 claims" in verdict and any(verdict in paragraph.text for paragraph in document.paragraphs)
    assert len(document.inline_shapes) >= 4


def test_which_200_motor_claims_to_open_as_an_excel_worklist(visitor, real_data):
    visitor.upload(real_data / "carclaims.csv").go("train").only_models("Random forest").train()
    visitor.go("predict").page.get_by_role("tab", name="Decide").click()
    visitor.settle().type("Claims we can review", 200)
    book = visitor.download(visitor.page.get_by_role("button", name="Download the worklist"))
    header, *rows = openpyxl.load_workbook(io.BytesIO(book)).active.values
    frauds = sum(row[header.index("FraudFound")] == "Yes" for row in rows)
    assert len(rows) == 200 and {row[header.index("Year")] for row in rows} == {1996}
    # 213 of that year's 4,083 claims are frauds. scikit-learn's forest finds 29 of them in its top 200.
    assert frauds > 2 * 200 * 213 / 4_083 and f"finds {frauds} frauds, against 10 at random" in visitor.text


def test_what_injury_claims_will_cost_as_slides(visitor, real_data):
    visitor.upload(real_data / "aus-injury.csv").go("train")
    assert "tested on later FinDate" in visitor.text
    visitor.train()
    for view, chart in {
        "Ranking": "lorenz",
        "Actual and predicted": "expected",
        "GLM relativities": "relat",
    }.items():
        assert visitor.pick(view).card(chart).is_visible()
    slides = visitor.go("report").download(visitor.page.get_by_role("button", name="PowerPoint"))
    titles = [slide.shapes.title.text for slide in pptx.Presentation(io.BytesIO(slides)).slides]
    assert titles[0] == "Can we tell what a claim will cost?" and titles[1].startswith("The model is off by")
