"""The folds that a plan asks for, with related rows and copies kept together."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from claimdash.book.identity import duplicate_ids, group_ids
from claimdash.book.understanding import book_of
from claimdash.errors import ClaimdashError
from claimdash.leakage.copies import copy_ids
from claimdash.modelling.folds import TRAINING_ONLY, Folds, dealt, held_out, linked, shuffled
from claimdash.modelling.plan import Plan
from claimdash.modelling.study import MOST_FOLDS
from claimdash.modelling.time_folds import FEWEST_A_SIDE, later_periods
from claimdash.table import Finding, Table
from claimdash.wording import counted, typed

FEWEST_IN_A_CHAIN = 100


def split(
    table: Table, plan: Plan, rows: np.ndarray, outcomes: np.ndarray, strata: np.ndarray, wanted: int
) -> Folds:
    study = plan.study
    seen = [*plan.inputs, *filter(None, [plan.exposure])]
    copies = copy_ids(table, seen, rows, outcomes, plan.task == "classification")
    if book_of(table).claim:  # Rows that share even their claim number are no coincidence.
        copies = linked(copies, duplicate_ids(table)[rows])
    related = [group_ids(table, plan.group)[rows]] if plan.group else []
    if related and study.validation in ("folds", "holdout"):
        copies = _unchained(copies, *related)
    groups = linked(copies, *related)
    if groups.max() == 0:
        raise ClaimdashError("All rows are in one group, so they cannot be split into folds.")
    if study.fold_column:
        fold, names = _given_folds(table.frame[study.fold_column].iloc[rows])
    elif study.time:
        fold, names = later_periods(table.frame[study.time].iloc[rows], wanted)
    elif study.holdout:
        fold, names = held_out(strata, groups, study.holdout, study.seed), ("Hold-out",)
        if fold.max() < 0:
            raise ClaimdashError("That hold-out share leaves no row to test on. Use folds instead.")
    else:
        count = min(wanted, int(groups.max()) + 1)
        fold, names = dealt(strata, groups, count, study.seed), tuple(str(n + 1) for n in range(count))
    repeats = int(pd.DataFrame({"copy": copies, "outcome": outcomes}).duplicated().sum())
    return Folds(fold, names, shuffled(strata, groups, study.seed), groups, bool(study.time), repeats)


def _unchained(copies: np.ndarray, related: np.ndarray) -> np.ndarray:
    """Common look-alikes of different policies chain them into one group that would swamp its fold.

    Those are no copies of a claim, so the largest sets are parted until the chain breaks.
    """
    copies, apart = pd.factorize(copies)[0], len(copies) + np.arange(len(copies))
    sizes = np.bincount(copies)[copies]
    allowed = max(FEWEST_IN_A_CHAIN, len(copies) / 20, 2 * np.bincount(related).max(), 2 * sizes.max())
    most = sizes.max()
    while most > 1 and np.bincount(linked(np.where(sizes <= most, copies, apart), related)).max() > allowed:
        most //= 2
    return np.where(sizes <= most, copies, apart)


def _given_folds(column: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    fold, distinct = pd.factorize(column, sort=True)
    if not 1 <= len(distinct) <= MOST_FOLDS or (len(distinct) == 1 and fold.min() > TRAINING_ONLY):
        raise ClaimdashError(
            f'"{column.name}" names {len(distinct):,} folds. It needs 2 to {MOST_FOLDS}, '
            "or one fold with the training rows left blank."
        )
    return fold.astype(np.int16), tuple(map(typed, distinct))


def splitting_findings(plan: Plan, folds: Folds) -> Iterator[Finding]:
    validation, groups = plan.study.validation, folds.groups.max() + 1
    if validation == "folds" and groups < plan.folds:
        message = f"There are only {groups} separate groups of rows, so each is one fold."
        yield Finding("fewer_folds", "note", message)
    if validation in ("folds", "holdout") and folds.copies:
        message = (
            f"In {counted(folds.copies)}, the inputs and the outcome are those of another row. Copies stay "
            "together, so that no model is tested on a row that it has learned."
        )
        yield Finding("copies", "warning" if folds.copies > len(folds.fold) / 20 else "note", message)
    if validation in ("time", "column") and groups < len(folds.fold):
        first = np.full(groups, MOST_FOLDS, np.int16)
        np.minimum.at(first, folds.groups, folds.fold)
        if shared := int((folds.fold > first[folds.groups]).sum()):
            how = filter(
                None, [plan.group and f"share their {plan.group} with", folds.copies and "are copies of"]
            )
            message = f"Test rows that {', or '.join(map(str, how))} training rows: {shared:,}."
            yield Finding("groups_overlap", "note", message, column=plan.group)
    if validation == "time":
        trained, tested = (len(rows) for rows in folds.split(len(folds.names) - 1))
        if min(trained, tested) < FEWEST_A_SIDE:
            message = (
                f"The latest period has {counted(tested, 'claim')} and those before it {trained:,}, where "
                f"a test needs {FEWEST_A_SIDE} on each side."
            )
            yield Finding("thin_periods", "warning", message, "Test on random folds.", plan.study.time)
