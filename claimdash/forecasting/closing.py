"""Whether an open claim closes within a year. The simple method is Kaplan-Meier, given the claim's age."""

import numpy as np

from claimdash.errors import ClaimdashError
from claimdash.forecasting.dated import Dated
from claimdash.forecasting.panel import AGE, CLOSES, DATE, KEY, SIMPLE, Block, Stack, joined, part, spread_out
from claimdash.forecasting.valuations import Valuations
from claimdash.table import Table

YEAR, SLACK = 365, 20
YEARS_LEARNED = 6
FEWEST_TO_LEARN, FEWEST_TO_TEST, FEWEST_AT_RISK = 40, 10, 20
LEAST_CHANCE = 0.01


def chances(dated: Dated, ages: np.ndarray, day: float) -> np.ndarray:
    """As known on that day. Past the age that many claims have reached, its last year's rate goes on."""
    known = dated.known & (dated.starts <= day)
    lasted = np.minimum(dated.ends[known], day) - dated.starts[known]
    longest, still_open = np.sort(lasted)[-min(FEWEST_AT_RISK, len(lasted))], dated.survival(day)
    start = np.minimum(ages, max(longest - YEAR, longest / 2))
    end = np.minimum(start + YEAR, longest)
    stays = (still_open(end) / still_open(start).clip(1e-12)) ** (YEAR / (end - start).clip(1))
    return (1 - stays).clip(LEAST_CHANCE, 1)


def from_history(history: Valuations, dated: Dated, most_tests: int) -> Stack | None:
    """With each claim's cells as they stood. None unless extracts lie a year apart, twice."""
    assert history.money.open is not None
    days, blocks = history.days, []
    for day in days:
        later = days[np.abs(days - day - YEAR).argmin()]
        if abs(later - day - YEAR) <= SLACK:
            block = part(history.seen, history.seen[DATE] == day)
            rows = history.rows_on(later)[block[KEY]]
            # A claim that has left the file has not closed.
            blocks.append(part(block | {CLOSES: ~history.money.open[rows] * 1.0}, rows >= 0))
    if not blocks:
        return None
    present = part(history.seen, history.seen[DATE] == days[-1])
    return _stack(joined(blocks), present, dated, days, most_tests, history.line.states)


def from_dates(dated: Dated, most_tests: int) -> Stack:
    if (closed := np.isfinite(dated.ends[dated.known]).sum()) < FEWEST_TO_LEARN:
        raise ClaimdashError(f"It takes {FEWEST_TO_LEARN} closed claims, and the file has {closed}.")
    days = dated.test_days(least_after=YEAR, least_before=YEAR)
    tested = spread_out(days, most_tests)
    seen = dated.open_on(np.union1d(np.arange(dated.today - YEAR, dated.whole_from, -61.0), tested))
    seen[CLOSES] = (dated.ends[seen["row"]] <= seen[DATE] + YEAR) * 1.0
    if (found := _stack(seen, dated.open_now(), dated, tested, most_tests, dated.now.claims)) is None:
        raise ClaimdashError(
            "Testing the chance of closing takes over two years of claims, of which some stayed "
            "open for a year."
        )
    return found


def _stack(
    seen: Block, present: Block, dated: Dated, days: np.ndarray, most_tests: int, source: Table
) -> Stack | None:
    def learned(day: float) -> Block:
        slack = SLACK * (source is not dated.now.claims)
        block = part(
            seen, (seen[DATE] <= day - YEAR + slack) & (seen[DATE] > day - YEAR * (1 + YEARS_LEARNED))
        )
        return block | {SIMPLE: chances(dated, block[AGE], day)}

    def is_usable(day: float) -> bool:
        before, test = seen[CLOSES][seen[DATE] <= day - YEAR + SLACK], seen[CLOSES][seen[DATE] == day]
        enough = (
            len(before) >= FEWEST_TO_LEARN and len(test) >= FEWEST_TO_TEST and day > dated.first + YEAR / 2
        )
        return bool(enough and test.any() and 0 < before.mean() < 1)

    tested = spread_out(np.array([day for day in days if is_usable(day)]), most_tests)
    tested = np.array([day for day in tested if learned(day)[CLOSES].any()])
    if not len(tested):
        return None
    tests = [
        (test := part(seen, seen[DATE] == day)) | {SIMPLE: chances(dated, test[AGE], day)} for day in tested
    ]
    present = present | {SIMPLE: chances(dated, present[AGE], dated.today)}
    return Stack(source, CLOSES, [*map(learned, (*tested, dated.today))], tests, present)
