"""Charts of predicted amounts against actual ones."""

import pandas as pd

from claimdash import wording
from claimdash.book.understanding import book_of
from claimdash.charts.comparing.scores import colours
from claimdash.comparing import amounts
from claimdash.comparing.method import beyond_arrival, caption
from claimdash.explaining.relativities import relativities as rating_table
from claimdash.modelling.run import Run, ranking
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, repeatable
from claimdash.wording import Format, tally

TOP = 20
FEW_ROWS = 30


def _format(run: Run) -> Format:
    return book_of(run.table).format_of(run.plan.target)


def _rows(run: Run) -> str:
    return (
        "open claims"
        if run.study.is_forecast
        else "exposure"
        if run.plan.exposure
        else run.table.nouns.lower()
    )


@repeatable
def lorenz(run: Run) -> Chart:
    x, y = f"Share of {_rows(run)}, highest predictions first", f"Share of {run.plan.target}"
    curves = {
        run.name(m): amounts.lorenz(run, m) for m in ranking(run) if m != "baseline" or run.study.is_forecast
    }
    tidy = pd.concat(
        [pd.DataFrame({"Model": n, x: xs, y: ys}) for n, (xs, ys) in curves.items()], ignore_index=True
    )
    leader = run.name(run.trained[0])
    held = curves[leader][1][TOP]
    title = f"The {TOP}% of {_rows(run)} that {leader} ranks highest hold {held:.0%} of {run.plan.target}"
    figure = draw.lines(
        tidy,
        x,
        y,
        series="Model",
        format="share",
        x_format="share",
        colours=colours(run),
        diagonal="At random" if run.study.is_forecast else "Baseline",
    )
    notes = " Lorenz curves: the further above the diagonal, the better the ranking."
    return Chart("lorenz", title, caption(run) + notes, tidy, figure, {x: "share", y: "share"})


@repeatable
def lift(run: Run, model: str) -> Chart:
    level = f"Tenths of {_rows(run)}, lowest predictions first"
    numbers = amounts.lift(run, model).rename(columns={"Tenth": level})
    low, high = (wording.number(value, _format(run)) for value in numbers["Actual"].iloc[[0, -1]])
    title = (
        f"{run.name(model)}: actual {run.plan.target} is {low} in its lowest tenth and {high} in its highest"
    )
    return _side_by_side(run, model, f"lift:{model}", title, numbers)


@repeatable
def actual_against_expected(run: Run, model: str, column: str) -> Chart:
    numbers = amounts.actual_against_expected(run, model, column)
    misses, fewest = (
        (numbers["Actual"] - numbers["Predicted"]).abs(),
        min(FEW_ROWS, numbers[run.table.nouns].max()),
    )
    worst = numbers.loc[misses[numbers[run.table.nouns] >= fewest].idxmax()]
    predicted, actual = (wording.number(worst[name], _format(run)) for name in ("Predicted", "Actual"))
    where = f"{column} is {worst['Level']}"
    title = f"{run.name(model)} is furthest off where {where}: {predicted} predicted, {actual} actual"
    title += wording.among_large(fewest, misses.idxmax() != worst.name)
    named = numbers.rename(columns={"Level": column if column not in numbers else f"{column} (level)"})
    return _side_by_side(run, model, f"expected:{model}", title, named)


def _side_by_side(run: Run, model: str, key: str, title: str, numbers: pd.DataFrame) -> Chart:
    level, average, format = numbers.columns[0], f"Average {run.plan.target}", _format(run)
    tidy = numbers.melt(level, ["Actual", "Predicted"], "Amount is", average)
    shades = {"Actual": theme.MUTED, "Predicted": theme.model_colour(model)}
    figure = draw.bars(tidy, level, average, series="Amount is", format=format, colours=shades)
    formats: dict[str, Format] = {"Actual": format, "Predicted": format, run.table.nouns: "count"}
    return Chart(key, title, caption(run, model), numbers, figure, formats)


@repeatable
def errors(run: Run, model: str) -> Chart:
    numbers = amounts.errors(run, model)
    usual, too_low = amounts.usual_miss(run, model)
    title = (
        f"Half of the predictions of {run.name(model)} are within {wording.number(usual, _format(run))}, "
        f"and {too_low:.0%} are too low"
    )
    shades = dict.fromkeys(numbers["Prediction"], theme.model_colour(model))
    figure = draw.bars(
        numbers, "Prediction", run.table.nouns, format="count", horizontal=True, colours=shades
    )
    notes = f" Each miss is for the row's own {run.plan.exposure}." if run.plan.exposure else ""
    return Chart(
        f"errors:{model}", title, caption(run, model) + notes, numbers, figure, {run.table.nouns: "count"}
    )


@repeatable
def relativities(run: Run) -> Chart:
    found, multiplies = rating_table(run), run.target.power > 0
    effect = "Relativity" if multiplies else "Difference"
    numbers = found.table.drop(columns="clear").rename(columns={"Effect": effect})
    title = f"No input has a clear effect on {run.plan.target} in a GLM"
    for top in numbers[found.table["clear"]].head(1).itertuples():
        size = (
            f"multiplies it by {wording.figures(top[4], 3)}"
            if multiplies
            else f"adds {wording.number(top[4])}"
        )
        title = f"The largest clear effect on {run.plan.target}: {top.Input}, {top.Level}, {size}"
    rows = "all" if found.rows == run.used else "a sample of"
    notes = (
        f"{run.table.caption}. An ordinary GLM ({run.target.loss}) on {rows} {tally(found.rows)} "
        f"{run.table.nouns.lower()} "
        "used, without the "
        "leaderboard's shrinking. Each level is set against its input's commonest, with the "
        "other inputs held "
        "still. Low and High are a 95% interval."
    )
    notes += " A blank repeats what other inputs say." if numbers[effect].hasnans else ""
    counts = run.table.nouns
    numbers = numbers.rename(columns={"Claims": counts})
    formats: dict[str, Format] = dict.fromkeys(numbers.columns[3:], "score" if multiplies else "number")
    return Chart(
        "relativities",
        title,
        f"{notes} {beyond_arrival(run.plan)}".strip(),
        numbers,
        None,
        formats | {counts: "count"},
    )
