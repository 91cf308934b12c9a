"""Training in the background, for a dashboard that must stay responsive."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from claimdash.errors import ClaimdashError
from claimdash.modelling.catalogue import MODELS, model_name
from claimdash.modelling.run import Run
from claimdash.modelling.runner import Training
from claimdash.modelling.study import Study
from claimdash.table import Table

State = Literal["running", "done", "cancelled", "failed"]


class Job:
    """Starts at once. `on_run` is called once with the run, whole or cancelled, if any model finished."""

    def __init__(
        self,
        table: Table,
        study: Study,
        on_run: Callable[[Run], None],
        earlier: Sequence[Run] = (),
        cluster: str | None = None,
    ) -> None:
        self.study = study
        self.state: State = "running"
        self.error = ""
        self._training = Training(table, study, earlier)
        self._waiting = [part for part in self._training.parts if part not in self._training.done]
        self._on_run, self._ending, self._started = on_run, threading.Lock(), time.monotonic()
        threading.Thread(target=self._train, args=(cluster,), name="training", daemon=True).start()

    @property
    def running(self) -> bool:
        return self.state == "running"

    @property
    def progress(self) -> float:
        """The share of the work that is done, with a little kept back for the test on the latest period."""
        costs = np.array([MODELS[part.model].effort for part in self._waiting])
        finished = np.array([part in self._training.done for part in self._waiting], bool)
        return 0.95 * float(costs[finished].sum() / costs.sum()) if len(costs) else 0.95

    @property
    def seconds_left(self) -> float | None:
        progress = self.progress
        return (time.monotonic() - self._started) * (1 - progress) / progress if progress > 0.04 else None

    def scores(self) -> tuple[str, pd.DataFrame]:
        """The deciding score's key, and its value for each model and fold that has finished."""
        sample, rows = self._training.sample, []
        for part, done in list(self._training.done.items()):
            if done.output is not None and part.fold is not None and not part.inner:
                name = model_name(part.model, self.study.task)
                rows.append((part.model, name, part.fold, sample.folds.names[part.fold], abs(done.merit)))
        frame = pd.DataFrame(rows, columns=["model", "Model", "fold", "Fold", "score"])
        return sample.target.deciding, frame

    def cancel(self) -> None:
        """Returns at once. Fits under way are discarded, and models that finished are kept."""
        self._training.cancel.set()
        if self.running:
            self._end("cancelled", self._training.run())

    def _train(self, cluster: str | None) -> None:
        try:
            run = self._training.finish(cluster)
            self._end("cancelled" if self._training.cancel.is_set() else "done", run)
        except ClaimdashError as error:
            self._end("failed", None, str(error))
        except Exception:
            logging.getLogger(__name__).exception("Training failed")
            self._end(
                "failed", None, "Training stopped on a fault in claimdash. The terminal has the details."
            )

    def _end(self, state: State, run: Run | None, error: str = "") -> None:
        with self._ending:
            if self.running:
                if run and (state == "done" or run.trained):
                    self._on_run(run)
                self.error, self.state = error, state
