"""Doing things to a session, and reading off what it then shows."""

import time

from claimdash.charts.comparing.scores import leaderboard
from claimdash.deciding.worklist import worklist
from claimdash.edits import Filter
from claimdash.export import report
from claimdash.modelling.study import Study
from claimdash.plotting.chart import Chart
from claimdash.project import drafting, recipes
from claimdash.project.project import Project
from claimdash.project.session import Session
from tests.predicting.claims import as_file, claims

JANUARY, FEBRUARY = as_file(claims(200, 1), "january.csv"), as_file(claims(240, 2), "february.csv")
STATUS = Study("Status", models=("linear",), folds=3)
FIRES = (Filter("Cause", ("Fire", "Theft")),)


def finished(session):
    while session.training:
        time.sleep(0.01)
    assert session.job is None or not session.job.error
    return session.project


def trained(journal=None, file=JANUARY, study=STATUS):
    """A session with one run, and its leaderboard in the report."""
    session = Session(journal)
    session.open(Project.opened([file]))
    session.train([study])
    finished(session)
    session.change(lambda project: recipes.added(project, leaderboard(project.run)))
    return session


def _seen(block, document):
    if not isinstance(block, Chart):
        return repr(block)
    return (
        document.title_of(block),
        block.caption,
        block.numbers.drop(columns="Time", errors="ignore").to_csv(),
    )


def shown(project):
    """The Data, Train and Decide pages, and the report, which has Explore's and Compare's charts."""
    if project is None:
        return None
    document, run = report.compose(project), project.run
    return {
        "data": (project.name, project.table.caption, project.table.frame.to_csv()),
        "train": drafting.draft(project),
        "set-ups": [(each.filters, each.study, bool(each.run)) for each in project.set_ups],
        "decide": run and worklist(run, project.model_of(run), project.review_of(run)).to_csv(),
        "title": document.title,
        **{each.key: [_seen(block, document) for block in each.blocks] for each in document.sections},
    }
