"""Sharing the machine's cores and memory between fits, and between the people using one server."""

import contextlib
import functools
import os
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count, parallel_config
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from claimdash.memory import free_memory

USABLE_MEMORY = 0.5
MOST_TOGETHER = 4e9  # Bytes. Larger fits go one at a time, and leave the rest to other programs.

Item = TypeVar("Item")
Result = TypeVar("Result")

_changed = threading.Condition()
_turns: list[object] = []
_reserved: list[float] = []
_fitting = 0
_process_wide = contextlib.ExitStack()
_pools = functools.cache(ThreadpoolController)


@contextlib.contextmanager
def turn(memory: float) -> Iterator[None]:
    """Wait, first come first served, for a core and for this many bytes. One fit alone always gets them."""
    ticket = object()

    def ready() -> bool:
        fits = sum(_reserved) + memory < min(MOST_TOGETHER, USABLE_MEMORY * free_memory())
        return _turns[0] is ticket and (not _reserved or (len(_reserved) < cpu_count() and fits))

    with _changed:
        _turns.append(ticket)
        _changed.wait_for(ready)
        _turns.pop(0)
        _reserved.append(memory)
        _changed.notify_all()
    try:
        yield
    finally:
        with _changed:
            _reserved.remove(memory)
            _changed.notify_all()


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """On all cores. The first goes alone, so that what it caches is there for the rest."""
    first = work(items[0])
    if len(items) == 1:
        return [first]
    with ThreadPoolExecutor(cpu_count()) as pool:
        return [first, *pool.map(work, items[1:])]


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Fits run side by side on one thread each, which also makes them the same at any number of cores.

    The BLAS limit and the warning filter belong to the whole process, so the last fit to end lifts them.
    On Windows, so does the OpenMP limit.
    """
    global _fitting
    with _changed:
        if not _fitting:
            _process_wide.enter_context(
                _pools().limit(limits=1, user_api=None if os.name == "nt" else "blas")
            )
            # Forests reset the filters from their threads, and then warn of it, so none is printed either.
            quiet = warnings.catch_warnings(record=True, action="ignore", category=ConvergenceWarning)
            _process_wide.enter_context(quiet)
        _fitting += 1
    try:
        with _pools().select(user_api="openmp").limit(limits=1), parallel_config("threading", n_jobs=1):
            yield
    finally:
        with _changed:
            _fitting -= 1
            if not _fitting:
                _process_wide.close()
