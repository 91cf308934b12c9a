"""Training in the background, for a dashboard that must stay responsive."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Literal

import pandas as pd

from claimdash.errors import ClaimdashError
from claimdash.modelling.catalogue import MODELS
from claimdash.modelling.plan import Plan
from claimdash.modelling.run import Run
from claimdash.modelling.running.runner import Training
from claimdash.table import Table

State = Literal["running", "done", "cancelled", "failed"]

FAULT = "Training stopped on a fault. The details are in the window where claimdash was started."
# The test on the latest period comes after the folds.
FOLDS_SHARE = 0.95


class Job:
    """Trains the studies in turn, starting at once. `on_run` gets each run in which a model finished."""

    def __init__(
        self,
        work: Sequence[tuple[Table, Plan]],
        on_run: Callable[[Run], None],
        earlier: Sequence[Run] = (),
        cluster: str | None = None,
    ) -> None:
        self.state: State = "running"
        self.error = ""
        self._queue = [Training(table, plan, earlier) for table, plan in work]
        self._is_one_study = len(work) == 1
        self._shown: tuple[tuple[str, ...], Run | None] = ((), None)
        self._effort = sum(map(_effort_left, self._queue))
        self._on_run, self._lock, self._started = on_run, threading.Lock(), time.monotonic()
        threading.Thread(target=self._train, args=(cluster,), name="training", daemon=True).start()

    @property
    def running(self) -> bool:
        return self.state == "running"

    @property
    def progress(self) -> float:
        return FOLDS_SHARE * (1 - sum(map(_effort_left, list(self._queue))) / (self._effort or 1))

    @property
    def seconds_left(self) -> float | None:
        progress = self.progress
        return (time.monotonic() - self._started) * (1 - progress) / progress if progress > 0.04 else None

    def scores(self) -> pd.DataFrame:
        """The deciding score of each fold that has finished, in the study being trained."""
        rows = [
            {
                "model": part.model,
                "Model": training.plan.name(part.model),
                "fold": part.fold,
                "Fold": training.sample.folds.names[part.fold],
                "key": training.sample.target.deciding,
                "score": abs(done.signed_score),
            }
            for training in self._queue[:1]
            for part, done in list(training.done.items())
            if done.output is not None and part.fold is not None and not part.inner
        ]
        return pd.DataFrame(rows)

    def so_far(self) -> Run | None:
        """The models that have finished, where one study is being trained and some have."""
        for training in self._queue[:1] if self._is_one_study else ():
            if (finished := training.finished()) != self._shown[0]:
                run = training.run(finished)
                self._shown = (
                    finished,
                    run if finished and run.trained and "baseline" in run.models else None,
                )
        return self._shown[1] if self.running else None

    def cancel(self) -> None:
        """Returns at once. Fits under way are discarded, and models that finished are kept."""
        with self._lock:
            if self.running:
                for training in self._queue[:1]:
                    training.cancel.set()
                    if (run := training.run()).trained:
                        self._on_run(run)
                self.state, self._queue = "cancelled", []

    def _train(self, cluster: str | None) -> None:
        try:
            for training in list(self._queue):
                run = training.finish(cluster)
                with self._lock:
                    if not self.running:
                        return
                    self._on_run(run)
                    self._queue = self._queue[1:]
        except ClaimdashError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("Training failed")
            self.error = FAULT
        with self._lock:
            if self.running:
                self.state, self._queue = "failed" if self.error else "done", []


def _effort_left(training: Training) -> float:
    return sum(MODELS[part.model].effort for part in training.parts if part not in training.done)
