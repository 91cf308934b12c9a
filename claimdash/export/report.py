"""The report, in each of its formats."""

import datetime
import importlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from claimdash.book.collapse import claims_of
from claimdash.book.understanding import book_of
from claimdash.errors import ClaimdashError
from claimdash.export.document import Document, Progress
from claimdash.export.sections import sections
from claimdash.export.sheets import XLSX_TYPE
from claimdash.forecasting.panel import DATE
from claimdash.modelling.run import Run
from claimdash.overview.pack import Pack
from claimdash.project import recipes
from claimdash.project.choices import TITLE, Choices
from claimdash.project.outlook import forecasts_of
from claimdash.project.project import Project
from claimdash.table import Table
from claimdash.wording import day

OFFICE = "application/vnd.openxmlformats-officedocument"


@dataclass(frozen=True)
class Kind:
    """`module` has `write(document, progress) -> bytes`. It is imported when needed, as some are slow to."""

    name: str
    module: str
    media_type: str
    good_for: str
    needs_browser: bool = False


FORMATS = {
    ".docx": Kind("Word", "word", f"{OFFICE}.wordprocessingml.document", "To edit and send on", True),
    ".pptx": Kind("PowerPoint", "slides", f"{OFFICE}.presentationml.presentation", "A chart a slide", True),
    ".xlsx": Kind("Excel", "excel", XLSX_TYPE, "The numbers behind every chart"),
    ".html": Kind("HTML", "web", "text/html", "One file that opens in any browser, and prints to PDF"),
}


def default_title(table: Table, run: Run | None) -> str:
    if run is not None and run.study.validation == "dates":
        return f"The open claims as at {day(run.table.frame[DATE].max())}"
    if run is not None:
        return f"Predicting {run.plan.target}"
    book = book_of(table)
    return (
        f"Claims as at {day(book.as_at)}"
        if book.as_at and book.money and book.row != "policy"
        else f"The claims in {table.name}"
    )


def compose(
    table: Table,
    run: Run | None = None,
    choices: Choices | None = None,
    rows: Table | None = None,
    pack: Pack | None = None,
    forecasts: Sequence[tuple[Run, str]] = (),
) -> Document:
    choices = choices or Choices()
    today = datetime.date.today()
    about = (
        choices.style.organisation,
        choices.style.sentence(claims_of(table).caption),
        f"{today.day} {today:%B %Y}",
    )
    return Document(
        title=choices.marked(TITLE) or default_title(table, run),
        subtitle=" · ".join(filter(None, about)),
        sections=[
            replace(section, blocks=choices.blocks(section))
            for section in choices.ticked(sections(table, run, choices, rows, pack, forecasts))
        ],
        style=choices.style,
        title_of=choices.title_of,
    )


def of_project(project: Project) -> Document:
    return compose(
        project.table,
        project.run,
        recipes.made(project)[0],
        project.rows,
        project.pack,
        forecasts_of(project),
    )


def render(document: Document, ending: str, progress: Progress = lambda share: None) -> bytes:
    writer = importlib.import_module(f"claimdash.export.{FORMATS[ending].module}")
    return writer.write(document, progress)


def check(path: str | Path) -> None:
    """Refuse, before any long work, a report that could not be written."""
    path = Path(path)
    kind = FORMATS.get(path.suffix.lower())
    if kind is None:
        raise ClaimdashError(
            f'A report\'s name must end in {", ".join(FORMATS)}, and "{path.name}" does not.'
        )
    if kind.needs_browser:
        from claimdash.export.pictures import find_browser

        find_browser()


def to_bytes(project: Project, ending: str) -> bytes:
    return render(of_project(project), ending.lower())
