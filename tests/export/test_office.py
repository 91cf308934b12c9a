"""Native charts, templates and the house style, in the files as Office reads them."""

import io
import re
import zipfile
from dataclasses import replace

import docx
import openpyxl
import pandas as pd
import plotly.graph_objects as go
import pptx
import pytest
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.constants import RELATIONSHIP_TYPE

from claimdash.errors import ClaimdashError
from claimdash.export import report, template
from claimdash.export.document import Document, Section
from claimdash.export.translation import AS_A_TABLE, translated
from claimdash.modelling.running.runner import train
from claimdash.modelling.study import Study
from claimdash.plotting import draw
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import PLAIN, Style
from claimdash.project.file import load, to_bytes
from claimdash.project.project import Project
from claimdash.reading import Upload
from claimdash.synthetic import history
from tests.hard_charts import hard_charts
from tests.overview.books import csv

EUROPEAN = Style(currency="€", numbers="1 234,56", dates="2026-12-31")
CAUSES = pd.DataFrame({"Cause": ["=1+1", "007", "<b>Fire</b>"], "Paid": [1200.5, -300.0, 76155.0]})


def written(ending, *charts, style=PLAIN):
    captions = {chart: chart.caption for chart in charts}
    document = Document(
        "Claims", "", [Section("added", "Charts", charts)], style, lambda chart: chart.title, captions
    )
    return io.BytesIO(report.render(document, ending))


def chart_of(figure, numbers=CAUSES):
    return Chart("paid", "Fire costs the most", "A note.", numbers, figure, {"Paid": "money"})


def shapes(deck):
    return [shape for slide in deck.slides for shape in slide.shapes]


def test_bars_are_a_chart_of_powerpoints_own_with_their_data():
    deck = pptx.Presentation(written(".pptx", chart_of(draw.bars(CAUSES, "Cause", "Paid", format="money"))))
    [chart] = [shape.chart for shape in shapes(deck) if shape.has_chart]
    assert chart.chart_type == XL_CHART_TYPE.COLUMN_CLUSTERED and not chart.plots[0].vary_by_categories
    assert list(chart.plots[0].series[0].values) == list(CAUSES["Paid"])
    assert [each.strip("\u200b") for each in chart.plots[0].categories] == list(CAUSES["Cause"])
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [("=1+1", "s"), (1200.5, "n")]


def test_word_and_excel_hold_the_same_chart_and_a_tab_has_its_title():
    chart = chart_of(draw.lines(CAUSES, "Cause", "Paid"))
    for ending, folder in ((".docx", "word"), (".xlsx", "xl")):
        xml = zipfile.ZipFile(written(ending, chart)).read(f"{folder}/charts/chart1.xml").decode()
        assert "<c:lineChart>" in xml and "<c:v>76155</c:v>" in xml
    assert openpyxl.load_workbook(written(".xlsx", chart)).sheetnames == ["Report", "Fire costs the most"]


def test_a_waterfalls_bars_span_each_step_even_across_zero():
    steps = pd.DataFrame({"Step": list("abcd"), "Change": [100.0, -250.0, -50.0, -200.0]})
    base, above, below, top = translated(
        chart_of(draw.waterfall(steps, "Step", "Change"), steps), PLAIN
    ).series
    spans = [
        (min(b, 0) + low + max(b, 0), max(b, 0) + high + min(b, 0))
        for b, high, low in zip(base.values, above.values, below.values, strict=True)
    ]
    assert spans == [(0, 100), (-150, 100), (-200, -150), (-200, 0)]
    assert top.labels == ["100", "-250", "-50", "-200"]


def test_a_matrix_is_a_shaded_table():
    cells = pd.DataFrame({"Actual": list("aabb"), "Predicted": list("abab"), "Claims": [1500, 6, 7, 80]})
    chart = chart_of(draw.heatmaps(cells, "Actual", "Predicted", "Claims", format="count"), cells)
    [table] = [shape.table for shape in shapes(pptx.Presentation(written(".pptx", chart))) if shape.has_table]
    expected = [["Actual", "Predicted a", "Predicted b"], ["a", "1,500", "6"], ["b", "7", "80"]]
    assert [[cell.text for cell in row.cells] for row in table.rows] == expected
    assert sum(table.cell(1, 1).fill.fore_color.rgb) < sum(table.cell(1, 2).fill.fore_color.rgb)
    assert [
        [cell.text for cell in row.cells] for row in docx.Document(written(".docx", chart)).tables[0].rows
    ] == expected


def test_a_figure_that_office_lacks_is_a_table_and_says_so():
    file = docx.Document(written(".docx", chart_of(go.Figure(go.Pie(values=[1, 2])))))
    assert len(file.tables) == 1 and AS_A_TABLE in file.paragraphs[-1].text


@pytest.mark.parametrize("ending", [".pptx", ".docx", ".xlsx"])
def test_every_hard_chart_is_drawn_natively(ending):
    charts = [chart for chart in hard_charts() if len(chart.numbers)]
    assert not [chart.key for chart in charts if AS_A_TABLE in getattr(translated(chart, PLAIN), "note", "")]
    names = zipfile.ZipFile(written(ending, *charts)).namelist()
    assert sum("charts/chart" in name for name in names) > 5 and not any("media/" in name for name in names)


def test_a_long_table_and_a_long_list_of_bars_are_whole_on_slides():
    years = pd.DataFrame({"Cause": [f"Cause {each}" for each in range(150)], "Paid": range(150)})
    deck = pptx.Presentation(
        written(
            ".pptx",
            chart_of(None, years),
            chart_of(draw.bars(years, "Cause", "Paid", horizontal=True), years),
        )
    )
    listed = [
        row.cells[0].text for shape in shapes(deck) if shape.has_table for row in list(shape.table.rows)[1:]
    ]
    charts = [shape.chart for shape in shapes(deck) if shape.has_chart]
    assert listed == [each for chart in charts for each in chart.plots[0].categories] == list(years["Cause"])
    assert len({chart.value_axis.maximum_scale for chart in charts}) == 1 < len(charts)
    assert all(shape.top + shape.height <= deck.slide_height for shape in shapes(deck))


def company_file(change=lambda file: None):
    file = pptx.Presentation()
    file.slides.add_slide(file.slide_layouts[1]).shapes.title.text = "Last year's secrets"
    change(file)
    saved = io.BytesIO()
    file.save(saved)
    return saved.getvalue()


def test_slides_use_a_templates_layouts_and_colours_and_none_of_its_slides():
    style = Style(template=template.template_from(company_file()))
    saved = written(".pptx", chart_of(draw.bars(CAUSES, "Cause", "Paid")), style=style)
    deck = pptx.Presentation(saved)
    assert [slide.slide_layout.name for slide in deck.slides] == ["Title Slide", "Title and Content"]
    assert deck.slide_width * 3 == deck.slide_height * 4
    [frame], body = (
        [shape for shape in shapes(deck) if shape.has_chart],
        deck.slide_layouts[1].placeholders[1],
    )
    assert (frame.left, frame.top, frame.width) == pytest.approx((body.left, body.top, body.width), abs=2)
    package = zipfile.ZipFile(saved)
    assert b'<a:schemeClr val="accent1"' in package.read("ppt/charts/chart1.xml")
    assert b"srgbClr" not in package.read("ppt/slides/slide2.xml") and b"typeface" not in package.read(
        "ppt/slides/slide2.xml"
    )
    assert not any(b"secrets" in package.read(name) for name in package.namelist())


def with_light_text(file):
    file.slide_master.element.xpath(".//p:bodyStyle/a:lvl1pPr//a:schemeClr")[0].set("val", "bg1")


def test_charts_tables_and_notes_take_the_colour_of_a_templates_own_text():
    style = Style(template=template.template_from(company_file(with_light_text)))
    saved = written(".pptx", chart_of(draw.bars(CAUSES, "Cause", "Paid")), chart_of(None), style=style)
    own = [each for each in shapes(pptx.Presentation(saved)) if not each.is_placeholder]
    [table], [chart] = [each.table for each in own if each.has_table], [e.chart for e in own if e.has_chart]
    frames = [table.cell(1, 0).text_frame, *(each.text_frame for each in own if each.has_text_frame)]
    assert len(frames) > 1
    assert {each.paragraphs[0].runs[0].font.color.theme_color.xml_value for each in frames} == {"bg1"}
    assert chart.category_axis.tick_labels.font.color.theme_color.xml_value == "bg1"
    assert b'"tx1"' not in chart.part.blob


def without_content(file):
    for layout in [each for each in file.slide_layouts if each.name != "Blank"]:
        for shape in list(layout.placeholders)[1:]:
            shape.element.getparent().remove(shape.element)


def with_a_linked_picture(file):
    file.slide_master.part.relate_to(
        "https://example.invalid/logo.png", RELATIONSHIP_TYPE.IMAGE, is_external=True
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Not a zip", "not a PowerPoint template"),
        (written(".docx").getvalue(), "not a PowerPoint template"),
        (company_file(without_content), "no layout with a title"),
        (company_file(with_a_linked_picture), "from elsewhere"),
    ],
    ids=["text", "Word", "no layout", "linked"],
)
def test_a_template_that_cannot_be_used_says_why(data, cause):
    with pytest.raises(ClaimdashError, match=cause):
        template.template_from(data)


@pytest.fixture(scope="module", params=["open_cost", "outcome", "new_cost"])
def project(request):
    days = [f"{year}-12-31" for year in range(2021, 2026)]
    opened = Project.opened([csv(history.snapshots(history.transactions(3, 4000), days))])
    models = {"open_cost": ()}.get(request.param, ("linear",))
    return opened.with_run(train(opened.rows, Study(question=request.param, models=models, folds=2)))


def all_words(project):
    file = docx.Document(io.BytesIO(report.to_bytes(project, ".docx")))
    cells = [cell.text for table in file.tables for row in table.rows for cell in row.cells]
    plots = [
        translated(chart, project.report.style) for chart in report.compose(project).charts if chart.figure
    ]
    labels = [text for plot in plots for text in getattr(plot, "categories", ())]
    return "\n".join([*(each.text for each in file.paragraphs), *cells, *labels])


def test_the_house_style_reaches_every_sentence_label_and_table(project):
    plainly = r".{0,40}(?:\d,\d{3}\b(?<!0,\d{3})|\d\.\d|\d [A-Z][a-z]{2} \d{4}).{0,20}"
    assert len(re.findall(plainly, all_words(project))) > 100
    styled = all_words(project.reporting(style=replace(EUROPEAN, numbers="1'234.56"), unticked=()))
    assert re.findall(plainly.replace(r"|\d\.\d", ""), styled) == []
    styled = all_words(project.reporting(style=EUROPEAN, unticked=()))
    assert re.findall(r".{0,40}\d\.\d.{0,20}", styled) == []
    assert re.search(r"Incurred is highest for .*, at €\d", styled)
    assert re.search(
        r"Incurred is highest for .*, at €\d+,\d+[km]",
        all_words(project.reporting(style=replace(EUROPEAN, units=True))),
    )


def test_order_headings_removals_and_titles_hold_through_a_new_style_and_saving(project):
    usual = report.compose(project)
    keys, [first, second, third, *_] = (
        [each.key for each in usual.sections],
        next(each.blocks for each in usual.sections if each.key == "position"),
    )
    choices = project.report.moved(keys, "position", 1 - keys.index("position")).moved(
        [f"position/{each.key}" for each in (first, second)], f"position/{second.key}", -1
    )
    choices = replace(
        choices.retitled(second, "Mine"),
        headings={"position": "Our book"},
        removed=(f"position/{third.key}",),
        style=EUROPEAN,
    )
    document = report.compose(load(Upload("p", to_bytes(replace(project, report=choices)))))
    section = document.sections[1]
    assert (section.title, document.title_of(section.blocks[0]), section.blocks[1].key) == (
        "Our book",
        "Mine",
        first.key,
    )
    assert third.key not in [each.key for each in section.blocks]


def test_no_note_is_repeated_and_the_recipe_is_in_excel_alone(project):
    document = report.compose(project)
    notes = [each for caption in document.captions.values() for each in caption.split(". ") if each]
    assert len(notes) == len(set(notes)) > 10
    assert "SHA-256" not in all_words(project) and b"SHA-256" in zipfile.ZipFile(
        io.BytesIO(report.render(document, ".xlsx"))
    ).read("xl/sharedStrings.xml")


def test_amounts_in_units_keep_their_minus_and_headers_stand_over_them():
    falls = CAUSES.assign(Paid=[-1_265_970.0, 20_000.0, -39_905.0])
    saved = written(".xlsx", chart_of(None, falls), style=Style(units=True))
    header, first = openpyxl.load_workbook(saved).worksheets[1]["B"][3:5]
    assert (first.value, first.number_format) == (-1_265_970, '#,##0.0,"k"')
    assert header.alignment.horizontal == "right"


def test_page_one_counts_as_its_totals_do_and_follows_the_sections():
    frame = history.extract(history.transactions(3, 400, "2022-01-01", "2024-12-31"), "2024-12-31")
    project = Project.opened([csv(pd.concat([frame, frame.head(9)]), as_at="2024-12-31")])
    document = report.compose(project.reporting(unticked={"large-losses"}, headings={"open-claims": "Live"}))
    points = {each.label: each.text for each in document.sections[0].blocks}
    assert (
        f"{len(frame)} claims" in document.subtitle
        and f"{len(frame)} claims" in document.sections[0].headline
    )
    assert "Live" in points and not {"Large losses", "Open claims"} & points.keys()
    assert "The copies are not counted" in points["Read with it"]
