import io
import re

import pptx

from tests.browser.driving import ROOT, Server, Visitor
from tests.export.test_office import company_file

HISTORY = ROOT / "data" / "synthetic-history-claims.csv"


def test_the_slides_are_as_the_page_shows_them_in_the_companys_template(visitor, tmp_path):
    (tmp_path / "company.pptx").write_bytes(company_file())
    (tmp_path / "broken.pptx").write_bytes(b"No slides")
    page = visitor.upload(HISTORY).go("report").page
    visitor.click("House style").enter("Currency", "£").choose("Large amounts", "1.25m")
    for name, said in (("broken", "not a PowerPoint template"), ("company", "Slides use your")):
        page.locator("input[type=file][accept*=pptx]").set_input_files(tmp_path / f"{name}.pptx")
        page.get_by_text(said).wait_for()
        visitor.settle()
    page.keyboard.press("Escape")
    visitor.card("by-month").get_by_role("button", name="Remove").click()
    visitor.settle().card("by-year").get_by_role("button", name="Move up").click()
    visitor.settle().page.get_by_role("button", name="Change").nth(2).click()
    visitor.enter("Heading", "This month").page.get_by_test_id("stPopoverBody").get_by_text("Move up").click()
    visitor.settle().page.keyboard.press("Escape")
    assert page.get_by_role("heading", level=3).all_inner_texts()[:3] == [
        "Summary",
        "This month",
        "Where the claims stand",
    ]

    shown = page.locator(".card-title").all_inner_texts()[:-1]
    deck = pptx.Presentation(
        io.BytesIO(visitor.download(page.get_by_role("button", name=re.compile("PowerPoint$"))))
    )
    titles = dict.fromkeys(re.sub(r" \(\d+ of \d+\)$", "", slide.shapes.title.text) for slide in deck.slides)
    assert [
        title for title in titles if title in shown
    ] == shown and deck.slide_width * 3 == deck.slide_height * 4
    year = next(
        at
        for at, title in enumerate(shown)
        if re.fullmatch(r"Incurred is highest for .*, at £[\d.]+m", title)
    )
    assert " claims as at " in shown[year + 1] and not any("came in" in title for title in shown)


def test_charts_are_drawn_under_a_base_path(browser):
    with Server(env={"STREAMLIT_SERVER_BASE_URL_PATH": "tools/claims"}) as server:
        assert server.link.endswith("/tools/claims/")
        visitor = Visitor(browser, server)
        visitor.page.goto(server.link)
        assert visitor.settle().upload(HISTORY).go("overview").page.locator(".card-plot svg").count()
        visitor.context.close()
