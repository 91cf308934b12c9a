"""What a study will do, in words, before it is trained."""

import numpy as np

from claimdash.comparing.method import validation_words
from claimdash.forecasting.panel import present_rows
from claimdash.modelling.catalogue import MODELS, model_name
from claimdash.modelling.plan import Plan
from claimdash.modelling.questions import subject
from claimdash.modelling.sample import Sample, sample_of
from claimdash.table import Finding, Table, cached
from claimdash.wording import counted, tally

NAMED_CLASSES = 5


@cached
def outlook(table: Table, plan: Plan) -> tuple[list[str], tuple[Finding, ...]]:
    """A few sentences, and what the user should know first."""
    sample = sample_of(table, plan)
    sentences = [
        _outcome(plan, sample),
        f"Models learn from {counted(len(plan.inputs), 'column')} of {tally(len(sample.rows))} rows: "
        f"{validation_words(plan, sample.folds.names)}.",
        "" if plan.running or plan.kept else "Each is taken to be known when a claim comes in.",
    ]
    if plan.study.is_forecast:
        sentences = [
            f"It forecasts for the {counted(len(present_rows(subject(table, plan.study))), 'open claim')}.",
            f"Each method is {validation_words(plan, sample.folds.names)}, with only what was known by then.",
        ]
    largest = len(sample.folds.split(len(sample.folds.names) - 1)[0])
    sentences += [
        f"{model_name(model, plan.task)} will train on a sample of {tally(most)} rows."
        for model in plan.models
        if (most := MODELS[model].most_rows) and largest > most
    ]
    return sentences, sample.findings


def _outcome(plan: Plan, sample: Sample) -> str:
    target = sample.target
    if not target.classes:
        return target.loss_reason + (f" It is modelled per unit of {plan.exposure}." if plan.exposure else "")
    shares = np.bincount(sample.actual) / len(sample.actual)
    named = [f"{target.classes[each]} {shares[each]:.0%}" for each in np.argsort(-shares)[:NAMED_CLASSES]]
    more = f", and {len(shares) - NAMED_CLASSES} more" if len(shares) > NAMED_CLASSES else ""
    return f"{plan.target} has {len(shares)} outcomes: {', '.join(named)}{more}."
