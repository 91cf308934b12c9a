"""Loss ratio and frequency."""

import pandas as pd

from claimdash import wording
from claimdash.charts.exploring.explore_columns import heading
from claimdash.charts.overview.parts import caption, category, money_format
from claimdash.charts.overview.position import year_marks
from claimdash.overview.pack import Pack
from claimdash.overview.ratios import PERIOD, SHARED, Matched, matched
from claimdash.overview.standing import Standing, is_part, standing
from claimdash.plotting import draw
from claimdash.plotting.chart import Chart, Listed, of_rows
from claimdash.table import Table
from claimdash.wording import Format, listing

RATIO, FREQUENCY = "Loss ratio", "Claims per 100 of exposure"


def _found(table: Table, pack: Pack) -> tuple[Standing, Matched] | None:
    now = standing(table, pack.currency)
    found = matched(now, category(now, pack))
    return (now, found) if isinstance(found, Matched) else None


def _numbers(
    now: Standing, found: Matched, keys: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Format]]:
    """The keys' values, the same as they are shown with their figures, and the formats."""
    totals = found.totals(keys)
    columns: dict[str, tuple[str, Format]] = {
        "premium": ("Premium", money_format(now)),
        "exposure": ("Exposure", "count"),
        "count": ("Claims", "count"),
        "cost": (heading(str(now.cost_name), "Premium", "Exposure", "Claims"), money_format(now)),
        "loss_ratio": (RATIO, "share"),
        "frequency": (FREQUENCY, "number"),
    }
    figures = {
        name: totals[key].to_numpy() * (100 if key == "frequency" else 1)
        for key, (name, _) in columns.items()
        if key in totals
    }
    values = totals.index.to_frame(index=False)[keys]
    shown = values.rename(columns=lambda key: heading(key, *figures))
    if PERIOD in keys:
        shown[PERIOD] = [text + _mark(now, found, text) for text in values[PERIOD]]
    return (
        values,
        shown.assign(**figures),
        {name: format for name, format in columns.values() if name in figures},
    )


def _mark(now: Standing, found: Matched, period: str) -> str:
    marks = [each for each in year_marks(now).get(period, []) if each != "part"]
    marks = (["part"] if period in found.ends and is_part(found.ends[period], now) else []) + marks
    return f" ({listing(marks)})" if marks else ""


def _listed(now: Standing, found: Matched, values: pd.Series) -> Listed:
    own = (found.claims[values.index] == values).all(axis=1)
    return Listed(now.claims, found.claims.index[own].to_numpy(), ", ".join(values) or "All")


def _caption(now: Standing, found: Matched, numbers: pd.DataFrame) -> str:
    part = PERIOD in numbers and numbers[PERIOD].str.contains("(part", regex=False).any()
    return caption(
        now,
        *found.notes,
        RATIO in numbers
        and numbers[RATIO].median() > 20
        and "Check that the premium is in the same units as the claims.",
        part and "A part period is set against all of its premium and exposure, so its ratios are too low.",
    )


@of_rows
def by_period(table: Table, pack: Pack, ratio: str = RATIO) -> Chart | None:
    """Or by the first segment, where there are no periods."""
    if not (both := _found(table, pack)) or not both[1].keys:
        return None
    now, found = both
    values, numbers, formats = _numbers(now, found, found.keys[:1])
    if ratio not in numbers or not numbers[ratio].count():
        return None
    whole, top = _numbers(now, found, [])[1][ratio].iloc[0], numbers.loc[numbers[ratio].idxmax()]
    said = [wording.number(each, formats[ratio]) for each in (whole, top[ratio])]
    start = (
        f"The loss ratio is {said[0]}"
        if ratio == RATIO
        else f"There are {said[0]} claims per 100 of exposure"
    )
    if any(each.startswith(SHARED) for each in found.notes):
        start = (
            f"These claims come to {said[0]} of all premium"
            if ratio == RATIO
            else f"These claims are {said[0]} per 100 of all exposure"
        )
    else:
        start += " in all"
    figure = draw.bars(
        numbers,
        numbers.columns[0],
        ratio,
        format=formats[ratio],
        horizontal=found.keys[0] != PERIOD,
    )
    return Chart(
        "loss-ratio" if ratio == RATIO else "frequency",
        f"{start}. The highest is {said[1]}, for {top.iloc[0]}",
        _caption(now, found, numbers),
        numbers,
        figure,
        formats,
        behind=lambda row, _: _listed(now, found, values.iloc[row]),
    )


@of_rows
def by_segment(table: Table, pack: Pack, periods: bool = False) -> Chart | None:
    """Every figure for each segment, over all periods or in each, with the total."""
    if not (both := _found(table, pack)):
        return None
    now, found = both
    keys = found.keys if periods else [key for key in found.keys if key != PERIOD] or found.keys
    if periods and (PERIOD not in keys or len(keys) < 2):
        return None
    (values, numbers, formats), total = _numbers(now, found, keys), _numbers(now, found, [])[1]
    names = list(numbers.columns[: len(keys)])
    numbers = pd.concat(
        [numbers, total.assign(**dict(zip(names, ["Total", *[""] * len(names)], strict=False)))][not keys :],
        ignore_index=True,
    )
    ratios = [name for name in (RATIO, FREQUENCY) if name in numbers]
    what = listing(
        ["frequency" if name == FREQUENCY else name.lower() for name in ratios] or ["premium and claims"]
    ).capitalize()
    what += (
        f": {wording.number(total[ratios[0]][0], formats[ratios[0]])} in all" if ratios and not keys else ""
    )
    return Chart(
        f"ratios:{'each period' if periods else 'segments'}",
        what + (f" by {listing([name.strip().replace(PERIOD, 'period') for name in names])}" if keys else ""),
        _caption(now, found, numbers),
        numbers,
        None,
        formats,
        behind=lambda row, _: _listed(
            now, found, values.iloc[row] if keys and row < len(values) else pd.Series(dtype=str)
        ),
        strong=(len(numbers) - 1,),
    )
