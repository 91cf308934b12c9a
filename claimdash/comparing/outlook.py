"""What a study will do, in words, before it is trained."""

import numpy as np

from claimdash.comparing.method import validation_words
from claimdash.modelling.catalogue import MODELS, model_name
from claimdash.modelling.sample import Sample, sample_of
from claimdash.modelling.study import Study
from claimdash.table import Finding, Table, cached
from claimdash.wording import counted

NAMED_CLASSES = 5


def outlook(table: Table, study: Study) -> tuple[list[str], tuple[Finding, ...]]:
    """A few sentences, and what the user should know first."""
    return _outlook(table, study.to_json())


@cached
def _outlook(table: Table, recipe: str) -> tuple[list[str], tuple[Finding, ...]]:
    study = Study.from_json(recipe)
    sample = sample_of(table, study)
    sentences = [
        _outcome(study, sample),
        f"Models learn from {counted(len(study.inputs), 'column')} of {len(sample.rows):,} rows: "
        f"{validation_words(study, sample.folds.names)}.",
    ]
    largest = len(sample.folds.split(len(sample.folds.names) - 1)[0])
    sentences += [
        f"{model_name(model, study.task)} will train on a sample of {most:,} rows."
        for model in study.models
        if (most := MODELS[model].most_rows) and largest > most
    ]
    return sentences, sample.findings


def _outcome(study: Study, sample: Sample) -> str:
    target = sample.target
    if not target.classes:
        return target.loss_reason + (
            f" It is modelled per unit of {study.exposure}." if study.exposure else ""
        )
    shares = np.bincount(sample.actual) / len(sample.actual)
    named = [f"{target.classes[each]} {shares[each]:.0%}" for each in np.argsort(-shares)[:NAMED_CLASSES]]
    more = f", and {len(shares) - NAMED_CLASSES} more" * (len(shares) > NAMED_CLASSES)
    return f"{study.target} has {len(shares)} outcomes: {', '.join(named)}{more}."
