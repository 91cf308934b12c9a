"""What it says about an undecided claim that it has stayed open so long. Frauds, for one, take longer."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from claimdash.book.past import day_number
from claimdash.book.understanding import book_of
from claimdash.book.values import numbers
from claimdash.forecasting.dated import stands_for
from claimdash.modelling.run import Run
from claimdash.table import Table

FEWEST_LASTED, AGES = 50, 9
PRIOR = 1.0  # The variance of a shift in log odds, before any claim is seen.


def shifts(run: Run, model: str, claims: Table) -> np.ndarray:
    """In the second class's log odds: as far as the model was off for decided claims that lasted as long."""
    book = book_of(run.table)
    start, end = book.arrival, book.first("close_date")
    if not (book.as_at and start and end and {start, end} <= set(run.table.columns("date"))):
        return np.zeros(len(claims))
    today, starts = day_number(book.as_at), numbers(run.table.frame[start])
    lasted = (numbers(run.table.frame[end]) - starts)[run.rows]
    ages = (today - numbers(claims.frame[start])).clip(0)
    ages[claims.frame[end].notna()] = np.nan
    weights, odds = stands_for(today - starts[starts <= today], lasted), _log_odds(run.output(model))
    points = np.unique(np.nanquantile(np.append(ages, 0), np.linspace(0, 1, AGES)))
    found = {
        age: _shift(odds[own], run.actual[own], weights[own] / weights[own].mean())
        for age in points
        if (own := lasted >= age).sum() >= FEWEST_LASTED
    }
    return np.nan_to_num(np.interp(ages, list(found), list(found.values()))) if found else np.zeros(len(ages))


def shifted(output: np.ndarray, by: np.ndarray) -> np.ndarray:
    second = np.where(by == 0, output[:, 1], expit(_log_odds(output) + by))
    return np.column_stack([1 - second, second])


def _log_odds(output: np.ndarray) -> np.ndarray:
    return logit(output[:, 1].astype(float).clip(1e-6, 1 - 1e-6))


def _shift(odds: np.ndarray, actual: np.ndarray, weights: np.ndarray) -> float:
    """The one that makes the chances add up to what happened, drawn toward nothing."""
    return float(brentq(lambda by: weights @ (actual - expit(odds + by)) - by / PRIOR, -30, 30))
