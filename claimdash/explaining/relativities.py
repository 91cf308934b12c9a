"""A rating table from an ordinary GLM, with no penalty: what each input does, with the others held still."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import TweedieRegressor

from claimdash import turns
from claimdash.book.strays import FEWEST_IN_A_LEVEL
from claimdash.book.understanding import book_of
from claimdash.book.values import draw, numbers, value_labels
from claimdash.comparing.intervals import Z
from claimdash.exploring.patterns.columns import is_skewed
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import training_data
from claimdash.table import Table, worded
from claimdash.wording import figures, tally

# A fit costs the rows times the square of the inputs.
MOST_WORK = 2e8
FEWEST_ROWS = 20_000
MOST_TERMS = 1_500
DAYS_A_YEAR = 365.25


@dataclass(frozen=True, eq=False)
class Term:
    """A line of the table, and a column of the design: `values` at `rows`. A base level has no values."""

    input: str
    level: str
    claims: int
    rows: np.ndarray | None = None
    values: np.ndarray | float = 1.0


@dataclass(frozen=True, eq=False)
class Relativities:
    """`Effect` multiplies the amount or, where amounts are often negative, adds to it. It is `clear` if its
    95% interval leaves out no effect, and blank where other inputs already say the same."""

    table: pd.DataFrame
    rows: int


@worded
def relativities(run: Run) -> Relativities:
    sample, power = training_data(run).sample, run.target.power
    names = [
        name for name in run.plan.inputs if run.table.kinds[name] != "text" and name not in run.plan.undated
    ]
    places = np.sort(draw(len(sample.rows), max(FEWEST_ROWS, int(MOST_WORK / (len(names) + 1) ** 2))))
    room = max(2, MOST_TERMS // max(len(names), 1))
    date = next((name for name in names if run.table.kinds[name] == "date"), "")
    terms = [
        term for name in names for term in _terms(run.table, name, sample.rows[places], power > 0, room, date)
    ]
    estimated = np.flatnonzero([term.rows is not None for term in terms])
    slopes, errors = np.zeros((2, len(terms)))
    if len(estimated):
        design = _design([terms[at] for at in estimated], len(places))
        with turns.turn(40 * design.nnz), turns.one_thread():
            slopes[estimated], errors[estimated] = _fit(
                design, sample.actual[places], sample.weight[places], power
            )
    errors[errors == 0] = np.nan
    link = (lambda values: np.exp(values.clip(-30, 30))) if power else np.asarray
    table = pd.DataFrame(
        [(each.input, each.level, each.claims) for each in terms], columns=["Input", "Level", "Claims"]
    )
    table = table.assign(Effect=link(slopes), Low=link(slopes - Z * errors), High=link(slopes + Z * errors))
    table = table.assign(clear=np.abs(slopes) > Z * errors, size=np.abs(slopes))
    table["first"] = (table["size"] * table["clear"]).groupby(table["Input"]).transform("max").fillna(0)
    table = table.sort_values(["first", "Input", "clear", "size"], ascending=[False, True, False, False])
    return Relativities(table.drop(columns=["first", "size"]).reset_index(drop=True), len(places))


def _terms(
    table: Table, name: str, rows: np.ndarray, log_link: bool, room: int, first_date: str
) -> Iterator[Term]:
    is_code = book_of(table).meaning(name) == "code"
    if table.kinds[name] == "date" and name != first_date:
        # Two dates rise together, and as they stand would get large effects that cancel.
        days = numbers(table.frame[name], rows) - numbers(table.frame[first_date], rows)
        yield from _of_number(table, f"Days from {first_date} to {name}", days, False)
        return
    if table.kinds[name] in ("number", "date") and not is_code:
        yield from _of_number(table, name, numbers(table.frame[name], rows), log_link)
        return
    codes, labels = value_labels(table, name)
    codes, labels = codes[rows] + 1, ["(blank)", *labels]
    counts = np.bincount(codes)
    base, *others = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    own = [level for level in others[:room] if counts[level] >= FEWEST_IN_A_LEVEL]
    yield Term(name, f"{labels[base]} (base)", counts[base])
    yield from (_flag(name, labels[level], codes == level) for level in own)
    if len(own) < len(others):
        yield _flag(name, f"{tally(len(others) - len(own))} rarer values", ~np.isin(codes, [base, *own]))


def _flag(name: str, level: str, rows: np.ndarray) -> Term:
    return Term(name, level, int(rows.sum()), np.flatnonzero(rows))


def _of_number(table: Table, name: str, values: np.ndarray, log_link: bool) -> Iterator[Term]:
    """Blanks, and an amount's zeros, are set against the median."""
    known, book = ~np.isnan(values), book_of(table)
    skewed = (
        log_link and book.meaning(name) in (None, "count") and is_skewed(values) and values[known].min() >= 0
    )
    is_amount = name in book.money or (skewed and values[known].min() > 0)
    logged = log_link and is_amount and np.sum(values < 0) < 0.05 * np.sum(values > 0)
    usual = values > 0 if logged else known
    if usual.any() and np.ptp(values[usual]) > 0:
        if logged:
            level, scaled = "Twice as much", np.log2(values[usual])
        elif skewed:  # Such as nights in hospital, where the fortieth adds less than the first.
            level, scaled = "Twice as many (as from 0 to 1, or 1 to 3)", np.log2(1 + values[usual])
        elif table.kinds.get(name) == "date":
            level, scaled = "A year later", values[usual] / DAYS_A_YEAR
        else:
            step = 10 ** np.floor(np.log10(values[usual].std()))
            step = max(step, 1) if (values[usual] % 1 == 0).all() else step
            level, scaled = f"{figures(step)} more", values[usual] / step
        yield replace(_flag(name, level, usual), values=scaled - np.median(scaled))
    for level, rows in (("Nothing", known & ~usual), ("(blank)", ~known)):
        if rows.any():
            yield _flag(name, level, rows)


def _design(terms: list[Term], height: int) -> sparse.csc_array:
    """With the intercept first."""
    rows = [np.arange(height), *(np.asarray(term.rows) for term in terms)]
    values = [np.ones(height), *(np.broadcast_to(term.values, term.claims) for term in terms)]
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csc_array((np.concatenate(values), np.concatenate(rows), starts), (height, len(rows)))


def _fit(design: sparse.csc_array, y: np.ndarray, weight: np.ndarray, power: float) -> np.ndarray:
    """Each term's slope and standard error, with the dispersion from Pearson's residuals."""
    free = _independent((design.T @ design).toarray())
    X, scale = design[:, free].tocsr(), np.abs(y).mean()
    # The penalty is only enough to stop a level with no loss at all from running off to infinity.
    model = TweedieRegressor(
        power=power, alpha=1e-4 / len(y), solver="newton-cholesky", fit_intercept=False, tol=1e-9
    )
    mean = model.fit(X, y / scale, sample_weight=weight).predict(X)
    variance = np.abs(mean) ** power
    dispersion = np.sum(weight * (y / scale - mean) ** 2 / variance) / max(len(y) - len(free), 1)
    information = (X.T @ (X * (weight * (mean**2 / variance if power else 1))[:, None])).toarray()
    errors = np.sqrt(dispersion * np.abs(np.diag(np.linalg.inv(information + 1e-9 * np.eye(len(free))))))
    found = np.full((2, design.shape[1]), np.nan)
    found[:, free] = np.array([model.coef_, errors]) * (1 if power else scale)
    return found[:, 1:]


def _independent(gram: np.ndarray) -> np.ndarray:
    """The columns that those before them do not already make up, by Cholesky's elimination."""
    root = np.zeros_like(gram)
    for at in range(len(gram)):
        rest = gram[at:, at] - root[at:, :at] @ root[at, :at]
        if rest[0] > 1e-9 * gram[at, at]:
            root[at:, at] = rest / np.sqrt(rest[0])
    return np.flatnonzero(np.diag(root))
