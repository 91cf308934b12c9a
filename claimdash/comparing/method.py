"""How a run was done, in words for captions and reports."""

from claimdash.comparing.significance import uses_t_test
from claimdash.comparing.verdict import score_words
from claimdash.modelling.run import Run
from claimdash.modelling.study import Study
from claimdash.wording import listing


def validation_words(study: Study, fold_names: tuple[str, ...]) -> str:
    if study.fold_column:
        return f"folds from {study.fold_column}"
    if study.time:
        return f"trained on earlier and tested on later {study.time} ({listing(list(fold_names))})"
    words = f"{study.holdout:.0%} held out" if study.holdout else f"{len(fold_names)} folds"
    return f"{words}, grouped by {study.group}" if study.group else words


def undated_words(study: Study) -> str:
    return (
        f"Only the month, weekday and gaps of {listing(study.undated)} count, and not how recent they are: "
        "in a file of settled claims, the recent ones are the quick ones."
    )


def caption(run: Run, *models: str) -> str:
    """The file, the rows and the validation, with whatever qualifies these models' results."""
    study = run.study
    used = "" if run.used == len(run.table) else f", {run.used:,} used"
    sentences = [
        f"{run.table.caption}{used}",
        f"Predicting {study.target}: {validation_words(study, run.fold_names)}",
    ]
    if study.exposure:
        sentences.append(f"Per unit of {study.exposure}")
    if study.moment == "arrival":
        sentences.append("From what is known on the day that a claim comes in")
    if study.cap:
        sentences.append(f"Largest {100 * (1 - study.cap):.3g}% of losses capped, in training only")
    if study.kept:
        sentences.append(f"Includes {listing(list(study.kept))}, which would be left out")
    shown = [model for model in run.models if model in (models or run.models)]
    sentences += [f"{run.name(model)}: {note}" for model in shown if (note := run.results[model].caveat)]
    return ". ".join(sentences) + "."


def method(run: Run) -> list[str]:
    """A few sentences for a reader who was not there."""
    study = run.study
    test = (
        "a corrected paired t-test over the folds"
        if uses_t_test(run)
        else "a paired bootstrap of the test rows"
    )
    sentences = [
        f"{study.target} was predicted from {len(study.inputs)} columns of {run.used:,} rows.",
        f"Every score is from rows that the model had not seen: {validation_words(study, run.fold_names)}.",
        "All models had the same training and test rows. Filling, scaling, encoding and every other choice "
        "was learned from the training rows alone.",
        f"The deciding score, {score_words(run)}, was fixed before training. A lead counts as real only if "
        f"{test} supports it at the 5% level, allowing for the number of models (Holm).",
    ]
    if run.target.rare is not None:
        rare = run.target.classes[run.target.rare]
        sentences.append(
            f'"{rare}" is rare, so the chance at which it is named was chosen within the training rows.'
        )
    if study.undated:
        sentences.append(undated_words(study))
    if study.published:
        sentences.append("Inputs were prepared as in the published study: z-scores and one-hot columns.")
    if study.top_inputs:
        sentences.append(f"Each fold kept its {study.top_inputs} inputs with the most information gain.")
    if study.trials:
        sentences.append(
            f"Up to {study.trials} settings were tried for each model within each fold's training rows."
        )
    return sentences


def setup_words(run: Run) -> str:
    """A short name that tells one run from another."""
    study = run.study
    marks = {
        "banded": study.bands,
        "on arrival": study.moment == "arrival",
        "as published": study.published,
        f"top {study.top_inputs}": study.top_inputs,
        "tuned": study.trials,
        "own settings": any(study.settings.values()),
        f"seed {study.seed}": study.seed,
        "cancelled": run.cancelled,
    }
    tested = {
        "column": "given folds",
        "time": f"later {study.time}",
        "holdout": "hold-out",
        "folds": f"{len(run.fold_names)} folds",
    }[study.validation]
    return ", ".join(
        [study.target, f"{len(study.inputs)} inputs", tested, *(m for m, on in marks.items() if on)]
    )
