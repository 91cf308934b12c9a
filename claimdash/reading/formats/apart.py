"""Runs a parser in a process of its own, so that its crash or runaway memory costs only that file."""

import io
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import pyarrow as pa

from claimdash.memory import free_memory
from claimdash.reading.formats.parsers import Message

COMMAND = (sys.executable, "-P", "-m", "claimdash.reading.formats.parsers")
SPARE_BYTES = 500e6
SPARE_SECONDS = 60
SECONDS_A_BYTE = 1e-7


class ParserError(Exception):
    """Holds the parser's last words."""


class OverrunError(ParserError):
    """It wanted far more memory or time than a file of this size can need."""


def parse(parser: str, data: bytes, memory: float, **request: Any) -> list[Message]:
    """`memory` is the most that a sound file of this size could take."""
    home = os.pathsep.join(filter(None, [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")]))
    pipe, environment = subprocess.PIPE, os.environ | {"PYTHONPATH": home, "OPENBLAS_NUM_THREADS": "1"}
    limits = (min(SPARE_BYTES + memory, 0.8 * free_memory()), SPARE_SECONDS + SECONDS_A_BYTE * memory)
    done, overrun = threading.Event(), threading.Event()
    with subprocess.Popen(COMMAND, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as process:
        watch = threading.Thread(target=_watch, args=(process.pid, *limits, done, overrun), daemon=True)
        watch.start()
        try:
            output, errors = process.communicate(
                json.dumps({"parser": parser, **request}).encode() + b"\n" + data
            )
        finally:
            done.set()
            process.kill()
    if overrun.is_set() or b"memory allocation" in errors or b"MemoryError" in errors:
        raise OverrunError
    if process.returncode:
        raise ParserError(errors[-2000:].decode(errors="replace"))
    stream, messages = io.BytesIO(output), []
    while line := stream.readline():
        facts, names = json.loads(line)
        messages.append((facts, {name: pa.ipc.open_stream(stream).read_all() for name in names}))
    return messages


def _watch(pid: int, memory: float, seconds: float, done: threading.Event, overrun: threading.Event) -> None:
    deadline = time.monotonic() + seconds
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        while not done.wait(0.01):
            # On Windows, an environment's python.exe only starts the real one.
            family = [process, *(process.children() if os.name == "nt" else ())]
            if sum(each.memory_info().rss for each in family) > memory or time.monotonic() > deadline:
                overrun.set()
                for each in family:
                    each.kill()
                return
