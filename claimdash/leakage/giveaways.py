"""Columns that give the answer away: alone, by being empty or zero, or through a sum of several."""

from itertools import combinations

import numpy as np
import pandas as pd

from claimdash.book.book import COVER, EXPECTED
from claimdash.book.ledger import sums
from claimdash.book.roles import task_of
from claimdash.book.understanding import book_of
from claimdash.book.values import codes, draw, forms_runs, numbers, rank_correlation, sampled_values
from claimdash.leakage.evidence import Outcome, by_column, by_sign
from claimdash.table import Table, cached
from claimdash.wording import typed

SAME_ORDER = 0.998
SAME_RATIO = 0.7
AMOUNT_ROWS = 3000
MAX_CLASSES = 60


@cached
def giveaways(table: Table, target: str) -> dict[str, str]:
    """Each column that reveals the target, with the reason."""
    skipped = {target, *book_of(table).identifiers, *book_of(table).personal}
    columns = [name for name in table.columns() if name not in skipped]
    is_amount = task_of(table, target) == "regression"
    found = _amount_giveaways(table, target, columns) if is_amount else {}
    outcome = _zero_or_not(table, target) if is_amount else _classes(table, target)
    if is_amount and np.mean(sampled_values(table, target) == 0) < 0.5:
        # That nothing is paid where nothing was claimed or expected is no secret.
        columns = [name for name in columns if name in found or not _is_estimate(table, name)]
    if np.count_nonzero(outcome.sizes) > 1:
        # A running figure says much about a claim's stage, and fairly so. It must pin a class down to count.
        ledger = set(book_of(table).known("running")) - set(book_of(table).having("amount", "cost", "fraud"))
        running = ledger if len(outcome.sizes) > 2 else set()
        for name in columns:
            if name not in found and (reason := by_column(table, name, outcome, strict=name not in running)):
                found[name] = reason
        found |= _through_sums(table, found, target)
        found |= _through_pairs(table, outcome, [name for name in columns if name not in found], running)
    return {name: f"It gives {target} away. {found[name]}" for name in columns if name in found}


def _is_estimate(table: Table, name: str) -> bool:
    return book_of(table).meaning(name) in EXPECTED


def _classes(table: Table, target: str) -> Outcome:
    classes, values = pd.factorize(table.frame[target])
    common = np.argsort(-np.bincount(classes + 1, minlength=len(values) + 1)[1:], kind="stable")[:MAX_CLASSES]
    recoded = np.full(len(values) + 1, -1)
    recoded[common] = np.arange(len(common))
    return Outcome.sampled(
        table, recoded[classes], [f'{target} is "{typed(values[which])}"' for which in common]
    )


def _zero_or_not(table: Table, target: str) -> Outcome:
    amounts = numbers(table.frame[target])
    classes = np.where(np.isnan(amounts), -1, amounts != 0)
    return Outcome.sampled(table, classes, [f"{target} is zero", f"{target} is not zero"])


def _through_sums(table: Table, found: dict[str, str], target: str) -> dict[str, str]:
    """A give-away can be worked out from the rest of its sum, so one more of those columns has to go."""
    more: dict[str, str] = {}
    for rule in sums(table, book_of(table)):
        gone = [name for name in rule.columns if name in found or name in more or name == target]
        if len(gone) == 1 and gone[0] != target:
            last = next(name for name in reversed(rule.columns) if name not in gone)
            more[last] = f"{rule}, so a model could work out {gone[0]} from it."
    return more


def _through_pairs(table: Table, outcome: Outcome, columns: list[str], running: set[str]) -> dict[str, str]:
    """Two amounts that are equal for just one class, as paid and incurred are once a claim is closed."""
    money = {
        name: numbers(table.frame[name], outcome.rows)
        for name in book_of(table).money[:20]
        if name in columns
    }
    found: dict[str, str] = {}
    for first, second in combinations(money, 2):
        equal = np.abs(money[first] - money[second]) < 0.005
        if first in found or second in found or not (equal & (money[first] != 0)).any():
            continue
        name, other = (second, first) if _is_estimate(table, first) else (first, second)
        strict = running.isdisjoint((first, second))
        if reason := by_sign(outcome, equal, f"it equals {other}", f"it differs from {other}", strict=strict):
            found[name] = reason
    return found


def _amount_giveaways(table: Table, target: str, columns: list[str]) -> dict[str, str]:
    amounts = numbers(table.frame[target])
    rows = draw(np.flatnonzero(np.abs(amounts) > 0), AMOUNT_ROWS)
    rows = rows[np.argsort(amounts[rows], kind="stable")]
    values = {name: numbers(table.frame[name], rows) for name in columns if name in book_of(table).measures}
    found = _same_ledger(table, target)
    for name in columns:
        if name in values and (reason := _copies(table, name, values[name], amounts[rows])):
            found.setdefault(name, reason)
        elif table.kinds[name] != "date" and forms_runs(codes(table.frame[name], rows)):
            found.setdefault(name, f"Its values are bands of {target}.")
    return (
        _factors({name: column for name, column in values.items() if name not in found}, amounts[rows])
        | found
    )


def _same_ledger(table: Table, target: str) -> dict[str, str]:
    """The other columns of the target's sums, and theirs in turn. Estimates and deductibles are fair."""
    found: dict[str, str] = {}
    for _ in sums(table, book_of(table)):
        for rule in sums(table, book_of(table)):
            if target in rule.columns or not found.keys().isdisjoint(rule.columns):
                others = [name for name in rule.columns if name != target]
                later = [name for name in others if book_of(table).meaning(name) not in (*EXPECTED, *COVER)]
                found = dict.fromkeys(later or others, f"{rule}.") | found
    return found


def _copies(table: Table, name: str, values: np.ndarray, amounts: np.ndarray) -> str | None:
    """An estimate may be close, and often exactly right, and still be fair, but not a copy."""
    both = ~np.isnan(values) & (values != 0)
    values, amounts = values[both], amounts[both]
    if len(np.unique(amounts)) < 12:
        return None
    is_estimate = _is_estimate(table, name)
    ratios = values / amounts
    ratio = np.median(ratios)
    # Counted over distinct amounts, as a fixed fee that fills most rows matches any constant column.
    first = np.diff(amounts, prepend=np.nan) != 0
    rounding = min(0.011, 0.002 * float(np.ptp(np.quantile(values, [0.1, 0.9]))))
    same = np.mean((np.abs(values - ratio * amounts) <= np.maximum(rounding, 1e-4 * np.abs(values)))[first])
    if same >= (0.98 if is_estimate else SAME_RATIO) and values.min() < values.max():
        what = "the same amount" if abs(ratio - 1) < 1e-4 else f"the same amount times {ratio:.4g}"
        return f"It is {what} in {same:.0%} of rows."
    if abs(rank_correlation(values, amounts)) >= (0.9999 if is_estimate else SAME_ORDER):
        return "It puts the rows in the same order."
    return None


def _factors(values: dict[str, np.ndarray], amounts: np.ndarray) -> dict[str, str]:
    """A rate such as a loss ratio: times another column, it is the amount again."""
    if len(np.unique(amounts)) < 30 or len(values) < 2:
        return {}
    columns = list(values)[:100]
    rows = np.unique(amounts, return_index=True)[1]
    rows = rows[:: max(1, len(rows) // 60)]
    sizes = np.abs(np.column_stack([values[name][rows] for name in columns] + [amounts[rows]]))
    logs = np.log(np.where(sizes > 0, sizes, np.nan))
    logs, goal = logs[:, :-1], logs[:, -1:]
    found = {}
    for index, name in enumerate(columns):
        for sign, word in ((1, "times"), (-1, "divided by")):
            rest = logs[:, [index]] + sign * logs - goal
            constant = np.abs(rest - np.roll(rest, len(rows) // 2, axis=0)) < 0.01
            for other in np.flatnonzero(constant.mean(axis=0) > 0.8):
                pair = (name, columns[other])
                closer = max(pair, key=lambda one: abs(rank_correlation(values[one], amounts)))
                found[closer] = f"It follows from {name} {word} {columns[other]}."
    return found
