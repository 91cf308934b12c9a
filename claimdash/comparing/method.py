"""How a run was done, in words for captions and reports."""

from collections import Counter

import pandas as pd

from claimdash.comparing.scores import score_words
from claimdash.comparing.significance import uses_t_test
from claimdash.edits import in_words
from claimdash.modelling.catalogue import MODELS, MOST_STANDARD_ROWS
from claimdash.modelling.models.svm import LANDMARKS
from claimdash.modelling.plan import Plan
from claimdash.modelling.run import Run
from claimdash.wording import counted, listing, restyled, tally


def validation_words(plan: Plan, fold_names: tuple[str, ...]) -> str:
    study = plan.study
    if study.is_forecast:
        return f"tested on the claims that were open at {restyled(listing(fold_names))}"
    if study.fold_column:
        return f"folds from {study.fold_column}"
    if study.time:
        return f"trained on earlier and tested on later {study.time} ({restyled(listing(fold_names))})"
    words = f"{study.holdout:.0%} held out" if study.holdout else f"{len(fold_names)} folds"
    return f"{words}, grouped by {plan.group}" if plan.group else words


def undated_words(plan: Plan) -> str:
    return (
        f"Only the month, weekday and gaps of {listing(plan.undated)} count, and not how recent they are: "
        "in a file of settled claims, the recent ones are the quick ones."
    )


def beyond_arrival(plan: Plan) -> str:
    """What the models see that is not known when a claim comes in. Empty if there is nothing."""
    kept = (
        f"These scores may flatter: they use {listing(list(plan.kept))}, which would be left out. "
        if plan.kept
        else ""
    )
    if not plan.running:
        return kept.strip()
    figures = listing(plan.running, 8)
    if plan.snapshot:
        return f"{kept}The models see {figures} as they stood before the outcome: {plan.snapshot}."
    why = "As in the published study" if plan.study.published else "As you asked"
    return (
        f"{kept}{why}, the models see {figures}. What changes while a claim is handled may already show "
        "its outcome. These scores do not hold for claims that have just come in."
    )


def how_scored(run: Run) -> str:
    if len(run.fold_names) == 1:
        return "Scores are from the test claims."
    return (
        f"{'AUC' if run.target.classes else 'Gini'} is the mean over the folds, and other scores are "
        "of all folds together."
    )


def caption(run: Run, *models: str) -> str:
    """The file, the rows and the validation, with whatever qualifies these models' results."""
    plan, study = run.plan, run.study
    used = "" if run.used == len(run.table) else f", {tally(run.used)} used"
    sentences = [
        f"{run.table.caption}{used}",
        f"Predicting {plan.target}: {validation_words(plan, run.fold_names)}",
    ]
    if study.is_forecast:
        where = in_words(run.table.reading.options.filters)
        sentences[0] = run.table.name + (f", where {where}" if where else "")
    elif plan.exposure:
        sentences.append(f"Per unit of {plan.exposure}")
    if study.published:
        sentences.append("As published")
    if plan.running:
        when = "from before the outcome" if plan.snapshot else "not known on arrival"
        sentences.append(f"Includes {listing(plan.running, 3)}, {when}")
    if plan.cap:
        sentences.append(f"Largest {100 * (1 - plan.cap):.3g}% of losses capped, in training only")
    if plan.kept:
        sentences.append(f"Includes {listing(list(plan.kept))}, which would be left out")
    shown = [model for model in run.models if model in (models or run.models)]
    sentences += [
        f"{run.name(model)}: {note}" for model in shown if (note := restyled(run.results[model].caveat))
    ]
    return ". ".join(sentences) + "."


def method(run: Run) -> list[str]:
    """A few sentences for a reader who was not there."""
    plan, study = run.plan, run.study
    test = (
        "a corrected paired t-test over the folds"
        if uses_t_test(run)
        else "a paired bootstrap of the test claims"
    )
    sentences = [
        f"{plan.target} was predicted for {counted(run.used, run.table.noun)}, from "
        f"{listing(plan.inputs, 12)}.",
        f"Every score is from claims that the model had not seen: {validation_words(plan, run.fold_names)}.",
        "All models learned from the same claims, and were tested on the same others, which had no say in "
        "any choice.",
        f"The deciding score, {score_words(run)}, was fixed before training. A lead counts as real only if "
        f"{test} supports it at the 5% level, allowing for the number of models.",
    ]
    if study.is_forecast:
        sentences[:3] = [
            f"{plan.target} was forecast for the claims that were open at "
            f"{restyled(listing(run.fold_names))}, each time "
            "from only what was known by then, and set against what followed.",
            f"{run.name('baseline')} is the simple method. The models learn where it is off, from "
            f"{len(plan.inputs)} columns.",
        ]
        return sentences
    sentences.append(
        beyond_arrival(plan)
        or "Columns that change after a claim comes in, as far as names and values show, were left out."
    )
    if run.target.rare is not None:
        rare = run.target.classes[run.target.rare]
        sentences.append(
            f'"{rare}" is rare, so the chance at which it is named was chosen on the training claims.'
        )
    if plan.undated:
        sentences.append(undated_words(plan))
    if study.published:
        sentences.append(f"The recipe is the published study's. {published_words(plan)}")
    if plan.top_inputs:
        sentences.append(f"Each fold kept its {plan.top_inputs} inputs with the most information gain.")
    if study.trials:
        sentences.append(
            f"Up to {study.trials} settings were tried for each model within each fold's training claims."
        )
    return sentences + chosen_words(run)


def published_words(plan: Plan) -> str:
    recipe = "A random forest of 100 trees and an exact SVM with C = 1, on z-scores and one-hot columns"
    if plan.standard:
        return f"{recipe}."
    return (
        f"{recipe}, would take too long above {tally(MOST_STANDARD_ROWS)} claims. So the forest "
        "has fewer trees, "
        f"each on a sample, and the SVM's kernel is approximated through {LANDMARKS} claims."
    )


def chosen_words(run: Run) -> list[str]:
    """What tuning chose for each model, and the blend's weights."""
    sentences, folds = [], len(run.fold_names)
    for model in (model for model in run.trained if run.study.trials and MODELS[model].settings):
        labels = {name: setting.label for name, setting in MODELS[model].settings.items()}
        start = run.study.settings.get(model, {})
        choices = Counter(tuple(sorted(own.items())) for own in run.results[model].settings if own != start)
        if not choices:
            sentences.append(f"{run.name(model)} kept its settings: none that was tried did better.")
            continue
        values = "; ".join(f"{labels[name]}: {value}" for name, value in choices.most_common(1)[0][0])
        where = f" in {choices.total()} of {folds} folds, most often" if folds > 1 else ""
        sentences.append(f"Tuning changed {run.name(model)}{where} to ({values}).")
    if "ensemble" in run.models:
        weights = pd.DataFrame(run.results["ensemble"].blends).mean().sort_values(ascending=False)
        parts = listing([f"{weight:.0%} {run.name(model)}" for model, weight in weights.items()], 12)
        sentences.append(f"The blend is {parts}{', as tuned' if run.study.trials else ''}.")
    return sentences
