"""The charts that compare a run's models, and the set of them that a report opens with."""

from claimdash.charts.comparing import amounts, classes, scores
from claimdash.charts.forecasting import past_totals
from claimdash.modelling.run import Run
from claimdash.plotting.chart import Chart


def charts(run: Run) -> list[Chart]:
    board = scores.leaderboard(run, False)
    if not run.trained:
        return [board]
    if run.study.is_forecast:
        return [past_totals(run), board, scores.by_fold(run, "gini")]
    shown, leader = [board, scores.by_fold(run, run.target.deciding)], run.trained[0]
    if not run.target.classes:
        return [*shown, amounts.lift(run, leader)]
    shown.append(classes.matrices(run, classes.leading(run)[: 4 if len(run.target.classes) <= 3 else 2]))
    shown += [classes.per_class(run, leader, not run.study.published)] if len(run.target.classes) > 2 else []
    return shown + ([classes.averages(run)] if run.study.published else [])
