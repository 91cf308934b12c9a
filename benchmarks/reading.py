"""Seconds and peak memory to read and profile a 58-column xlsx, beside pandas with ydata-profiling.

Each measurement has a process of its own, and leaves out the time to import libraries.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PEER = ["ydata-profiling", "openpyxl", "setuptools<81"]


def ours(path: str) -> dict[str, float]:
    from claimdash.book.roles import likely_target
    from claimdash.checks import findings
    from claimdash.exploring.summary import describe
    from claimdash.reading import read

    start = time.perf_counter()
    table = read(path)
    reading = time.perf_counter() - start
    for name in table.columns():
        describe(table, name)
    findings(table, likely_target(table))
    return _measured(start, reading)


def theirs(path: str) -> dict[str, float]:
    import pandas as pd
    from ydata_profiling import ProfileReport

    start = time.perf_counter()
    frame = pd.read_excel(path, engine="openpyxl")
    reading = time.perf_counter() - start
    ProfileReport(frame, minimal=True, progress_bar=False).get_description()
    return _measured(start, reading)


def _measured(start: float, reading: float) -> dict[str, float]:
    # The kernel's own count starts from the parent's peak, so ask for this program's where we can.
    status = Path("/proc/self/status")
    if status.exists():
        peak = int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
    else:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return {"read": reading, "read and profile": time.perf_counter() - start, "peak MB": peak}


def main(rows: int) -> None:
    import pandas as pd

    from benchmarks.peers import run_in
    from claimdash.export.sheets import to_xlsx
    from claimdash.synthetic import motor_claims

    results = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "claims.xlsx"
        for size in (10 * rows, rows):
            path.write_bytes(to_xlsx({"Claims": motor_claims(size)}))
            command = [sys.executable, "-m", "benchmarks.reading", "ours", str(path)]
            results[f"claimdash, {size:,} rows"] = json.loads(subprocess.check_output(command))
        results[f"pandas and ydata, {rows:,} rows"] = run_in(PEER, Path(__file__), "theirs", path)
    table = pd.DataFrame(results).T
    large, small, peer = table.to_numpy()
    table.loc["ten times the rows costs"], table.loc["the peer costs"] = large / small, peer / small
    print(table.round(2).to_string())


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(json.dumps({"ours": ours, "theirs": theirs}[sys.argv[1]](sys.argv[2])))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 65_535)
