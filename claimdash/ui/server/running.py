"""The dashboard that this user has running on this machine, so that a second start opens that one."""

import json
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil

from claimdash.errors import ClaimdashError
from claimdash.project.writing import home, private_folder, write_whole

SECONDS_TO_START = 120


def _record() -> Path:
    return home() / f"running-{socket.gethostname()}"  # A roaming profile is shared between machines.


def announce(link: str = "") -> None:
    """With no link, it is still starting. The link may hold the secret, so the folder is the user's own."""
    own = psutil.Process()
    with suppress(ClaimdashError):  # It can run without a folder to write to.
        private_folder(home())
        write_whole(_record(), json.dumps([own.pid, own.create_time(), link]).encode())


def link() -> str | None:
    """Waits for one that is still starting."""
    deadline = time.monotonic() + SECONDS_TO_START
    while time.monotonic() < deadline:
        try:
            pid, started, found = json.loads(_record().read_bytes())
            process = psutil.Process(pid)
            if abs(process.create_time() - started) > 1 or process.status() == psutil.STATUS_ZOMBIE:
                return None  # Another program has its number now.
        except (OSError, ValueError, TypeError, psutil.Error):
            return None
        if found:
            return str(found)
        time.sleep(0.2)
    return None
