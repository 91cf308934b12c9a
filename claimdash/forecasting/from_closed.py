"""What open claims will cost, from one extract: as closed claims did that had lasted as long.

Slow claims are the likeliest to be still open, so each closed one stands for those like it that are.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from claimdash.book.values import codes
from claimdash.errors import ClaimdashError
from claimdash.forecasting.dated import MOST_WEIGHT, Dated, stands_for
from claimdash.forecasting.panel import (
    AGE,
    FINAL,
    PAID,
    PROJECTED,
    RESERVE,
    SIMPLE,
    TOKEN_RESERVE,
    UNSETTLED,
    Block,
    Simple,
    Stack,
    age_bands,
    part,
    shrunk,
    spread_out,
)
from claimdash.overview.standing import Standing
from claimdash.table import Finding
from claimdash.wording import counted, number

FEWEST_CLOSED, FEWEST_TO_TEST, FEWEST_A_BAND = 50, 10, 60
SLOWEST = 20
MANY_BEYOND, FEW_IN_DOUBT = 0.15, 0.02


def stack(now: Standing, dated: Dated, most_tests: int) -> Stack:
    assert now.cost is not None
    cost, today = np.nan_to_num(now.cost).clip(0), dated.today
    closed = np.isfinite(dated.ends) & ~np.isnan(now.cost) & dated.known
    if np.sum(closed & (cost > 0)) < FEWEST_CLOSED:
        raise ClaimdashError(
            f"Only {counted(np.sum(closed & (cost > 0)), 'claim')} with a cost can be seen to "
            "have closed, and it takes "
            f"{FEWEST_CLOSED} to learn what claims finally cost."
        )
    present = dated.open_now()
    paid = np.zeros(len(cost)) if now.money.paid is None else now.money.paid
    present |= {PAID: paid[present["row"]], RESERVE: (np.nan_to_num(now.cost) - paid)[present["row"]]}
    final, simple = _learned(now, dated, closed, today)
    present[SIMPLE] = simple(present)
    projected = cost.copy()
    projected[present["row"]] = above_the_reserves(
        present[SIMPLE], present[PAID], present[RESERVE], cost[closed].max()
    )
    learning, tests = [], []
    for day in spread_out(dated.test_days(least_after=min(365, dated.span / 5)), most_tests):
        test, known = dated.open_on(np.array([day])), closed & (dated.ends <= day)
        test = part(test, ~np.isnan(now.cost[test["row"]]))
        if (
            np.sum(known & (cost > 0)) >= FEWEST_CLOSED / 2
            and np.count_nonzero(cost[rows := test["row"]]) >= FEWEST_TO_TEST
        ):
            block, then = _learned(now, dated, known, day)
            learning.append(block)
            reserved = np.where(np.isinf(dated.ends[rows]), (cost - paid)[rows], 0).clip(0)
            tests.append(
                test
                | {FINAL: cost[rows], UNSETTLED: reserved, PROJECTED: projected[rows], SIMPLE: then(test)}
            )
    if not tests:
        raise ClaimdashError(
            "Too few claims were open on earlier dates, with enough closed before them, to test a forecast."
        )
    notes = [*_beyond(dated, closed, present), *_in_doubt(dated, closed)]
    return Stack(now.claims, FINAL, [*learning, final], tests, present, notes)


def _in_doubt(dated: Dated, closed: np.ndarray) -> Iterator[Finding]:
    lost, nil = ~closed & ~np.isinf(dated.ends), closed & dated.now.blank & (dated.now.cost == 0)
    origin, remedy = dated.now.claims.origin, "Fill them in. Where nothing was paid, put 0."
    if lost.sum() >= FEW_IN_DOUBT * closed.sum():
        message = (
            f"It cannot learn from {counted(lost.sum(), 'closed claim')} with no amount, or no sound dates. "
            "If those cost less than the others, it runs high."
        )
        yield Finding("closed_in_doubt", "warning", message, remedy, rows=origin[lost])
    if nil.sum() >= FEW_IN_DOUBT * closed.sum():
        message = (
            f"The {counted(nil.sum(), 'closed claim')} with blank amounts are taken to have cost nothing. "
            "If their amounts are missing, it runs low."
        )
        yield Finding("closed_in_doubt", "note", message, remedy, rows=origin[nil])


def _learned(now: Standing, dated: Dated, closed: np.ndarray, day: float) -> tuple[Block, Simple]:
    """Closed claims as they were at each month's end, and their average cost by age, as at that day."""
    assert now.cost is not None
    block = dated.open_on(np.arange(day, dated.first, -30.4), closed)
    if len(block["row"]) < FEWEST_CLOSED:  # Claims close within days.
        block = dated.open_on(np.arange(day, dated.first, -1.0), closed, closing_day=True)
    rows, lasted = block["row"], dated.ends - dated.starts
    weights = _weights(dated, day, rows)
    years = np.nan_to_num(dated.starts - day).clip(dated.first - day, 0) / 365.25
    prices = np.exp(_inflation(now, years, lasted, closed) * years)
    limits, costs = age_bands(block[AGE], max(FEWEST_A_BAND, len(rows) // 25)), now.cost[rows].clip(0)
    bands = np.searchsorted(limits, block[AGE])
    usual = np.bincount(bands, weights * costs) / np.bincount(bands, weights * prices[rows])
    usual = usual.clip(usual.max() / 1000)

    def simple(states: Block) -> np.ndarray:
        return usual[np.searchsorted(limits, states[AGE])] * prices[states["row"]]

    return block | {FINAL: weights * costs, SIMPLE: weights * simple(block)}, simple


def _weights(dated: Dated, day: float, rows: np.ndarray) -> np.ndarray:
    """How many claims each closed one stands for.

    Claims that outlast all that could be seen are given to the slowest that were, and priced no higher.
    """
    seen = dated.known & (dated.starts <= day)
    watched, lasted = day - dated.starts[seen], (dated.ends - dated.starts)[rows]
    if np.isfinite(dated.entry):  # Any claim could close in the time covered, unless the book is too young.
        covered = day - dated.entry
        return (covered / (day - lasted - dated.first).clip(1, max(covered, 1))).clip(1, MOST_WEIGHT)
    weights = stands_for(watched, lasted)
    once = np.unique(rows, return_index=True)[1]
    slowest = lasted >= np.sort(lasted[once])[-min(SLOWEST, len(once))]
    unseen = dated.survival(day)(np.inf) * len(watched)
    return weights * np.where(slowest, 1 + min(unseen / weights[once][slowest[once]].sum(), MOST_WEIGHT), 1)


def _inflation(now: Standing, years: np.ndarray, lasted: np.ndarray, closed: np.ndarray) -> float:
    """A year's rise in cost among like claims that lasted as long, beyond what first estimates show."""
    assert now.cost is not None
    frame, rows = now.claims.frame, np.flatnonzero(closed & (now.cost > 0))
    values = pd.DataFrame(
        {"cost": np.log(now.cost[rows]), "years": years[rows], "lasted": np.log1p(lasted[rows])}
    )
    for name in now.book.having("estimate", "claimed")[:1]:
        values["estimate"] = np.log(frame[name].where(frame[name] > 0).to_numpy()[rows])
    kinds = [codes(frame[name], rows) for name in now.book.categories[:1]]
    values = (values - values.groupby([np.floor(2 * values["lasted"]), *kinds]).transform("mean")).fillna(0)
    costs, inputs = values.pop("cost").to_numpy(), values.to_numpy()
    inverse = np.linalg.pinv(inputs.T @ inputs)
    slopes = inverse @ inputs.T @ costs
    doubt = inverse[0, 0] * np.var(costs - inputs @ slopes)
    return shrunk(slopes[0], doubt)


def above_the_reserves(
    predicted: np.ndarray, paid: np.ndarray, reserves: np.ndarray, largest: float
) -> np.ndarray:
    """Each claim's booked cost, plus its share of what the predicted total has beyond the booked one.

    Taking the larger for each claim would count every error in one direction. A booked cost beyond the
    `largest` of the closed claims is no part of what they predict, and comes on top.
    """
    booked = paid + reserves.clip(0)
    short = max(predicted.sum() - booked.clip(max=largest).sum(), 0)
    # The handler and the model each know something of a claim's size, so a share is their geometric mean.
    to_pay, held = (predicted - paid).clip(predicted / 10), reserves.clip(0)
    shares = np.sqrt(to_pay * (held + TOKEN_RESERVE * held.mean())) if held.any() else to_pay
    return booked + short * shares / shares.sum() if short else booked


def unfloored(predicted: np.ndarray, paid: np.ndarray, reserves: np.ndarray, largest: float) -> float:
    """The total that closed claims point to, with any claim booked far beyond the `largest` of them."""
    return float(max(predicted.sum() + (paid + reserves - 3 * largest).clip(0).sum(), paid.sum()))


def _beyond(dated: Dated, closed: np.ndarray, present: Block) -> list[Finding]:
    """Closed claims cannot price open ones that are, or will be, older than nearly all of them."""
    lasted, still_open = dated.ends - dated.starts, dated.survival(dated.today)
    beyond = still_open(np.quantile(lasted[closed], 0.999)) / still_open(present[AGE]).clip(1e-9)
    share = float(np.mean(np.where(present[AGE] >= lasted[closed].max(), 1, beyond.clip(max=1))))
    older = present[AGE] > lasted[closed].max()
    if share < MANY_BEYOND and not older.any():
        return []
    message = (
        f"{number(share, 'share', places=0)} of the open claims are, or will become, older than "
        "nearly all that have closed."
    )
    message += (
        f" They are no guide to the {counted(older.sum(), 'open claim')} older than all of them."
        if older.any()
        else ""
    )
    remedy = "Add earlier extracts, so that it can learn how open claims ran off."
    if share < MANY_BEYOND:
        return [Finding("older_than_closed", "note", message, remedy)]
    return [
        Finding(
            "lower_bound",
            "warning",
            f"{message} Slow claims cost more, so take the figure as a lower bound.",
            remedy,
        )
    ]
