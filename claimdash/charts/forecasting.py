"""The open claims' forecast, and how it did on past dates."""

import numpy as np
import pandas as pd

from claimdash.book.strays import quotable
from claimdash.book.understanding import book_of
from claimdash.charts.comparing.scores import colours
from claimdash.charts.exploring.explore_columns import heading
from claimdash.charts.overview.open_claims import AGES, banded
from claimdash.charts.overview.parts import by_code
from claimdash.comparing import backtest
from claimdash.comparing.method import caption
from claimdash.forecasting import panel
from claimdash.modelling.run import Run
from claimdash.overview.standing import sums
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, repeatable
from claimdash.predicting import forecast
from claimdash.wording import Format, counted, day, number, rounded, typed

FOLLOWED = "What followed"
MOST_LISTED = 10


def charts(run: Run, model: str) -> list[Chart]:
    if run.plan.target == panel.CLOSES:
        return [closings(run, model)]
    return [expected(run, model), by_age(run, model), shortfalls(run, model)]


def _caption(run: Run, model: str) -> str:
    claims = forecast.open_claims(run)
    return f"{claims.caption}, as at {day(claims.frame[panel.DATE].max())}. By {run.name(model)}."


@repeatable
def past_totals(run: Run) -> Chart:
    found, closing = backtest.totals(run), run.plan.target == panel.CLOSES
    format: Format = "count" if closing else "money"
    names = {"claims": "Open claims", "actual": FOLLOWED, "unsettled": "Of which still reserved"}
    names |= {model: run.name(model) for model in run.models}
    numbers = (
        found.drop(columns=(["unsettled"] if closing else []))
        .rename(columns=names)
        .rename_axis("As at")
        .reset_index()
    )
    tidy = numbers.melt("As at", [FOLLOWED, *map(run.name, run.models)], "Method", run.plan.target)
    figure = draw.bars(
        tidy,
        "As at",
        run.plan.target,
        series="Method",
        format=format,
        colours=colours(run) | {FOLLOWED: theme.GREY},
    )
    misses = found[run.models].div(found["actual"], axis=0).sub(1).abs().mean()
    title = (
        f"{run.name(misses.idxmin())} came closest to the total: off by "
        f"{number(misses.min(), 'share', places=0)} on the average date"
    )
    notes = [caption(run), backtest.about_the_truth(run)]
    formats: dict[str, Format] = {**dict.fromkeys(numbers.columns[1:], format), "Open claims": "count"}
    return Chart("past-totals", title, " ".join(filter(None, notes)), numbers, figure, formats)


@repeatable
def expected(run: Run, model: str) -> Chart:
    found = forecast.costs(run, model)
    amounts = {"Paid": found.paid.sum(), found.held: found.booked.sum(), "Expected": found.expected.sum()}
    amounts |= dict(zip(("Low", "High"), found.range, strict=True))
    numbers = pd.DataFrame([amounts]).round()
    note = "Low and High are a 90% range. Claims not yet reported are left out."
    return Chart(
        "forecast",
        forecast.headline(found),
        f"{_caption(run, model)} {note}",
        numbers,
        None,
        dict.fromkeys(amounts, "money"),
    )


def _by_age(run: Run, figures: dict[str, np.ndarray]) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    codes, labels = banded(forecast.open_claims(run).frame[panel.AGE].to_numpy(), AGES, "Over 5 years")
    totals = {name: sums(codes, len(labels), each) for name, each in figures.items()}
    return pd.DataFrame({"Age": labels, "Open claims": sums(codes, len(labels)), **totals}), codes, labels


@repeatable
def by_age(run: Run, model: str) -> Chart:
    found = forecast.costs(run, model)
    numbers, codes, labels = _by_age(run, {found.held: found.booked, "Expected": found.expected})
    gaps = numbers["Expected"] - numbers[found.held]
    title = f"At no age are the claims expected to cost more than is {found.held.lower()}"
    if gaps.max() >= 1:
        title = (
            f"The {found.gap} is largest on claims aged {labels[gaps.idxmax()].lower()}, at "
            f"{rounded(gaps.max())}"
        )
    tidy = numbers.melt("Age", [found.held, "Expected"], "Figure", panel.FINAL)
    figure = draw.bars(
        tidy,
        "Age",
        panel.FINAL,
        series="Figure",
        format="money",
        colours={found.held: theme.MUTED, "Expected": theme.MAIN},
    )
    behind = by_code(forecast.open_claims(run), codes, labels)
    formats: dict[str, Format] = {"Open claims": "count", found.held: "money", "Expected": "money"}
    return Chart(
        "forecast-by-age",
        title,
        _caption(run, model),
        numbers,
        figure,
        formats,
        behind=lambda row, _: behind(row % len(labels), None),
    )


@repeatable
def shortfalls(run: Run, model: str) -> Chart:
    found, claims = forecast.costs(run, model), forecast.open_claims(run)
    short = found.expected - found.booked
    rows, claim = np.argsort(-short, kind="stable")[:MOST_LISTED], book_of(claims).claim
    amounts = {
        "Paid": found.paid,
        **({"Reserve": found.booked - found.paid} if found.has_reserves else {}),
        "Expected": found.expected,
        found.gap.capitalize(): short,
    }
    amounts |= {"Low": found.quantile(0.05), "High": found.quantile(0.95)}
    names = (
        quotable(claims, claim, claims.frame[claim].iloc[rows]) if claim else claims.origin["row"].iloc[rows]
    ).map(typed)
    numbers = pd.DataFrame(
        {
            heading(claim or "Row in file", *amounts): names.to_numpy(),
            **{name: own[rows].round() for name, own in amounts.items()},
        }
    )
    title = (
        f"The {found.gap} on the top {counted(len(rows), 'claim')} comes to {rounded(short[rows].sum())}"
        if short.max() >= 1
        else f"No claim is expected to cost more than is {found.held.lower()}"
    )
    note = "Low and High are a 90% range for each claim."
    return Chart(
        "shortfalls", title, f"{_caption(run, model)} {note}", numbers, None, dict.fromkeys(amounts, "money")
    )


@repeatable
def closings(run: Run, model: str) -> Chart:
    chances = forecast.predicted(run, model)
    numbers, codes, labels = _by_age(run, {"Expected to close": chances})
    tidy = numbers.melt("Age", var_name="Figure", value_name="Claims")
    shades = {"Open claims": theme.MUTED, "Expected to close": theme.MAIN}
    figure = draw.bars(tidy, "Age", "Claims", series="Figure", format="count", colours=shades)
    behind = by_code(forecast.open_claims(run), codes, labels)
    formats: dict[str, Format] = dict.fromkeys(shades, "count")
    return Chart(
        "closings",
        forecast.closing_headline(chances),
        _caption(run, model),
        numbers,
        figure,
        formats,
        behind=lambda row, _: behind(row % len(labels), None),
    )
