"""Sums that hold between columns, such as paid + reserve = incurred, found from the values alone."""

from dataclasses import dataclass

import numpy as np

from claimdash.book.book import Book
from claimdash.book.chronology import year_columns
from claimdash.book.values import is_whole, numbers, sample, sampled_distinct, sampled_values
from claimdash.table import Table, cached

HOLDS = 0.8
MAX_COLUMNS = 48
MIN_ROWS = 8


@dataclass(frozen=True)
class Sum:
    """The added columns less the subtracted ones make the total. A blank part counts as zero."""

    added: tuple[str, ...]
    subtracted: tuple[str, ...]
    total: str

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.added, *self.subtracted, self.total)

    def __str__(self) -> str:
        return " - ".join([" + ".join(self.added), *self.subtracted]) + f" = {self.total}"


def gaps(table: Table, rule: Sum, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Each row's total less its parts: 0 if it holds to rounding, NaN if a blank hides the answer."""
    gap = numbers(table.frame[rule.total], rows).copy()
    blank = np.zeros(len(gap), dtype=bool)
    for name in (*rule.added, *rule.subtracted):
        part = numbers(table.frame[name], rows)
        blank |= np.isnan(part)
        gap += np.nan_to_num(part) * (1 if name in rule.subtracted else -1)
    # Each figure may have been rounded on its own: to the cent, or to a whole unit where amounts are large.
    total = sampled_values(table, rule.total)
    unit = 1 if is_whole(total) and np.abs(total).mean() > 200 else min(0.01, np.abs(total).mean() / 1000)
    holds = np.abs(gap) <= unit * len(rule.columns) / 2
    return np.where(holds, 0, np.where(blank, np.nan, gap))


def sums(table: Table, book: Book) -> tuple[Sum, ...]:
    """Parts on the left and their total on the right, except that a net figure is gross less recoveries."""
    others = [
        name
        for name in book.measures
        if name not in year_columns(table) and sampled_distinct(table, name) > 2
    ]
    chosen = list(dict.fromkeys([*book.money, *others]))[:MAX_COLUMNS]
    return tuple(
        _as_usually_written(book, rule)
        for rule in _found(table, tuple(name for name in table.columns() if name in chosen))
    )


@cached
def _found(table: Table, columns: tuple[str, ...]) -> tuple[Sum, ...]:
    """Each column is fitted on the smaller ones; weights that round to +1 and -1 are then checked."""
    if len(columns) < 3 or len(table) < MIN_ROWS:
        return ()
    rows = _telling_rows(table, columns)
    values = np.column_stack([numbers(table.frame[name], rows) for name in columns])
    filled, values = ~np.isnan(values), np.nan_to_num(values)
    scales = np.array(
        [np.quantile(np.abs(column[column != 0]), 0.75) if column.any() else 0 for column in values.T]
    )
    sizes = np.log1p(np.abs(values)).sum(axis=0)

    found: list[Sum] = []
    basis: list[int] = []
    for index in np.argsort(sizes, kind="stable"):
        if not scales[index] or any(np.array_equal(values[:, index], values[:, other]) for other in basis):
            continue
        if len(basis) >= 2 and filled[:, index].sum() >= MIN_ROWS:
            scaled = values[filled[:, index]][:, [*basis, index]] / scales[[*basis, index]]
            signs = np.round(_robust_fit(scaled) * scales[index] / scales[basis])
            rule = _as_sum(
                table,
                {columns[part]: sign for part, sign in zip(basis, signs, strict=True)},
                columns[index],
                rows,
            )
            if rule:
                found.append(rule)
                continue
        basis.append(index)
    return tuple(found)


def money_sums(table: Table, book: Book) -> list[Sum]:
    return [rule for rule in sums(table, book) if not set(book.money).isdisjoint(rule.columns)]


def _telling_rows(table: Table, columns: tuple[str, ...]) -> np.ndarray:
    """Some random rows, and for each column that is mostly zero, some where it is not."""
    rows = sample(table)
    chosen = [rows[:400]]
    for name in columns:
        used = rows[np.abs(numbers(table.frame[name], rows)) > 0]
        chosen.append(used[:25])
    return np.unique(np.concatenate(chosen))


def _robust_fit(values: np.ndarray) -> np.ndarray:
    """Weights that give the last column from the others on most rows, however wrong the rest are."""
    values = values / np.maximum(np.abs(values).max(axis=1, keepdims=True), 1)
    parts, total = values[:, :-1], values[:, -1]
    weights = np.ones(len(total))
    for step in range(10):
        weighted = parts.T * (weights / weights.mean())
        fit = np.linalg.solve(weighted @ parts + 1e-10 * np.eye(parts.shape[1]), weighted @ total)
        errors = np.abs(total - parts @ fit)
        weights = 1 / (errors + max(np.median(errors[total != 0]) if total.any() else 0, 1e-4)) ** (
            1 if step < 3 else 2
        )
    return fit


def _as_sum(table: Table, signs: dict[str, float], total: str, rows: np.ndarray) -> Sum | None:
    added = tuple(name for name in table.columns() if signs.get(name) == 1)
    subtracted = tuple(name for name in table.columns() if signs.get(name) == -1)
    if not added or len(added + subtracted) < 2:
        return None
    rule = Sum(added, subtracted, total)
    gap = gaps(table, rule, rows)
    for name in rule.columns:
        # Every column must matter: the sum has to hold where that column is not zero.
        checked = gap[(np.abs(numbers(table.frame[name], rows)) > 0.05) & ~np.isnan(gap)]
        if (checked == 0).sum() < max(MIN_ROWS - 2 if name == total else 2, HOLDS * len(checked)):
            return None
    if len(added) == 1:
        return Sum(tuple(name for name in table.columns() if name in (*subtracted, total)), (), added[0])
    return rule


def _as_usually_written(book: Book, rule: Sum) -> Sum:
    recovered = [name for name in rule.added if book.meaning(name) == "recovery"]
    if (
        len(recovered) == 1
        and len(rule.columns) == 3
        and not rule.subtracted
        and book.meaning(rule.total) != "recovery"
    ):
        return Sum(
            (rule.total,), tuple(recovered), next(name for name in rule.added if name not in recovered)
        )
    return rule
