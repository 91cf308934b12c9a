"""From a table and a study to a run."""

import dataclasses
import threading
from collections.abc import Callable, Sequence

import numpy as np

from claimdash.book.roles import time_column
from claimdash.errors import ClaimdashError
from claimdash.forecasting.panel import BOOKKEEPING
from claimdash.modelling.catalogue import MODELS
from claimdash.modelling.plan import Plan
from claimdash.modelling.planning import first_immature, plan_of
from claimdash.modelling.questions import subject
from claimdash.modelling.run import CANCELLED, LATEST_CANCELLED, Result, Run, signed_scores
from claimdash.modelling.running.fitting import Done, Part, data_of
from claimdash.modelling.running.inner import blend, combined, members, parts
from claimdash.modelling.running.workers import each_done
from claimdash.modelling.sample import Sample, sample_of
from claimdash.modelling.study import Study
from claimdash.table import Table, cached


class Training:
    """The fits of one study, as they come in. Models that an earlier run has fitted alike are not redone."""

    def __init__(self, table: Table, plan: Plan, earlier: Sequence[Run] = ()) -> None:
        table = subject(table, plan.study)
        self.table, self.plan, self.earlier = table, plan, [run for run in earlier if run.table is table]
        self.sample: Sample = sample_of(table, plan)
        self.folds = range(len(self.sample.folds.names))
        self.done: dict[Part, Done] = {}
        self.cancel = threading.Event()
        wanted = (p for m in plan.models for f in self.folds for p in parts(plan, m, f))
        self.parts = list(dict.fromkeys(wanted))
        for run in self.earlier:
            self._reuse(run)

    def finish(self, cluster: str | None = None, on_done: Callable[["Training"], None] | None = None) -> Run:
        waiting = [part for part in self.parts if part not in self.done]
        tuned = {part: done.settings for part, done in self.done.items()}
        data = dataclasses.replace(data_of(self.table, self.plan, self.sample), tuned=tuned)
        for done in each_done(data, waiting, self.cancel, cluster):
            self.done[done.part] = done
            if on_done:
                on_done(self)
        return self._with_latest(self.run(), cluster)

    def finished(self) -> tuple[str, ...]:
        return tuple(
            model
            for model in self.plan.models
            if all(part in self.done for fold in self.folds for part in parts(self.plan, model, fold))
        )

    def run(self, only: tuple[str, ...] = ()) -> Run:
        """The run as it stands, or of `only` these models. Those with folds to come count as cancelled."""
        sample, done = self.sample, dict(self.done)
        held = sample.folds.held
        return Run(
            self.table,
            self.plan,
            sample.target,
            len(sample.rows),
            sample.folds.names,
            sample.rows[held],
            sample.folds.fold[held],
            sample.folds.groups[held],
            sample.actual[held],
            sample.weight[held],
            {model: self._result(model, done, sample.folds.fold[held]) for model in only or self.plan.models},
            sample.findings,
            no_latest=LATEST_CANCELLED if self._latest_column() and self.cancel.is_set() else "",
        )

    def _result(self, model: str, done: dict[Part, Done], fold_of_row: np.ndarray) -> Result:
        errors = {part.model: each.error for part, each in done.items() if each.error}
        working = [each for each in members(self.plan, model) if each not in errors]
        if not working:
            return Result(error=errors.get(model, "None of the models to blend finished"))
        needed = [p for f in self.folds for p in parts(self.plan, model, f) if p.model in working]
        if any(part not in done for part in needed):
            return Result(error=CANCELLED)
        classes = len(self.sample.target.classes)
        output = np.empty((len(fold_of_row), classes) if classes else len(fold_of_row))
        blends, cutoffs = [], []
        for fold in self.folds:
            own = [done[part] for part in needed if part.fold == fold]
            outer = {each.part.model: np.asarray(each.output) for each in own if not each.part.inner}
            weights, cutoff = combined(self.sample, own)
            output[fold_of_row == fold] = blend(weights, outer)
            blends.append(weights)
            cutoffs.append(cutoff)
        own = [each for part, each in sorted(done.items()) if part.model == model]
        return Result(
            output,
            sum(done[part].seconds for part in needed),
            None,
            self.caveat(model),
            tuple(cutoffs),
            tuple(each.settings for each in own if not each.part.inner),
            tuple(blends),
            tuple(np.asarray(each.output) for each in own if each.part.inner),
            {each.part.fold or 0: each.fit for each in own if each.fit},
        )

    def caveat(self, model: str) -> str:
        """The approximation or subsample behind a model's result, if any."""
        entry = MODELS[model]
        largest = len(self.sample.folds.split(self.folds[-1])[0])
        sampled = entry.most_rows and largest > entry.most_rows
        shortcut = "" if self.plan.standard else entry.approximation
        if model == "forest" and self.plan.study.published and not self.plan.standard:
            shortcut = "fewer than 100 trees, each on a sample"
        notes = [shortcut, f"trains on a sample of {entry.most_rows:,} rows" if sampled else ""]
        return "; ".join(filter(None, notes))

    def _reuse(self, run: Run) -> None:
        for model in run.models:
            result = run.results[model]
            # A run opened from a file has no fits, and newer libraries might not repeat its predictions.
            if result.fits and self.plan.predicts_alike(run.plan, model):
                seconds = result.seconds / (len(self.folds) + len(result.inner))
                for fold, rows in enumerate(run.fold_rows()):
                    part, output = Part(model, fold), run.output(model)[rows]
                    fit, signed_score = result.fits.get(fold), signed_scores(run, model)[fold]
                    settings, cutoff = result.settings[fold], result.cutoffs[fold]
                    self.done[part] = Done(
                        part, output, seconds, settings, fit, signed_score=signed_score, cutoff=cutoff
                    )
                for fold, output in enumerate(result.inner):
                    self.done[Part(model, fold, True)] = Done(Part(model, fold, True), output, seconds)

    def _latest_column(self) -> str | None:
        return (
            None
            if self.plan.study.validation in ("time", "dates")
            else time_column(self.table, self.plan.target)
        )

    def _with_latest(self, run: Run, cluster: str | None) -> Run:
        """Random folds flatter, so the best model is also trained on the past and tested on the latest."""
        column = self._latest_column()
        if column is None or self.cancel.is_set() or not run.trained:
            return run
        try:
            plan = tested_with(self.plan.asking(time=column, folds=1), run.trained[0])
            if self.table.question == "new_cost":  # The newest claims' costs are our own forecasts.
                plan = dataclasses.replace(
                    plan, before=plan.before or first_immature(self.table, plan.target)
                )
            training = Training(self.table, plan, [each.latest for each in self.earlier if each.latest])
        except ClaimdashError as error:
            return dataclasses.replace(run, no_latest=str(error).partition(". ")[0].rstrip(".") + ".")
        sample = training.sample
        reasons = [each.message for each in sample.findings if each.code in ("thin_periods", "cannot_learn")]
        if sample.target.classes and np.ptp(sample.actual[sample.folds.held]) == 0:
            reasons.append(f"Its claims all have one {plan.target}.")
        if reasons:
            return dataclasses.replace(run, no_latest=reasons[0])
        training.cancel = self.cancel
        latest = training.finish(cluster)
        if failure := latest.results[run.trained[0]].error:
            why = LATEST_CANCELLED if failure == CANCELLED else f"{failure.rstrip('.')}."
            return dataclasses.replace(run, no_latest=why)
        return dataclasses.replace(run, latest=latest)


def moved(run: Run, table: Table) -> Run | None:
    """The run as one of this table, if training there would give the same."""
    plan, table = plan_of(table, run.study), subject(table, run.study)
    study, time = run.study, time_column(table, plan.target)
    roles = (plan.group, plan.exposure, study.estimate, study.time, study.fold_column, time)
    used = list(dict.fromkeys([plan.target, *plan.inputs, *filter(None, roles)]))
    same_plan = dataclasses.replace(plan, left_out={}) == dataclasses.replace(run.plan, left_out={})
    if not (same_plan and time == time_column(run.table, plan.target) and set(used) <= set(run.table.kinds)):
        return None
    used += [
        name for name in BOOKKEEPING if name in table.kinds and name in run.table.kinds and name not in used
    ]
    if not table.frame[used].equals(run.table.frame[used]):
        return None
    sample = sample_of(table, plan)
    if not np.array_equal(sample.folds.fold[sample.folds.held], run.fold):
        return None
    latest = run.latest and dataclasses.replace(run.latest, table=table)
    return dataclasses.replace(run, table=table, plan=plan, findings=sample.findings, latest=latest)


def tested_with(plan: Plan, model: str) -> Plan:
    """With only this model, and what it rests on and is set against."""
    rivals = ["baseline", *(["estimate"] if plan.study.estimate else [])]
    return plan.asking(models=tuple(dict.fromkeys([*rivals, *members(plan, model), model])))


def train(table: Table, study: Plan | Study, earlier: Sequence[Run] = (), cluster: str | None = None) -> Run:
    """Train every model of the study on every fold. Those in an `earlier` run are not trained again."""
    return Training(table, study if isinstance(study, Plan) else plan_of(table, study), earlier).finish(
        cluster
    )


@cached
def latest_test(run: Run, model: str) -> Run | None:
    """This model tested on the latest period, which training does for the leader only."""
    if run.latest is None or model in run.latest.models:
        return run.latest
    plan = tested_with(run.latest.plan.asking(models=run.plan.models), model)
    latest = train(run.table, plan, [run.latest])
    return latest if model in latest.models else None
