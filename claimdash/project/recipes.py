"""Charts that the user has added to the report, as recipes, and made again from them."""

import importlib
import typing
from dataclasses import replace

import msgspec

from claimdash.book.collapse import claims_of
from claimdash.errors import ClaimdashError
from claimdash.plotting.chart import OF_ROWS, REPEATABLE, Chart
from claimdash.project.choices import Recipe
from claimdash.project.project import Project
from claimdash.table import Table
from claimdash.wording import styled


def entry_for(project: Project, chart: Chart) -> Recipe | Chart:
    """Its recipe; or the chart itself, if it is of something that the project does not hold."""
    if (made := chart.made) is None:
        return chart
    recipe = Recipe(made.function, tuple(msgspec.json.decode(made.choices)), chart.key)
    if isinstance(made.subject, Table):
        return replace(recipe, filters=made.subject.reading.options.filters)
    own = (replace(recipe, set_up=each.number) for each in project.set_ups if each.run is made.subject)
    return next(own, chart)


def _is(entry: Recipe | Chart, other: Recipe | Chart) -> bool:
    return getattr(entry, "identity", entry) == getattr(other, "identity", other)


def is_added(project: Project, chart: Chart) -> bool:
    return bool(project.report.added) and any(
        _is(each, entry_for(project, chart)) for each in project.report.added
    )


def removed(project: Project, entry: Recipe | Chart) -> Project:
    return project.reporting(added=tuple(each for each in project.report.added if not _is(each, entry)))


def added(project: Project, chart: Chart) -> Project:
    entry = entry_for(project, chart)
    return project if is_added(project, chart) else project.reporting(added=(*project.report.added, entry))


@styled
def made(project: Project) -> tuple[list[Chart], list[tuple[Recipe, str]]]:
    """Each recipe made into its chart; and those that cannot be, with why."""
    charts, failed = [], []
    for entry in project.report.added:
        try:
            charts.append(entry if isinstance(entry, Chart) else _make(project, entry))
        except ClaimdashError as error:
            assert isinstance(entry, Recipe)
            failed.append((entry, f'The chart "{entry.key.partition(":")[0]}" is left out. {error}'))
    return charts, failed


def _make(project: Project, recipe: Recipe) -> Chart:
    run = next((each.run for each in project.set_ups if each.number == recipe.set_up), None)
    if recipe.set_up is not None and run is None:
        raise ClaimdashError("Its models wait to be trained on these claims.")
    try:
        # Only what a module of charts has marked as repeatable can be named by a project file.
        importlib.import_module(f"claimdash.charts.{recipe.function.rpartition('.')[0]}")
        function = REPEATABLE[recipe.function]
        _, *types = (hint for name, hint in typing.get_type_hints(function).items() if name != "return")
        choices = [msgspec.convert(value, hint) for value, hint in zip(recipe.choices, types, strict=False)]
        if function in OF_ROWS:
            found = function(project.sources.rows(recipe.filters), *choices)
        else:
            found = function(run or claims_of(project.table_under(recipe.filters)), *choices)
    except (
        ImportError,
        LookupError,
        TypeError,
        ValueError,
        AssertionError,
        msgspec.ValidationError,
    ) as error:
        raise ClaimdashError("These claims lack a column, an outcome or a model that it needs.") from error
    for chart in found if isinstance(found, list | tuple) else [found]:
        if chart is not None and chart.key == recipe.key:
            return chart
    raise ClaimdashError("These claims give it nothing to show.")
