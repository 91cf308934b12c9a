"""What is chosen on the inner hold-out of a training part: the blend's weights, and the cut-off."""

from collections.abc import Collection, Mapping

import numpy as np
from scipy.optimize import minimize

from claimdash.modelling.plan import Plan
from claimdash.modelling.running.fitting import Part
from claimdash.modelling.sample import Sample
from claimdash.modelling.target import Target

PULL_TO_EQUAL = 2.0


def members(plan: Plan, model: str) -> list[str]:
    if model != "ensemble":
        return [model]
    apart = ("estimate", "ensemble") if is_even(plan) else ("baseline", "estimate", "ensemble")
    return [each for each in plan.models if each not in apart]


def is_even(plan: Plan) -> bool:
    """A few past dates are too little to choose weights on, so a forecast's blend is the plain mean."""
    return plan.study.validation == "dates"


def evenly(models: Collection[str]) -> tuple[dict[str, float], None]:
    return dict.fromkeys(models, 1 / len(models)), None


def parts(plan: Plan, target: Target, model: str, fold: int | None) -> list[Part]:
    """The fits that one model's answer for one fold rests on."""
    inner = (model == "ensemble" and not is_even(plan)) or (target.rare is not None and model != "baseline")
    return [
        Part(each, fold, is_inner) for each in members(plan, model) for is_inner in (False, True)[: 1 + inner]
    ]


def decide(
    sample: Sample, fold: int | None, inner: Mapping[str, np.ndarray]
) -> tuple[dict[str, float], float | None]:
    """The members' weights and the rare class's cut-off, from their outputs on the inner hold-out."""
    rows = sample.folds.split(fold, inner=True)[1]
    target, actual = sample.target, sample.actual[rows]
    weights = _weights(target, actual, sample.weight[rows], inner)
    if target.rare is None:
        return weights, None
    return weights, _cutoff(actual == target.rare, blend(weights, inner)[:, target.rare])


def blend(weights: Mapping[str, float], outputs: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.asarray(sum(weight * outputs[model] for model, weight in weights.items()))


def _weights(
    target: Target, actual: np.ndarray, exposure: np.ndarray, outputs: Mapping[str, np.ndarray]
) -> dict[str, float]:
    if len(outputs) == 1:
        return dict.fromkeys(outputs, 1.0)
    equal = np.full(len(outputs), 1 / len(outputs))

    def total(weights: np.ndarray) -> float:
        blended = blend(dict(zip(outputs, weights / weights.sum(), strict=True)), outputs)
        return float(target.losses(actual, blended) @ exposure)

    # In units of one row's typical loss, so that the pull to equal weights is as strong for any target.
    unit = total(equal) / len(actual) or 1.0
    best = minimize(
        lambda weights: total(weights) / unit + PULL_TO_EQUAL * len(equal) * ((weights - equal) ** 2).sum(),
        equal,
        bounds=[(1e-6, 1)] * len(equal),
        options={"ftol": 1e-7},
    ).x
    return dict(zip(outputs, (best / best.sum()).tolist(), strict=True))


def _cutoff(is_rare: np.ndarray, chance: np.ndarray) -> float:
    """With true probabilities, F is highest at a cut-off of half the highest F (Lipton et al., 2014).

    That is steadier than the cut-off which happened to be best. A claim is never flagged for being average.
    """
    if not is_rare.any():
        return 0.5
    caught = is_rare[np.argsort(-chance, kind="stable")].cumsum()
    half_f = caught / (np.arange(1, len(caught) + 1) + caught[-1])
    return float(min(0.5, max(half_f.max(), 1.25 * is_rare.mean())))
