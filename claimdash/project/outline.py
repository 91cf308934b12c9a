"""A project's choices without its claims or results: part of its file, and all that is kept unasked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from claimdash.decisions import Options
from claimdash.edits import Amounts, Correct
from claimdash.modelling.study import Study
from claimdash.overview.pack import Pack
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import Style
from claimdash.project.choices import Choices, Recipe, Title
from claimdash.project.project import Asked, Decisions, Project, SetUp
from claimdash.project.repeat import repeated, without_recipes
from claimdash.project.sources import Filters, Pattern, Sources
from claimdash.reading.formats.files import File, digest_of, name_of
from claimdash.table import Table
from claimdash.wording import counted, listing


@dataclass(frozen=True)
class Named:
    name: str
    sha256: str


@dataclass(frozen=True)
class Report:
    """As `Choices`. A chart that has no recipe is only named, by its identity."""

    title: str = ""
    style: Style = Style()
    unticked: tuple[str, ...] = ()  # Every saved project states its own.
    notes: Mapping[str, str] = field(default_factory=dict)
    old: tuple[str, ...] = ()
    titles: Mapping[str, Title] = field(default_factory=dict)
    added: tuple[Recipe | str, ...] = ()
    headings: Mapping[str, str] = field(default_factory=dict)
    order: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outline:
    """`like` is how the files were to be read, and `pattern` how they then were."""

    id: str
    name: str
    files: tuple[Named, ...]
    joined: Named | None
    options: Options
    like: Pattern | None
    pattern: Pattern
    filters: Filters
    study: Study
    set_ups: tuple[Asked, ...]
    chosen: int | None
    model: str | None
    decisions: Mapping[str, Decisions]
    report: Report
    pack: Pack = Pack()
    corrections_left_out: int = 0

    @classmethod
    def of(cls, project: Project) -> "Outline":
        sources, report = project.sources, project.report
        added = tuple(each.identity if isinstance(each, Chart) else each for each in report.added)
        named = [
            Named(name_of(each), digest)
            for each, digest in zip(sources.all_files, sources.digests, strict=True)
        ]
        return cls(
            project.id,
            project.name,
            tuple(named[: len(sources.files)]),
            named[-1] if sources.joined else None,
            sources.options,
            sources.like,
            Pattern.of(project.table),
            project.filters,
            project.study,
            tuple(Asked(each.number, each.filters, each.study, each.past) for each in project.set_ups),
            project.chosen,
            project.model,
            project.decisions,
            replace(Report(**vars(report)), added=added),
            project.pack,
        )

    def without_cells(self) -> "Outline":
        """Less the steps that quote a claim's cell."""

        def bare(options: Options) -> Options:
            return replace(
                options,
                edits=tuple(each for each in options.edits if not isinstance(each, Correct | Amounts)),
            )

        def of(pattern: Pattern) -> Pattern:
            return replace(pattern, reading=replace(pattern.reading, options=bare(pattern.reading.options)))

        return replace(
            self,
            options=bare(self.options),
            like=self.like and of(self.like),
            pattern=of(self.pattern),
            corrections_left_out=sum(isinstance(each, Correct) for each in self.options.edits),
        )

    def project(
        self, sources: Sources, table: Table, runs: Mapping[int, Any], charts: Mapping[str, Chart]
    ) -> Project:
        """With whichever runs, and charts that have no recipe, are at hand."""
        set_ups = tuple(
            SetUp(**vars(each), run=runs.get(each.number))
            for each in self.set_ups
            if each.number in runs or not each.past
        )
        added = tuple(
            filter(None, (charts.get(each) if isinstance(each, str) else each for each in self.report.added))
        )
        report = replace(Choices(**vars(self.report)), added=added)
        lost = (
            f"Left out {counted(self.corrections_left_out, 'corrected cell')}, since no cell is kept unless "
            "you save the project or keep its claims."
        )
        return Project(
            self.name,
            sources,
            table,
            self.id,
            self.study,
            set_ups,
            self.chosen,
            self.model,
            self.decisions,
            self.pack,
            report,
            (
                *without_recipes(len(self.report.added) - len(added)),
                *([lost] if self.corrections_left_out else []),
            ),
        )

    def continued(self, files: Sequence[File]) -> Project:
        """On the same files, given in any order and under any names. On others, it is repeated."""
        given = {digest_of(each): each for each in files}
        wanted = [*self.files, *filter(None, [self.joined])]
        if given.keys() == {each.sha256 for each in wanted}:
            same = [replace(given[each.sha256], name=each.name) for each in wanted]  # type: ignore[type-var]
            sources = Sources(
                tuple(same[: len(self.files)]), same[-1] if self.joined else None, self.options, self.like
            )
            return self.project(sources, sources.table(self.filters), {}, {})
        old = self.project(Sources((), None, self.options), self.pattern.table(), {}, {})
        new = repeated(old, *self.pattern.sorted_files(files))
        lacking = [each.name for each in self.files if each.sha256 not in given]
        said = (
            f"This is without {listing(lacking)}, which it had before. For the whole history, add that too."
        )
        return replace(
            new, skipped=(*old.skipped, *([said] if lacking and len(self.files) > 1 else []), *new.skipped)
        )


def as_data(value: Any) -> Any:
    return msgspec.to_builtins(value, enc_hook=lambda scalar: scalar.item())
