import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from claimdash import wording
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart
from tests.hard_charts import LONG, SCRIPTS, hard_charts

HARD = {chart.key: chart for chart in hard_charts() if chart.figure is not None}
EUROPEAN = theme.Style(colour="#a01830", currency="ETB", numbers="1.234,56")


@pytest.mark.parametrize(
    ("value", "format", "plain", "european"),
    [
        (44262, "count", "44,262", "44.262"),
        (0.7431, "share", "74.3%", "74,3%"),
        (0.0004, "share", "0.04%", "0,04%"),
        (0.78149, "score", "0.781", "0,781"),
        (-0.0001, "score", "0.000", "0,000"),
        (-1234567.8, "money", "-1,234,568", "-ETB\u00a01.234.568"),
        (12.5, "money", "12.50", "ETB\u00a012,50"),
        (np.nan, "number", "", ""),
    ],
)
def test_numbers_are_written_as_people_read_them(value, format, plain, european):
    assert wording.number(value, format) == plain
    with wording.printing(EUROPEAN):
        assert wording.number(value, format) == european


def test_a_sentence_takes_the_separators_but_names_do_not():
    sentence = 'In v1.2.csv, 44,262 rows score 0.78, or 74.3%. Class "1.5" is rare since 31.12.2014.'
    expected = 'In v1.2.csv, 44.262 rows score 0,78, or 74,3%. Class "1.5" is rare since 31.12.2014.'
    with wording.printing(EUROPEAN):
        assert wording.restyled(sentence) == expected


@pytest.mark.parametrize("text", [LONG.format(1), "x" * 60, *SCRIPTS])
def test_wrapping_loses_no_letter_and_keeps_the_width(text):
    lines = theme.wrap(text, 24)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(theme.text_width, lines)) <= 24


def test_each_model_and_each_of_thirty_classes_has_its_own_colour():
    assert len({theme.model_colour(model) for model in ("baseline", "estimate", *theme.MODELS)}) == 11
    assert len({theme.series_colour(place) for place in range(30)}) == 30


@pytest.mark.parametrize("key", HARD)
def test_plotly_accepts_every_property_of_a_finished_figure(key):
    figure = go.Figure(theme.finish(HARD[key], EUROPEAN))
    assert figure.layout.template.layout.paper_bgcolor == "#ffffff"


@pytest.mark.parametrize(
    "build",
    [
        lambda frame: draw.bars(
            frame, "<b>a</b>", "<i>v", series="<b>a</b>", references=[draw.Reference(1, "<i>r")]
        ),
        lambda frame: draw.dots(frame, "<b>a</b>", "<i>v"),
        lambda frame: draw.lines(
            frame, "<b>a</b>", "<i>v", series="<b>a</b>", references=[draw.Reference(1, "<i>r")]
        ),
        lambda frame: draw.heatmaps(frame, "<b>a</b>", "<b>a</b>", "<i>v", panel="<b>a</b>"),
    ],
)
def test_no_tag_from_a_file_reaches_a_label(build):
    drawn = json.dumps(build(pd.DataFrame({"<b>a</b>": ["<a href='x'>y", "<i>z"], "<i>v": [1, 2]})).to_dict())
    assert "&lt;i&gt;z" in drawn
    assert not any(tag in drawn for tag in ("<a ", "<i>", "<b>a"))


def test_labels_that_differ_only_past_the_cut_stay_apart():
    frame = pd.DataFrame({"Item": ["word " * 50 + "a", "word " * 50 + "b"], "Claims": [1, 2]})
    assert len(set(draw.bars(frame, "Item", "Claims").data[0].y)) == 2


def test_a_cell_knows_its_row_in_the_frame():
    frame = pd.DataFrame(
        {"Actual": list("abab"), "Predicted": list("xxyy"), "Claims": [5, 6, 7, 8]}, list("pqrs")
    )
    [trace] = draw.heatmaps(frame, "Actual", "Predicted", "Claims").to_dict()["data"]
    assert trace["z"] == [[5, 7], [6, 8]]
    assert trace["customdata"] == [[0, 2], [1, 3]]


def test_the_house_style_reaches_the_figure_and_leaves_labels_alone():
    frame = pd.DataFrame({"Kind": [theme.MAIN, "250.01"], "Paid": [1200.0, 300.0]})
    with wording.printing(EUROPEAN):
        chart = Chart("paid", "", "", frame, draw.bars(frame, "Kind", "Paid", format="money"))
    figure = theme.finish(chart, EUROPEAN)
    assert figure["data"][0]["marker"]["color"] == "#a01830"
    assert figure["data"][0]["x"] == [theme.MAIN, "250.01"]
    assert figure["layout"]["yaxis"]["tickprefix"] == "ETB\u00a0"
    assert figure["layout"]["template"]["layout"]["separators"] == ",."
    assert theme.finish(chart)["data"][0]["marker"]["color"] == theme.MAIN
