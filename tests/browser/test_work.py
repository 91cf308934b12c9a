"""Work is never lost: not to a crash, a dropped file or a click that comes before Enter."""

import io
import re

import pandas as pd
import pytest

from tests.browser.driving import Server
from tests.browser.test_data import tab
from tests.predicting.claims import claims


@pytest.fixture
def path(tmp_path):
    claims(300, 7).to_csv(tmp_path / "january.csv", index=False)
    return tmp_path / "january.csv"


def train_three_folds(visitor):
    """The number is typed, and not entered."""
    visitor.go("train").only_models("Logistic regression")
    visitor.page.get_by_role("spinbutton", name="Folds").fill("3")
    return visitor.train()


def add_a_chart(visitor, page):
    card = visitor.go(page).page.locator(".card:has(.card-plot)").first
    card.get_by_role("button", name="Add to report").click()
    card.get_by_role("button", name="In the report").wait_for()


def report_text(visitor):
    return re.sub(r"[\d.]+ s\b", "", visitor.go("report").text)


@pytest.mark.parametrize("keeps_claims", [False, True])
def test_work_goes_on_after_the_server_is_killed(visit, path, home, keeps_claims):
    env = {"CLAIMDASH_HOME": str(home)}
    with Server(env=env) as first:
        visitor = visit(at=first).open().upload(path)
        if keeps_claims:
            tab(visitor, "Save and repeat").page.get_by_text("Keep the claims too").click()
        train_three_folds(visitor.settle())
        for page in ("compare", "explore"):
            add_a_chart(visitor, page)
        before = report_text(visitor)
    kept = [each for each in home.rglob("*") if each.is_file()]
    assert {each.suffix for each in kept} == ({".json", ".claimdash", ""} if keeps_claims else {".json"})
    choices = next(each for each in kept if each.suffix == ".json").read_text()
    assert not [number for number in claims(300, 7)["Claim No"] if number in choices]
    assert all(cookie["expires"] > 0 for cookie in visitor.context.cookies() if cookie["name"] == "claimdash")

    with Server(env=env, port=int(first.url.rpartition(":")[2])) as second:
        assert "january" not in visit(at=second).open().text
        assert "1 set-up, 2 added charts" in visitor.open().text
        visitor.click("Continue")
        if not keeps_claims:
            visitor.upload(path)
        visitor.go("compare").card("leaderboard").wait_for()
        assert report_text(visitor) == before
        assert "Traceback" not in second.log


def test_a_button_acts_on_what_is_typed_and_undo_brings_back_a_replaced_file(visitor, path, tmp_path):
    scores = train_three_folds(visitor.upload(path)).text
    assert "3 folds" in scores
    claims(50, 1).to_csv(tmp_path / "other.csv", index=False)
    assert "other.csv" in visitor.go("data").upload(tmp_path / "other.csv").text
    assert visitor.click("Undo").go("compare").text == scores

    page = tab(visitor.go("predict"), "Decide").page
    page.get_by_role("spinbutton", name="Claims we can review").fill("37")
    listed = visitor.download(page.get_by_role("button", name="Download the worklist"))
    assert len(pd.read_excel(io.BytesIO(listed))) == 37


def test_a_second_report_does_not_drop_the_first(visitor, path):
    page, names = visitor.upload(path).go("report").page, []
    page.on("download", lambda file: names.append(file.suggested_filename))
    for kind in ("Word", "PowerPoint"):
        page.get_by_role("button", name=kind, exact=True).click()
        page.wait_for_timeout(500)
    page.get_by_text("The PowerPoint report is ready").wait_for(timeout=180_000)
    while len(names) < 2:
        page.wait_for_event("download")
    assert sorted(name[-4:] for name in names) == ["docx", "pptx"]


def test_looking_changes_no_other_page_and_only_the_house_style_carries_over(visitor, path, tmp_path):
    def elsewhere():
        return visitor.go("train").text, tab(visitor.go("predict"), "Decide").text

    train_three_folds(visitor.upload(path))
    before = elsewhere()
    visitor.go("explore").pick("Patterns").choose("Outcome", "Cause")
    visitor.go("explain").pick("One claim").choose("Outcome", "Paid").choose("Outcome", "Denied")
    assert elsewhere() == before
    visitor.go("explain").choose("Outcome", "Paid")
    assert elsewhere() == before

    page = visitor.go("report").page
    page.get_by_role("textbox", name="Title").fill("For the board")
    visitor.click("House style")
    page.get_by_role("textbox", name="Organisation").fill("Acme Mutual")
    page.keyboard.press("Enter")
    claims(50, 1).to_csv(tmp_path / "other.csv", index=False)
    visitor.settle().open().upload(tmp_path / "other.csv").go("report").click("House style")
    assert page.get_by_role("textbox", name="Organisation").input_value() == "Acme Mutual"
    assert page.get_by_role("textbox", name="Title").input_value() == ""
