"""The charts that compare a run's models, and the set of them that a report opens with."""

from claimdash.charts import amounts, classes, scores
from claimdash.charts.chart import Chart
from claimdash.modelling.run import Run
from claimdash.results.confusion import class_of_interest
from claimdash.results.verdict import verdict


def charts(run: Run) -> list[Chart]:
    leader = verdict(run).leader
    if leader is None:
        return [scores.leaderboard(run)]
    shown = [scores.leaderboard(run), scores.by_fold(run, run.target.deciding)]
    if not run.target.classes:
        return [*shown, amounts.lorenz(run), amounts.lift(run, leader), amounts.errors(run, leader)]
    return [
        *shown,
        classes.matrices(run, classes.leading(run)),
        classes.per_class(run, leader),
        classes.averages(run),
        classes.curves(run, class_of_interest(run), "roc"),
    ]
