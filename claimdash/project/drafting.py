"""The study that Train shows: the user's, as far as it suits the claims."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from claimdash.book import roles
from claimdash.errors import ClaimdashError
from claimdash.modelling import questions
from claimdash.modelling.plan import Plan
from claimdash.modelling.planning import plan_of
from claimdash.modelling.study import Study
from claimdash.project.project import Project
from claimdash.project.repeat import suited
from claimdash.table import Table, cached


def draft(project: Project) -> Plan:
    """Until the user has said what to predict, it is the likeliest question."""
    study = project.study
    question = study.question or (None if study.target else questions.likeliest(project.rows))
    if question and (plan := _of_question(project.rows, replace(study, question=question))):
        return plan
    return _of_column(project.table, replace(study, question=None, outcome=()))


@cached
def _of_question(rows: Table, study: Study) -> Plan | None:
    for asked in (suited(study, rows), Study(question=study.question)):
        with suppress(ClaimdashError):  # A correction or a filter has taken away something that it rested on.
            return plan_of(rows, asked)
    return None


@cached
def _of_column(table: Table, study: Study) -> Plan:
    target = study.target if study.target in table.kinds else roles.likely_target(table)
    study = suited(study, table) if study.target in (None, target) else Study()
    try:
        return plan_of(table, replace(study, target=target))
    except ClaimdashError:  # A correction has taken away something that it rested on.
        return plan_of(table, Study(target if target in roles.possible_targets(table) else None))


def subject_of(project: Project, plan: Plan) -> Table:
    return questions.subject(project.table_for(plan.study, project.filters), plan.study)


def asking(project: Project, **changes: Any) -> Project:
    """With these changes to the draft. They are refused if the claims don't allow them."""
    study = draft(project).study
    if changes.get("question", study.question) != study.question:
        study = Study(None if changes["question"] else roles.likely_target(project.table), seed=study.seed)
    elif changes.get("target", study.target) != study.target:
        kept = {name: getattr(study, name) for name in ("question", "moment", "published", "seed")}
        study = Study(changes["target"], folds=study.folds if study.validation == "folds" else None, **kept)
    study = study.changed(**changes)
    plan_of(project.table_for(study, project.filters), study)
    return replace(project, study=study)


def moving(project: Project, name: str, inside: bool) -> Project:
    """With a column brought in or left out. That takes back the opposite choice first."""
    study = draft(project).study
    opposite, own = ("drop", "keep") if inside else ("keep", "drop")
    if name in getattr(study, opposite):
        rest: dict[str, Any] = {opposite: [each for each in getattr(study, opposite) if each != name]}
        return replace(project, study=replace(study, **rest))
    return asking(project, **{own: [name]})
