"""Open claims by age and reserve, how long reporting and closing take, and the exceptions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from claimdash import wording
from claimdash.book import bands
from claimdash.charts.overview.parts import by_code, caption, money, money_format
from claimdash.overview import durations, losses
from claimdash.overview.pack import Pack
from claimdash.overview.standing import NIL, Standing, standing, sums
from claimdash.plotting import draw
from claimdash.plotting.chart import Chart, Listed, of_rows
from claimdash.table import Table
from claimdash.wording import Format, counted, tally

# Each band with the most days that it holds.
AGES = {
    "Up to 3 months": 91,
    "3 to 6 months": 182,
    "6 to 12 months": 365,
    "1 to 2 years": 730,
    "2 to 5 years": 1826,
}
DELAYS = {
    "Before the loss": -1,
    "Same day": 0,
    "1 to 7 days": 7,
    "8 to 30 days": 30,
    "31 to 90 days": 90,
    "91 to 365 days": 365,
}


def banded(
    days: np.ndarray, limits: Mapping[str, float], last: str, among: np.ndarray | bool = True
) -> tuple[np.ndarray, list[str]]:
    """Codes and labels, less the empty bands at either end."""
    labels = [*limits, last, "No date"]
    codes = np.where(
        among, np.where(np.isnan(days), len(labels) - 1, np.searchsorted(list(limits.values()), days)), -1
    )
    used = np.flatnonzero(sums(codes, len(labels)))
    dated = used[used < len(labels) - 1]
    kept = np.union1d(used, np.arange(dated.min(), dated.max() + 1) if len(dated) else used)
    return np.where(codes < 0, -1, np.searchsorted(kept, codes)), [labels[at] for at in kept]


def _open_by(
    now: Standing, name: str, codes: np.ndarray, labels: list[str]
) -> tuple[pd.DataFrame, dict[str, Format]]:
    numbers = pd.DataFrame({name: labels, "Open claims": sums(codes, len(labels))})
    if now.money.outstanding is not None:
        numbers["Outstanding"] = sums(codes, len(labels), now.money.outstanding)
    return numbers, {"Open claims": "count", "Outstanding": money_format(now)}


def _bars(now: Standing, numbers: pd.DataFrame) -> go.Figure:
    """Of the reserves, over their claims' count; or else of the count."""
    name = numbers.columns[0]
    if "Outstanding" not in numbers:
        return draw.bars(numbers, name, "Open claims", format="count")
    labels = numbers[name] + numbers["Open claims"].map(lambda count: f" ({counted(count, 'claim')})")
    return draw.bars(numbers.assign(**{name: labels}), name, "Outstanding", format=money_format(now))


@of_rows
def by_age(table: Table, pack: Pack) -> Chart | None:
    now = standing(table, pack.currency)
    if now.money.open is None or not now.money.open.any() or not (now.arrival and now.as_at):
        return None
    days = now.days_since(now.arrival)
    codes, labels = banded(days, AGES, "Over 5 years", now.money.open)
    numbers, formats = _open_by(now, "Age", codes, labels)
    old, reserves = now.money.open & (days > 365), now.money.outstanding
    title = (
        f"{tally(old.sum())} of {counted(now.money.open.sum(), 'open claim')} "
        f"{'is' if old.sum() == 1 else 'are'} over a year old"
    )
    if not old.any():
        title = "No open claim is over a year old"
    elif reserves is not None and reserves[now.money.open].sum() > 0:
        title += (
            f", with {wording.number(reserves[old].sum() / reserves[now.money.open].sum(), 'share')} "
            "of their reserves"
        )
    figure = _bars(now, numbers)
    return Chart(
        "open-by-age",
        title,
        caption(now, f"Age is since {now.arrival}."),
        numbers,
        figure,
        formats,
        behind=by_code(now.claims, codes, labels),
    )


@of_rows
def by_reserve(table: Table, pack: Pack) -> Chart | None:
    now = standing(table, pack.currency)
    reserves, still_open = now.money.outstanding, now.money.open
    if reserves is None or still_open is None or not len(held := reserves[still_open & (reserves > NIL)]):
        return None
    low, high = np.log10(np.quantile(held, 0.1)), np.log10(held.max())
    rounds = np.outer(10.0 ** np.arange(np.floor(low), high + 1), [1, 5] if high - low < 3.5 else [1]).ravel()
    *names, last = bands.labels_up_to(limits := rounds[rounds >= min(10**low, rounds[-1])], money_format(now))
    codes, labels = banded(reserves, {"None": NIL, **dict(zip(names, limits, strict=True))}, last, still_open)
    numbers, formats = _open_by(now, "Reserve", codes, labels)
    top = numbers.loc[numbers["Outstanding"].idxmax()]
    most = f"{money(now, top['Outstanding'])} on {counted(top['Open claims'], 'claim')}"
    title = f"Reserves of {top['Reserve']} hold the most: {most}"
    figure = _bars(now, numbers)
    note = "A band includes its upper limit."
    return Chart(
        "open-by-reserve",
        title,
        caption(now, note),
        numbers,
        figure,
        formats,
        behind=by_code(now.claims, codes, labels),
    )


@of_rows
def reporting_delay(table: Table, pack: Pack) -> Chart | None:
    now = standing(table, pack.currency)
    days = now.days_to_report(now.claims)
    if days is None or not (days >= 0).any():
        return None
    codes, labels = banded(days, DELAYS, "Over a year")
    numbers = pd.DataFrame({"Delay": labels, "Claims": sums(codes, len(labels))})
    numbers["Share"] = numbers["Claims"] / len(days)
    half, most = (int(each) for each in np.quantile(days[days >= 0], [0.5, 0.9], method="inverted_cdf"))
    first, then = (f"within {counted(each, 'day')}" if each else "on the day" for each in (half, most))
    title = f"Half of the claims were reported {first}, and nine in ten {then}"
    figure = draw.bars(numbers, "Delay", "Claims", format="count")
    loss, report = now.date("loss_date"), now.date("report_date")
    note = f"From {loss} to {report}. Slow claims from recent losses have not come in yet."
    return Chart(
        "reporting-delay",
        title,
        caption(now, note),
        numbers,
        figure,
        {"Claims": "count", "Share": "share"},
        behind=by_code(now.claims, codes, labels),
    )


@of_rows
def time_to_close(table: Table, pack: Pack) -> Chart | None:
    now = standing(table, pack.currency)
    if (lives := durations.lives(now)) is None:
        return None
    days, closed = lives.durations(now)
    known = ~np.isnan(days)
    if (curve := lives.curve(now)).empty:
        return None
    numbers = curve.set_axis(["Days", "Open up to then", "Closed", "Share still open"], axis=1)
    median, end = durations.median_days(curve), curve.iloc[-1]
    title = f"Half of the claims close within {counted(int(median or 0), 'day')}"
    if median is None:
        title = (
            f"{wording.number(end['still_open'], 'share')} of claims are still open after "
            f"{counted(int(end['days']), 'day')}"
        )
    # The line ends where next to nothing is left, and a long one needs only some of its points.
    drawn = numbers.iloc[: np.searchsorted(-curve["still_open"], -0.01) + 1]
    drawn = drawn.iloc[np.unique(np.linspace(0, len(drawn) - 1, 300).astype(int))]
    drawn = pd.concat([drawn.head(1).assign(**{"Days": 0, "Share still open": 1.0}), drawn])
    figure = draw.lines(drawn, "Days", "Share still open", format="share", x_format="count")
    figure.update_traces(line_shape="hv", mode="lines").update_layout(yaxis_range=[0, 1.02])
    notes = (
        f"Kaplan-Meier, from {now.arrival}: an open claim counts for as long as it has been open.",
        closed[known].all()
        and "The file has no open claim. If slow ones were left out, the true times are longer.",
        lives.rough and "A closing is taken to lie midway between two extracts.",
        not known.all() and f"The dates don't show it for {counted((~known).sum(), 'claim')}.",
    )

    def behind(row: int, _: str | None) -> Listed:
        limit = drawn["Days"].iloc[row]
        return Listed(now.claims, np.flatnonzero(days > limit), f"Open for over {counted(int(limit), 'day')}")

    formats: dict[str, Format] = {**dict.fromkeys(numbers.columns[:3], "count"), "Share still open": "share"}
    return Chart("time-to-close", title, caption(now, *notes), numbers, figure, formats, behind=behind)


@of_rows
def exceptions(table: Table, pack: Pack) -> Chart | None:
    now = standing(table, pack.currency)
    if not (found := losses.exceptions(now)):
        return None
    kinds, masks = list(found), list(found.values())
    numbers = pd.DataFrame({"Exception": kinds, "Claims": [int(own.sum()) for own in masks]})
    for name, amounts in (("Paid", now.money.paid), ("Outstanding", now.money.outstanding)):
        if amounts is not None:
            numbers[name] = [round(amounts[own].sum(), 2) for own in masks]
    count = int(np.any(masks, axis=0).sum())
    title = (
        f"{counted(count, 'claim')} {'needs' if count == 1 else 'need'} a look"
        if count
        else "No claim is an exception"
    )
    return Chart(
        "exceptions",
        title,
        caption(now),
        numbers,
        None,
        {"Claims": "count", "Paid": money_format(now), "Outstanding": money_format(now)},
        behind=lambda row, _: Listed(now.claims, np.flatnonzero(masks[row]), kinds[row]),
    )
