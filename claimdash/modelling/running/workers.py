"""Running parts through joblib: on this machine's threads, or on a Dask cluster."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
from joblib import Parallel, cpu_count, delayed, parallel_config

from claimdash import turns
from claimdash.errors import ClaimdashError
from claimdash.memory import free_memory
from claimdash.modelling.catalogue import MODELS
from claimdash.modelling.features.encoding import widest
from claimdash.modelling.running.fitting import Data, Done, Fit, Part, fit, work
from claimdash.modelling.study import Settings

CONNECT_SECONDS = 4


def each_done(
    data: Data, parts: Sequence[Part], cancel: threading.Event | None = None, cluster: str | None = None
) -> Iterator[Done]:
    """Results as they finish. Once cancelled, no new part starts."""
    cancel, tuned = cancel or threading.Event(), dict(data.tuned)
    # An inner part waits for the settings that tuning gives its fold.
    waiting = [part for part in parts if part.inner and data.plan.study.trials]
    for wave in filter(None, ([part for part in parts if part not in waiting], waiting)):
        own = replace(data, tuned=dict(tuned))
        for done in _on_cluster(own, wave, cancel, cluster) if cluster else _here(own, wave, cancel):
            tuned[done.part] = done.settings
            yield done


def fit_in_turn(data: Data, model: str, train: np.ndarray, settings: Settings) -> Fit:
    """One fit outside a training run, which waits for a core and for memory like any other."""
    with turns.turn(memory_needed(data, model)), turns.one_thread():
        return fit(data, model, train, settings)


def _here(data: Data, parts: Sequence[Part], cancel: threading.Event) -> Iterator[Done]:
    data, failed = replace(data, matrices={}), set[str]()

    def local(part: Part) -> Done | None:
        memory = memory_needed(data, part.model)
        with turns.turn(memory):
            if cancel.is_set() or part.model in failed:
                return None
            if memory > (free := free_memory()):
                error = f"It needs about {memory / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free"
                return Done(part, None, 0.0, error=error)
            return work(data, part)

    pool = Parallel(cpu_count(), backend="threading", return_as="generator_unordered", batch_size=1)
    for done in filter(None, pool(delayed(local)(part) for part in parts)):
        if done.error:
            failed.add(done.part.model)
        yield done


def memory_needed(data: Data, model: str) -> float:
    """A fit's peak in bytes: the matrix, the estimator's float64 copy of it or its like, and the outputs."""
    entry, rows = MODELS[model], len(data.sample.rows)
    rows = min(rows, entry.most_rows or rows)
    outputs = 40 * rows * (2 + len(data.sample.target.classes))
    if entry.build is None:
        return outputs
    columns = widest(
        data.inputs[: 3 * (data.plan.top_inputs or len(data.inputs))],
        "published" if data.plan.study.published else entry.view,
        rows,
    )
    return outputs + rows * (4 * len(data.inputs) + entry.bytes_a_cell * columns + entry.bytes_a_row)


def _on_cluster(data: Data, parts: Sequence[Part], cancel: threading.Event, address: str) -> Iterator[Done]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ClaimdashError(
            'A cluster needs Dask. Install it with: pip install "dask[distributed]"'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClaimdashError(
            f"No Dask scheduler answers at {address}. Start one, or check the address."
        ) from error
    with client:
        if not client.nthreads():
            raise ClaimdashError(f"The scheduler at {address} has no workers. Start some, and try again.")
        try:
            with parallel_config(backend="dask", client=client, scatter=[data]):
                pool = Parallel(-1, batch_size=1, return_as="generator_unordered")
                yield from pool(delayed(work)(data, part) for part in parts if not cancel.is_set())
        except (KilledWorker, OSError, CancelledError, ImportError) as error:
            raise ClaimdashError(
                f"The cluster at {address} failed ({type(error).__name__}). Check that its scheduler is "
                "running, and that each worker has this version of claimdash and enough memory."
            ) from error
