"""The rows that a study uses, their outcomes and their folds. Quick enough to show before training."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from claimdash.book.strays import UNQUOTED, strays
from claimdash.book.understanding import book_of
from claimdash.book.values import label_counts
from claimdash.checks import maturity
from claimdash.errors import ClaimdashError
from claimdash.forecasting import panel
from claimdash.modelling.folds import TRAINING_ONLY, Folds, shuffled
from claimdash.modelling.plan import Plan
from claimdash.modelling.questions import subject
from claimdash.modelling.splitting import split, splitting_findings
from claimdash.modelling.target import Target, amount_target, class_codes, class_target
from claimdash.table import Finding, Table
from claimdash.vocabulary import terms
from claimdash.wording import amount, counted, day, listing

FEWEST_ROWS = 20
FEWEST_TO_LEARN = 10
# As many tested rows of a class as the usual folds ask for.
FEWEST_OF_A_CLASS = 10


@dataclass(frozen=True, eq=False)
class Sample:
    """`rows` are positions in the table. `actual` holds class codes, or amounts per unit of `weight`."""

    target: Target
    rows: np.ndarray
    actual: np.ndarray
    weight: np.ndarray
    folds: Folds
    findings: tuple[Finding, ...]


def sample_of(table: Table, plan: Plan) -> Sample:
    if not plan.inputs:
        why = " ".join(f"{name}: {reason}" for name, reason in list(plan.left_out.items())[:5])
        raise ClaimdashError(
            f'No column is left to predict "{plan.target}" from. Join a file that says more about these '
            f"claims, or bring a column back. {why}".strip()
        )
    table = subject(table, plan.study)
    if panel.is_panel(table):
        return _of_panel(table, plan)
    rows, findings = _usable_rows(table, plan)
    make = _of_classes if plan.task == "classification" else _of_amounts
    sample = make(table, plan, rows)
    found = (*_cautions(table, plan), *findings, *sample.findings, *_cannot_learn(plan, sample))
    return replace(sample, findings=(*found, *splitting_findings(plan, sample.folds)))


def _of_panel(table: Table, plan: Plan) -> Sample:
    rows = np.flatnonzero(table.frame[plan.target].notna())
    frame = table.frame[[plan.target, *(name for name in panel.BOOKKEEPING if name in table.kinds)]].iloc[
        rows
    ]
    fold, learns = (
        frame[name].fillna(TRAINING_ONLY).to_numpy(np.int16) for name in (panel.TESTED, panel.LEARNS)
    )
    groups, weight = pd.factorize(frame[panel.KEY])[0], frame[panel.SIMPLE].to_numpy()
    names = tuple(map(day, frame[panel.DATE].groupby(frame[panel.TESTED]).first()))
    order = shuffled(np.zeros(len(rows), int), groups, plan.study.seed)
    folds = Folds(fold, names, order, groups, learns=learns)
    telling = ("lower_bound", "older_than_closed", "closed_in_doubt", "not_counted")
    told = tuple(each for each in table.findings if each.code in telling)
    return Sample(
        Target(plan.target, "deviance", power=1.0),
        rows,
        frame[plan.target].to_numpy() / weight,
        weight,
        folds,
        told,
    )


def can_learn(outcomes: np.ndarray) -> bool:
    """The first three quarters are what a model has left after its own hold-out."""
    first = outcomes[: len(outcomes) * 3 // 4]
    return len(outcomes) >= FEWEST_TO_LEARN and first.min() < first.max()


def _yes_and_no(table: Table, name: str) -> pd.Index:
    """The two values of a flag, in which a few cells say something else. Those would be a third class."""
    counts = label_counts(table, name) if table.kinds[name] == "category" else pd.Series()
    usual, others = counts[:2], counts[2:]
    is_flag = any(text.casefold() in terms.YES for text in usual.index) or usual.min() < 0.25 * usual.max()
    stray = set(others.index) <= strays(table, name) or any(
        text.casefold() in terms.YES for text in usual.index
    )
    few = 0 < others.sum() < min(0.01 * counts.sum(), usual.min() / 5)
    return usual.index if is_flag and stray and few else usual.index[:0]


def _usable_rows(table: Table, plan: Plan) -> tuple[np.ndarray, list[Finding]]:
    frame, study = table.frame, plan.study
    reasons = {
        "they are undecided" if table.question == "outcome" else f"{plan.target} is blank": frame[
            plan.target
        ].isna()
    }
    if len(pair := _yes_and_no(table, plan.target)):
        reasons[f"{plan.target} is neither of its two usual values"] = ~frame[plan.target].isin(pair)
    if plan.exposure:
        reasons[f"{plan.exposure} is blank or not above zero"] = ~(frame[plan.exposure] > 0)
    if study.time:
        reasons[f"{study.time} is blank"] = frame[study.time].isna()
    if plan.before:
        name, date = plan.before
        reasons[f"{name} is {date} or later"] = frame[name] >= np.datetime64(date)
    used = np.ones(len(table), bool)
    findings = [each for each in table.findings if each.code == "counted_as_decided"]
    findings += [each for each in table.findings if (each.code, each.column) == ("blank_is_no", plan.target)]
    for reason, unusable in reasons.items():
        if count := (lost := used & unusable.to_numpy()).sum():
            message = (
                f"{counted(count, table.noun)} {'is' if count == 1 else 'are'} not used, because {reason}."
            )
            findings.append(Finding("rows_not_used", "note", message, rows=table.origin[lost]))
            used &= ~lost
    if plan.odd_amounts and (odd := used & frame[plan.target].isin(plan.odd_amounts).to_numpy()).any():
        findings.append(_set_aside(table, plan.target, odd))
        used &= ~odd
    if used.sum() < FEWEST_ROWS:
        raise ClaimdashError(
            f'Only {used.sum()} rows can be used to predict "{plan.target}", and at least {FEWEST_ROWS} '
            "are needed. Pick a fuller column or a longer file."
        )
    return np.flatnonzero(used), findings


def _set_aside(table: Table, target: str, odd: np.ndarray) -> Finding:
    values = table.frame[target][odd]
    refunds, huge = values[values < 0], values[values >= 0].sort_values(ascending=False)
    parts = (
        [f"{counted(len(refunds), 'negative amount')}, {amount(refunds.sum())} in all"]
        if len(refunds)
        else []
    )
    if len(huge):
        parts.append(f"{listing([amount(each) for each in huge], 3)}, far beyond all others")
        parts[-1] += f" ({min(huge.sum() / table.frame[target].abs().sum(), 0.999):.1%} of the money)"
    message = f"Left out of training and of every score, for {target}: {'; and '.join(parts)}."
    remedy = "They would decide the result alone. If they are true, bring them back."
    return Finding("odd_amounts", "warning", message, remedy, target, table.origin[odd])


def _of_classes(table: Table, plan: Plan, rows: np.ndarray) -> Sample:
    classes, actual = class_codes(table.frame[plan.target].iloc[rows], plan.bands)
    hidden = [each for each in classes if each in strays(table, plan.target)]
    classes = tuple(
        f"{UNQUOTED[:-1]} {hidden.index(each) + 1})" if each in hidden else each for each in classes
    )
    second, findings = int(np.sort(np.bincount(actual))[-2]), []
    if second < 2:
        raise ClaimdashError(
            f'"{plan.target}" has no two outcomes that each occur twice, so a model cannot be tested. '
            "Pick a column with a few outcomes that repeat."
        )
    at_random = plan.study.validation == "folds"
    if at_random and second < plan.folds:  # Every fold needs at least two classes to be scored.
        message = f"The second commonest class has only {second} claims, so {second} folds are used."
        findings.append(Finding("fewer_folds", "warning", message, "Add more claims of the rarer kind."))
    wanted = min(second, plan.folds) if at_random else plan.folds
    folds = split(table, plan, rows, actual, actual, wanted)
    tested = np.bincount(actual[folds.held], minlength=len(classes))
    target = class_target(plan.target, classes, actual, tested, wanted if at_random else FEWEST_OF_A_CLASS)
    if target.small:
        named = listing([f"{classes[each]} ({tested[each]})" for each in target.small], 12)
        message = f"Too few claims to test: {named}. Shown, but kept out of the deciding score."
        listed = table.origin.iloc[rows[np.isin(actual, target.small)]]
        findings.append(Finding("small_classes", "warning", message, column=target.name, rows=listed))
    return Sample(target, rows, actual, np.ones(len(rows)), folds, tuple(findings))


def _of_amounts(table: Table, plan: Plan, rows: np.ndarray) -> Sample:
    amounts = table.frame[plan.target].to_numpy()[rows]
    weight = table.frame[plan.exposure].to_numpy()[rows] if plan.exposure else np.ones(len(rows))
    target = amount_target(plan.target, amounts)
    sizes = np.quantile(amounts[amounts != 0], [0.2, 0.4, 0.6, 0.8, 0.95])
    strata = np.where(amounts == 0, 0, 1 + sizes.searchsorted(amounts))
    if not (name := plan.study.estimate):
        return Sample(
            target, rows, amounts / weight, weight, split(table, plan, rows, amounts, strata, plan.folds), ()
        )
    estimates = table.frame[name].to_numpy()[rows]
    # A deviance cannot judge an estimate of nothing, or a token of 1, which mostly mean that none was made.
    token = 1 if np.median(amounts[amounts != 0]) > 100 else 0
    estimated = estimates > token if target.power else ~np.isnan(estimates)
    folds = split(table, plan, rows, amounts, np.where(estimated, strata, strata.max() + 1), plan.folds)
    folds, findings = replace(folds, comparable=estimated), []
    if estimated.sum() < FEWEST_ROWS or len(np.unique(folds.fold[folds.held])) < len(folds.names):
        raise ClaimdashError(
            f'Too few of the claims to be tested have an amount in "{name}" to compare it. Pick another '
            "estimate, or none."
        )
    if (lacking := (folds.fold >= 0) & ~estimated).any():
        message = (
            f"{name} is blank{' or nil' if target.power else ''} for "
            f"{counted(lacking.sum(), 'claim')}, "
            f"so it and every model are scored on the other {len(folds.held):,}."
        )
        remedy = "Models still learn from them all."
        findings.append(
            Finding("no_estimate", "note", message, remedy, name, table.origin.iloc[rows[lacking]])
        )
    return Sample(target, rows, amounts / weight, weight, folds, tuple(findings))


def _cautions(table: Table, plan: Plan) -> Iterator[Finding]:
    if table.question == "new_cost":  # It has allowed for them.
        yield from (each for each in table.findings if each.code == "final_costs")
        return
    for each in maturity.findings(table, plan.target):
        if not plan.before or each.code != "immature_periods":
            yield each
    if book_of(table).repeats_claims:
        message = (
            "Claims have several rows here, and models learn from every one, so scores and totals "
            "are of rows."
        )
        remedy = "To learn from claims, make one row of each on the Data page."
        yield Finding("rows_not_claims", "warning", message, remedy)


def _cannot_learn(plan: Plan, sample: Sample) -> Iterator[Finding]:
    """Random folds spread each outcome evenly. Periods, and the user's own folds, may not."""
    folds = sample.folds
    if plan.study.validation not in ("time", "column"):
        return
    trains = {name: sample.actual[folds.split(at)[0]] for at, name in enumerate(folds.names)}
    if stuck := [name for name, outcomes in trains.items() if not can_learn(outcomes)]:
        why = (
            "are too few"
            if len(trains[stuck[0]]) < FEWEST_TO_LEARN
            else f"have hardly any but one {plan.target}"
        )
        everywhere = len(stuck) == len(trains)
        message = f"The models could not learn: the training claims for {listing(stuck)} {why}."
        remedy = "Test on random folds, or on other periods."
        yield Finding("cannot_learn", "serious" if everywhere else "warning", message, remedy, plan.target)
