"""Carrying a new name, for a column or a value, into every choice that mentions it."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from claimdash.edits import Edit, Filter, Merge
from claimdash.modelling.study import Study
from claimdash.project.choices import Recipe

if TYPE_CHECKING:
    from claimdash.project.project import Decisions, Project

Choice = TypeVar("Choice")
Rewrite = Callable[[Any, str], Any]
# The fields that hold columns' names. A chart's own arguments are its `choices`.
NAMING = {
    *("column", "first", "second", "of", "by", "choices"),
    *(
        "target",
        "drop",
        "keep",
        "later",
        "before",
        "time",
        "fold_column",
        "group",
        "exposure",
        "estimate",
        "money",
    ),
}


def of_column(old: str, new: str) -> Rewrite:
    def rewrite(value: Any, field: str) -> Any:
        if field == "key" and isinstance(value, str):
            return ":".join(new if part == old else part for part in value.split(":"))
        return new if field in NAMING and value == old else value

    return rewrite


def of_values(step: Merge) -> Rewrite:
    """In filters on that column, and in the outcome of a study of it."""
    merged = {value.casefold() for value in step.values}

    def rewrite(value: Any, field: str) -> Any:
        if not isinstance(value, dict):
            return value
        filters = value.get("column") == step.column and value.get("test") in ("is", "is not")
        if not filters and value.get("target") != step.column:
            return value
        listed = "values" if filters else "outcome"
        values = (step.into if each.casefold() in merged else each for each in value.get(listed, ()))
        return value | {listed: tuple(dict.fromkeys(values))}

    return rewrite


def rewritten(choice: Choice, rewrite: Rewrite, kind: Any = None) -> Choice:
    def walk(value: Any, field: str) -> Any:
        if isinstance(value, dict):
            value = {name: walk(each, name) for name, each in value.items()}
        elif isinstance(value, list | tuple):
            value = [walk(each, field) for each in value]
        return rewrite(value, field)

    return msgspec.convert(walk(msgspec.to_builtins(choice), ""), kind or type(choice))


def carried(project: "Project", rewrite: Rewrite) -> "tuple[Project, tuple[Edit, ...], tuple[Filter, ...]]":
    """The project's studies, charts and other choices; its steps; and the filter in force."""
    filters = tuple[Filter, ...]
    set_ups = tuple(
        each
        if each.past
        else replace(
            each, filters=rewritten(each.filters, rewrite, filters), study=rewritten(each.study, rewrite)
        )
        for each in project.set_ups
    )
    added = tuple(
        rewritten(each, rewrite) if isinstance(each, Recipe) else each for each in project.report.added
    )
    changed = replace(
        project.reporting(added=added),
        study=rewritten(project.study, rewrite),
        set_ups=set_ups,
        pack=rewritten(project.pack, rewrite),
        decisions={
            rewrite(name, "target"): _decisions(name, each, rewrite)
            for name, each in project.decisions.items()
        },
    )
    edits = rewritten(project.sources.options.edits, rewrite, tuple[Edit, ...])
    return changed, edits, rewritten(project.filters, rewrite, filters)


def _decisions(target: str, decisions: "Decisions", rewrite: Rewrite) -> "Decisions":
    """Their outcome follows a value as that of a study of the same column does."""
    if decisions.outcome:
        [outcome] = rewritten(Study(target, outcome=(decisions.outcome,)), rewrite).outcome
        decisions = replace(decisions, outcome=outcome)
    return rewritten(decisions, rewrite)
