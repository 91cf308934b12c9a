"""The rows that a study uses, their outcomes and their folds. Quick enough to show before training."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from claimdash.book.identity import duplicate_ids, group_ids
from claimdash.book.understanding import book_of
from claimdash.checks import maturity
from claimdash.errors import ClaimdashError
from claimdash.modelling.folds import TRAINING_ONLY, Folds, dealt, held_out, linked, shuffled
from claimdash.modelling.study import Study
from claimdash.modelling.target import Target, amount_target, class_codes, class_target
from claimdash.modelling.time_folds import later_periods
from claimdash.table import Finding, Table
from claimdash.wording import typed

FEWEST_ROWS = 20
MOST_FOLDS = 20


@dataclass(frozen=True, eq=False)
class Sample:
    """`rows` are positions in the table. `actual` holds class codes, or amounts per unit of `weight`."""

    target: Target
    rows: np.ndarray
    actual: np.ndarray
    weight: np.ndarray
    folds: Folds
    findings: tuple[Finding, ...]


def sample_of(table: Table, study: Study) -> Sample:
    rows, findings = _usable_rows(table, study)
    column = table.frame[study.target].iloc[rows]
    weight = table.frame[study.exposure].to_numpy()[rows] if study.exposure else np.ones(len(rows))
    wanted = study.folds
    if study.task == "classification":
        classes, actual = class_codes(column, study.bands)
        wanted = _folds_for_classes(study, np.bincount(actual), findings)
        target = class_target(study.target, classes, actual, wanted if study.validation == "folds" else 2)
        findings += _small_classes(target, actual, table.origin, rows)
        strata = actual
    else:
        amounts = column.to_numpy()
        target, actual = amount_target(study.target, amounts), amounts / weight
        sizes = np.quantile(amounts[amounts != 0], [0.2, 0.4, 0.6, 0.8, 0.95])
        strata = np.where(amounts == 0, 0, 1 + sizes.searchsorted(amounts))
    folds = _folds(table, study, rows, strata, wanted)
    if study.validation == "folds" and len(folds.names) < wanted:
        message = f"There are only {len(folds.names)} separate groups of rows, so each is one fold."
        findings.append(Finding("fewer_folds", "note", message))
    if study.validation in ("time", "column"):
        findings += _overlap(study, folds)
    cautions = [
        each
        for each in maturity.findings(table, study.target)
        if not study.before or each.code != "immature_periods"
    ]
    if book_of(table).repeats_claims:
        message = (
            "Claims have several rows here, and models learn from every one, so scores and totals "
            "are of rows."
        )
        remedy = "To learn from claims, make one row of each on the Data page."
        cautions.append(Finding("rows_not_claims", "warning", message, remedy))
    return Sample(target, rows, actual, weight, folds, (*cautions, *findings))


def _usable_rows(table: Table, study: Study) -> tuple[np.ndarray, list[Finding]]:
    frame = table.frame
    reasons = {f"{study.target} is blank": frame[study.target].isna()}
    if study.exposure:
        reasons[f"{study.exposure} is blank or not above zero"] = ~(frame[study.exposure] > 0)
    if study.time and not study.fold_column:
        reasons[f"{study.time} is blank"] = frame[study.time].isna()
    if study.before:
        name, date = study.before
        reasons[f"{name} is {date} or later"] = frame[name] >= pd.Timestamp(date)
    used = np.ones(len(table), bool)
    findings = []
    for reason, unusable in reasons.items():
        if count := (lost := used & unusable.to_numpy()).sum():
            message = f"{count:,} {'row is' if count == 1 else 'rows are'} not used, because {reason}."
            findings.append(Finding("rows_not_used", "note", message, rows=table.origin[lost]))
            used &= ~lost
    if used.sum() < FEWEST_ROWS:
        raise ClaimdashError(
            f'Only {used.sum()} rows can be used to predict "{study.target}", and at least {FEWEST_ROWS} '
            "are needed. Pick a fuller column or a longer file."
        )
    return np.flatnonzero(used), findings


def _folds_for_classes(study: Study, counts: np.ndarray, findings: list[Finding]) -> int:
    """Every fold needs at least two classes to be scored."""
    second = int(np.sort(counts)[-2])
    if second < 2:
        raise ClaimdashError(
            f'"{study.target}" has no two outcomes that each occur twice, so a model cannot be tested. '
            "Pick a column with a few outcomes that repeat."
        )
    if study.validation != "folds" or second >= study.folds:
        return study.folds
    message = f"The second commonest class has only {second} rows, so {second} folds are used."
    findings.append(Finding("fewer_folds", "warning", message, "Add more claims of the rarer kind."))
    return second


def _small_classes(
    target: Target, codes: np.ndarray, origin: pd.DataFrame, rows: np.ndarray
) -> list[Finding]:
    if not target.small:
        return []
    counts = np.bincount(codes)
    named = ", ".join(f"{target.classes[each]} ({counts[each]})" for each in target.small)
    message = f"Too few rows to test in every fold: {named}. Shown, but kept out of the deciding score."
    listed = origin.iloc[rows[np.isin(codes, target.small)]]
    return [Finding("small_classes", "warning", message, column=target.name, rows=listed)]


def _folds(table: Table, study: Study, rows: np.ndarray, strata: np.ndarray, wanted: int) -> Folds:
    labels = [group_ids(table, study.group)[rows]] if study.group else []
    if study.validation in ("folds", "holdout"):
        labels.append(np.asarray(duplicate_ids(table))[rows])
    groups = linked(*labels) if labels else np.arange(len(rows))
    if groups.max() == 0:
        raise ClaimdashError(f'All rows share one "{study.group}", so they cannot be split into folds.')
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
    return Folds(fold, names, shuffled(strata, groups, study.seed), groups, study.validation == "time")


def _given_folds(column: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    fold, distinct = pd.factorize(column, sort=True)
    if not 1 <= len(distinct) <= MOST_FOLDS or (len(distinct) == 1 and fold.min() > TRAINING_ONLY):
        raise ClaimdashError(
            f'"{column.name}" names {len(distinct):,} folds. It needs 2 to {MOST_FOLDS}, '
            "or one fold with the training rows left blank."
        )
    names = tuple(map(typed, distinct))
    return fold.astype(np.int16), names


def _overlap(study: Study, folds: Folds) -> list[Finding]:
    if not study.group:
        return []
    first = np.full(folds.groups.max() + 1, MOST_FOLDS, np.int16)
    np.minimum.at(first, folds.groups, folds.fold)
    if not (shared := int((folds.fold > first[folds.groups]).sum())):
        return []
    message = f"{shared:,} test rows share their {study.group} with rows that the model trained on."
    return [Finding("groups_overlap", "note", message, column=study.group)]
