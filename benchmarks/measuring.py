"""What the benchmarks share: the real files, and the time and peak memory of a command."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil


def real_file(name: str) -> Path:
    folder = os.environ.get("CLAIMDASH_REAL_DATA") or sys.exit(
        "Set CLAIMDASH_REAL_DATA to the public claim files."
    )
    return Path(folder) / name


def measured(*arguments: object) -> tuple[float, float, str]:
    """Seconds, peak megabytes and output of Python run with these arguments."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=output)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return seconds, peak / 1e6, output.read()
