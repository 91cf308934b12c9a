"""The server's memory over fifty uploads and runs in a row, in a real browser."""

import tempfile
from pathlib import Path

import psutil

from claimdash.synthetic import motor_claims
from tests.browser import driving

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, driving.Server() as server, driving.chromium() as browser:
        visitor, path = driving.Visitor(browser, server).open(), Path(folder) / "synthetic.csv"
        for turn in range(1, 51):
            motor_claims(10_000, turn).to_csv(path, index=False)
            visitor.go("data").upload(path).go("train").type("Folds", 2).train()
            if turn % 5 == 0:
                print(
                    f"After {turn}: {psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB",
                    flush=True,
                )
