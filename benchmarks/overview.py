"""Seconds to draw the Overview of one extract, and to read and reconcile many large ones."""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.everything import shows
from benchmarks.measuring import measured
from claimdash.synthetic import history
from tests.browser import driving


def write_extracts(folder: Path, claims: int, count: int) -> list[Path]:
    """Monthly, and each of exactly this many claims: as new ones come, the oldest leave."""
    rows, paths = history.transactions(7, int(claims * 1.35), "2016-01-01", "2025-12-31"), []
    for day in pd.date_range(end="2025-12-31", periods=count, freq="ME"):
        paths.append(folder / f"{day:%Y-%m}.csv")
        text = history.extract(rows, day).tail(claims).to_csv(index=False)
        paths[-1].write_text(f"Claims as at {day:%d %B %Y}\n\n{text}")
    return paths


def drawn(path: Path) -> dict[str, float]:
    """From each click until all of the charts are on screen."""
    seconds = {}
    with driving.chromium() as chromium, driving.Server() as server:
        page = driving.Visitor(chromium, server).open().upload(path).page
        page.wait_for_timeout(2000)
        clicks = {"Position": ("stTopNavLink", "Overview", "The average claim")}
        clicks["Open claims"] = ("stButtonGroup", "Open claims", "were reported")
        clicks["Triangles"] = ("stButtonGroup", "Triangles", "Chain ladder")
        for name, (place, label, last) in clicks.items():
            button = page.get_by_test_id(place).get_by_text(label, exact=True).filter(visible=True).first
            start = time.perf_counter()
            button.dispatch_event("click")
            page.wait_for_function(f"() => {shows('h2', last)} && ({driving.IDLE})()")
            seconds[name] = round(time.perf_counter() - start, 2)
    return seconds


if __name__ == "__main__":
    claims, count = (int(size) for size in sys.argv[1:] or [200_000, 24])
    with tempfile.TemporaryDirectory() as scratch:
        print("65,535 claims, seconds to draw:", drawn(*write_extracts(Path(scratch), 65_535, 1)))
        files = write_extracts(Path(scratch), claims, count)
        for output in (["--json"], []):
            seconds, peak, printed = measured("-m", "claimdash", "overview", *files, *output)
            what = json.loads(printed)["movement"] if output else "the whole pack"
            print(f"{count} extracts of {claims:,} claims: {seconds:.1f} s, {peak:,.0f} MB, {what}")
