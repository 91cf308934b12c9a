"""The study that Train shows: the user's, with the dashboard's defaults, as far as it suits the claims."""

from dataclasses import replace
from typing import Any

from claimdash.book import roles
from claimdash.checks.maturity import calendar_columns
from claimdash.errors import ClaimdashError
from claimdash.modelling.plan import Plan
from claimdash.modelling.planning import plan_of
from claimdash.modelling.study import Study
from claimdash.project.project import Project
from claimdash.project.repeat import suited
from claimdash.table import Table, cached


def draft(project: Project) -> Plan:
    return _draft(project.table, project.study)


@cached
def _draft(table: Table, study: Study) -> Plan:
    target = study.target if study.target in table.kinds else roles.likely_target(table)
    study = suited(study, table) if study.target in (None, target) else Study()
    untested = study.validation == "folds" and study.folds is None and not study.published
    # Random folds flatter most in a file of settled claims.
    if target and untested and calendar_columns(table, target):
        study = replace(study, time=roles.time_column(table, target))
    try:
        return plan_of(table, replace(study, target=target))
    except ClaimdashError:  # A correction has taken away something that it rested on.
        return plan_of(table, Study(target if target in roles.possible_targets(table) else None))


def asking(project: Project, **changes: Any) -> Project:
    """With these changes to the draft. They are refused if the claims don't allow them."""
    study = draft(project).study
    if changes.get("target", study.target) != study.target:
        folds = study.folds if study.validation == "folds" else None
        study = Study(
            changes["target"], folds=folds, moment=study.moment, published=study.published, seed=study.seed
        )
    plan_of(project.table, study := study.changed(**changes))
    return replace(project, study=study)


def moving(project: Project, name: str, inside: bool) -> Project:
    """With a column brought in or left out. That takes back the opposite choice first."""
    study = draft(project).study
    opposite, own = ("drop", "keep") if inside else ("keep", "drop")
    if name in getattr(study, opposite):
        rest: dict[str, Any] = {opposite: [each for each in getattr(study, opposite) if each != name]}
        return replace(project, study=replace(study, **rest))
    return asking(project, **{own: [name]})
