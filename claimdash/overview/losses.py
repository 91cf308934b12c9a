"""Claims that stand out: large ones, many from one day, and the exceptions."""

import numpy as np

from claimdash.book.values import numbers
from claimdash.overview.durations import idle_days
from claimdash.overview.standing import NIL, Standing

DORMANT_DAYS = 180
FEWEST_IN_EVENT = 5
AROUND_DAYS = 45


def usual_threshold(cost: np.ndarray) -> float:
    """A round amount that the largest one in a hundred pass, or in a long file the largest 15."""
    sizes = np.sort(cost[cost > 0])[::-1]
    if not len(sizes):
        return 0.0
    near = sizes[min(len(sizes) - 1, int(np.clip(len(sizes) // 100, 3, 15)))]
    rounds = 10 ** np.floor(np.log10(near)) * np.array([0.5, 1, 2, 2.5, 5])
    return float(rounds[rounds < near][-1])


def event_days(now: Standing) -> np.ndarray | None:
    """Days with three times the claims of the days around, and more than chance gives."""
    if not (name := now.date("loss_date")):
        return None
    days = np.floor(numbers(now.claims.frame[name]))
    found, counts = np.unique(days[~np.isnan(days)], return_counts=True)
    if len(found) < 20 or np.diff(found).min() >= 7:  # Then dates are only weeks or months.
        return None
    low, high = (
        np.searchsorted(found, found - AROUND_DAYS),
        np.searchsorted(found, found + AROUND_DAYS, "right"),
    )
    before = np.append(0, np.cumsum(counts))
    width = np.minimum(found + AROUND_DAYS, found[-1]) - np.maximum(found - AROUND_DAYS, found[0])
    usual = np.maximum(before[high] - before[low] - counts, 1) / np.maximum(width, 1)
    # Chernoff's bound on a Poisson count, at one in a hundred over all of the days.
    surprise = counts * np.log(counts / usual) - (counts - usual)
    return found[(counts >= np.maximum(FEWEST_IN_EVENT, 3 * usual)) & (surprise > np.log(100 * len(found)))]


def exceptions(now: Standing) -> dict[str, np.ndarray]:
    """Each kind that the file can show, with its claims."""
    still_open, reserve, found = now.money.open, now.money.outstanding, {}
    if still_open is None:
        return {}
    if reserve is not None and now.book.meaning(now.book.open_by or "") != "outstanding":
        known = True if now.cost is None else ~np.isnan(now.cost)
        found["Open with no reserve"] = still_open & known & (reserve < NIL)
        found["Closed with a reserve"] = ~still_open & (np.abs(reserve) >= 0.02)
    if (idle := idle_days(now)) and (
        now.date("activity_date") or np.nanmax(idle[0], initial=0) >= DORMANT_DAYS
    ):
        found[f"Open and dormant for {DORMANT_DAYS} days, {idle[1]}"] = still_open & (idle[0] >= DORMANT_DAYS)
    return found
