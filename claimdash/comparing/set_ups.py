"""Several runs side by side: what tells them apart, and which of them can be ranked together."""

from collections.abc import Sequence

import numpy as np

from claimdash.edits import in_words
from claimdash.modelling.catalogue import YARDSTICKS
from claimdash.modelling.run import Run
from claimdash.wording import amount, counted, listing


def names(runs: Sequence[Run]) -> list[str]:
    """Each with its number, its target, any hindsight that it sees, and what differs from the others."""
    marks = [_marks(run, [other for other in runs if other.plan.target == run.plan.target]) for run in runs]
    return [f"{number}. {', '.join(own)}" for number, own in enumerate(marks, 1)]


def _marks(run: Run, peers: Sequence[Run]) -> list[str]:
    plan, own = run.plan, _choices(run)
    differing = [text for name, text in own.items() if any(_choices(other)[name] != text for other in peers)]
    usual = {name for other in peers for name in other.plan.inputs} - {
        name for other in peers for name in (*other.plan.kept, *other.plan.running)
    }
    lacking = [name for name in run.table.columns() if name in usual and name not in plan.inputs]
    marks = [
        plan.target,
        run.table.name if any(other.table.name != run.table.name for other in peers) else "",
        in_words(run.table.reading.options.filters),
        f"with {listing(list(plan.kept), 3)}" if plan.kept else "",
        "as published" if run.study.published else "at a review" if plan.running else "",
        f"without {listing(lacking, 3)}" if lacking else "",
        *differing,
        ("cancelled" if run.cancelled else ""),
    ]
    if not plan.running and any(other.plan.running for other in peers):
        marks.insert(1, "on arrival")
    return list(filter(None, marks))


def _choices(run: Run) -> dict[str, str]:
    plan, study = run.plan, run.study
    settings = [
        f"{model} {name} {value}" for model, own in study.settings.items() for name, value in own.items()
    ]
    return {
        "bands": f"bands at {listing([amount(limit) for limit in plan.bands])}" if plan.bands else "",
        "validation": {
            "column": f"folds from {study.fold_column}",
            "time": f"{study.time} {listing(run.fold_names, 3)}",
            "holdout": f"{study.holdout or 0:.0%} held out",
            "folds": f"{len(run.fold_names)} folds",
            "dates": counted(len(run.fold_names), "past date"),
        }[study.validation],
        "outcome": " or ".join(study.outcome),
        "before": f"before {plan.before[1]}" if plan.before else "",
        "group": f"grouped by {plan.group}" if plan.group else "",
        "exposure": f"per {plan.exposure}" if plan.exposure else "",
        "estimate": f"against {study.estimate}" if study.estimate else "",
        "cap": f"capped at {100 * plan.cap:g}%" if plan.cap else "",
        "top": f"top {study.top_inputs} inputs" if study.top_inputs else "",
        "settings": listing(settings, 3) if settings else "",
        "trials": f"tuned with {study.trials} trials" if study.trials else "",
        "seed": f"seed {study.seed}" if study.seed else "",
        "models": listing([run.name(m) for m in run.results if m not in YARDSTICKS] or ["no model"], 3),
    }


def comparable(one: Run, other: Run) -> bool:
    """The same score, of the same outcome, on the same claims. A test on later periods is a harder one."""
    ones, others = ((run.target, run.plan.exposure, run.study.time, run.table.digest) for run in (one, other))
    return ones == others and np.array_equal(one.rows, other.rows)
