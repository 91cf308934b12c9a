"""The dashboard as a whole: privacy, text as text, accessibility, charts' buttons and reports."""

import io
import pickle
import re
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import docx
import pandas as pd
import psutil
import pytest
from PIL import Image

from tests.awkward_claims import CLASSES, HEADERS, TARGET, awkward_claims
from tests.browser import driving

PAGES = ("data", "overview", "explore", "train", "compare", "explain", "predict", "report")
NOTHING_OPEN = "No claims are open yet"
MARKUP = "[data-testid=stMain] :is(img, b, .katex, a[href*='127.0.0.1:9/']):not(.card *)"


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    path = tmp_path_factory.mktemp("claims") / "awkward.csv"
    # Blank lines take the upload past 1 MB, above which Starlette would put it on disk.
    path.write_text(awkward_claims().to_csv(index=False) + (" " * 5000 + "\n") * 250, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def analyst(browser, server, claims):
    """Someone who has uploaded the awkward claims and trained on them."""
    visitor = driving.Visitor(browser, server)
    visitor.log_start = len(server.log)
    visitor.open().upload(claims)
    yield visitor.go("train").choose("Predict", TARGET).only_models("Logistic regression", "SVM").train()
    visitor.context.close()
    assert "Traceback" not in server.log[visitor.log_start :], server.log


def serious_faults(page, **options):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    # Plotly's and the data grid's insides are not ours. A plot is one labelled image to a screen reader.
    ours = {"exclude": [[".card-plot > *"], ["[data-testid=stDataFrame]"]]}
    found = axe.run(page, ours, {"resultTypes": ["violations"], **options}).response["violations"]
    return [
        (fault["id"], node["html"][:200], node["failureSummary"][:260])
        for fault in found
        for node in fault["nodes"]
        if node["impact"] in ("serious", "critical")
    ]


@pytest.fixture(scope="module", params=PAGES)
def seen(request, analyst):
    """One page, looked over in light and in dark."""
    page = analyst.go(request.param).page
    faults = serious_faults(page)
    page.emulate_media(color_scheme="dark")
    analyst.settle()
    background = page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).backgroundColor")
    faults += serious_faults(page, runOnly=["color-contrast"])
    page.emulate_media(color_scheme="light")
    return SimpleNamespace(faults=faults, dark_background=background, markup=page.locator(MARKUP).count())


def test_axe_finds_no_serious_fault_in_light_or_dark(seen):
    assert seen.dark_background == "rgb(18, 23, 31)"
    assert seen.faults == []


def test_no_page_makes_markup_of_the_files_text_or_asks_another_host(seen, analyst, server):
    assert seen.markup == 0
    assert [url for url in analyst.requests if not url.startswith((server.url, "blob:", "data:"))] == []


def test_the_server_listens_on_loopback_and_writes_only_choices_and_contacts_nothing(
    analyst, server, visitor, tmp_path
):
    project = tmp_path / "pickled.claimdash"
    project.write_bytes(pickle.dumps(SimpleNamespace(claims=1)))
    visitor.upload(project).page.get_by_role("alert").wait_for()
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert re.findall("CONTACTED .*", server.log) == []
    done = re.findall("(?:UNPICKLED|WROTE) .*", server.log[analyst.log_start :])
    assert [each for each in done if not re.search(r"home.\w+.\w+\.json\.\w+\.draft$", each)] == []


def test_another_browser_sees_nothing_and_a_refresh_loses_nothing(analyst, visit):
    stranger = visit().open("compare")
    assert NOTHING_OPEN in stranger.text
    assert stranger.page.get_by_test_id("stTopNavLink").filter(visible=True).count() == len(PAGES)
    assert analyst.open("compare").page.url == stranger.page.url
    assert "awkward.csv" in analyst.text
    assert analyst.go("train").page.get_by_role("combobox", name="Predict").input_value() == TARGET


def test_a_chart_is_reworded_saved_on_white_copied_and_added_to_the_report(analyst):
    page = analyst.go("explore").page
    page.emulate_media(color_scheme="dark")
    card = analyst.settle().page.locator(".card:has(.card-plot)").first

    def button(name):
        return card.get_by_role("button", name=name)

    assert card.get_by_role("button").all_inner_texts() == ["Copy", "More", "Add to report"]
    button("More").click()
    button("Reword").click()
    page.keyboard.type("Our <b>own</b> title\n")
    analyst.settle()
    card.get_by_role("combobox").select_option("Slide")
    picture = Image.open(io.BytesIO(analyst.download(button("PNG")))).convert("RGBA")
    assert picture.size == (2240, 1260)
    colours = {colour: count for count, colour in picture.getcolors(10**6)}
    assert max(colours, key=colours.get) == (255, 255, 255, 255)
    assert colours[(0x1C, 0x24, 0x30, 255)] > 1000, "The text is dark"
    assert (0xE8, 0xEC, 0xF2, 255) not in colours or colours[(0xE8, 0xEC, 0xF2, 255)] < 500
    drawn = "".join(ElementTree.fromstring(analyst.download(button("SVG"))).itertext())
    assert all(text in drawn for text in ("Our <b>own</b> title", "awkward.csv", *CLASSES))
    assert (
        pd.read_csv(io.BytesIO(analyst.download(button("Numbers")))).select_dtypes("number").sum().max()
        == 400
    )

    analyst.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button("Copy").click()
    card.get_by_text("Copied").wait_for()
    assert page.evaluate("async () => (await navigator.clipboard.read())[0].types") == ["image/png"]
    button("Add to report").click()
    button("In the report").wait_for()
    page.emulate_media(color_scheme="light")
    assert "Our <b>own</b> title" in analyst.go("report").text


def test_one_click_gives_a_report_with_the_users_choices(analyst, tmp_path):
    page = analyst.go("report").page
    page.get_by_test_id("stCheckbox").get_by_text("Appendix: method").click()
    analyst.settle().click("Change")
    page.get_by_role("textbox", name="Your note").fill("For the audit committee.")
    page.keyboard.press("Control+Enter")
    analyst.settle().open("report")
    word = docx.Document(io.BytesIO(analyst.download(page.get_by_role("button", name=re.compile("Word$")))))
    paragraphs = [each.text for each in word.paragraphs]
    assert paragraphs[2:5:2] == ["Summary", "For the audit committee."]
    assert "How the models compare" in paragraphs
    assert "Appendix: method" not in paragraphs

    saved = tmp_path / "report.html"
    saved.write_bytes(analyst.settle().download(page.get_by_role("button", name="HTML")))
    analyst.requests.clear()
    offline = analyst.context.new_page()
    offline.goto(saved.as_uri())
    offline.wait_for_function(
        "() => [...document.querySelectorAll('.card-plot')].every(plot => plot.firstChild)"
    )
    assert offline.locator(".card-plot").count() == len(word.inline_shapes) + 1, (
        "In Word the matrices are a table"
    )
    assert all(typed in offline.locator("main").inner_text() for typed in (*CLASSES, *HEADERS))
    assert offline.locator(".modebar-btn").count() == 0
    assert analyst.requests == [saved.as_uri()]
    assert serious_faults(offline) == []
    offline.close()


def test_other_pages_show_training_until_a_new_file_ends_it(held, claims):
    visitor, holds = held
    (holds / "folds baseline").touch()
    page = visitor.click("Motor claims").go("train").page
    page.get_by_test_id("stMain").get_by_role("button", name=re.compile("Train$")).click()
    page.get_by_role("button", name="Cancel").wait_for()
    page.get_by_test_id("stTopNavLink").filter(has_text="Data", visible=True).click()
    page.get_by_text(re.compile(r"Training: \d+%")).wait_for()
    visitor.upload(claims).page.get_by_text("awkward.csv, 400 claims").wait_for()
    assert "No model has been trained" in visitor.go("compare").text
    assert "Training:" not in visitor.text


def test_streamlit_run_works_and_a_secret_keeps_strangers_out(visit):
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        "--server.headless=true",
        "--server.port=0",
    ]
    with driving.Server(command=command, env={"CLAIMDASH_SECRET": "open-sesame"}) as guarded:
        assert guarded.link == f"{guarded.url}/?secret=open-sesame"
        stranger, holder = visit(at=guarded), visit(at=guarded)
        assert stranger.page.goto(guarded.url).status == 403
        assert stranger.page.goto(f"{guarded.url}/?secret=wrong").status == 403
        holder.page.request.get(guarded.link)
        # The first page that this server runs is not the default one.
        assert NOTHING_OPEN in holder.open("train").text
        assert holder.page.get_by_test_id("stTopNavLink").filter(visible=True).count() == len(PAGES)
        holder.page.goto(guarded.link)
        assert holder.page.url == f"{guarded.url}/"
