"""The report, in each of its formats."""

import datetime
import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from claimdash.book.collapse import claims_of
from claimdash.book.understanding import book_of
from claimdash.export.document import Block, Document, Point, Section
from claimdash.export.sections import sections
from claimdash.forecasting.panel import DATE
from claimdash.plotting.chart import Chart
from claimdash.project import recipes
from claimdash.project.choices import TITLE, Choices
from claimdash.project.project import Project
from claimdash.wording import day, printing, spoken, styled


@dataclass(frozen=True)
class Kind:
    """`module` has `write(document) -> bytes`. It is imported when needed, as some are slow to."""

    name: str
    module: str
    good_for: str


FORMATS = {
    ".docx": Kind("Word", "word", "To edit and send on"),
    ".pptx": Kind("PowerPoint", "slides", "A chart a slide"),
    ".xlsx": Kind("Excel", "excel", "The numbers behind every chart"),
    ".html": Kind("HTML", "web", "One file that opens in any browser, and prints to PDF"),
}


@styled
def default_title(project: Project) -> str:
    run, book = project.run, book_of(project.table)
    if run is None:
        dated = book.as_at and book.money and book.row != "policy"
        return f"Claims as at {day(book.as_at)}" if dated and book.as_at else f"The claims in {project.name}"
    if run.study.is_forecast:
        return f"The open claims as at {day(run.table.frame[DATE].max())}"
    own = book_of(run.table)
    if own.meaning(run.plan.target) == "fraud":
        return "Can we tell which claims are fraud?"
    if own.meaning(run.plan.target) in ("status", "decision", "stage"):
        return "Can we tell how a claim will end?"
    if own.meaning(run.plan.target) in ("cost", "incurred", "paid"):
        return f"Can we tell what a {'policy' if own.row == 'policy' else 'claim'} will cost?"
    return f"Can we predict {spoken(run.plan.target)}?"


def on_offer(project: Project) -> list[Section]:
    """Every section, ticked or not, in the user's order and words."""
    choices = project.report
    with printing(choices.style):
        usual = sections(project, recipes.made(project)[0])
    return [_arranged(each, choices) for each in choices.in_order(usual, lambda each: each.key)]


def _arranged(section: Section, choices: Choices) -> Section:
    note = [Point(line.strip()) for line in choices.marked(section.key).splitlines() if line.strip()]
    points = [each for each in section.blocks if isinstance(each, Point)]
    charts = [
        each
        for each in section.blocks
        if isinstance(each, Chart) and section.place_of(each) not in choices.removed
    ]
    blocks: list[Block] = [*note, *points, *choices.in_order(charts, section.place_of)]
    return replace(section, title=choices.headings.get(section.key) or section.title, blocks=blocks)


def compose(project: Project, offered: Sequence[Section] | None = None) -> Document:
    choices, offered = project.report, offered or on_offer(project)
    ticked = [each for each in offered if each.key not in choices.unticked and (each.blocks or each.headline)]
    with printing(choices.style):
        # A pack and a question leave out doubtful copies, and a study of any column does not.
        counts_all = project.run is not None and project.run.study.question is None
        source = claims_of(project.table if counts_all else project.rows).caption
        about = (choices.style.organisation, source, day(datetime.date.today()))
        title = choices.marked(TITLE) or default_title(project)
    return Document(
        title,
        " · ".join(filter(None, about)),
        ticked,
        choices.style,
        choices.title_of,
        _captions(ticked, source),
    )


def _captions(ticked: Sequence[Section], source: str) -> dict[Chart, str]:
    """Each note stands once. A chart of other claims than the report's always says which."""
    said, captions = set[str](), {}
    for section in ticked:
        for chart in (each for each in section.blocks if isinstance(each, Chart)):
            sentences = re.split(r"(?<=\.) (?=[A-Z])", chart.caption.removeprefix(source))
            if chart.caption.startswith(source) and not sentences[0].startswith(" where"):
                kept = [each for each in sentences[1:] if each not in said]
            else:
                sentences = re.split(r"(?<=\.) (?=[A-Z])", chart.caption)
                kept = [each for each in sentences if each not in said or " where " in each]
            captions[chart] = chart.caption if section.key == "added" else " ".join(kept)
            said.update(sentences)
    return captions


def render(document: Document, ending: str) -> bytes:
    writer = importlib.import_module(f"claimdash.export.{FORMATS[ending].module}")
    shown = [each for each in document.sections if ending == ".xlsx" or not each.for_auditors]
    with printing(document.style):
        return writer.write(replace(document, sections=shown))


def to_bytes(project: Project, ending: str) -> bytes:
    return render(compose(project), ending.lower())
