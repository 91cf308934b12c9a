"""All that the user gave or chose. It never changes: every action gives a new one."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from claimdash.book import opening
from claimdash.book.roles import likely_target
from claimdash.book.understanding import book_of
from claimdash.decisions import Options
from claimdash.errors import ClaimdashError
from claimdash.modelling.study import Study
from claimdash.overview.pack import Pack
from claimdash.project.choices import Choices
from claimdash.project.sources import Filters, Sources
from claimdash.reading.formats.files import File
from claimdash.table import Table, find_name

if TYPE_CHECKING:
    from claimdash.deciding.worklist import Review
    from claimdash.modelling.run import Run


@dataclass(frozen=True)
class Asked:
    """A study under a filter. One that is `past` is of earlier files."""

    number: int
    filters: Filters
    study: Study
    past: bool = False


@dataclass(frozen=True)
class SetUp(Asked):
    """With no run it waits to be trained."""

    run: "Run | None" = field(default=None, repr=False)


@dataclass(frozen=True)
class Decisions:
    """What the user put in on Decide. What is None follows from the run. `money` is "" for a fixed sum."""

    outcome: str | None = None
    capacity: int | None = None
    cost: float | None = None
    money: str | None = None
    value: float | None = None
    recovered: float | None = None
    accuracy: float | None = None
    limit: float | None = None


@dataclass(frozen=True)
class Project:
    """`table` is the sources under the filter now in force. `study` is what Train shows.

    `chosen` is the number of the set-up being looked at, and `model` the user's pick among its models.
    `decisions` are by target. `skipped` says what could not be carried over to these files.
    """

    name: str
    sources: Sources
    table: Table
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    study: Study = Study()
    set_ups: tuple[SetUp, ...] = ()
    chosen: int | None = None
    model: str | None = None
    decisions: Mapping[str, Decisions] = field(default_factory=dict)
    pack: Pack = Pack()
    report: Choices = Choices()
    skipped: tuple[str, ...] = ()

    @classmethod
    def opened(cls, files: Sequence[File], joined: File | None = None, **choices: Any) -> "Project":
        """`choices` are fields of `Options`."""
        options = opening.checked([*files, *filter(None, [joined])], Options(), choices)
        sources = Sources(tuple(files), joined, replace(options, filters=()))
        table = sources.table(options.filters)
        return cls(name_for(table), sources, table)

    @classmethod
    def of(cls, table: Table, runs: Sequence["Run"] = ()) -> "Project":
        """Around a table whose files are not at hand."""
        project = cls(name_for(table), Sources.rebuilt(table), table)
        for run in runs:
            project = project.with_run(run)
        return project

    @property
    def filters(self) -> Filters:
        return self.table.reading.options.filters

    @property
    def runs(self) -> list["Run"]:
        return [each.run for each in self.set_ups if each.run]

    @property
    def waiting(self) -> list[SetUp]:
        return [each for each in self.set_ups if each.run is None]

    @property
    def set_up(self) -> SetUp | None:
        """The chosen one, or else the latest that has been trained."""
        trained = [each for each in self.set_ups if each.run]
        return next(
            (each for each in trained if each.number == self.chosen), trained[-1] if trained else None
        )

    @property
    def run(self) -> "Run | None":
        return self.set_up.run if self.set_up else None

    @property
    def outcome(self) -> str | None:
        """What to look at first."""
        target = self.study.target
        return target if target in self.table.kinds else likely_target(self.table)

    def model_of(self, run: "Run") -> str:
        """The best, unless the user chose."""
        from claimdash.comparing.verdict import usual_model

        return (
            self.model if self.model and self.model in run.trained and run is self.run else usual_model(run)
        )

    def table_under(self, filters: Filters) -> Table:
        made = [self.table, *(each.run.table for each in self.set_ups if each.run and not each.past)]
        same = (table for table in made if table.reading.options.filters == filters and not table.question)
        return next(same, None) or self.sources.table(filters)

    def table_for(self, study: Study, filters: Filters) -> Table:
        """A question is put to the whole history."""
        return self.sources.rows(filters) if study.question else self.table_under(filters)

    @property
    def rows(self) -> Table:
        return self.sources.rows(self.filters)

    def filtered(self, filters: Filters) -> "Project":
        return replace(self, table=self.table_under(filters))

    def corrected(self, **changes: Any) -> "Project":
        """With these added to the user's corrections. They are arguments of `Options.corrected`."""
        return self.read_with(self.sources.options.corrected(**changes))

    def read_with(self, options: Options) -> "Project":
        return self if options == self.sources.options else self.on(self.sources.asking(options))

    def with_files(self, files: Sequence[File], joined: File | None, **changes: Any) -> "Project":
        return self.on(self.sources.with_files(files, joined, **changes))

    def on(self, sources: Sources, filters: Filters | None = None) -> "Project":
        """On other sources. A run stays if it would come out the same, and else its set-up waits."""
        filters = tuple(
            each
            for each in (self.filters if filters is None else filters)
            if each.test == "as at" or find_name(sources.prepared.kinds, each.column)
        )
        table = sources.table(filters)
        set_ups = tuple(
            each if each.past else replace(each, run=_moved(each, sources)) for each in self.set_ups
        )
        report = self.report.on_other_claims()
        return replace(self, sources=sources, table=table, set_ups=set_ups, report=report, skipped=())

    def with_run(self, run: "Run") -> "Project":
        """It fills a set-up that waits for it, or finishes one that was cancelled, or is a new one."""
        from claimdash.modelling.planning import repeatable

        new = SetUp(
            1 + max((each.number for each in self.set_ups), default=0),
            run.table.reading.options.filters,
            repeatable(run),
            run=run,
        )
        for old in self.set_ups:
            if old.study in (new.study, run.study) and old.filters == new.filters and not old.past:
                set_ups = tuple(
                    replace(new, number=old.number) if each is old else each for each in self.set_ups
                )
                return replace(self, set_ups=set_ups).choosing(old.number if old.run else self.chosen)
        study = new.study if self.study == Study() else self.study
        return replace(self, set_ups=(*self.set_ups, new), study=study).choosing(new.number)

    def expecting(self, study: Study, filters: Filters | None = None) -> "Project":
        """With a set-up that waits to be trained, unless it has that one already. It is the chosen one."""
        asked = (self.filters if filters is None else filters, study, False)
        same = [each for each in self.set_ups if (each.filters, each.study, each.past) == asked]
        new = SetUp(1 + max((each.number for each in self.set_ups), default=0), *asked)
        return replace(self, set_ups=(*self.set_ups, *([new] if not same else [])), study=study).choosing(
            [*same, new][0].number
        )

    def choosing(self, number: int | None) -> "Project":
        return self if number == self.chosen else replace(self, chosen=number, model=None)

    def decisions_for(self, run: "Run") -> Decisions:
        return self.decisions.get(run.plan.target, Decisions())

    def review_of(self, run: "Run") -> "Review":
        from claimdash.deciding.worklist import review_with

        own = self.decisions_for(run)
        return review_with(run, own.outcome, own.money, own.capacity, own.cost, own.value, own.recovered)

    def deciding(self, run: "Run", **changes: Any) -> "Project":
        return replace(
            self, decisions={**self.decisions, run.plan.target: replace(self.decisions_for(run), **changes)}
        )

    def packing(self, **changes: Any) -> "Project":
        return replace(self, pack=replace(self.pack, **changes))

    def reporting(self, **changes: Any) -> "Project":
        return replace(self, report=replace(self.report, **changes))


def name_for(table: Table) -> str:
    """Its first file's name, or its latest extract's, without the ending."""
    latest = book_of(table).history.latest if book_of(table).history.whole else ()
    layouts = [each for each in table.reading.layouts if each.source in latest] or table.reading.layouts
    return PurePath(layouts[0].file.removesuffix(".gz")).stem


def _moved(set_up: SetUp, sources: Sources) -> "Run | None":
    if set_up.run is None:
        return None
    from claimdash.modelling.running.runner import moved

    with suppress(ClaimdashError):  # The filter or the study may not suit these claims.
        return moved(set_up.run, (sources.rows if set_up.study.question else sources.table)(set_up.filters))
    return None
