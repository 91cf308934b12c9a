"""One person's work over time: the project now, the way back and forward, and the training under way."""

import gc
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from claimdash.errors import ClaimdashError
from claimdash.modelling.study import Study
from claimdash.plotting.theme import Style
from claimdash.project.journal import Journal
from claimdash.project.project import Project
from claimdash.project.repeat import ready
from claimdash.project.sources import Filters
from claimdash.table import Table, cached

if TYPE_CHECKING:
    from claimdash.modelling.plan import Plan
    from claimdash.modelling.run import Run
    from claimdash.modelling.running.job import Job

MOST_STEPS = 100
# Of the tables and runs that only Undo still holds. The last step is kept whatever its size.
MOST_RESULTS, MOST_BYTES = 12, 1e9


class Session:
    """`trouble` says why the journal could not be written."""

    def __init__(self, journal: Journal | None = None, cluster: str | None = None) -> None:
        self.project: Project | None = None
        self.past: list[Project | None] = []
        self.future: list[Project | None] = []
        self.saved: Project | None = None
        self.job: Job | None = None
        self.journal, self.trouble = journal, ""
        self._cluster, self._lock = cluster, threading.RLock()

    @property
    def training(self) -> bool:
        return self.job is not None and self.job.running

    @property
    def house_style(self) -> Style:
        """That of the project now, or else of the one last worked on."""
        if self.project:
            return self.project.report.style
        recent = self.journal.recent() if self.journal else []
        return recent[0].outline.report.style if recent else Style()

    def open(self, project: Project) -> None:
        if self.job and self.project and project.id != self.project.id:
            self.job.cancel()  # First, so that Undo brings back the models that had finished.
        self._step(lambda _: project)

    def change(self, action: Callable[[Project], Project]) -> None:
        """If the action fails, nothing has changed."""
        self._step(lambda project: project and action(project))

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def train(self, studies: Sequence[Study], filters: Filters | None = None) -> None:
        """In the background, by default under the filter in force. One that is there already is chosen."""
        from claimdash.modelling.planning import plan_of
        from claimdash.modelling.questions import subject

        assert self.project is not None
        filters, work = self.project.filters if filters is None else filters, []
        whole = [(e.number, e.run) for e in self.project.set_ups if e.run and not e.run.cancelled]
        for study in studies:
            plan = plan_of(given := self.project.table_for(study, filters), study)
            table = subject(given, plan.study)
            if done := [number for number, run in whole if run.table is table and run.plan.repeats(plan)]:
                self.change(partial(Project.choosing, number=done[-1]))
            else:
                work.append((table, plan))
        self._start(work)

    def train_waiting(self, project: Project | None = None) -> None:
        """The set-ups that have no run: of the project now, or of this one, which is opened first."""
        project = project or self.project
        assert project is not None
        project, work = ready(project)
        self.open(project)
        self._start(work)

    def keep_claims(self, wanted: bool) -> None:
        if self.journal:
            with self._lock:
                self.journal.keep_claims(wanted)
                self.remember()

    def remember(self) -> None:
        if self.journal and self.project:
            try:
                self.journal.write(self.project)
                self.trouble = ""
            except ClaimdashError as error:
                self.trouble = str(error)

    def _start(self, work: "Sequence[tuple[Table, Plan]]") -> None:
        if self.project is None or self.training:
            return
        sources, self.job = self.project.sources, None

        def take(run: "Run") -> None:
            with self._lock:
                if self.project is None or self.project.sources is not sources:
                    return
                after = self.project.with_run(run)
                if len(after.waiting) < len(self.project.waiting):
                    # The step that made it wait is the user's, so one Undo takes back both.
                    self.future.clear()
                    self._arrive(after)
                else:
                    self.open(after)

        if work:
            from claimdash.modelling.running.job import Job

            self.job = Job(work, take, self.project.runs, self._cluster)

    def _step(self, action: Callable[[Project | None], Project | None]) -> None:
        with self._lock:
            before, after = self.project, action(self.project)
            if after == before:
                return
            self.past.append(before)
            self.future.clear()
            self._arrive(after)
        self._leave(before)

    def _travel(self, source: list[Project | None], destination: list[Project | None]) -> None:
        with self._lock:
            if not source:
                return
            destination.append(before := self.project)
            self._arrive(source.pop())
        self._leave(before)

    def _arrive(self, project: Project | None) -> None:
        self.project = project
        self.remember()
        held = len(self._only_in_the_past())
        while len(self.past) > 1 and self._is_too_much():
            del self.past[0]
        if self.saved not in (self.project, *self.past, *self.future):
            self.saved = None
        if len(self._only_in_the_past()) < held:
            gc.collect()  # Cached results refer back to their table, and Python finds such cycles late.

    def _leave(self, before: Project | None) -> None:
        """Training on claims that are no longer the project's is stopped. The job has a lock of its own."""
        if self.job and before and (self.project is None or self.project.sources is not before.sources):
            job, self.job = self.job, None
            job.cancel()

    def _only_in_the_past(self) -> "set[Table | Run]":
        def results(projects: Sequence[Project | None]) -> "set[Table | Run]":
            present = [each for each in projects if each]
            return {*(each.table for each in present), *(run for each in present for run in each.runs)}

        return results(self.past) - results([self.project])

    def _is_too_much(self) -> bool:
        held = self._only_in_the_past()
        return len(self.past) > MOST_STEPS or len(held) > MOST_RESULTS or sum(map(_size, held)) > MOST_BYTES


@cached
def _size(result: "Table | Run") -> int:
    """About three times its frame: a table comes with its file and its caches, and a run with its inputs."""
    return 3 * int((result if isinstance(result, Table) else result.table).frame.memory_usage().sum())
