"""Which model is best, in words that the numbers support."""

from dataclasses import dataclass, replace

import numpy as np

from claimdash.book.understanding import book_of
from claimdash.comparing import backtest
from claimdash.comparing.method import beyond_arrival
from claimdash.comparing.scores import SCORES, score_of, score_words
from claimdash.comparing.significance import holm, p_value
from claimdash.comparing.suspects import suspects
from claimdash.modelling.catalogue import YARDSTICKS
from claimdash.modelling.run import Run, ranking, signed_score
from claimdash.table import worded
from claimdash.wording import figures, listing, restyled

LEVEL = 0.05
TOTAL_OFF = 0.1
# Findings that change what the scores mean.
SAID_WITH_IT = (
    "odd_amounts",
    "no_estimate",
    "thin_periods",
    "cannot_learn",
    "final_costs",
    "counted_as_decided",
)

RESERVES_WIN = "The handlers' reserves did clearly better than every model. Trust them over this forecast."


@dataclass(frozen=True)
class Verdict:
    """`text` is the one sentence; `notes` are what must be read with it.

    `best` is the leaderboard's top row, or "baseline" if nothing clearly beats that. `skilled` are the models
    that do, and `suspects` the inputs that the notes offer to leave out. Of the notes, `cautions` are for a
    report's first page. `standing` is the sentence with what explains its score.
    """

    best: str | None
    tied_with: tuple[str, ...]
    text: str
    notes: tuple[str, ...] = ()
    skilled: tuple[str, ...] = ()
    suspects: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    standing: tuple[str, ...] = ()
    tested: bool = True
    reserves_win: bool = False

    @property
    def has_skill(self) -> bool:
        return bool(self.skilled)


@worded
def verdict(run: Run) -> Verdict:
    if not run.trained or "baseline" not in run.models:
        text = "Training was cancelled before any model finished." if run.cancelled else "No model finished."
        only_baseline = set(run.results) <= set(YARDSTICKS)
        text = "No model was chosen, so there is nothing to compare." if only_baseline else text
        return Verdict(
            "baseline" if run.models else None,
            (),
            text,
            _unfinished(run),
            standing=_unfinished(run),
            tested=False,
        )
    if why := _untested(run):
        return Verdict("baseline", (), why, _unfinished(run), tested=False)
    rivals = [model for model in ranking(run) if model != "baseline"]
    against_baseline = holm({model: p_value(run, model, "baseline") for model in rivals})
    clear = [
        m
        for m in rivals
        if against_baseline[m] < LEVEL and signed_score(run, m) > signed_score(run, "baseline")
    ]
    best = rivals[0] if clear else "baseline"
    apart = holm({model: p_value(run, best, model) for model in rivals if model != best})
    tied = tuple(
        m
        for m in rivals
        if m != best and (apart[m] >= LEVEL or signed_score(run, m) >= signed_score(run, best))
    )
    skilled, model = tuple(each for each in clear if each != "estimate"), run.trained[0]
    if run.study.is_forecast:
        return _of_a_forecast(run, Verdict(best, tied, "", skilled=skilled))
    doubted = [each for each in suspects(run, model if skilled else None) if each.column not in run.plan.kept]
    cautions: tuple[str, ...] = (
        _late_estimate(run),
        beyond_arrival(run.plan),
        *(each.why for each in doubted),
        _offer([each.column for each in doubted]),
        *(each.for_reports for each in run.findings if each.code in SAID_WITH_IT),
        *_unfinished(run),
    )
    scores: tuple[str, ...] = (
        (
            f"Only {listing([run.name(each) for each in clear])} clearly beat the baseline."
            if clear and best not in clear
            else ""
        ),
        _estimate(run, best, tied),
        _latest(run),
        _total(run, model, run.name(model)),
        _deciding(run),
    )
    text, columns = _headline(run, best, tied), tuple(each.column for each in doubted)
    cautions, scores = (tuple(filter(None, each)) for each in (cautions, scores))
    discreet = {each.why: each.discreet for each in doubted}
    discreet[_offer(list(columns))] = f"That holds only if we know {listing(columns)} when a claim comes in."
    for_reports = tuple(discreet.get(each) or each for each in cautions)
    return Verdict(best, tied, text, (*scores, *cautions), skilled, columns, for_reports, (text, *scores))


def _of_a_forecast(run: Run, found: Verdict) -> Verdict:
    model, simple = _to_forecast_with(run, found), run.name("baseline")
    standing = f"No model clearly beats {simple}." if not found.has_skill else ""
    if found.best == "estimate" and model not in found.tied_with:
        standing, found = RESERVES_WIN, replace(found, reserves_win=True)
    notes = (
        standing,
        (
            f"Blend is the plain mean of {simple} and the models. It forecasts unless one of them is "
            "clearly better."
            if "ensemble" in run.models
            else ""
        ),
        backtest.about_the_truth(run),
        backtest.about_the_past(run),
        beyond_arrival(run.plan),
        "Gini is 0 for a ranking by chance, and 1 for a perfect one. The order is by deviance, "
        "which counts both the total and the ranking.",
        *_unfinished(run),
    )
    return replace(found, text=backtest.headline(run, model), notes=tuple(filter(None, notes)))


def _to_forecast_with(run: Run, found: Verdict) -> str:
    steady = "ensemble" in run.trained and (
        found.best not in run.trained or "ensemble" in (found.best, *found.tied_with)
    )
    return "ensemble" if steady else run.trained[0]


def usual_model(run: Run) -> str:
    """The best; or for a forecast the blend, unless another is clearly better."""
    return _to_forecast_with(run, verdict(run)) if run.study.is_forecast else run.trained[0]


def _untested(run: Run) -> str:
    if stuck := [each for each in run.findings if each.code == "cannot_learn" and each.severity == "serious"]:
        return f"{stuck[0].message} {stuck[0].remedy}"
    if np.isnan(score_of(run, "baseline")):
        return "The test rows all have one outcome, so the models cannot be compared. Test on other rows."
    return ""


def _headline(run: Run, best: str, tied: tuple[str, ...]) -> str:
    top = next(model for model in ranking(run) if model != "baseline")
    name = f"Your own estimate, {run.name(top)}," if top == "estimate" else run.name(top)
    if best == "baseline":
        nearest = run.trained[0]
        clearly = "clearly " if signed_score(run, nearest) > signed_score(run, "baseline") else ""
        return (
            f"No model {clearly}beats the baseline: the nearest, {run.name(nearest)}, has "
            f"{_figures(run, nearest)}."
        )
    if tied:
        rivals = listing([run.name(model) for model in tied])
        return f"{name} leads with {_figures(run, top)}, but it is too close to call with {rivals}."
    return f"{name} {'is best' if len(run.models) > 2 else 'beats the baseline'}, with {_figures(run, top)}."


def _figure(run: Run, model: str) -> str:
    return SCORES[run.target.deciding].show(score_of(run, model))


def _figures(run: Run, model: str) -> str:
    blind = "always naming the commonest class" if run.target.classes else "always giving the average"
    blind = "guessing" if run.target.deciding == "roc_auc" else blind
    return f"{score_words(run)} {_figure(run, model)}, against {_figure(run, 'baseline')} for {blind}"


def _estimate(run: Run, best: str, tied: tuple[str, ...]) -> str:
    if "estimate" not in run.models:
        return ""
    model, own = run.trained[0], f"your own estimate, {run.name('estimate')}"
    if best == "estimate":
        return f"No model beats it: the nearest, {run.name(model)}, has deviance {_figure(run, model)}."
    if best == "baseline" or "estimate" in tied:
        return f"No model clearly beats {own} (deviance {_figure(run, 'estimate')})."
    return f"{run.name(model)} beats {own} (deviance {_figure(run, 'estimate')})."


def _late_estimate(run: Run) -> str:
    name = run.study.estimate
    if name is None or book_of(run.table).columns[name].known == "arrival" or run.plan.snapshot:
        return ""
    return f"{name} is not known when a claim comes in, so its own score rests on hindsight."


def _offer(columns: list[str]) -> str:
    if not columns:
        return ""
    verb, them = ("is", "it") if len(columns) == 1 else ("are", "them")
    return f"If {listing(columns)} {verb} filled in or changed after a claim comes in, leave {them} out."


def _latest(run: Run) -> str:
    latest, model = run.latest, run.trained[0]
    if latest is None or model not in latest.models:
        return f"There is no test on the latest period. {run.no_latest}" if run.no_latest else ""
    own = (
        f", and {_figure(latest, 'estimate')} for {run.name('estimate')}"
        if "estimate" in latest.models
        else ""
    )
    return (
        f"Trained on earlier claims and tested on the latest ({latest.study.time} "
        f"{restyled(latest.fold_names[0])}), "
        f"{run.name(model)} has {_figures(latest, model)}{own}. That is the better guide to new claims."
    ) + _total(latest, model, " There it")


def _total(run: Run, model: str, subject: str) -> str:
    ratio = np.nan if run.target.classes else score_of(run, model, "total_ratio")
    return f"{subject} predicts {ratio:.0%} of the actual total." if abs(ratio - 1) > TOTAL_OFF else ""


def _deciding(run: Run) -> str:
    target = run.target
    if not target.classes:
        return (
            f"{restyled(target.loss_reason)} That is a measure of error in which a miss counts by "
            "how unlikely "
            "it was. Lower is better."
        )
    if target.deciding != "roc_auc":
        return ""
    counts = np.bincount(run.actual)
    return (
        f'Always saying "{target.classes[counts.argmax()]}" is {counts.max() / counts.sum():.0%} accurate '
        "and tells you nothing, so the verdict rests on AUC: how well claims are ranked, "
        f"from {figures(0.5)} (a guess) to 1."
    )


def _unfinished(run: Run) -> tuple[str, ...]:
    return tuple(
        f"{run.name(model)} has no result. {result.error.rstrip('.')}."
        for model, result in run.results.items()
        if result.error
    )
