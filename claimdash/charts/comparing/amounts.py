"""Charts of predicted amounts against actual ones."""

import pandas as pd

from claimdash import wording
from claimdash.book.understanding import book_of
from claimdash.charts.comparing.scores import colours
from claimdash.comparing import amounts
from claimdash.comparing.method import caption
from claimdash.explaining.relativities import relativities as rating_table
from claimdash.modelling.run import Run, ranking
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart
from claimdash.table import cached
from claimdash.wording import Format

TOP = 20


def _format(run: Run) -> Format:
    return "money" if run.study.target in book_of(run.table).money else "number"


def _rows(run: Run) -> str:
    return "exposure" if run.study.exposure else "rows"


@cached
def lorenz(run: Run) -> Chart:
    x, y = f"Share of {_rows(run)}, highest predictions first", f"Share of {run.study.target}"
    curves = {run.name(m): amounts.lorenz(run, m) for m in ranking(run) if m != "baseline"}
    tidy = pd.concat(
        [pd.DataFrame({"Model": n, x: xs, y: ys}) for n, (xs, ys) in curves.items()], ignore_index=True
    )
    leader = run.name(run.trained[0])
    held = curves[leader][1][TOP]
    title = f"The {TOP}% of {_rows(run)} that {leader} ranks highest hold {held:.0%} of {run.study.target}"
    figure = draw.lines(
        tidy,
        x,
        y,
        series="Model",
        format="share",
        x_format="share",
        colours=colours(run),
        diagonal="Baseline",
    )
    notes = " Lorenz curves: the further above the diagonal, the better the ranking."
    return Chart("lorenz", title, caption(run) + notes, tidy, figure, {x: "share", y: "share"})


@cached
def lift(run: Run, model: str) -> Chart:
    level = f"Tenths of {_rows(run)}, lowest predictions first"
    numbers = amounts.lift(run, model).rename(columns={"Tenth": level})
    low, high = (wording.number(value, _format(run)) for value in numbers["Actual"].iloc[[0, -1]])
    title = f"{run.name(model)}: actual {run.study.target} runs from {low} in its lowest tenth to {high}"
    return _side_by_side(run, model, f"lift:{model}", title, numbers)


@cached
def actual_against_expected(run: Run, model: str, column: str) -> Chart:
    numbers = amounts.actual_against_expected(run, model, column)
    worst = numbers.loc[((numbers["Actual"] - numbers["Predicted"]).abs() * numbers["Rows"] ** 0.5).idxmax()]
    predicted, actual = (wording.number(worst[name], _format(run)) for name in ("Predicted", "Actual"))
    where = f"{column} is {worst['Level']}"
    title = f"{run.name(model)} is furthest off where {where}: {predicted} predicted, {actual} actual"
    named = numbers.rename(columns={"Level": column if column not in numbers else f"{column} (level)"})
    return _side_by_side(run, model, f"expected:{model}", title, named)


def _side_by_side(run: Run, model: str, key: str, title: str, numbers: pd.DataFrame) -> Chart:
    level, average, format = numbers.columns[0], f"Average {run.study.target}", _format(run)
    tidy = numbers.melt(level, ["Actual", "Predicted"], "Amount is", average)
    shades = {"Actual": theme.MUTED, "Predicted": theme.model_colour(model)}
    figure = draw.bars(tidy, level, average, series="Amount is", format=format, colours=shades)
    formats: dict[str, Format] = {"Actual": format, "Predicted": format, "Rows": "count"}
    return Chart(key, title, caption(run, model), numbers, figure, formats)


@cached
def errors(run: Run, model: str) -> Chart:
    numbers = amounts.errors(run, model)
    usual, too_low = amounts.usual_miss(run, model)
    title = (
        f"Half of the predictions of {run.name(model)} are within {wording.number(usual, _format(run))}, "
        f"and {too_low:.0%} are too low"
    )
    shades = dict.fromkeys(numbers["Prediction"], theme.model_colour(model))
    figure = draw.bars(numbers, "Prediction", "Rows", format="count", horizontal=True, colours=shades)
    return Chart(f"errors:{model}", title, caption(run, model), numbers, figure, {"Rows": "count"})


@cached
def relativities(run: Run) -> Chart:
    numbers = rating_table(run)
    effect = numbers.columns[-1]
    top = numbers.loc[numbers[effect].idxmax()]
    size = (
        f"multiplies it by {top[effect]:.2f}" if run.target.power else f"adds {wording.number(top[effect])}"
    )
    title = f"The GLM's largest effect on {run.study.target}: {top['Input']} at {top['Level']} {size}"
    notes = (
        f"{run.table.caption}. GLM ({run.target.loss}) fitted on all {run.used:,} rows used. "
        "Each level is set against its input's base, with the other inputs held still. "
        "Thin levels are shrunk toward the average."
    )
    return Chart(
        "relativities", title, notes, numbers, None, {effect: "score" if run.target.power else "number"}
    )
