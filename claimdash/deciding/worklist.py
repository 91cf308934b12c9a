"""Which claims to open first, and what that would have found and saved on the held-out claims."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from claimdash.book.roles import counted_with
from claimdash.book.understanding import book_of
from claimdash.comparing.intervals import Z
from claimdash.explaining.factors import default_class, observed, outcome_words
from claimdash.explaining.reasons import held_out_words
from claimdash.modelling.run import Run, last_fold
from claimdash.modelling.running.runner import latest_test
from claimdash.table import cached
from claimdash.wording import tally

CAP_QUANTILE = 0.99
COSTLY_QUANTILE = 0.9
USUAL_CAPACITY = 100
CLAIM_AMOUNTS = ("claimed", "estimate", "incurred", "cost")
CURVE_POINTS = 120


@dataclass(frozen=True)
class Prices:
    """What a review costs, the share of a catch that it recovers, and a catch's worth if no column has it."""

    cost: float
    recovered: float
    value: float = 0.0


@dataclass(frozen=True)
class Review:
    """What the team wants to catch. Until the user has given every price, there are only counts.

    A catch is worth its cell in the `money` column. Where an amount is predicted there is no `label`, a claim
    is worth its true amount, and `money` only serves to rank largest-first.
    """

    label: int | None
    capacity: int
    money: str | None = None
    prices: Prices | None = None


@dataclass(frozen=True, eq=False)
class Savings:
    """`ways` compares the ways of choosing at the team's capacity, and `curves` at every capacity.

    `worthwhile` counts the claims whose expected saving covers their review: that takes no hindsight.
    `worth` is what the model's catches come to.
    """

    ways: pd.DataFrame
    curves: pd.DataFrame
    to_catch: int
    worthwhile: int
    saved_if_worthwhile: float
    cap: float | None
    worth: float


def money_options(run: Run) -> list[str]:
    """Money that is known when the list is made. One that gives the outcome away would fake the savings."""
    return [name for name in book_of(run.table).money if name in (*run.plan.inputs, *run.study.drop)]


@cached
def default_review(run: Run) -> Review:
    """A catch is worth the claim's own amount. What a review costs and recovers, only the user knows."""
    amounts = (name for meaning in CLAIM_AMOUNTS for name in book_of(run.table).having(meaning))
    capacity = min(
        USUAL_CAPACITY, max(1, len((run.latest or (last_fold(run) if run.study.time else run)).rows) // 5)
    )
    offered = money_options(run)
    return Review(
        default_class(run), capacity, money=next((each for each in amounts if each in offered), None)
    )


def tried_on(run: Run, model: str) -> Run:
    """The test on the latest period if there is one, since random folds promise more than new claims give."""
    latest = latest_test(run, model)
    if latest and latest.target.classes == run.target.classes:
        return latest
    return last_fold(run) if run.study.validation == "time" else run


def _cap(amounts: np.ndarray) -> float:
    return float(np.quantile(amounts[amounts > 0], CAP_QUANTILE)) if (amounts > 0).any() else 0.0


def capped_values(run: Run, money: str, frame: pd.DataFrame) -> np.ndarray:
    """Money held to the run's 99th percentile, so that no absurd figure decides. Blank is the median."""
    known = run.table.frame[money].iloc[run.rows].dropna().to_numpy()
    return frame[money].fillna(np.median(known) if len(known) else 0).clip(0, _cap(known)).to_numpy()


def priority(run: Run, review: Review, predicted: np.ndarray, frame: pd.DataFrame) -> np.ndarray:
    """What each claim's review should recover; or with no prices, `predicted`: the chance or the amount."""
    if not (prices := review.prices):
        return predicted
    worth = capped_values(run, review.money, frame) if review.money else prices.value
    return predicted * prices.recovered * (1 if review.label is None else worth)


def _money(run: Run, review: Review) -> pd.DataFrame:
    return run.table.frame[[review.money] if review.money else []].iloc[run.rows]


def _worth(run: Run, review: Review) -> tuple[np.ndarray, float | None]:
    """What each held-out claim is worth if it is a catch, and the cap on that."""
    if review.label is None:
        amounts = run.actual * run.weight
        return amounts.clip(0, _cap(amounts)), _cap(amounts)
    if review.money is None:
        return np.full(len(run.rows), review.prices.value if review.prices else 0), None
    values = capped_values(run, review.money, _money(run, review))
    return values, float(values.max())


def _ranked(run: Run, model: str, review: Review) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The held-out claims' order, predictions and expected savings."""
    predicted = observed(run, model, review.label)[1] * run.weight
    expected = priority(run, review, predicted, _money(run, review))
    return _highest_first(expected), predicted, expected


def _highest_first(scores: np.ndarray) -> np.ndarray:
    """Ties fall at random, since a file may be sorted by its outcome."""
    shuffled = np.random.default_rng(0).permutation(len(scores))
    return shuffled[np.argsort(-scores[shuffled], kind="stable")]


def savings(run: Run, model: str, review: Review) -> Savings:
    """With no prices, `ways` has counts alone, and `curves` count the catches."""
    run = tried_on(run, model)
    order, _, expected = _ranked(run, model, review)
    worth, cap = _worth(run, review)
    is_catch = (
        run.actual == review.label
        if review.label is not None
        else worth > np.quantile(worth, COSTLY_QUANTILE)
    )
    gains, worthwhile = is_catch.astype(float), 0
    if prices := review.prices:
        gains = (worth if review.label is None else worth * is_catch) * prices.recovered - prices.cost
        worthwhile = int((expected > prices.cost).sum())
    count = min(review.capacity, len(order))
    last = min(len(order), max(3 * count, int(1.5 * worthwhile)))
    reviewed = np.unique(np.append(np.linspace(0, last, CURVE_POINTS).astype(int), [count, worthwhile]))
    orders = {"By the model": order}
    if review.money:
        orders["Largest first"] = _highest_first(np.nan_to_num(_money(run, review)[review.money].to_numpy()))
    ways, curves = [], {}
    for way, own in orders.items():
        ways.append((way, is_catch[own[:count]].sum(), *_total(gains[own[:count]], count)))
        curves[way] = np.append(0, gains[own].cumsum())[reviewed]
    ways.append(("At random", is_catch.mean() * count, *_total(gains, count)))
    curves["At random"] = gains.mean() * reviewed
    table = pd.DataFrame(ways, columns=["Chosen", "Caught", "Saved", "Low", "High"])
    return Savings(
        table if review.prices else table[["Chosen", "Caught"]],
        pd.DataFrame({"Claims reviewed": reviewed} | curves),
        int(is_catch.sum()),
        worthwhile,
        float(gains[order[:worthwhile]].sum()),
        cap,
        float((worth * is_catch)[order[:count]].sum()),
    )


def caught_words(run: Run, review: Review, found: Savings) -> str:
    """Such as "59 frauds"."""
    caught = round(found.ways["Caught"].iloc[0])
    if review.label is None:
        return f"{tally(caught)} of the {tally(found.to_catch)} costliest"
    return counted_with(run.table, run.target.name, run.target.classes[review.label], caught)


def _total(gains: np.ndarray, count: int) -> tuple[float, float, float]:
    """The sum of `count` gains like these, with its 95% interval."""
    total, margin = gains.mean() * count, Z * gains.std() * count**0.5
    return total, total - margin, total + margin


def worklist(run: Run, model: str, review: Review, with_reasons: bool = True) -> pd.DataFrame:
    """The held-out claims to open, best first, with all their own columns."""
    run = tried_on(run, model)
    order, predicted, expected = _ranked(run, model, review)
    top = order[: review.capacity]
    name = f"{'Predicted' if review.label is None else 'Chance of'} {outcome_words(run, review.label)}"
    parts = [pd.DataFrame({"Rank": np.arange(len(top)) + 1, name: predicted[top]})]
    if review.prices:
        parts[0]["Expected saving"] = (expected[top] - review.prices.cost).round(2)
    if with_reasons:
        parts.append(held_out_words(run, model, top, review.label).reset_index(drop=True))
    return pd.concat([*parts, run.table.claims(run.rows[top]).reset_index(allow_duplicates=True)], axis=1)


def review_with(
    run: Run,
    outcome: str | None = None,
    money: str | None = None,
    capacity: int | None = None,
    cost: float | None = None,
    value: float | None = None,
    recovered: float | None = None,
) -> Review:
    """The default review with the user's values, where those suit this run. `money` is "" for a sum."""
    review = default_review(run)
    if outcome in run.target.classes:
        review = replace(review, label=run.target.classes.index(outcome))
    if money in ("", *money_options(run)):
        review = replace(review, money=money or None)
    valued = review.label is None or review.money is not None or value is not None
    if valued and cost is not None and recovered is not None:
        review = replace(review, prices=Prices(cost, recovered, value or 0))
    return replace(review, capacity=min(capacity or review.capacity, len(run.rows)))
