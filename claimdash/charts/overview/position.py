"""Where the claims stand: the figures, the months, and the money by year and by category."""

import datetime

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from claimdash import wording
from claimdash.book import past
from claimdash.book.collapse import claims_of
from claimdash.book.grouping import EMPTY, Groups, every_value
from claimdash.charts.exploring.explore_columns import heading, is_private, thin_labels
from claimdash.charts.overview.parts import caption, category, money, money_format
from claimdash.overview import durations
from claimdash.overview.pack import Pack
from claimdash.overview.standing import NIL, Standing, currencies, is_part, standing, sums
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, Listed, of_rows
from claimdash.table import Table, cached
from claimdash.wording import Format, counted, day, listing, month, tally

DRAWN_MONTHS, DRAWN_YEARS, DRAWN_BARS = 24, 20, 12
IMMATURE_OPEN, IMMATURE_RESERVE = 0.1, 0.2
AMOUNT = "\0"  # No column of the user's has this name.
NO_NILS = "Average without nil claims"


def _amounts(now: Standing) -> dict[str, np.ndarray]:
    found = {"Paid": now.money.paid, "Outstanding": now.money.outstanding, "Incurred": now.money.incurred}
    found |= (
        {heading(now.cost_name, *found, "Claims", "Open"): now.cost}
        if now.cost_name and found.get(now.cost_name) is None
        else {}
    )
    return {name: values for name, values in found.items() if values is not None}


def _figures(now: Standing) -> dict[str, np.ndarray]:
    """What each claim adds to each figure."""
    count = {"Policies" if now.book.row == "policy" else "Claims": np.ones(len(now.claims))}
    return count | ({} if now.money.open is None else {"Open": now.money.open * 1.0}) | _amounts(now)


def _formats(now: Standing, numbers: pd.DataFrame) -> dict[str, Format]:
    counts = ("Claims", "Policies", "Open", "Nil claims")
    return {
        name: "count" if name in counts else money_format(now) for name in numbers.select_dtypes("number")
    }


def _behind(now: Standing, own: np.ndarray, column: str | None, name: str) -> Listed:
    figures = _figures(now)
    if column in figures:
        own = own & (np.abs(figures[column]) > NIL)
    elif column in ("Nil claims", NO_NILS) and now.cost is not None:
        own = own & (np.abs(now.cost) <= NIL if column == "Nil claims" else np.abs(now.cost) > NIL)
    return Listed(now.claims, np.flatnonzero(own), ", ".join(filter(None, [name, column])))


@of_rows
def figures(table: Table, pack: Pack) -> Chart:
    """One line; or one for each currency."""
    codes = currencies(table)
    each = [standing(table, code) for code in codes] or [standing(table)]
    numbers = pd.DataFrame(
        [{name: round(np.nansum(own), 2) for name, own in _figures(now).items()} for now in each]
    )
    formats, whole = _formats(each[0], numbers), Standing(table, claims_of(table))
    title = counted(len(whole.claims), "policy" if whole.book.row == "policy" else "claim")
    title += f" as at {day(whole.as_at)}" if whole.as_at and whole.book.row != "policy" else ""
    title += f", of which {wording.number(numbers['Open'].sum(), 'count')} open" if "Open" in numbers else ""
    if codes:
        numbers.insert(0, "Currency", [code or EMPTY for code in codes])

    def behind(row: int, column: str | None) -> Listed:
        return _behind(
            each[row],
            np.ones(len(each[row].claims), bool),
            column if column in formats else None,
            codes[row] if codes else "",
        )

    apart = codes and "Each currency has its own totals."
    return Chart("position", title, caption(whole, apart), numbers, None, formats, behind=behind)


@of_rows
def by_month(table: Table, pack: Pack) -> Chart | None:
    now = standing(table, pack.currency)
    if (flow := durations.flow(now)) is None or len(flow.ends) < 2:
        return None
    ends = [past.numbered_day(each) for each in flow.ends[1:]]
    rough = (found := durations.lives(now)) is not None and found.rough
    period, labels = "Up to" if rough else "Month", [(day if rough else month)(each) for each in ends]
    part = not rough and is_part(pd.Period(ends[-1], "M").end_time, now)
    labels[-1] += " (part)" if part else ""
    kinds = ["New"] if flow.closings is None else ["New", "Closed", "Open"]
    counts = {kind: [int(flow.rows(at, kind).sum()) for at in range(len(ends))] for kind in kinds}
    numbers = pd.DataFrame({period: labels, **counts})
    drawn = numbers.tail(DRAWN_MONTHS).melt(
        [period, *kinds[2:]], var_name="Kind", value_name="Claims", ignore_index=False
    )
    figure = draw.bars(
        drawn,
        period,
        "Claims",
        series="Kind" if kinds[1:] else None,
        format="count",
        colours={"New": theme.MAIN, "Closed": theme.MUTED},
        line="Open" if kinds[2:] else None,
        line_format="count",
    )
    thin_labels(figure, min(len(numbers), DRAWN_MONTHS))
    if kinds[2:]:  # The line's points are told from the bars by following them.
        figure.data[-1].customdata = [len(drawn) + at for at in range(len(drawn) // 2)]
        drawn = pd.concat([drawn, numbers.tail(DRAWN_MONTHS).assign(Kind="Open")])
    last = numbers.iloc[-1]
    when = f"Since {day(past.numbered_day(flow.ends[-2]))}" if rough else f"In {labels[-1]}"
    title = f"{when}, {counted(last['New'], 'claim')} came in"
    title += f" and {tally(last['Closed'])} closed, leaving {tally(last['Open'])} open" if kinds[1:] else ""

    def behind(row: int, column: str | None) -> Listed:
        kind = drawn["Kind"].iloc[row]
        return Listed(
            now.claims,
            np.flatnonzero(flow.rows(drawn.index[row], kind)),
            f"{kind}, {drawn[period].iloc[row]}",
        )

    how = f"New by {now.arrival}." + (
        " A claim closes when it last did, so one that reopened was open all along." if kinds[1:] else ""
    )
    return Chart(
        "by-month", title, caption(now, how), numbers, figure, dict.fromkeys(kinds, "count"), behind=behind
    )


def _by(now: Standing, groups: Groups, name: str) -> pd.DataFrame:
    size = len(groups.labels)
    columns = {figure: sums(groups.codes, size, own) for figure, own in _figures(now).items()}
    if now.cost is not None:
        known, paying = (
            sums(groups.codes, size, own * 1.0) for own in (~np.isnan(now.cost), np.abs(now.cost) > NIL)
        )
        total = sums(groups.codes, size, now.cost)
        columns |= {"Nil claims": known - paying, "Average": total / np.where(known, known, np.nan)}
        columns[NO_NILS] = total / np.where(paying, paying, np.nan)
    return pd.DataFrame({heading(name, *columns, "Figure"): groups.labels, **columns})


def _years(now: Standing) -> tuple[Groups, pd.DataFrame] | None:
    """With those that are not whole, or not yet mature, marked in their labels."""
    if now.origin is None:
        return None
    dated, groups = now.claims.kinds[now.origin] == "date", every_value(now.claims, now.origin, "Year")
    name = ("Loss year" if now.date("loss_date") else f"Year of {now.origin}") if dated else now.origin
    numbers, marks = _by(now, groups, name), year_marks(now)
    numbers[numbers.columns[0]] = [
        text + (f" ({listing(marks[text])})" if marks[text] else "") for text in groups.labels
    ]
    return groups, numbers


@cached
def year_marks(now: Standing) -> dict[str, list[str]]:
    if now.origin is None:
        return {}
    years = every_value(now.claims, now.origin, "Year")
    totals, marks = _by(now, years, "Year"), dict[str, list[str]]()
    shares = [totals["Open"] / totals.iloc[:, 1] / IMMATURE_OPEN] if "Open" in totals else []
    shares += (
        [totals["Outstanding"] / totals["Incurred"] / IMMATURE_RESERVE]
        if {"Outstanding", "Incurred"} <= set(totals)
        else []
    )
    delay, first = _usual_delay(now), _late_start(now)
    for at, text in enumerate(years.labels):
        marks[text] = []
        if text.isdigit() and now.book.row != "policy" and 1 < int(text) < 9000:
            end = datetime.date(int(text), 12, 31)
            marks[text] += ["part"] if is_part(end, now) or int(text) == first else []
            unreported = delay >= 30 and now.as_at is not None and (now.as_at - end).days < delay
            marks[text] += ["immature"] if unreported or any(each[at] >= 1 for each in shares) else []
    return marks


def _usual_delay(now: Standing) -> float:
    """The days within which nine in ten claims are reported."""
    loss, report = now.date("loss_date"), now.date("report_date")
    return (now.claims.frame[report] - now.claims.frame[loss]).dt.days.quantile(0.9) if loss and report else 0


def _late_start(now: Standing) -> int | None:
    """The first year, if the claims begin so late in it that chance cannot explain the gap."""
    days = now.claims.frame[now.origin].dropna()
    if days.dtype.kind != "M" or days.empty:
        return None
    first = days.min()
    rate = (days < first + pd.Timedelta(days=365)).sum() / 365
    return int(first.year) if first.day_of_year > 31 and rate * first.day_of_year > 7 else None


def _money_bars(
    now: Standing, numbers: pd.DataFrame, shown: pd.DataFrame, horizontal: bool
) -> tuple[pd.DataFrame, go.Figure, str]:
    """Paid and outstanding where they make up incurred; else the cost, or the count."""
    name, lead = numbers.columns[0], next(reversed(_amounts(now)), numbers.columns[1])
    whole = {"Paid", "Outstanding", "Incurred"} <= set(numbers) and np.allclose(
        numbers["Paid"] + numbers["Outstanding"], numbers["Incurred"], 1e-3, 1
    )
    parts = ["Paid", "Outstanding"] if whole else [lead]
    drawn = shown[[name, *parts]].melt(name, parts, "Figure", AMOUNT, ignore_index=False)
    figure = draw.bars(
        drawn.drop(columns="Figure" if not whole else []).rename(columns={AMOUNT: lead}),
        name,
        lead,
        series="Figure" if whole else None,
        format=_formats(now, numbers)[lead],
        stacked=whole,
        horizontal=horizontal,
        colours={"Paid": theme.MAIN, "Outstanding": theme.PALETTE[1]} if whole else None,
    )
    return drawn, figure, lead


def _peak(now: Standing, numbers: pd.DataFrame, lead: str) -> tuple[str, str]:
    top = numbers.loc[numbers[lead].idxmax()]
    return top.iloc[0], money(now, top[lead]) if lead in _amounts(now) else wording.number(top[lead], "count")


@of_rows
def by_year(table: Table, pack: Pack) -> Chart | None:
    now = standing(table, pack.currency)
    if (found := _years(now)) is None:
        return None
    groups, numbers = found
    drawn, figure, lead = _money_bars(now, numbers, numbers.tail(DRAWN_YEARS), False)
    title = "{} {} highest for {}, at {}".format(
        lead, "is" if lead in _amounts(now) else "are", *_peak(now, numbers, lead)
    )
    notes = (
        len(numbers) > DRAWN_YEARS and f"The last {DRAWN_YEARS} of {len(numbers)} are drawn.",
        numbers.iloc[:, 0].str.contains("immature").any()
        and "An immature year has much still open or unreported, and will change.",
    )

    def behind(row: int, _: str | None) -> Listed:
        return _behind(
            now, groups.codes == drawn.index[row], drawn["Figure"].iloc[row], groups.labels[drawn.index[row]]
        )

    return Chart(
        "by-year",
        title,
        caption(now, f"By {now.origin}.", *notes),
        numbers,
        figure,
        _formats(now, numbers),
        behind=behind,
    )


@of_rows
def by_category(table: Table, pack: Pack) -> Chart | None:
    now = standing(table, pack.currency)
    if (name := category(now, pack)) is None:
        return None
    groups = every_value(now.claims, name)
    numbers = _by(now, groups, name)
    lead = next(reversed(_amounts(now)), numbers.columns[1])
    numbers = numbers.sort_values(lead, ascending=False, key=abs, kind="stable")
    drawn, figure, _ = _money_bars(now, numbers, numbers.head(DRAWN_BARS), True)
    top, total = numbers.iloc[0], numbers[lead].sum()
    shared = total > 0 and (numbers[lead] >= 0).all()
    title = (
        f'"{top.iloc[0]}" makes up {wording.number(top[lead] / total, "share")} of '
        f"{lead if lead in _amounts(now) else lead.lower()}"
        if shared
        else f"{lead} by {name}"
    )

    def behind(row: int, _: str | None) -> Listed:
        return _behind(
            now, groups.codes == drawn.index[row], drawn["Figure"].iloc[row], groups.labels[drawn.index[row]]
        )

    drawn_note = len(numbers) > DRAWN_BARS and f"The largest {DRAWN_BARS} of {tally(len(numbers))} are drawn."
    return Chart(
        "by-category",
        title,
        caption(now, f"By {name}.", drawn_note),
        numbers.reset_index(drop=True),
        figure,
        _formats(now, numbers),
        is_private(now.claims, name),
        behind=behind,
    )


@of_rows
def averages(table: Table, pack: Pack) -> Chart | None:
    """The years' figures in full, with a total."""
    now = standing(table, pack.currency)
    if now.cost is None or np.isnan(now.cost).all():
        return None
    groups, years = _years(now) or (Groups(np.zeros(len(now.claims), int), []), None)
    whole = _by(now, Groups(np.zeros(len(now.claims), int), ["Total"]), "Year")
    numbers = (
        whole
        if years is None
        else pd.concat([years, whole.set_axis(years.columns, axis=1)], ignore_index=True)
    )
    total, noun = whole.iloc[0], "policy" if now.book.row == "policy" else "claim"
    title = f"The average {noun} costs {money(now, total['Average'])}"
    if total["Nil claims"] and not pd.isna(total[NO_NILS]):
        title += (
            f", or {money(now, total[NO_NILS])} without the {tally(total['Nil claims'])} that cost nothing"
        )

    def behind(row: int, column: str | None) -> Listed:
        own = groups.codes == row if row < len(groups.labels) else groups.codes >= 0
        return _behind(now, own, column if column in formats else None, numbers.iloc[row, 0])

    formats = _formats(now, numbers)
    blank = np.isnan(now.cost).sum()
    note = f"Averages are of {now.cost_name}" + (
        f", and pass over {counted(blank, noun)} with no amount." if blank else "."
    )
    return Chart(
        "averages",
        title,
        caption(now, note),
        numbers,
        None,
        formats,
        behind=behind,
        strong=(len(numbers) - 1,),
    )
