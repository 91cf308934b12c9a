"""Which model is best, in words that the numbers support."""

from dataclasses import dataclass

import numpy as np

from claimdash.comparing.scores import SCORES, mean_score
from claimdash.comparing.significance import holm, p_value
from claimdash.modelling.run import Run, merits
from claimdash.table import cached
from claimdash.wording import listing

LEVEL = 0.05
TOTAL_OFF = 0.1


@dataclass(frozen=True)
class Verdict:
    """`text` is the one sentence; `notes` are what must be read with it.

    `best` is "baseline" if nothing beats it, and `leader` is then the model that came nearest.
    """

    best: str | None
    leader: str | None
    tied_with: tuple[str, ...]
    text: str
    notes: tuple[str, ...] = ()

    @property
    def has_skill(self) -> bool:
        return self.best not in (None, "baseline")


@cached
def verdict(run: Run) -> Verdict:
    if not run.trained or "baseline" not in run.models:
        text = "Training was cancelled before any model finished." if run.cancelled else "No model finished."
        only_baseline = set(run.results) == {"baseline"}
        text = "Only the baseline was run, so there is nothing to compare." if only_baseline else text
        return Verdict("baseline" if run.models else None, None, (), text, _unfinished(run))
    score, leader = SCORES[run.target.deciding], run.trained[0]
    against_baseline = holm({model: p_value(run, model, "baseline") for model in run.trained})
    skilled = [m for m in run.trained if against_baseline[m] < LEVEL and _lead(run, m, "baseline") > 0]
    best = skilled[0] if skilled else "baseline"
    leader = skilled[0] if skilled else leader
    figures = (
        f"{score_words(run)} {score.show(mean_score(run, leader))}, "
        f"against {score.show(mean_score(run, 'baseline'))} for {_baseline_words(run)}"
    )
    others = [model for model in run.trained if model != best]
    apart = holm({model: p_value(run, best, model) for model in others})
    tied = tuple(m for m in others if apart[m] >= LEVEL or _lead(run, best, m) <= 0)
    if np.isnan(mean_score(run, leader)):
        text = "The test rows all have one outcome, so the models cannot be compared. Test on other rows."
    elif not skilled:
        text = f"No model clearly beats the baseline: the nearest, {run.name(leader)}, has {figures}."
    elif tied:
        rivals = listing([run.name(model) for model in tied])
        text = f"{run.name(best)} leads with {figures}, but it is too close to call with {rivals}."
    else:
        text = f"{run.name(best)} {'is best' if others else 'beats the baseline'}, with {figures}."
    notes = (
        _latest(run),
        _total(run, leader, run.name(leader)),
        _deciding(run),
        _estimate(run, leader),
        _kept(run),
        *_unfinished(run),
    )
    return Verdict(best, leader, tied, text, tuple(filter(None, notes)))


def score_words(run: Run) -> str:
    """The deciding score's name, for the middle of a sentence."""
    name = SCORES[run.target.deciding].name
    return name if name.isupper() else name.lower()


def _lead(run: Run, model: str, other: str) -> float:
    return float(np.nansum(merits(run, model) - merits(run, other)))


def _baseline_words(run: Run) -> str:
    if run.target.deciding == "roc_auc":
        return "guessing"
    return "always naming the commonest class" if run.target.classes else "always giving the average"


def _latest(run: Run) -> str:
    latest = run.latest
    if latest is None or np.isnan(mean_score(latest, "baseline")):
        return ""
    model = run.trained[0]
    score = SCORES[latest.target.deciding]
    return (
        f"Trained on earlier claims and tested on the latest ({latest.study.time} {latest.fold_names[0]}), "
        f"{run.name(model)} has {score_words(latest)} {score.show(mean_score(latest, model))}, against "
        f"{score.show(mean_score(latest, 'baseline'))} for {_baseline_words(latest)}. "
        "That is the better guide to new claims." + _total(latest, model, " There it")
    )


def _total(run: Run, model: str, subject: str) -> str:
    ratio = np.nan if run.target.classes else mean_score(run, model, "total_ratio")
    return f"{subject} predicts {ratio:.0%} of the actual total." if abs(ratio - 1) > TOTAL_OFF else ""


def _deciding(run: Run) -> str:
    target = run.target
    if not target.classes:
        return target.loss_reason + " Lower is better."
    if target.deciding != "roc_auc":
        return ""
    counts = np.bincount(run.actual)
    return (
        f'Always saying "{target.classes[counts.argmax()]}" is {counts.max() / counts.sum():.0%} accurate '
        "and tells you nothing, so the verdict rests on AUC: how well claims are ranked, "
        "from 0.5 (a guess) to 1."
    )


def _estimate(run: Run, leader: str) -> str:
    if "estimate" not in run.models:
        return ""
    # The leader was picked from several, so its chance to win by luck is that many times larger.
    clear = p_value(run, leader, "estimate") * len(run.trained) < LEVEL
    name, model = run.name("estimate"), run.name(leader)
    figure = f"(deviance {SCORES['deviance'].show(mean_score(run, 'estimate'))})"
    if clear and _lead(run, leader, "estimate") > 0:
        return f"{model} beats your own estimate, {name} {figure}."
    return f"No model clearly beats your own estimate, {name} {figure}."


def _kept(run: Run) -> str:
    if not run.study.kept:
        return ""
    return f"These scores may flatter: they use {listing(list(run.study.kept))}, which would be left out."


def _unfinished(run: Run) -> tuple[str, ...]:
    return tuple(
        f"{run.name(model)} has no result. {result.error.rstrip('.')}."
        for model, result in run.results.items()
        if result.error
    )
