"""A project's choices, replayed on other files."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow.compute as pc

from claimdash.book import opening
from claimdash.book.understanding import book_of
from claimdash.decisions import Layout
from claimdash.edits import Filter, in_words
from claimdash.errors import ClaimdashError
from claimdash.forecasting.panel import OWN_INPUTS
from claimdash.modelling.study import Study
from claimdash.plotting.chart import Chart
from claimdash.project.choices import TITLE
from claimdash.project.gathering import gathered, left_behind, same_claims
from claimdash.project.project import Project, SetUp, name_for
from claimdash.project.sources import Pattern, Sources
from claimdash.reading.cells import texts, tidy
from claimdash.reading.formats import files as formats
from claimdash.reading.formats.files import File, name_of
from claimdash.table import Table
from claimdash.wording import counted, listing

if TYPE_CHECKING:
    from claimdash.modelling.plan import Plan


def repeated(project: Project, files: Sequence[File], joined: File | None = None, **choices: Any) -> Project:
    """Its set-ups then wait to be trained, unless the claims are the same. `choices` change the reading."""
    missing = None if joined else project.table.reading.joined
    told = f"Last time {missing} was joined to the claims. Give it too, or this month's in its place."
    try:
        new = _replayed(project, files, joined, choices)
    except ClaimdashError as error:
        raise ClaimdashError(f"{error} {told}") if missing else error from None
    said = [told] if missing else []
    if project.filters and new.filters != project.filters:
        said.append(f"Last time's filter ({in_words(project.filters)}) is no longer on.")
    return replace(new, skipped=(*said, *new.skipped))


def _replayed(
    project: Project, files: Sequence[File], joined: File | None, choices: dict[str, Any]
) -> Project:
    old = project.table
    asked = replace(opening.repeatable(old), filters=project.filters)
    choices = choices | {"edits": (*asked.edits, *choices.get("edits", ()))}
    options = opening.checked([*files, *filter(None, [joined])], asked, choices)
    sources = Sources(tuple(files), joined, replace(options, filters=()), Pattern.of(old))
    skipped: list[str] = []
    if rows := _same_rows(project.sources, sources, skipped):
        sources = replace(sources, options=sources.options.corrected(**rows))
    name = name_for(sources.whole)
    same = [each.sha256 for each in sources.whole.reading.layouts] == [
        each.sha256 for each in old.reading.layouts
    ]
    if not same and "filters" not in choices:  # Last time's as-at date was for last time's files.
        options = replace(options, filters=tuple(each for each in options.filters if each.test != "as at"))
    alone, sources = sources, gathered(project.sources, sources)
    day = book_of(alone.whole).as_at
    if (
        day
        and day < (book_of(sources.whole).as_at or day)
        and all(each.test != "as at" for each in options.filters)
    ):
        options = replace(
            options, filters=(*options.filters, Filter.as_at(day))
        )  # Later extracts are kept, unseen.
    if (lost := left_behind(project.sources, alone, sources)) and same_claims(
        project.sources.whole, alone.whole
    ):
        skipped.append(f"{listing(lost)} cannot be read as one history with these claims, and is not kept.")
    table = sources.table(options.filters)
    set_ups = tuple(_asking_alike(each, table) for each in project.set_ups if not each.past)
    moved = replace(project, table=table, set_ups=set_ups).on(sources)
    if same or sources.digests == project.sources.digests:
        return replace(moved, skipped=tuple(skipped))
    recipes = tuple(each for each in project.report.added if not isinstance(each, Chart))
    skipped += without_recipes(len(project.report.added) - len(recipes))
    moved = moved.reporting(added=recipes, old=(TITLE, *project.report.notes)).packing(since=None)
    return replace(moved, id=secrets.token_hex(8), name=name, skipped=tuple(skipped))


def without_recipes(charts: int) -> tuple[str, ...]:
    said = (
        f"Left out {counted(charts, 'added chart')} that cannot be made again, as a chart of one claim can't."
    )
    return (said,) if charts else ()


def _asking_alike(set_up: SetUp, table: Table) -> SetUp:
    """A column that the study never met stays out, and one that it learned from must be there."""
    if set_up.run is None:
        return set_up
    for name in (name for name in set_up.run.plan.inputs if name not in OWN_INPUTS):
        table.require(name)
    new = [name for name in table.columns() if name not in set_up.run.table.kinds]
    return replace(set_up, study=suited(set_up.study, table).changed(drop=new))


def suited(study: Study, table: Table) -> Study:
    """Less the columns to move in or out that the table does not have."""
    lists = {name: getattr(study, name) for name in ("drop", "keep", "later")}
    present: dict[str, Any] = {
        name: [each for each in own if each in table.kinds or (each in OWN_INPUTS and study.is_forecast)]
        for name, own in lists.items()
        if own
    }
    return replace(study, **present)


def _same_rows(old: Sources, new: Sources, skipped: list[str]) -> dict[str, tuple[str, ...]]:
    """A row that was put in or out is found again by its cells, claim number and amounts included."""
    wanted = {
        name: getattr(old.options, name) for name in ("rows_in", "rows_out") if getattr(old.options, name)
    }
    if not wanted:
        return {}
    before, now = (list(_lines(each)) if each.files else [] for each in (old, new))
    found: dict[str, tuple[str, ...]] = {}
    for name, rows in wanted.items():
        for row in rows:
            source, _, number = str(row).rpartition("=")
            cells = [
                lines[int(number) - first]
                for layout, first, lines in before
                if source in ("", layout.source, layout.file, layout.sheet)
                and int(number) - first < len(lines)
            ][:1]
            places = [
                f"{layout.source}={at + first}"
                for layout, first, lines in now
                for at in np.flatnonzero(np.isin(lines, cells))
            ]
            if len(places) == 1:
                found[name] = (*found.get(name, ()), places[0])
            else:
                why = "several rows are" if places else "no row is"
                what = f" ({cells[0][:80]})" if cells else ""
                way = name.removeprefix("rows_")
                skipped.append(
                    f"Last time you put row {number}{what} {way}. That is skipped, as {why} like it now."
                )
    return found


def _lines(sources: Sources) -> Iterator[tuple[Layout, int, np.ndarray]]:
    """Each sheet that was read, the number of its first row, and its rows as text."""
    reading = sources.whole.reading
    read = {(each.file, each.sheet): each for each in (*reading.layouts, *reading.joined_layouts)}
    for file in sources.all_files:
        for grid in formats.grids(file, sources.options.of_file(name_of(file), file is sources.joined)):
            if layout := read.get((grid.layout.file, grid.layout.sheet)):
                cells = [tidy(column.text()) for column in grid.columns]
                lines = pc.binary_join_element_wise(*cells, texts([" | "])[0])
                yield layout, 1 if grid.names is None else 2, lines.to_numpy(zero_copy_only=False)


def ready(project: Project, must: int | None = None) -> "tuple[Project, list[tuple[Table, Plan]]]":
    """The plans of the set-ups that wait. One that the claims don't suit is dropped, unless it `must` run."""
    if not project.waiting:
        return project, []
    from claimdash.modelling.planning import plan_of
    from claimdash.modelling.questions import spelled_out
    from claimdash.modelling.sample import sample_of

    set_ups, work, skipped = [], [], list(project.skipped)
    for each in project.set_ups:
        try:
            if each.run is None:
                table = project.table_for(each.study, each.filters)
                own = each.study if each.number == must else suited(each.study, table)
                each = replace(each, study=spelled_out(table, own))
                if each.number != must:
                    sample_of(table, plan_of(table, each.study))
                work.append((table, plan_of(table, each.study)))
            set_ups.append(each)
        except ClaimdashError as error:
            if each.number == must:
                raise
            skipped.append(
                f"The study of {each.study.target or 'costs and closings'} is not repeated. {error}"
            )
    return replace(project, set_ups=tuple(set_ups), skipped=tuple(skipped)), work


def with_past(project: Project, earlier: Project) -> Project:
    """With the earlier project's runs too, where those were on other claims."""
    kept = {each.number for each in project.set_ups if each.run}
    gone = [each for each in earlier.set_ups if each.run and each.number not in kept]
    first = 1 + max((each.number for each in (*project.set_ups, *earlier.set_ups)), default=0)
    past = [replace(each, number=first + at, past=True) for at, each in enumerate(gone)]
    return replace(project, set_ups=(*past, *project.set_ups))
