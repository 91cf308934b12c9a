"""Add a second table's columns by a key. The main table never gains or loses a row."""

from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.errors import ClaimdashError
from claimdash.reading import names
from claimdash.reading.append import column_of, find_name
from claimdash.reading.rows import amounts, money_in
from claimdash.table import Finding, Table
from claimdash.wording import counted


def likely_key(main: Table, other: Table) -> str | None:
    shared = [name for name in main.columns() if find_name(other.kinds, name)]
    return next(
        (name for name in shared if main.kinds[name] == "identifier"), shared[0] if len(shared) == 1 else None
    )


def join(main: Table, other: Table, on: str | None, add_up: bool = False) -> Table:
    """`add_up` treats amounts as an earlier join did, even if no key repeats in this file."""
    on = on or likely_key(main, other)
    if not on:
        raise ClaimdashError(f"Choose the column that links {main.name} to {other.name} (--on).")
    left, right = (on, on) if find_name(main.kinds, on) or "=" not in on else on.split("=", 1)
    left, right = column_of(main, left), column_of(other, right)
    ours, theirs = _keys(main.frame[left]), _keys(other.frame[right])
    codes, keys = pd.factorize(theirs)
    match = keys.get_indexer(ours)
    if (match < 0).all():
        raise ClaimdashError(f'No value of "{left}" in {main.name} is in {other.name}. Check the key column.')
    stray = ~np.isin(codes, match[match >= 0])
    several = add_up or np.bincount(codes[~stray]).max() > 1
    rest = other.frame.drop(columns=right)[codes >= 0]
    summed = [name for name in amounts(other) if name != right] if several else []
    per_key, differing = _one_per_key(rest, codes[codes >= 0], summed)
    added = per_key.reindex(match).reset_index(drop=True)
    for name in summed:
        added[name] = added[name].mask(match < 0, 0.0)
    renamed = {name: f"{name} ({other.name})" if find_name(main.kinds, name) else name for name in added}
    findings = [replace(each, column=renamed.get(each.column or "", each.column)) for each in other.findings]
    findings += _unmatched(main, other, match < 0, stray, summed)
    if several:
        message = f'Several rows of {other.name} share one "{right}".'
        message += f" Added up: {', '.join(summed)}." if summed else ""
        message += f" Left blank where those rows disagree: {', '.join(differing)}." if differing else ""
        findings.append(
            Finding("join_added_up", "note", message, "To keep each of them, swap the two files.")
        )
    if amounts(other) and np.bincount(match[match >= 0]).max() > 1:
        message = (
            f'Rows of {main.name} that share one "{left}" each show the same {", ".join(amounts(other)[:3])}.'
        )
        findings.append(
            Finding("join_repeats", "note", message, "Don't add those columns up: they would count twice.")
        )
    return replace(
        main,
        name=f"{main.name} with {other.name}",
        frame=pd.concat([main.frame, _trimmed(added).rename(columns=renamed)], axis=1),
        kinds={**main.kinds, **{new: other.kinds[name] for name, new in renamed.items()}},
        findings=(*main.findings, *findings),
        reading=replace(
            main.reading,
            joined=other.name,
            joined_sha256=other.reading.layouts[0].sha256,
            options=replace(main.reading.options, on=on),
        ),
    )


def _trimmed(frame: pd.DataFrame) -> pd.DataFrame:
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.remove_unused_categories()
    return frame


def _keys(column: pd.Series) -> pd.Series:
    if column.dtype == float:
        return column.map("{:.15g}".format, na_action="ignore").astype("str")
    return column.astype("str").str.upper()


def _one_per_key(frame: pd.DataFrame, keys: np.ndarray, summed: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Amounts are added up and dates take the earliest. Anything else is kept only where the rows agree."""
    groups = frame.groupby(keys)
    if groups.ngroups == len(frame):
        return frame.set_axis(keys), []
    result, differing = groups.first(), []
    for name in frame:
        if name in summed:
            result[name] = groups[name].sum(min_count=1)
        elif frame[name].dtype.kind == "M":
            result[name] = groups[name].min()
        elif (mixed := groups[name].nunique() > 1).any():
            result[name] = result[name].mask(mixed)
            differing.append(name)
    return result, differing


def _unmatched(
    main: Table, other: Table, alone: np.ndarray, stray: np.ndarray, summed: list[str]
) -> list[Finding]:
    findings = []
    if stray.any():
        message = f"Left out {counted(stray.sum())} of {other.name} with no match in {main.name}"
        message += f"{money_in(other, stray)}."
        remedy = "Check that both files cover the same period and spell the key alike."
        findings.append(Finding("join_left_out", "warning", message, remedy, rows=other.origin[stray]))
    if alone.any():
        message = (
            f"{main.name} has {counted(alone.sum())} with no match in {other.name}{money_in(main, alone)}."
        )
        message += (
            f" There, {', '.join(summed)} counts as zero."
            if summed
            else " The added columns are blank there."
        )
        remedy = (
            "If no match means unknown and not nothing, filter those rows out."
            if summed
            else "Check the key."
        )
        findings.append(
            Finding(
                "join_no_match", "note" if summed else "warning", message, remedy, rows=main.origin[alone]
            )
        )
    for name in main.columns("number") if summed and alone.any() else ():
        some = main.frame[name].to_numpy() > 0
        odd = some & alone
        if (
            names.says(name, "claim claims clm numclaims")
            and some[~alone].mean() > 0.95
            and 0 < odd.sum() < alone.sum() / 2
        ):
            message = f'In {counted(odd.sum())}, "{name}" is above zero but {other.name} has no matching row.'
            remedy = "Their amounts count as zero, which may be too low. Check whether claims are missing."
            findings.append(Finding("join_contradiction", "warning", message, remedy, name, main.origin[odd]))
    return findings
