"""Seconds to find groups, odd claims and rules, each on a table that nothing has looked at yet."""

import dataclasses
import sys
import time

import numpy as np
import pandas as pd

from claimdash.exploring.patterns.groups import find_groups
from claimdash.exploring.patterns.odd import find_odd_claims
from claimdash.exploring.patterns.rules import find_rules
from claimdash.reading import from_frame
from claimdash.synthetic.motor import motor_book


def measure(frame: pd.DataFrame) -> dict[str, float]:
    table = from_frame(frame)
    row = {"rows": len(frame), "columns": frame.shape[1]}
    for name, find in {"groups": find_groups, "odd claims": find_odd_claims, "rules": find_rules}.items():
        fresh = dataclasses.replace(table)
        start = time.perf_counter()
        find(fresh)
        row[name] = time.perf_counter() - start
    return row


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [65_535, 250_000, 1_000_000]
    rng = np.random.default_rng(0)
    results = [measure(motor_book(rng, rows)) for rows in sizes]
    wide = rng.normal(size=(sizes[0], 1)) + rng.normal(size=(sizes[0], 500))  # All related, so rules abound.
    results.append(measure(pd.DataFrame(wide.round(3)).add_prefix("Measure ")))
    print(pd.DataFrame(results).round(2).to_string(index=False))
