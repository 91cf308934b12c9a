"""Triangles, periods at the same age, and chain ladder."""

from typing import get_args

import numpy as np
import pandas as pd

from claimdash import wording
from claimdash.book.periods import period_label
from claimdash.charts.overview.parts import caption, money, money_format
from claimdash.overview import triangles
from claimdash.overview.pack import Pack
from claimdash.overview.standing import Standing, standing
from claimdash.overview.triangles import Figure, Triangle
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, Listed, of_rows
from claimdash.table import Table
from claimdash.wording import Format, counted, day

DRAWN_PERIODS = 6


def _found(table: Table, pack: Pack, figure: Figure) -> tuple[Standing, Triangle] | None:
    now = standing(table, pack.currency)
    found = triangles.triangle(now, figure, pack.grain)
    return (now, found) if found and len(found.starts) > 1 else None


def available(table: Table, pack: Pack) -> list[Figure]:
    return [figure for figure in get_args(Figure) if _found(table, pack, figure)]


def _format(now: Standing, figure: Figure) -> Format:
    return "count" if figure == "Claims" else money_format(now)


def _say(now: Standing, figure: Figure, value: float) -> str:
    return wording.number(value, "count") if figure == "Claims" else money(now, value)


def _periods(now: Standing, found: Triangle, pack: Pack) -> tuple[str, list[str]]:
    labels = [period_label(start, pack.grain) for start in found.starts]
    labels[-1] += " (part)" if found.ages[0] < triangles.MONTHS[pack.grain] else ""
    return f"Loss {pack.grain.lower()}" if now.date("loss_date") else pack.grain, labels


def _caption(now: Standing, found: Triangle, *notes: object) -> str:
    last = found.diagonals[0] and found.diagonals[0].day
    outside = int((found.origins[triangles.current_rows(now, found)] < 0).sum())
    return caption(
        now,
        f"By {now.origin}. Age is in months from the period's start.",
        found.from_dates and f"Counted by {now.date('report_date')}.",
        last
        and last != now.as_at
        and f"It ends at {day(last)}, "
        + (
            "the last whole month."
            if found.from_dates
            else "as later extracts have none a whole period before them."
        ),
        outside and f"Left out {counted(outside, 'claim')} that have no date, or lie outside these periods.",
        *notes,
    )


def _cell(now: Standing, found: Triangle, label: str, row: int, column: int) -> Listed:
    return Listed(*triangles.claims_in(now, found, row, column), f"{label} at {found.ages[column]} months")


@of_rows
def triangle(table: Table, pack: Pack, figure: Figure) -> Chart | None:
    if not (both := _found(table, pack, figure)):
        return None
    now, found = both
    (name, labels), ages = _periods(now, found, pack), list(map(str, found.ages))
    numbers = pd.DataFrame(found.values, columns=ages)
    numbers.insert(0, name, labels)

    def behind(row: int, column: str | None) -> Listed:
        return _cell(
            now, found, labels[row], row, ages.index(column) if column in ages else len(ages) - 1 - row
        )

    title = f"{'Claims reported' if figure == 'Claims' else figure} by {name.lower()} and age in months"
    return Chart(
        f"triangle:{figure}",
        title,
        _caption(now, found),
        numbers,
        None,
        dict.fromkeys(ages, _format(now, figure)),
        behind=behind,
    )


@of_rows
def same_age(table: Table, pack: Pack, figure: Figure) -> Chart | None:
    if not (both := _found(table, pack, figure)):
        return None
    now, found = both
    name, labels = _periods(now, found, pack)
    rows, columns = np.nonzero(~np.isnan(found.values))
    rows, columns = (each[rows >= len(labels) - DRAWN_PERIODS] for each in (rows, columns))
    numbers = pd.DataFrame(
        {
            name: np.array(labels)[rows],
            "Age in months": found.ages[columns],
            figure: found.values[rows, columns],
        }
    )
    shown = list(dict.fromkeys(numbers[name]))
    colours = {text: theme.series_colour(len(shown) - 1 - at) for at, text in enumerate(shown)}
    drawn = draw.lines(
        numbers,
        "Age in months",
        figure,
        series=name,
        format=_format(now, figure),
        x_format="count",
        colours=colours,
    )
    drawn.update_layout(xaxis_tickvals=found.ages[:DRAWN_PERIODS].tolist(), yaxis_rangemode="tozero")
    young, title = found.values[-2:, 0], f"{figure} by {name.lower()}, at the same ages"
    if not np.isnan(young).any():
        latest, before = (
            f"{_say(now, figure, young[at])} for {labels[at].removesuffix(' (part)')}" for at in (-1, -2)
        )
        title = (
            f"At {counted(found.ages[0], 'month')}, "
            f"{'claims are' if figure == 'Claims' else f'{figure} is'} {latest}, against {before}"
        )
    return Chart(
        f"same-age:{figure}",
        title,
        _caption(now, found),
        numbers,
        drawn,
        {figure: _format(now, figure), "Age in months": "count"},
        behind=lambda at, _: _cell(now, found, labels[rows[at]], rows[at], columns[at]),
    )


@of_rows
def chain_ladder(table: Table, pack: Pack, figure: Figure) -> Chart | None:
    if not (both := _found(table, pack, figure)):
        return None
    now, found = both
    (name, labels), ultimates = _periods(now, found, pack), triangles.ultimates(found.values)
    amounts = {"So far": found.latest, "Still to come": ultimates - found.latest, "Ultimate": ultimates}
    factors = {
        "Factor to next age": np.append(triangles.factors(found.values), np.nan),
        "Factor to ultimate": triangles.to_ultimate(found.values),
    }
    numbers = pd.DataFrame({name: labels, "Age in months": found.ages[::-1], "So far": found.latest})
    numbers = numbers.assign(**{key: each[::-1] for key, each in factors.items()}).assign(**amounts)
    numbers.loc[len(numbers)] = {name: "Total", **{key: each.sum() for key, each in amounts.items()}}
    what, ultimate = "claims" if figure == "Claims" else figure, ultimates.sum()
    title = f"Chain ladder cannot take every {pack.grain.lower()}'s {what} to ultimate"
    if not np.isnan(ultimate):
        more, last = ultimate - found.latest.sum(), found.diagonals[0] and found.diagonals[0].day
        so_far = f"at {day(last)}" if last and last != now.as_at else "so far"
        title = (
            f"Chain ladder takes {what} to {_say(now, figure, ultimate)}, which is "
            f"{_say(now, figure, abs(more))} {'more' if more >= 0 else 'less'} than {so_far}"
        )
    notes = (
        "Factors are weighted by volume. It allows for claims not yet reported, and for nothing "
        f"after {found.ages[-1]} months.",
        labels[-1].endswith("(part)") and f"The last ultimate is for the whole {pack.grain.lower()}.",
        np.isnan(ultimate) and "At some age, no period has a figure above zero to grow from.",
        sum(map(bool, found.diagonals)) == 2
        and "With two extracts, each factor rests on one period, and is rough.",
    )

    def behind(row: int, _: str | None) -> Listed:
        if row == len(labels):
            return Listed(now.claims, np.arange(len(now.claims)), "All")
        return _cell(now, found, labels[row], row, len(labels) - 1 - row)

    formats: dict[str, Format] = {
        **dict.fromkeys(amounts, _format(now, figure)),
        **dict.fromkeys(factors, "score"),
        "Age in months": "count",
    }
    return Chart(
        f"chain-ladder:{figure}",
        title,
        _caption(now, found, *notes),
        numbers,
        None,
        formats,
        behind=behind,
        strong=(len(labels),),
    )
