"""Each browser's work, kept in the server's memory under a cookie, so that it survives a refresh."""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import streamlit as st

from claimdash.errors import ClaimdashError
from claimdash.project.journal import Journal
from claimdash.project.project import Project
from claimdash.project.session import Session

COOKIE = "claimdash"
KEPT_HOURS = 12
WAITING = "waiting"  # In a tab's session state while it waits on the Train page.
REFUSED = "refused"  # The same, for why its last change was refused.
OFFER = "offer"  # Among the views: the project before, and how the files just opened could join it.
CHOOSERS = ("selectbox", "multiselect", "segmented_control", "pills")


class Workspace(Session):
    """Beside the project it holds `views`: what is being looked at, on which no result depends."""

    def __init__(self, cookie: str | None = None) -> None:
        super().__init__(Journal(cookie) if cookie else None, cluster_address())
        self._views: tuple[str | None, dict[str, Any]] = (None, {})

    @property
    def views(self) -> dict[str, Any]:
        if self._views[0] != (own := self.project.id if self.project else None):
            self._views = (own, {})
        return self._views[1]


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
                self._slots[key] = _Slot(Workspace(key), self._clock())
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


def act(action: Callable[[Project], Project]) -> None:
    """For a callback. If the change is refused, the page says why."""
    try:
        current().change(action)
    except ClaimdashError as error:
        st.session_state[REFUSED] = str(error)


def bind(
    widget: Callable[..., Any],
    label: str,
    *args: Any,
    key: str,
    now: Any,
    change: Callable[[Project, Any], Project],
    **options: Any,
) -> Any:
    """Draw a widget that shows something in the project, and changes it."""
    return _draw(
        widget,
        label,
        args,
        f"bind-{key}",
        now,
        lambda new: act(lambda project: change(project, new)),
        options,
    )


def keep(widget: Callable[..., Any], label: str, *args: Any, key: str, default: Any, **options: Any) -> Any:
    """Draw a widget that only chooses what to look at. It follows `default` until the user sets it."""
    views = current().views
    value = views.get(key, default)
    if widget.__name__ in CHOOSERS:
        offered = list(args[0])
        if widget.__name__ == "multiselect":
            value = [choice for choice in value or () if choice in offered]
        elif value not in offered:
            value = default
    return _draw(widget, label, args, f"keep-{key}", value, lambda new: views.update({key: new}), options)


def _draw(
    widget: Callable[..., Any],
    label: str,
    args: tuple,
    name: str,
    value: Any,
    then: Callable[[Any], None],
    options: dict,
) -> Any:
    if widget.__name__ == "segmented_control":
        options.setdefault("required", True)
    st.session_state[name] = value
    return widget(label, *args, key=name, on_change=lambda: then(st.session_state[name]), **options)
