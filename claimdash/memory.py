"""How much memory this process may still take."""

from pathlib import Path

import psutil

from claimdash.errors import ClaimdashError

CGROUPS = Path("/sys/fs/cgroup")
# For each version of Linux's control groups: the limit, the use, and the use that is only cached files.
CGROUP_FILES = (
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def free_memory() -> float:
    """psutil reports the host's memory, so a container's own limit is read too."""
    free = float(psutil.virtual_memory().available)
    for folder, limit, used, cached in CGROUP_FILES:
        try:
            room = int((CGROUPS / folder / limit).read_text()) - int((CGROUPS / folder / used).read_text())
            stats = dict(line.split() for line in (CGROUPS / folder / "memory.stat").read_text().splitlines())
        except (OSError, ValueError):  # No such group, or its limit is "max".
            continue
        free = min(free, room + int(stats.get(cached, 0)))
    return free


def require_memory(name: str, needed: float) -> None:
    if needed > (free := free_memory()):
        raise ClaimdashError(
            f"Reading {name} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            "Close other programs, or export fewer rows or columns."
        )
