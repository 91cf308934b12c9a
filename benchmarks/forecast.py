"""Forecasts of synthetic books, against what their open claims went on to cost."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.overview import write_extracts
from claimdash import read, train
from claimdash.modelling.study import Study
from claimdash.predicting import forecast
from claimdash.reading import from_frame
from claimdash.synthetic import history

FIRST_SEED = 1_000  # The method was chosen on seeds 0 to 9.
YEAR_ENDS = [f"{year}-12-31" for year in range(2017, 2025)]


def outcome(seed: int, dates: int, inflation: float) -> tuple[float, bool]:
    """Predicted over actual, of what was still to pay; and whether the range held the total."""
    rows = history.transactions(seed, (1_500, 3_000, 6_000)[seed % 3], "2017-01-01", YEAR_ENDS[-1], inflation)
    book = history.snapshots(rows, YEAR_ENDS) if dates > 1 else history.extract(rows, YEAR_ENDS[-1])
    found = forecast.costs(train(from_frame(book), Study(question="open_cost")), "ensemble")
    numbers = forecast.open_claims(found.run).frame["Claim Number"].astype(str)
    actual, paid = rows.groupby("Claim Number")["Payment"].sum()[numbers].sum(), found.paid.sum()
    return (found.expected.sum() - paid) / (actual - paid), found.range[0] <= actual <= found.range[1]


def seconds_for_a_large_book(claims: int = 200_000, extracts: int = 24) -> float:
    """From being read until both questions are tested and every open claim has its figures."""
    with tempfile.TemporaryDirectory() as scratch:
        table = read(*write_extracts(Path(scratch), claims, extracts))
    start = time.perf_counter()
    cost, closing = (train(table, Study(question=each)) for each in ("open_cost", "closing"))
    forecast.costs(cost, "ensemble")
    forecast.predicted(closing, "ensemble")
    forecast.reasons_for(cost, "ensemble")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--books", type=int, default=20)
    books = parser.parse_args().books
    for number, (dates, inflation) in enumerate([(8, 0.0), (8, 0.08), (1, 0.0), (1, 0.08)]):
        seeds = range(FIRST_SEED + number * books, FIRST_SEED + (number + 1) * books)
        ratios, held = zip(*(outcome(seed, dates, inflation) for seed in seeds), strict=True)
        print(
            f"{dates} extracts, inflation {inflation:.0%}: median {np.median(ratios):.2f}, "
            f"and the range held {sum(held)} of {books}",
            flush=True,
        )
    print(f"24 extracts of 200,000 claims: {seconds_for_a_large_book():.0f} s after reading")


if __name__ == "__main__":
    main()
