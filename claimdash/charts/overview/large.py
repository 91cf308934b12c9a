"""Large losses, and events."""

import numpy as np
import pandas as pd

from claimdash import wording
from claimdash.book.past import numbered_day
from claimdash.book.strays import quotable
from claimdash.book.values import numbers as as_numbers
from claimdash.charts.exploring.explore_columns import heading, is_private
from claimdash.charts.overview.parts import by_code, caption, category, money, money_format, named
from claimdash.overview import losses
from claimdash.overview.pack import Pack
from claimdash.overview.standing import Standing, standing, sums
from claimdash.plotting.chart import Chart, Listed, of_rows
from claimdash.table import Table
from claimdash.wording import Format, counted, day, tally

MOST_LISTED = 30


def threshold(now: Standing, pack: Pack) -> float | None:
    if now.cost is None:
        return None
    return losses.usual_threshold(now.cost) if pack.large is None else pack.large


@of_rows
def large_losses(table: Table, pack: Pack) -> Chart | None:
    now = standing(table, pack.currency)
    if now.cost is None or (limit := threshold(now, pack)) is None:
        return None
    rows = np.flatnonzero(now.cost > limit)
    rows = rows[np.argsort(-now.cost[rows], kind="stable")]
    known = {"Paid": now.money.paid, "Outstanding": now.money.outstanding, str(now.cost_name): now.cost}
    amounts = {name: own[rows] for name, own in known.items() if own is not None}
    listed = named(now, pack, rows[:MOST_LISTED], *amounts).assign(
        **{name: own[:MOST_LISTED] for name, own in amounts.items()}
    )
    # The total is of all that are over the threshold, listed or not.
    total = (
        dict.fromkeys(listed, "")
        | {listed.columns[0]: f"All {tally(len(rows))}"}
        | {name: own.sum() for name, own in amounts.items()}
    )
    whole, title = np.nansum(now.cost), f"No claim is over {money(now, limit)}"
    if len(rows):
        title = (
            f"{counted(len(rows), 'claim')} over {money(now, limit)} come{'s' * (len(rows) == 1)} to "
            f"{money(now, now.cost[rows].sum())}"
        )
        title += (
            f", which is {wording.number(now.cost[rows].sum() / whole, 'share')} of {now.cost_name}"
            if whole >= now.cost[rows].sum() > 0
            else ""
        )

    def behind(row: int, _: str | None) -> Listed:
        return Listed(now.claims, rows[row : row + 1] if row < len(listed) else rows, "Large losses")

    return Chart(
        "large-losses",
        title,
        caption(now, len(rows) > MOST_LISTED and f"The largest {MOST_LISTED} are listed."),
        pd.concat([listed, pd.DataFrame([total])], ignore_index=True),
        None,
        dict.fromkeys(amounts, money_format(now)),
        behind=behind,
        strong=(len(listed),),
    )


@of_rows
def events(table: Table, pack: Pack) -> Chart | None:
    now = standing(table, pack.currency)
    if (found := losses.event_days(now)) is None or not len(found):
        return None
    codes = pd.Index(found).get_indexer(np.floor(as_numbers(now.claims.frame[now.date("loss_date")])))
    order = np.argsort(-sums(codes, len(found)), kind="stable")
    codes = np.append(np.argsort(order), -1)[codes]
    labels = [day(numbered_day(each)) for each in found[order]]
    numbers = pd.DataFrame({"Day": labels, "Claims": sums(codes, len(labels))})
    formats: dict[str, Format] = {"Claims": "count"}
    if now.cost is not None:
        cost = heading(str(now.cost_name), *numbers)
        numbers[cost], formats[cost] = sums(codes, len(labels), now.cost), money_format(now)
    if (name := category(now, pack)) and not is_private(now.claims, name):
        commonest = (
            quotable(now.claims, name, now.claims.frame[name][codes >= 0])
            .groupby(codes[codes >= 0])
            .agg(lambda own: next(iter(own.mode()), ""))
        )
        numbers[f"Commonest {name}"] = commonest.astype(str).to_numpy()
    title = (
        f"{counted(len(labels), 'day')} brought far more claims than usual. The worst was "
        f"{labels[0]}, with {tally(numbers['Claims'][0])}"
    )
    note = (
        f"By {now.date('loss_date')}: at least three times as many as on the days around, and more "
        "than chance gives."
    )
    return Chart(
        "events", title, caption(now, note), numbers, None, formats, behind=by_code(now.claims, codes, labels)
    )
