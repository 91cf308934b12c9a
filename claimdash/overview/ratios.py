"""Premium and exposure, matched to the claims' totals by period and segment."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from claimdash.book import periods
from claimdash.book.conditions import passing
from claimdash.book.grouping import EMPTY
from claimdash.book.premiums import each_once
from claimdash.book.spelling import near_misses
from claimdash.book.strays import UNQUOTED, strays
from claimdash.book.understanding import book_of
from claimdash.book.values import value_labels
from claimdash.overview.standing import Standing
from claimdash.table import Table, find_name, worded
from claimdash.wording import counted, listing, number, quoted

PERIOD = "Period"
NEEDED = "A table of premium or exposure, by year and any category, would give the loss ratio and frequency."
YEAR = r"(?i)(?<!\d)(?:19|20)\d\d(?:\d\d)?(?!\d)|^\d\d[/-]\d\d$|^(?:fy|q[1-4]|[a-z]{3}-) ?\d\d$"
SHARED = "The premiums are not split by"


@dataclass(frozen=True, eq=False)
class Matched:
    """Two frames with the same `keys`. `cover` has premium and exposure, and `claims` count and cost.

    `claims` keeps each claim's position as its index. `ends` has the last day of each period that has one.
    """

    keys: list[str]
    cover: pd.DataFrame
    claims: pd.DataFrame
    ends: dict[str, pd.Timestamp]
    notes: list[str]

    def totals(self, keys: list[str]) -> pd.DataFrame:
        """Each side is added up by itself, and only then set against the other."""
        sides = [
            side.drop(columns=self.keys).groupby([side[key] for key in keys] or np.zeros(len(side))).sum()
            for side in (self.cover, self.claims)
        ]
        found = pd.concat(sides, axis=1).sort_index().fillna(dict.fromkeys(sides[1], 0))
        for ratio, over, under in (("loss_ratio", "cost", "premium"), ("frequency", "count", "exposure")):
            if over in found and under in found:
                found[ratio] = found[over] / found[under].where(found[under] > 0)
        return found


def _cover(table: Table, now: Standing) -> pd.DataFrame:
    """With the premium in the claims' own units."""
    book = book_of(table)
    names = {"premium": book.earned_premium, "exposure": book.first("exposure")}
    unit = now.book.columns[now.book.money[0]].unit if now.book.money else 1
    scales = {
        "premium": book.columns[name].unit / unit if (name := book.earned_premium) else 1,
        "exposure": 1,
    }
    return pd.DataFrame({kind: table.frame[name] * scales[kind] for kind, name in names.items() if name})


def _labels(table: Table, name: str) -> np.ndarray:
    codes, labels = value_labels(table, name)
    return np.array([*labels, EMPTY], object)[codes]


@worded
def matched(now: Standing, by: str | None = None) -> Matched | str:
    """A file of policies is its own table of premiums, and is split `by` a category. Text says why not."""
    costs = {} if now.cost is None else {"cost": now.cost}
    if now.book.row == "policy":
        return _of_policies(now, by, costs) or NEEDED
    if now.rows.premiums is None:
        return NEEDED
    premiums = each_once(now.rows.premiums)
    cover, claims = _cover(premiums, now), pd.DataFrame({"count": np.ones(len(now.claims)), **costs})
    ends: dict[str, pd.Timestamp] = {}
    keys, notes, linked = [], [], {}
    if period := _periods(now, premiums):
        own, theirs, cover[PERIOD], claims[PERIOD], ends = period
        keys, linked = [PERIOD], {theirs: own}
        notes.append(f"{own} is matched to {theirs}.")
    elif own_period := _period_column(premiums):
        return (
            f'"{own_period}" of {premiums.name} cannot be matched to the claims. Give each '
            "period's first day "
            "there, or give the claims a column of that name."
        )
    for own in premiums.columns("category", "identifier", "text"):
        if (
            own not in linked.values()
            and (name := _segment(now.claims, premiums, own))
            and name not in linked
        ):
            key, linked[name] = f"{name} " if name in (*cover, *claims) else name, own
            cover[key] = _labels(premiums, own)
            labels = _spelled_alike(_labels(now.claims, name), cover[key].unique(), notes)
            unquoted = pd.Index(labels).isin(strays(now.claims, name) - set(cover[key]))
            claims[key] = np.where(unquoted, UNQUOTED, labels)
            keys.append(key)
    if now.foreign and now.book.first("currency") not in linked:
        return f"The claims are in several currencies, so {premiums.name} needs a column of currencies too."
    cover = cover[_in_scope(now, premiums, cover, linked, ends, notes)]
    if cover.empty:
        return f"No row of {premiums.name} has begun, and lies wholly within the filter."
    if not (inside := _covered(claims, cover, keys)).all():
        money = f", with {number(claims['cost'][~inside].sum(), 'money')}," if costs else ""
        notes.append(
            f"Left out {counted((~inside).sum(), 'claim')}{money} for which {premiums.name} has no row."
        )
    return Matched(keys, cover, claims[inside], ends, notes)


def _of_policies(now: Standing, by: str | None, costs: dict[str, np.ndarray]) -> Matched | None:
    cover, table = _cover(now.claims, now), now.claims
    count = now.book.first("claim_count")
    if cover.empty or not (count or costs):
        return None
    claims = pd.DataFrame({"count": table.frame[count] if count else costs["cost"] > 0, **costs})
    named = {PERIOD: now.book.first("year"), f"{by} " if by in (*cover, *claims, PERIOD) else by: by}
    keys = {str(key): _labels(table, name) for key, name in named.items() if name}
    notes = [] if count else ["A policy with a cost counts as one claim."]
    return Matched(list(keys), cover.assign(**keys), claims.assign(**keys), {}, notes)


Periods = tuple[str, str, np.ndarray, np.ndarray, dict[str, pd.Timestamp]]


def _period_column(premiums: Table) -> str | None:
    book = book_of(premiums)
    worded = [
        name
        for name in premiums.columns("category", "identifier", "number")
        if name not in (*book.money, *book.having("exposure"))
        and np.mean([bool(re.search(YEAR, text)) for text in value_labels(premiums, name)[1]] or 0) > 0.6
    ]
    dates = [name for name in premiums.columns("date") if book.meaning(name) != "as_at"]
    return next(iter([*book.having("year"), *dates, *worded]), None)


def _periods(now: Standing, premiums: Table) -> Periods | None:
    """Its column, the claims' column, both sides' labels, and the periods' last days."""
    if (own := _period_column(premiums)) is None:
        return None
    spans = _spans(premiums, own)
    theirs = find_name(now.claims.kinds, own)
    if not theirs or now.claims.kinds[theirs] == "date":
        theirs = now.origin if spans is not None else None
    if theirs is None:
        return None
    if spans is None or now.claims.kinds[theirs] != "date":
        ends = {} if spans is None else dict(zip(_labels(premiums, own), spans["last"], strict=True))
        return own, theirs, _labels(premiums, own), _labels(now.claims, theirs), ends
    known = spans.dropna().drop_duplicates().sort_values("first")
    days = now.claims.frame[theirs].dt.normalize().to_numpy()
    at = np.searchsorted(known["first"].to_numpy(), days, "right") - 1
    inside = (at >= 0) & (days <= known["last"].to_numpy()[at])
    # Months and quarters are shown by the year, over those that the table has and that have begun.
    begun = ~(spans["first"] > pd.Timestamp(now.as_at))
    labels = np.where(inside, known["label"].to_numpy()[at], EMPTY)
    ends = spans[begun].groupby("label")["last"].max().to_dict()
    return own, theirs, spans["label"].where(begun).fillna(EMPTY).to_numpy(), labels, ends


def _spans(premiums: Table, name: str) -> pd.DataFrame | None:
    """Each row's first and last day, and its year's label. A date may start its period or end it."""
    cells, alone = premiums.frame[name], 12
    if premiums.kinds[name] != "date":
        labels = _labels(premiums, name)
        ends = [periods.last_day(text) for text in labels]
        alone = next((periods.months_in(text) for text, end in zip(labels, ends, strict=True) if end), 12)
        cells = pd.Series(pd.to_datetime(ends))
    days = cells.dt.normalize()
    if days.isna().all():
        return None
    steps = np.diff(np.unique(days.dropna())) / np.timedelta64(1, "D")
    months = round(steps.min() / 30.4) if len(steps) else alone
    if months == 0:  # Single policies' dates.
        days, months = days.dt.to_period("Y").dt.start_time, 12
    length, one = pd.DateOffset(months=min(months, 12)), pd.Timedelta(days=1)
    first = days + one - length if days.dropna().dt.is_month_end.all() else days
    shifted = months >= 12 and (first.dropna().dt.day_of_year > 1).any()
    label = first.map(
        lambda start: f"{start:%Y-%m-%d} on" if shifted else str(start.year), na_action="ignore"
    )
    return pd.DataFrame({"first": first, "last": first + length - one, "label": label})


def _segment(claims: Table, premiums: Table, own: str) -> str | None:
    """The claims' column of that name, or else the one that has most of its values."""
    if named := find_name(claims.kinds, own):
        return named
    wanted = {text.casefold() for text in value_labels(premiums, own)[1]}
    shared = {
        name: len(wanted & set(claims.frame[name].cat.categories.str.casefold()))
        for name in claims.columns("category")
    }
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and shared[best] > len(wanted) / 2 else None


def _spelled_alike(labels: np.ndarray, known: np.ndarray, notes: list[str]) -> np.ndarray:
    """A rare near miss is a slip in typing. A common one is a segment of its own."""
    folded, counts = {text.casefold(): text for text in known}, pd.Series(labels).value_counts()
    spelled = {text: folded.get(text.casefold(), text) for text in counts.index}
    for wrong, right in near_misses(counts, known).items():
        if wrong.casefold() not in folded:
            spelled[wrong] = right
            notes.append(f"{quoted([wrong])} is taken as {quoted([right])}.")
    return pd.Series(labels).map(spelled).to_numpy()


def _in_scope(
    now: Standing, premiums: Table, cover: pd.DataFrame, linked: dict[str, str], ends: dict, notes: list[str]
) -> np.ndarray:
    """The rows whose period has begun, and that pass the filter as far as it is about the keys."""
    keep, apart = np.ones(len(cover), bool), []
    if PERIOD in cover:
        begun = [
            label
            for label, end in ends.items()
            if not now.as_at or end - pd.DateOffset(years=1) < pd.Timestamp(now.as_at)
        ]
        keep = cover[PERIOD].isin(begun).to_numpy() if ends else (cover[PERIOD] != EMPTY).to_numpy()
    for rule in (each for each in now.rows.reading.options.filters if each.test != "as at"):
        name = now.claims.column(rule.column)
        if (
            name in linked
            and now.claims.kinds[name] == "date"
            and (spans := _spans(premiums, linked[name])) is not None
        ):
            for edge in ("first", "last"):
                days = replace(premiums, frame=spans[[edge]], kinds={edge: "date"})
                keep = keep & passing(days, [replace(rule, column=edge)])
        elif name in linked:
            keep = keep & passing(premiums, [replace(rule, column=linked[name])])
        else:
            apart.append(name)
    if apart:
        notes.append(f"{SHARED} {listing(apart)}, so these claims are set against all of them.")
    return keep


def _covered(claims: pd.DataFrame, cover: pd.DataFrame, keys: list[str]) -> np.ndarray:
    """A claim that only lacks its segment still belongs to its period."""
    if not keys:
        return np.ones(len(claims), bool)
    whole = pd.MultiIndex.from_frame(claims[keys]).isin(pd.MultiIndex.from_frame(cover[keys]))
    each = pd.DataFrame(
        {key: claims[key].isin(cover[key]) | ((claims[key] == EMPTY) & (key != PERIOD)) for key in keys}
    )
    return whole | (each.all(axis=1) & (claims[keys] == EMPTY).any(axis=1)).to_numpy()
