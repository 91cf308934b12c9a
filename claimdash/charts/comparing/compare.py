"""The charts that compare a run's models, and the set of them that a report opens with."""

from claimdash.charts.comparing import amounts, classes, scores
from claimdash.charts.forecasting import past_totals
from claimdash.comparing.confusion import class_of_interest
from claimdash.modelling.run import Run
from claimdash.plotting.chart import Chart


def charts(run: Run) -> list[Chart]:
    if not run.trained:
        return [scores.leaderboard(run)]
    leader = run.trained[0]
    if run.study.validation == "dates":
        return [scores.leaderboard(run), past_totals(run), scores.by_fold(run, "gini")]
    shown = [scores.leaderboard(run), scores.by_fold(run, run.target.deciding)]
    if not run.target.classes:
        shown += [amounts.lorenz(run), amounts.lift(run, leader), amounts.errors(run, leader)]
        return [*shown, amounts.relativities(run)] if "linear" in run.models else shown
    return [
        *shown,
        classes.matrices(run, classes.leading(run)),
        classes.per_class(run, leader),
        classes.averages(run),
        classes.curves(run, class_of_interest(run), "roc"),
    ]
