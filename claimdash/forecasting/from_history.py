"""What open claims still have to pay, learned from how earlier open claims ran off.

An earlier snapshot is labelled with what the claim has been paid since, plus the projection for what is still
open (Richman and Wüthrich, 2026). The projection is a factor on the reserve for each age.
"""

import numpy as np

from claimdash.forecasting.panel import (
    AGE,
    AGE_LIMITS,
    DATE,
    KEY,
    PAID,
    PROJECTED,
    RESERVE,
    SIMPLE,
    TO_PAY,
    TOKEN_RESERVE,
    UNSETTLED,
    USUAL_DRIFT,
    Block,
    Simple,
    Stack,
    age_bands,
    part,
    shrunk,
    spread_out,
)
from claimdash.forecasting.valuations import Valuations

LEAST_BEFORE, LEAST_AFTER = 170, 170  # Days of history on either side of a test.
FEWEST_TO_LEARN, FEWEST_TO_TEST, FEWEST_A_BAND = 40, 10, 40
PRIOR_CLAIMS = 10
MOST_LOST = 1 / 3
MOST_FACTOR, MOST_YEARS = 8.0, 12
# Of a band's reserves, the most that may be projected by its own factor. With more, that would run away.
MOST_STAYING = 0.7


def stack(history: Valuations, most_tests: int) -> Stack | None:
    """None where the history is too short to learn from and then test on."""
    days, seen = history.days, history.seen
    if PAID not in seen:
        return None
    span, counts = days[-1] - days[0], {day: np.sum(seen[DATE] == day) for day in days}
    usable = [
        day
        for day in days
        if day - days[0] >= max(LEAST_BEFORE, span / 4)
        and days[-1] - day >= max(LEAST_AFTER, min(span / 4, 360))
        and np.sum(seen[DATE] < day) >= FEWEST_TO_LEARN
        and counts[day] >= FEWEST_TO_TEST
    ]
    if not usable:
        return None
    final, simple = _learned(history, days[-1])
    learning, tests = [], []
    for day in spread_out(np.array(usable), most_tests):
        block, then = _learned(history, day)
        test, later = _followed(history, part(seen, seen[DATE] == day), days[-1])
        reserved = np.where(later["open"], later.get(RESERVE, 0), 0).clip(0)
        outcome = {
            TO_PAY: (later["since"] + reserved).clip(0),
            UNSETTLED: reserved,
            PROJECTED: _labels(later, simple).clip(0),
        }
        if block[TO_PAY].any() and outcome[TO_PAY].any():
            learning.append(block)
            tests.append(test | outcome | {SIMPLE: then(test)})
    present = part(seen, seen[DATE] == days[-1])
    return (
        Stack(history.line.states, TO_PAY, [*learning, final], tests, present | {SIMPLE: simple(present)})
        if tests
        else None
    )


def drops_closed_claims(history: Valuations) -> bool:
    """As lists of open claims do. Those that can be followed are then the slow ones."""
    earlier = part(history.seen, history.seen[DATE] < history.days[-1])
    if PAID not in earlier:
        return False
    return len(_followed(history, earlier, history.days[-1])[0][KEY]) < (1 - MOST_LOST) * len(earlier[KEY])


def _followed(history: Valuations, block: Block, day: float) -> tuple[Block, Block]:
    """The snapshots whose claims can be followed to that day, and how those then stood.

    One that has left the file counts if it had closed first. If not, nobody knows what it cost.
    """
    money, line, keys = history.money, history.line, block[KEY]
    assert money.open is not None and money.paid is not None
    rows = history.rows_on(day)[keys]
    if (gone := rows < 0).any():
        known, last = (
            line.order[line.moments[line.order] <= history.moments[day]],
            np.zeros(line.keys.max() + 1, int),
        )
        last[line.keys[known]] = known
        rows = np.where(gone, last[keys], rows)
    kept = ~(gone & money.open[rows])
    block, rows = part(block, kept), rows[kept]
    later = {
        "open": money.open[rows],
        "since": money.paid[rows] - block[PAID],
        AGE: block[AGE] + day - block[DATE],
        DATE: np.full(len(rows), day),
    }
    return block, later | ({} if money.outstanding is None else {RESERVE: money.outstanding[rows]})


def _learned(history: Valuations, day: float) -> tuple[Block, Simple]:
    """Earlier snapshots with their labels as at that day, and the factor method as it then stood."""
    block, later = _followed(history, part(history.seen, history.seen[DATE] < day), day)
    simple = _factors(block, later, day, _drift(block, later, day))
    return block | {TO_PAY: _labels(later, simple).clip(0), SIMPLE: simple(block)}, simple


def _labels(later: Block, simple: Simple) -> np.ndarray:
    return later["since"] + np.where(later["open"], simple(later), 0)


def _drift(block: Block, later: Block, day: float) -> float:
    """How much further the reserves fall short for each later year of claims, as when they lag behind prices.

    It is the rate that leaves early and late claims equally well explained, shrunk as far as it is uncertain.
    """
    years, bands = _years(block, day), np.searchsorted(AGE_LIMITS, block[AGE])

    def pulls(rate: float) -> np.ndarray:
        simple = _factors(block, later, day, rate)
        expected = simple(block)
        usual = np.bincount(bands, expected * years) / np.bincount(bands, expected).clip(1e-9)
        return np.bincount(block[KEY], (_labels(later, simple) - expected) * (years - usual[bands]))

    level = pulls(0)
    slope = (level.sum() - pulls(USUAL_DRIFT).sum()) / USUAL_DRIFT
    return shrunk(level.sum() / slope, (level @ level) / slope**2) if slope > 0 else 0.0


def _years(states: Block, day: float) -> np.ndarray:
    """From that day back to when each claim came in."""
    return ((states[DATE] - states[AGE] - day) / 365.25).clip(-MOST_YEARS, 0)


def _factors(block: Block, later: Block, day: float, drift: float) -> Simple:
    """With no reserves in the file, every claim starts from the average that followed."""
    reserved = RESERVE in block and (block[RESERVE] > 0).any()
    token = TOKEN_RESERVE * block[RESERVE].clip(0).mean() if reserved else max(later["since"].mean(), 1e-9)
    middle = _years(block, day).mean()

    def base(states: Block) -> np.ndarray:
        return (states[RESERVE].clip(0) + token if reserved else token) * np.exp(
            drift * (_years(states, day) - middle)
        )

    limits = age_bands(block[AGE], FEWEST_A_BAND)
    bands, size = np.searchsorted(limits, block[AGE]), len(limits) + 1
    held, paid = np.bincount(bands, base(block), size), np.bincount(bands, later["since"], size)
    moves = bands * size + np.searchsorted(limits, later[AGE])
    passed_on = np.bincount(moves, base(later) * later["open"], size * size).reshape(size, size)
    factors = np.ones(size + 1)
    for band in range(size - 1, -1, -1):
        # From the oldest down, each leaning on the next older factor, and the oldest on the reserve.
        prior = PRIOR_CLAIMS * held[band] / max(np.sum(bands == band), 1)
        stays = min(passed_on[band, band], MOST_STAYING * held[band])
        known = paid[band] + passed_on[band, band + 1 :] @ factors[band + 1 : size]
        leaning = (prior + passed_on[band, band] - stays) * factors[band + 1]
        factors[band] = np.clip(
            (known + leaning) / (held[band] + prior - stays), 1 / MOST_FACTOR, MOST_FACTOR
        )
    return lambda states: base(states) * factors[np.searchsorted(limits, states[AGE])]
