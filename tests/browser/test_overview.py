import io
import subprocess
import sys

from pptx import Presentation

from claimdash.synthetic import history
from tests.browser.test_data import tab
from tests.overview.books import LEDGER, extract

NOW = history.extract(LEDGER, "2024-12-31")


def slides(data):
    return [
        [shape.text_frame.text for shape in slide.shapes if shape.has_text_frame]
        for slide in Presentation(io.BytesIO(data)).slides
    ]


def test_three_clicks_bring_november_s_pack_up_to_date(visit, tmp_path):
    november, december, project = (
        tmp_path / name for name in ("november.csv", "december.csv", "p.claimdash")
    )
    november.write_bytes(extract("2024-11-30").data)
    december.write_bytes(extract("2024-12-31").data)
    claim = NOW[(NOW.Cause == "Theft") & (NOW.Status == "Settled")].iloc[0]
    visitor = tab(visit().open().upload(november), "Change").pick("Correct a cell")
    visitor.enter("Claim Number", claim["Claim Number"]).choose("Column", "Cause").enter("Should be", "Fire")
    assert "correct Cause from Theft to Fire" in visitor.text
    visitor.go("explore").pick("Totals")
    for rule in ("Cause is Fire", "Incurred over 5,000"):
        visitor.filter(rule).card("totals-chart").get_by_role("button", name="Add to report").click()
        visitor.settle().unfilter()
    project.write_bytes(visitor.download(visitor.page.get_by_role("button", name="Save").first))

    visitor = visit().open().upload(project).upload(december)
    visitor.click("Bring that project up to date").until_page("overview").go("report")
    made = slides(visitor.download(visitor.page.get_by_role("button", name="PowerPoint")))
    text = " ".join(line for slide in made for line in slide)
    fire = NOW.Incurred[NOW.Cause == "Fire"].sum() + claim.Incurred
    assert f"Total Incurred is highest for Fire, at {fire:,.0f}" in text
    assert f"{(NOW.Incurred > 5000).sum()} claims where Incurred over 5000" in text
    assert f"{len(NOW)} claims as at 31 Dec 2024" in text and "at 30 Nov 2024 to" in text

    words = ["overview", december, "--like", project, "--report", tmp_path / "r.pptx"]
    subprocess.run([sys.executable, "-m", "claimdash", *words], check=True, capture_output=True)
    assert slides((tmp_path / "r.pptx").read_bytes()) == made


def test_the_question_of_the_thefts_takes_few_clicks(visitor, real_data):
    visitor.upload(real_data / "synthetic-lossrun-december.xlsx").go("explore")
    visitor.page.evaluate("window.clicks = 0; addEventListener('pointerdown', () => window.clicks++, true)")
    visitor.pick("Totals")
    for rule in (
        "Cause contains Theft",
        "Incurred over 1,000",
        "Loss Date from 2019",
        "Status is not Declined",
    ):
        visitor.filter(rule)
    visitor.page.get_by_role("button", name="Remove Cause", exact=True).click()
    visitor.settle().choose("Rows", "Region").page.keyboard.press("Escape")
    assert visitor.page.evaluate("window.clicks") <= 12
    lines = visitor.settle().page.locator('[data-card="totals"] tbody tr')
    assert lines.last.inner_text().split() == ["Total", "3,015,457", "500"]
    region, _, count = lines.first.inner_text().split()
    lines.first.locator("td").nth(1).click()
    assert f"Download {count} claims" in visitor.settle().text


def test_the_sample_shows_every_part_and_goes_back(visitor):
    visitor.click("Month-end pack").click("Next: See where").until_page("overview")
    visitor.card("position").locator("td").nth(1).click()
    assert "Download 116 claims" in visitor.settle().text
    parts = {
        "Movement": "movers",
        "Open claims": "time-to-close",
        "Large losses": "events",
        "Loss ratio": "frequency",
    }
    for part, key in (parts | {"Triangles": "chain-ladder:Incurred"}).items():
        assert visitor.pick(part).card(key).is_visible(), part
    visitor.pick("Movement").card("movement").locator(".point").first.click(force=True)
    assert "Download 17 claims" in visitor.settle().text
    assert "as at 31 Dec 2023" in visitor.choose("As at", "31 Dec 2023").text
    assert "as at 31 Dec 2025" in visitor.unfilter().text
