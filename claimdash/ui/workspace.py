"""Each browser's work, kept in the server's memory under a cookie, so that it survives a refresh."""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import streamlit as st

from claimdash.project.choices import Choices
from claimdash.table import Table

if TYPE_CHECKING:
    from claimdash.modelling.run import Run
    from claimdash.modelling.running.job import Job

COOKIE = "claimdash"
KEPT_HOURS = 12
WAITING = "waiting"  # In a tab's session state while it waits on the Train page.
CHOOSERS = ("selectbox", "radio", "multiselect", "segmented_control", "pills", "select_slider")


@dataclass
class Workspace:
    table: Table | None = None
    uploads: list[Any] = field(default_factory=list)
    runs: list["Run"] = field(default_factory=list)
    job: "Job | None" = None
    settings: dict[str, Any] = field(default_factory=dict)
    report: Choices = field(default_factory=Choices)
    _chosen: "tuple[Run | None, int]" = (None, 0)

    @property
    def run(self) -> "Run | None":
        """The run being looked at: the latest, unless the user has picked another since it came."""
        chosen, among = self._chosen
        if among == len(self.runs) and any(run is chosen for run in self.runs):
            return chosen
        return self.runs[-1] if self.runs else None

    @run.setter
    def run(self, run: "Run | None") -> None:
        self._chosen = (run, len(self.runs))

    @property
    def training(self) -> bool:
        return self.job is not None and self.job.running

    def open(self, table: Table | None, runs: Iterable["Run"] = ()) -> None:
        """Turn to another table, and drop all that was worked out from the old one."""
        if self.job is not None:
            self.job.cancel()
        self.table, self.runs, self.run, self.job = table, list(runs), None, None
        self.settings.clear()
        self.report.added.clear()
        gc.collect()  # Cached results refer back to their table, and Python would get to such cycles late.


@dataclass
class _Slot:
    workspace: Workspace
    last_used: float
    tabs: int = 0


class Workspaces:
    """Every browser's workspace, by its cookie."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._slots: dict[str, _Slot] = {}
        self._lock = threading.RLock()
        self._clock = clock

    def get(self, key: str) -> Workspace:
        with self._lock:
            if key not in self._slots:
                self._slots[key] = _Slot(Workspace(), self._clock())
            return self._slots[key].workspace

    @contextmanager
    def open_in_tab(self, key: str) -> Iterator[None]:
        with self._lock:
            self.get(key)
            slot = self._slots[key]
            slot.tabs += 1
        try:
            yield
        finally:
            slot.last_used = self._clock()
            slot.tabs -= 1

    def cancel_training(self) -> None:
        with self._lock:
            for slot in self._slots.values():
                if slot.workspace.job is not None:
                    slot.workspace.job.cancel()

    def free_abandoned(self) -> None:
        with self._lock:
            for key, slot in list(self._slots.items()):
                if slot.tabs or slot.workspace.training:
                    slot.last_used = self._clock()
                elif self._clock() - slot.last_used > KEPT_HOURS * 3600:
                    del self._slots[key]
        gc.collect()


WORKSPACES = Workspaces()


def current() -> Workspace:
    """This browser's workspace. If it refuses cookies, its work lasts until the page is refreshed."""
    key = st.context.cookies.get(COOKIE)
    if isinstance(key, str) and key:
        return WORKSPACES.get(key)
    return st.session_state.setdefault("workspace", Workspace())


def cluster_address() -> str | None:
    """The Dask scheduler that the dashboard was started with."""
    return os.environ.get("CLAIMDASH_CLUSTER") or None


def keep(widget: Callable[..., Any], label: str, *args: Any, key: str, default: Any, **options: Any) -> Any:
    """Draw a widget whose value lives in `settings[key]`, through page changes and refreshes."""
    settings = current().settings
    value = settings.get(key, default)
    if widget.__name__ in CHOOSERS:
        offered = list(args[0] if args else options["options"])
        if widget.__name__ == "multiselect" or options.get("selection_mode") == "multi":
            value = [choice for choice in value or () if choice in offered]
        elif not isinstance(default, tuple) and value not in offered:
            value = default
        if widget.__name__ == "segmented_control" and isinstance(default, str):
            options.setdefault("required", True)
    elif isinstance(value, int | float):
        low, high = (*args, None, None)[:2]
        low, high = options.get("min_value", low), options.get("max_value", high)
        if (low is not None and value < low) or (high is not None and value > high):
            value = default
    name = f"keep-{key}"
    then = options.pop("on_change", None)

    def store() -> None:
        settings[key] = st.session_state[name]
        if then:
            then()

    st.session_state[name] = value
    settings[key] = widget(label, *args, key=name, on_change=store, **options)
    return settings[key]
