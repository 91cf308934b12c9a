"""Which rows make the table: one for each claim, and only those that pass the filters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.decisions import ONE_ROW, Filter, OneRow
from claimdash.errors import ClaimdashError
from claimdash.reading import names
from claimdash.reading.append import column_of
from claimdash.table import Finding, Table, cached
from claimdash.wording import counted

# Money that stands for the claim as a whole, and is repeated or restated on each of its payments.
STANDING = (
    "reserve reserves outstanding limit deductible excess insured balance estimate estimated cumulative"
)
AS_OF = (
    "snapshot valuation evaluation as asof report extract transaction trans payment paid updated period month"
)


def amounts(table: Table) -> list[str]:
    """The columns that make sense added up: those named as money, or else those with fractions."""
    numbers = table.columns("number")
    named = [name for name in numbers if names.is_money(name)]
    return named or [name for name in numbers if (table.frame[name] % 1 > 0).any()]


def money_in(table: Table, rows: np.ndarray) -> str:
    named = [name for name in amounts(table) if names.is_money(name)][:2]
    return "".join(f", holding {table.frame[name][rows].sum():,.2f} of {name}" for name in named)


@cached
def repeating_key(table: Table) -> str | None:
    """The claim number, if it repeats."""
    identifiers = table.columns("identifier")
    claims = [name for name in identifiers if names.says(name, "claim claims clm case file loss")]
    others = [name for name in identifiers if names.is_numbered(name) and not names.is_party(name)]
    for name in claims or others[:1]:
        if table.frame[name].count() > len(table.frame[name].cat.categories):
            return name
    return None


def one_row_each(table: Table, how: OneRow, per: str | None) -> Table:
    """Each claim's latest row, with its payments added up if `how` is "sum". Rows with no number all stay."""
    if how == "all":
        return table
    per = column_of(table, per) if per else repeating_key(table)
    return grouped(table, how, per)[0] if per else table


def grouped(table: Table, how: OneRow, per: str) -> tuple[Table, np.ndarray]:
    """The same, and for each old row the position of its claim."""
    codes = pd.factorize(table.frame[per])[0]
    codes = np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)
    dated = _as_of(table, codes)
    order = (
        table.frame[dated].sort_values(kind="stable", na_position="first").index
        if dated
        else table.frame.index
    )
    latest = np.sort(order[~pd.Series(codes[order]).duplicated(keep="last")])
    result = take(table, latest)
    money = [name for name in amounts(table) if name != per]
    summed = [name for name in money if how == "sum" and _is_payment(table, name, codes)]
    sums = table.frame[summed].groupby(codes).sum(min_count=1).loc[codes[latest]]
    frame = result.frame.assign(**{name: sums[name].to_numpy() for name in summed})
    message = f'Made {counted(len(table))} into {len(latest):,}, one for each "{per}": '
    message += f'the latest by "{dated}"' if dated else "the last in the file"
    message += f", with {', '.join(summed)} added up." if summed else "."
    for name in money[:3]:
        message += f" {name}: {table.frame[name].sum():,.2f} before, {frame[name].sum():,.2f} after."
    finding = Finding("one_row_each", "note", message, "Check these totals against your ledger.")
    return replace(result, frame=frame, findings=(*result.findings, finding)), np.argsort(codes[latest])[
        codes
    ]


@cached
def one_row_totals(table: Table, per: str) -> pd.DataFrame:
    """The rows and the money that each way of reading repeated claim numbers gives."""
    ways = {words: one_row_each(table, how, per) for how, words in ONE_ROW.items()}
    totals = [{"Rows": len(each), **each.frame[amounts(table)[:4]].sum()} for each in ways.values()]
    return pd.DataFrame(totals, index=list(ways))


def _is_payment(table: Table, name: str, codes: np.ndarray) -> bool:
    """Not a standing figure, by its name or because every claim repeats it while another amount varies."""
    if names.says(name, STANDING) or "to date" in name.lower():
        return False
    if names.says(name, "paid payment payments"):
        return True
    varying = table.frame[amounts(table)].groupby(codes).nunique().max() > 1
    return bool(varying[name] or not varying.any())


def _as_of(table: Table, codes: np.ndarray) -> str | None:
    """The date or period that differs most among one claim's rows."""
    periods = [name for name in table.columns("number") if names.says(name, "year period snapshot version")]
    for candidates in (table.columns("date"), periods):
        varying = (table.frame[candidates].groupby(codes).nunique() > 1).sum()
        if varying.any():
            return max(candidates, key=lambda name: (varying[name], names.says(name, AS_OF)))
    return None


def filtered(table: Table, filters: tuple[Filter, ...]) -> Table:
    if not filters:
        return table
    keep = passing(table, filters)
    described = " and ".join(map(str, filters))
    if not keep.any():
        raise ClaimdashError(f"No row of {table.name} is left where {described}. Widen the filter.")
    result = take(table, np.flatnonzero(keep))
    message = f"The filter ({described}) keeps {keep.sum():,} of {counted(len(table))}."
    finding = Finding("filtered", "note", message, "Every result is about these rows only.")
    return replace(result, findings=(*result.findings, finding))


def passing(table: Table, filters: Sequence[Filter]) -> np.ndarray:
    return np.logical_and.reduce([_passes(table, each) for each in filters])


def _passes(table: Table, rule: Filter) -> np.ndarray:
    name = column_of(table, rule.column)
    column, kind = table.frame[name], table.kinds[name]
    if kind not in ("number", "date"):
        wanted = rule.values or (f"{rule.low or ''}..{rule.high or ''}",)
        found = column.cat.categories.str.casefold().isin([value.strip().casefold() for value in wanted])
        return np.append(found, "" in wanted)[column.cat.codes]
    keep = np.zeros(len(column), bool)
    for low, high in [(value, value) for value in rule.values] or [(rule.low or "", rule.high or "")]:
        try:
            if kind == "number":
                keep |= column.between(float(low or "-inf"), float(high or "inf")).to_numpy()
            else:
                # "2014" and "2014-03" stand for the whole year and month, and a day for all of it.
                start, last = np.datetime64(low or "0001"), np.datetime64(high or "9998")
                end = last + np.array(1, f"timedelta64[{np.datetime_data(last.dtype)[0]}]")
                keep |= (column.to_numpy() >= start) & (column.to_numpy() < end)
        except ValueError as error:
            example = "1500.50" if kind == "number" else "2014-12-31"
            raise ClaimdashError(f'The filter "{rule}" needs {kind}s written like {example}.') from error
    return keep


def take(table: Table, positions: np.ndarray) -> Table:
    frame = table.frame.iloc[positions].reset_index(drop=True)
    for name in table.columns("category", "identifier", "text"):
        frame[name] = frame[name].cat.remove_unused_categories()
    return replace(table, frame=frame, origin=table.origin.iloc[positions].reset_index(drop=True))
