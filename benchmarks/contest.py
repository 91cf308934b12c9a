"""A generated CSV of the Allstate contest's size, through `profile` and `compare --time`.

python -m benchmarks.contest [ROWS]
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import measured
from claimdash.synthetic.amounts import CONTEST_ROWS, write_contest

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "synthetic-contest.csv"
        write_contest(path, int(sys.argv[1]) if sys.argv[1:] else CONTEST_ROWS)
        seconds, peak, printed = measured("-m", "claimdash", "profile", path, "--json")
        size = f"{json.loads(printed)['rows']:,} rows, {path.stat().st_size / 1e9:.1f} GB"
        print(f"profile, {size}: {seconds:.0f} s, {peak / 1e3:.1f} GB", flush=True)
        options = ["--target", "Claim_Amount", "--time", "Calendar_Year", "--models", "linear,boosting"]
        seconds, peak, printed = measured("-m", "claimdash", "compare", path, *options)
        print(f"compare: {seconds:.0f} s, {peak / 1e3:.1f} GB\n{printed}")
