"""The columns that the user has made from others."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from claimdash.book import bands
from claimdash.book.book import Book, Column, Known
from claimdash.book.conditions import passing
from claimdash.book.understanding import book_of
from claimdash.book.values import numbers
from claimdash.decisions import Kind
from claimdash.edits import Bands, Calculate, Derive, Merge
from claimdash.errors import ClaimdashError
from claimdash.table import Table


def with_derived(table: Table) -> Table:
    """With them worked out again, as they must be once a claim's rows are added up."""
    made = {name for name, column in book_of(table).columns.items() if column.made_from}
    for step in table.reading.options.edits:
        if isinstance(step, Derive) and step.column in made:
            table = replace(table, frame=table.frame.assign(**{step.column: _values(table, step)}))
        elif isinstance(step, Merge) and step.column in made:
            table = replace(table, frame=table.frame.assign(**{step.column: merged(table, step)}))
    return table


def derive(table: Table, step: Derive) -> Table:
    if any(name.casefold() == step.column.casefold() for name in table.kinds) or not step.column.strip():
        raise ClaimdashError(f'There is a column "{step.column}" already. Give the new one another name.')
    sources = [table.column(name) for name in step.sources]
    wanted = "number" if isinstance(step, Bands) else getattr(step, "how", None)
    wanted = {"days": "date", "ratio": "number", "difference": "number"}.get(wanted or "", wanted)
    if wanted and (wrong := [name for name in sources if table.kinds[name] != wanted]):
        raise ClaimdashError(f'"{wrong[0]}" does not hold {wanted}s.')
    kind: Kind = "number" if isinstance(step, Calculate) else "category"
    return replace(
        table,
        frame=table.frame.assign(**{step.column: _values(table, step)}),
        kinds={**table.kinds, step.column: kind},
        book=_with_column(book_of(table), step, sources),
    )


def merged(table: Table, step: Merge) -> pd.Categorical:
    name = table.column(step.column)
    if table.kinds[name] in ("number", "date"):
        raise ClaimdashError(f'"{name}" holds {table.kinds[name]}s, which cannot be merged.')
    cells = table.frame[name].array
    wanted = cells.categories.str.casefold().isin([value.casefold() for value in step.values])
    return labelled(cells.codes, cells.categories.where(~wanted, step.into.strip()))


def labelled(codes: np.ndarray, labels: Any) -> pd.Categorical:
    """As the reader gives labels: sorted, each once, none unused, and "" as a blank."""
    labels = pd.Index(labels, dtype="str")
    used = (np.bincount(codes + 1, minlength=len(labels) + 1)[1:] > 0) & (labels != "")
    places, distinct = pd.factorize(labels.where(used), sort=True)
    return pd.Categorical.from_codes(np.append(places, -1)[codes], distinct)


def _values(table: Table, step: Derive) -> np.ndarray | pd.Categorical:
    cells = [table.frame[table.column(name)] for name in step.sources]
    if isinstance(step, Calculate):
        first, second = map(numbers, cells)
        if step.how == "days":
            return np.floor(second) - np.floor(first)
        if step.how == "ratio":
            return first / np.where(second == 0, np.nan, second)
        return np.round(first - second, 10)
    blank = cells[0].isna().to_numpy()
    if isinstance(step, Bands):
        limits = np.unique(step.limits)
        if not len(limits):
            raise ClaimdashError("Bands need at least one limit.")
        return labelled(np.where(blank, -1, np.searchsorted(limits, cells[0])), bands.labels_up_to(limits))
    answers = passing(table, [step.rule]).astype(int)
    return labelled(np.where(blank & ("" not in step.rule.values), -1, answers), ["No", "Yes"])


def _with_column(book: Book, step: Derive, sources: list[str]) -> Book:
    """It is known when the last of its sources is, and says as much about a person as they do."""
    latest = max(sources, key=lambda name: get_args(Known).index(book.columns[name].known))
    known = book.columns[latest].known
    is_money = getattr(step, "how", "") == "difference" and set(sources) <= set(book.money)
    sensitive = any(book.meaning(name) == "protected" for name in sources)
    roots = [root for name in sources for root in book.columns[name].made_from or [name]]
    column = Column(
        "protected" if sensitive else "amount" if is_money else None,
        f"You made it from {' and '.join(sources)}.",
        known=known,
        why_known=""
        if known == "arrival"
        else f'It is made from "{latest}". {book.columns[latest].why_known}',
        made_from=tuple(dict.fromkeys(roots)),
    )
    return replace(
        book,
        columns={**book.columns, step.column: column},
        money=(*book.money, *([step.column] if is_money else [])),
        measures=(*book.measures, *([step.column] if isinstance(step, Calculate) else [])),
    )
