import hashlib
import io
import json
import re
import shlex
import zipfile
from contextlib import chdir, redirect_stdout
from dataclasses import replace
from html.parser import HTMLParser
from types import SimpleNamespace

import docx
import numpy as np
import openpyxl
import pandas as pd
import pptx
import pytest
from PIL import Image

from claimdash.cli import main
from claimdash.comparing.scores import SCORES
from claimdash.errors import ClaimdashError
from claimdash.export import paging, report
from claimdash.export.cells import cells
from claimdash.export.document import Point
from claimdash.export.logo import logo_from
from claimdash.modelling.planning import plan_study
from claimdash.modelling.run import CANCELLED, Result
from claimdash.modelling.running.runner import train
from claimdash.plotting import theme
from claimdash.plotting.chart import Chart
from claimdash.project.choices import Choices, Title
from claimdash.project.file import load, to_bytes
from claimdash.project.project import Project
from claimdash.reading import Upload, from_frame, read
from tests.awkward_claims import CLASSES, HEADERS, NAMES, TARGET, awkward_claims
from tests.hard_charts import hard_charts

MODELS = {"baseline": "Baseline", "linear": "Logistic regression", "tree": "Decision tree"}


def compare(*words):
    with redirect_stdout(io.StringIO()) as printed:
        assert main([*words, "--json"]) == 0
    return json.loads(printed.getvalue())


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "it's claims.csv"
    awkward_claims().to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def run(path):
    table = read(path)
    return train(table, plan_study(table, TARGET, models=list(MODELS), folds=3))


@pytest.fixture(scope="module", params=report.FORMATS)
def written(request, path):
    """A report from the command line, opened again, with the scores that the same command printed."""
    out = path.with_name(f"report{request.param}")
    options = [f"--target={TARGET}", f"--models={','.join(MODELS)}", "--folds=3", f"--report={out}"]
    printed = compare("compare", str(path), *options)
    texts, tables = {".docx": open_word, ".pptx": open_slides, ".xlsx": open_excel, ".html": open_html}[
        out.suffix
    ](out)
    text = "\n".join([*texts, *(str(cell) for table in tables for row in table for cell in row)])
    return SimpleNamespace(path=out, printed=printed, text=text, tables=tables)


def rows_of(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def open_word(path):
    file = docx.Document(path)
    assert [each.text for each in file.paragraphs if each.style.name == "Heading 1"][0] == "Summary"
    assert len(file.inline_shapes) >= 4
    return [each.text for each in file.paragraphs], [rows_of(table) for table in file.tables]


def open_slides(path):
    deck = pptx.Presentation(path)
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert all(slide.shapes.title.text for slide in deck.slides)
    shapes = [shape for slide in deck.slides for shape in slide.shapes]
    assert all(shape.top + shape.height <= deck.slide_height for shape in shapes)
    tables = [rows_of(shape.table) for shape in shapes if shape.has_table]
    return [shape.text_frame.text for shape in shapes if shape.has_text_frame], tables


def open_excel(path):
    front, *sheets = book = openpyxl.load_workbook(path)
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert all(sheet.freeze_panes == "A5" for sheet in sheets)
    return [str(row[0]) for row in front.values], [list(sheet.values)[3:] for sheet in sheets]


def open_html(path):
    pieces = []
    parser = HTMLParser()
    parser.handle_data = lambda text: pieces.append((parser.get_starttag_text() or "", text))
    parser.feed(path.read_text(encoding="utf-8"))
    cards = [json.loads(text) for tag, text in pieces if "application/json" in tag and text.strip()]
    tables = [[card["table"]["header"], *card["table"]["rows"]] for card in cards if card["table"]]
    return [text for tag, text in pieces if not tag.startswith(("<script", "<style"))], tables


def composed(run, choices=None):
    return report.compose(replace(Project.of(run.table, [run]), report=choices or Choices()))


def words(document):
    blocks = [block for section in document.sections for block in (section.headline, *section.blocks)]
    return " ".join(str(block) for block in blocks if isinstance(block, str | Point))


def test_each_format_has_the_scores_that_json_has(written):
    for model in written.printed["models"]:
        for key in ("accuracy", "f1_macro", "roc_auc"):
            score, expected = SCORES[key], model["scores"][key]
            found = next(
                row[header.index(score.name)]
                for header, *rows in written.tables
                for row in rows
                if score.name in header and row[0] == MODELS[model["id"]]
            )
            assert found == (
                pytest.approx(expected) if written.path.suffix == ".xlsx" else score.show(expected)
            )
    said = written.printed["verdict"]
    for sentence in (said["answer"], said["text"].split(". ")[0], f"{said['suspects'][0]} alone gives"):
        assert sentence.removesuffix(".") in " ".join(written.text.split())


def test_each_format_has_headers_and_classes_as_typed(written):
    for typed in (TARGET, *CLASSES, *HEADERS):
        assert typed in written.text


def test_no_format_holds_a_claim_a_person_or_a_link_to_outside(written):
    if written.path.suffix == ".html":
        inside = written.path.read_text(encoding="utf-8")
    else:
        with zipfile.ZipFile(written.path) as package:
            inside = "".join(package.read(name).decode(errors="ignore") for name in package.namelist())
        assert 'TargetMode="External"' not in inside
    assert "Claimant Name" in inside
    assert not re.search("|".join(["CLM-77", *NAMES]), inside, re.IGNORECASE)


def test_the_reports_command_and_digest_repeat_the_run(run, path):
    facts = dict(composed(run).charts[-1].numbers.to_numpy())
    assert hashlib.sha256(path.read_bytes()).hexdigest() in facts.values()
    with chdir(path.parent):
        again = compare(*shlex.split(facts["The command"])[1:])
    right = run.predicted("linear") == run.actual
    [linear] = [model for model in again["models"] if model["id"] == "linear"]
    assert [fold["accuracy"] for fold in linear["folds"]] == pytest.approx(
        [right[rows].mean() for rows in run.fold_rows()]
    )


def test_the_words_stay_true_when_nothing_beats_the_baseline(run):
    claims = awkward_claims()
    table = from_frame(claims.assign(**{TARGET: np.random.default_rng(1).permutation(claims[TARGET])}))
    said = words(composed(train(table, plan_study(table, TARGET, models=["linear"], folds=3))))
    assert "No model is of any use" in said and "should not be used" in said
    assert "is best" not in said
    assert "should not be used" not in words(composed(run))


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        ({"tree": "It ran out of memory"}, ["Decision tree has no result", "It ran out of memory"]),
        ({"tree": CANCELLED}, ["Training was cancelled"]),
        (dict.fromkeys(MODELS, CANCELLED), ["cancelled before any model finished"]),
    ],
)
def test_the_words_stay_true_when_models_fail_or_are_cancelled(run, errors, expected):
    ended = replace(
        run, results=dict(run.results) | {model: Result(error=why) for model, why in errors.items()}
    )
    document = composed(ended)
    assert all(phrase in words(document) for phrase in expected)
    assert all(report.render(document, ending) for ending in (".html", ".xlsx"))


def chosen():
    logo = io.BytesIO()
    Image.new("RGB", (2000, 500), "red").save(logo, "JPEG")
    style = theme.Style(
        "Acme <Mutual>", logo_from(logo.getvalue()), "#a01830", currency="€", numbers="1.234,56"
    )
    dated = pd.DataFrame(
        {"Day": pd.to_datetime(["2024-02-29", None]), "Code": ["007", None], "Paid": [1 / 3, np.nan]}
    )
    charts = [hard_charts()[0], Chart("claims", "Two claims", "", dated, None, {"Paid": "money"}, True)]
    notes = {"summary": "Agreed 1.5 days ago.\n\nSecond\x07 thought."}
    titles = {charts[0].identity: Title("My own title")}
    return Choices(
        "For the board",
        style,
        ("method", "patterns"),
        notes,
        titles=titles,
        added=tuple(charts),
    )


def test_choices_shape_the_report_and_survive_saving(run):
    before = chosen()
    after = load(Upload("p", to_bytes(replace(Project.of(run.table), report=before)))).report
    document = composed(run, after)
    assert [section.key for section in document.sections][:4] == ["summary", "results", "drivers", "use"]
    assert "method" not in [section.key for section in document.sections]
    assert document.sections[0].blocks[0].text == "Agreed 1.5 days ago."
    assert [document.title_of(chart) for chart in document.sections[-3].blocks] == [
        "My own title",
        "Two claims",
    ]
    assert report.render(document, ".html") == report.render(composed(run, before), ".html")
    book = openpyxl.load_workbook(io.BytesIO(report.render(document, ".xlsx")))
    assert book["Two claims"]["C5"].number_format == "[$-407]\\€#,##0.00"


@pytest.mark.parametrize("saved", [{"style": {"colour": "red}</style>"}}, {"added": [{}]}, {"notes": []}, []])
def test_damaged_choices_get_our_own_error(run, saved):
    damaged = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(to_bytes(Project.of(run.table)))) as whole,
        zipfile.ZipFile(damaged, "w") as copy,
    ):
        manifest = json.loads(whole.read("project.json"))
        manifest["choices"]["report"] = saved
        for name in whole.namelist():
            copy.writestr(name, json.dumps(manifest) if name == "project.json" else whole.read(name))
    with pytest.raises(ClaimdashError, match="damaged"):
        load(Upload("p", damaged.getvalue()))


def test_a_logo_that_is_no_picture_is_refused():
    with pytest.raises(ClaimdashError, match="PNG or JPEG"):
        logo_from(b"<svg/>")


def test_close_scores_get_the_decimals_that_tell_them_apart_and_row_numbers_get_no_separator():
    frame = pd.DataFrame({"Row in file": [20977, 3], "Year": [2014, 2015], "Deviance": [1.8312, 1.8338]})
    shown = cells(Chart("close", "", "", frame, None, {"Deviance": "number"}), 10)
    assert shown.rows == [["20977", "2014", "1.831"], ["3", "2015", "1.834"]]


def test_a_wide_table_is_sliced_with_no_column_lost():
    frame = pd.DataFrame({f"Score number {place}": [place * 1000.5] for place in range(30)})
    parts = paging.slices(cells(Chart("wide", "", "", frame), 10), 100)
    assert len(parts) > 1
    assert [name for part in parts for name in part.rows[0][1:]] == list(frame)[1:]
    assert all(
        part.rows[0][0] == "Score number 0" and sum(part.widths) == pytest.approx(100) for part in parts
    )
