"""How a forecast did on past dates: its totals against what followed, and its ranking."""

import numpy as np
import pandas as pd

from claimdash.comparing.scores import score_of
from claimdash.forecasting import panel
from claimdash.modelling.run import Run
from claimdash.table import worded
from claimdash.wording import counted, number, restyled, styled


def _by_date(run: Run, values: np.ndarray) -> np.ndarray:
    return np.bincount(run.fold, values, len(run.fold_names))


def cells(run: Run, name: str) -> np.ndarray:
    """Of the tested claims. A column that the panel lacks is nil."""
    return (
        np.nan_to_num(run.table.frame[name].to_numpy()[run.rows])
        if name in run.table.kinds
        else np.zeros(len(run.rows))
    )


@worded
def totals(run: Run) -> pd.DataFrame:
    """For each date: the open claims, what followed, how much is still a reserve, and each model."""
    found = {
        "claims": _by_date(run, np.ones(len(run.rows))),
        "actual": _by_date(run, cells(run, run.plan.target)),
    }
    found |= {"unsettled": _by_date(run, cells(run, panel.UNSETTLED))}
    return pd.DataFrame(
        found | {model: _by_date(run, run.predicted(model)) for model in run.models},
        list(map(restyled, run.fold_names)),
    )


def past_errors(run: Run, model: str) -> np.ndarray:
    """The log of outcome over forecast at each date, with the reserves in the outcome at their projection."""
    return np.log(_by_date(run, cells(run, panel.PROJECTED)).clip(1e-9) / totals(run)[model].to_numpy())


def _spread(run: Run, model: str) -> str:
    """Errors either way cancel in a total over the dates, so it is never given alone."""
    ratios = totals(run)[model] / totals(run)["actual"]
    low, high = (number(each, "share", places=0) for each in (ratios.min(), ratios.max()))
    return f" ({low} to {high})" if low != high else ""


def record(run: Run, model: str) -> str:
    """Such as "104% of what followed (91% to 118%), and ranked the claims with a Gini of 0.74"."""
    whole = number(score_of(run, model, "total_ratio"), "share", places=0)
    what = "the closings" if run.plan.target == panel.CLOSES else "what followed"
    gini = score_of(run, model, "gini")
    ranked = (
        "" if np.isnan(gini) else f", and ranked the claims with a Gini of {number(gini, 'score', places=2)}"
    )
    return f"{whole} of {what}{_spread(run, model)}{ranked}"


@styled
def headline(run: Run, model: str) -> str:
    rival = run.rival
    start = f"On {counted(len(run.fold_names), 'past date')}, {run.name(model)} came to {record(run, model)}."
    return start if model == rival else f"{start} {run.name(rival)} came to {record(run, rival)}."


@styled
def in_short(run: Run, model: str) -> str:
    """The record on past dates, without its scores."""
    rival = run.rival
    own, theirs = (number(score_of(run, each, "total_ratio"), "share", 0) for each in (model, rival))
    what = "the closings" if run.plan.target == panel.CLOSES else "the cost"
    other = "the reserves" if rival == "estimate" else "going by age alone"
    return (
        f"Tried on {counted(len(run.fold_names), 'past date')}, the forecast came to {own} of {what} "
        f"that followed{_spread(run, model)}, and {other} to {theirs}."
    )


def about_the_truth(run: Run) -> str:
    """What the outcomes rest on."""
    found = totals(run)
    if not found["unsettled"].any():
        return ""
    share = number(found["unsettled"].sum() / found["actual"].sum(), "share", places=0)
    return (
        f"Of what followed, {share} is itself still a reserve. If reserves run low, a right forecast "
        "looks too high."
    )


def about_the_past(run: Run) -> str:
    if panel.RESERVE in run.plan.inputs or panel.PAID in run.plan.inputs or run.plan.target == panel.TO_PAY:
        return ""
    return (
        "The file has no past reserves, or too few. So the test uses only what the dates can "
        "rebuild: which claims "
        "were open, how old they were, and what was known when they came in."
    )
