"""What is chosen on the inner hold-out of a training part: a blend's weights and cut-off."""

from collections.abc import Collection, Mapping

import numpy as np
from scipy.optimize import minimize

from claimdash.modelling.plan import Plan
from claimdash.modelling.running.fitting import Done, Part
from claimdash.modelling.sample import Sample
from claimdash.modelling.target import Target, cutoff_for

PULL_TO_EQUAL = 2.0


def members(plan: Plan, model: str) -> list[str]:
    if model != "ensemble":
        return [model]
    apart = ("estimate", "ensemble") if is_even(plan) else ("baseline", "estimate", "ensemble")
    return [each for each in plan.models if each not in apart]


def is_even(plan: Plan) -> bool:
    """A few past dates are too little to choose weights on, so a forecast's blend is the plain mean."""
    return plan.study.is_forecast


def combined(sample: Sample, done: Collection[Done]) -> tuple[dict[str, float], float | None]:
    """The weights and the cut-off of one fold's model, from the parts that it rests on."""
    first = next(iter(done))
    if inner := {each.part.model: np.asarray(each.output) for each in done if each.part.inner}:
        return _decided(sample, first.part.fold, inner)
    return {each.part.model: 1 / len(done) for each in done}, first.cutoff


def parts(plan: Plan, model: str, fold: int | None) -> list[Part]:
    """The fits that one model's answer for one fold rests on."""
    inner = model == "ensemble" and not is_even(plan)
    kinds = (False, True) if inner else (False,)
    return [Part(each, fold, is_inner) for each in members(plan, model) for is_inner in kinds]


def _decided(
    sample: Sample, fold: int | None, inner: Mapping[str, np.ndarray]
) -> tuple[dict[str, float], float | None]:
    """The members' weights and the rare class's cut-off, from their outputs on the inner hold-out."""
    rows = sample.folds.split(fold, inner=True)[1]
    target, actual = sample.target, sample.actual[rows]
    weights = _weights(target, actual, sample.weight[rows], inner)
    if target.rare is None:
        return weights, None
    return weights, cutoff_for(blend(weights, inner)[:, target.rare])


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
