"""The unit of work: one model fitted on one training part, and asked about rows that it did not see."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from sklearn import clone, config_context

from claimdash.forecasting.panel import FINAL
from claimdash.modelling.catalogue import MODELS, Shape
from claimdash.modelling.features.encoding import Encoder, View
from claimdash.modelling.features.inputs import Input, Values, derive, values_of
from claimdash.modelling.features.rates import Outcome
from claimdash.modelling.features.selection import most_informative
from claimdash.modelling.models.estimators import probabilities
from claimdash.modelling.plan import Plan
from claimdash.modelling.running.tuning import best_settings
from claimdash.modelling.sample import Sample, can_learn
from claimdash.modelling.study import Settings
from claimdash.modelling.target import Target, cutoff_for
from claimdash.table import Table
from claimdash.turns import one_thread

MOST_RATED_CLASSES = 4
BATCH = 200_000
BALANCING_ROWS = 100_000
LEAST_SHARE_OF_MEAN = 1e-3
KEPT_FOLDS = 3
SCREENED_ROWS = 20_000
SHARED_BYTES = 150e6


class Part(NamedTuple):
    """Fold None trains on all rows. An inner part is tested on a hold-out from its fold's training rows."""

    model: str
    fold: int | None
    inner: bool = False


@dataclass(frozen=True, eq=False)
class Data:
    """All that a worker needs. `values` and `estimate` have a row for each row of the sample.

    `tuned` has the settings that a model's fold ended on, so that its inner part is of the same model.
    `matrices` are kept only while a study is trained on this machine.
    """

    plan: Plan
    sample: Sample
    inputs: tuple[Input, ...]
    values: Values
    estimate: np.ndarray | None
    tuned: Mapping[Part, Settings] = field(default_factory=dict)
    matrices: dict[tuple, tuple[Encoder, np.ndarray]] | None = None


@dataclass(eq=False)
class Fit:
    """A fitted model. It gives class probabilities, or amounts per unit of exposure.

    With no estimator it gives `prior`, the training mean: that is the baseline.
    """

    target: Target
    prior: np.ndarray
    encoder: Encoder | None = None
    estimator: Any = None
    scale: float = 1.0
    shift: float = 0.0
    settings: Settings = field(default_factory=dict)
    cutoff: float | None = None

    def predict(self, values: Values, rows: np.ndarray | None = None) -> np.ndarray:
        """For all rows, or for these."""
        rows = np.arange(next(iter(values.values())).shape[0]) if rows is None else rows
        if self.encoder is None or not len(rows):
            return (
                np.tile(self.prior, (len(rows), 1)) if self.target.classes else np.full(len(rows), self.prior)
            )
        batches = np.array_split(rows, 1 + len(rows) // BATCH)
        with one_thread(), config_context(assume_finite=True):
            return np.concatenate([self.of_matrix(self.encoder.transform(values, own)) for own in batches])

    def of_matrix(self, X: np.ndarray) -> np.ndarray:
        if self.target.classes:
            shares = probabilities(self.estimator, X, len(self.target.classes))
            return shares / shares.sum(axis=1, keepdims=True)
        amounts = self.estimator.predict(X).astype(float) * self.scale + self.shift
        return np.maximum(amounts, LEAST_SHARE_OF_MEAN * self.prior) if self.target.power else amounts


class Done(NamedTuple):
    part: Part
    output: np.ndarray | None
    seconds: float
    settings: Settings = {}
    fit: Fit | None = None
    error: str | None = None
    signed_score: float = np.nan
    cutoff: float | None = None


def data_of(table: Table, plan: Plan, sample: Sample) -> Data:
    inputs = derive(table.frame, table.kinds, plan.inputs, plan.study.published)
    inputs = tuple(each for each in inputs if not (each.form == "date" and each.name in plan.undated))
    values = values_of(inputs, table.frame)
    if len(sample.rows) < len(table):
        values = _take(values, sample.rows)
    estimate = (
        table.frame[plan.study.estimate].to_numpy()[sample.rows] / sample.weight
        if plan.study.estimate
        else None
    )
    if estimate is not None and plan.study.is_forecast:
        estimate = estimate.clip(LEAST_SHARE_OF_MEAN)  # A deviance cannot judge a reserve of nothing.
    return Data(plan, sample, inputs, values, estimate)


def work(data: Data, part: Part) -> Done:
    started = time.thread_time()
    try:
        with one_thread():
            train, test = data.sample.folds.split(part.fold, part.inner)
            fitted = fit(data, part.model, train, data.tuned.get(part._replace(inner=False)))
            output = fitted.predict(data.values, test)
        if part.model == "estimate" and data.estimate is not None:
            output = data.estimate[test]
        if not np.isfinite(output).all():
            raise ValueError("some of its predictions were not numbers")
    except Exception as error:  # noqa: BLE001 - one failing model must not end the others
        return Done(part, None, time.thread_time() - started, error=str(error) or type(error).__name__)
    keep = not part.inner and (part.fold is None or part.fold < KEPT_FOLDS)
    seconds, sample = time.thread_time() - started, data.sample
    signed_score = (
        sample.target.signed_score(sample.actual[test], output, sample.weight[test]) if len(test) else np.nan
    )
    return Done(
        part,
        output,
        seconds,
        fitted.settings,
        fitted if keep else None,
        signed_score=signed_score,
        cutoff=fitted.cutoff,
    )


def fit(data: Data, model: str, train: np.ndarray, settings: Settings | None = None) -> Fit:
    """With these settings, or else the study's, tuned if it says so. Nothing outside `train` is read."""
    target, entry = data.sample.target, MODELS[model]
    y, weight = data.sample.actual[train], data.sample.weight[train]
    prior = _prior(target, y, weight)
    if entry.build is None and data.plan.study.is_forecast:
        return Fit(target, np.asarray(1.0))  # The simple method as it stands.
    train, y, weight = train[: entry.most_rows], y[: entry.most_rows], weight[: entry.most_rows]
    if entry.build is None or not can_learn(y):
        return Fit(target, prior)
    study = data.plan.study
    if settings is None and study.trials and entry.settings:
        settings = _tuned(data, model, train, study.trials)
    elif settings is None:
        settings = study.settings.get(model, {})
    fitted = _learn(data, model, train, settings, prior)
    if data.plan.study.is_forecast and target.name == FINAL:
        fitted.scale *= _shortfall_when_unseen(data, model, train, settings)
    return fitted


def _shortfall_when_unseen(data: Data, model: str, train: np.ndarray, settings: Settings) -> float:
    """A few slow claims carry much of the weight. A model that has learned them runs low on all others."""
    sample, actual, predicted = data.sample, 0.0, 0.0
    halves = np.array_split(train, 2)
    for own, other in (halves, halves[::-1]):
        fitted = _learn(
            data, model, own, settings, _prior(sample.target, sample.actual[own], sample.weight[own])
        )
        # Against that half's own level, so that only what its inputs add or lose counts.
        predicted += fitted.predict(data.values, other) @ sample.weight[other] / fitted.prior
        actual += sample.weight[other].sum()
    return float(np.clip(actual / predicted, 0.8, 1.25))


def _learn(data: Data, model: str, train: np.ndarray, settings: Settings, prior: np.ndarray) -> Fit:
    plan, target, entry = data.plan, data.sample.target, MODELS[model]
    y, weight = data.sample.actual[train], data.sample.weight[train]
    if entry.build is None or not can_learn(y):
        return Fit(target, prior)
    fitted = Fit(target, prior, settings=settings)
    if target.classes:
        outcome = _class_outcome(target, y)
        noise = outcome.noise
    else:
        y = _capped(y, weight, plan.cap)
        outcome = _amount_outcome(target, y, weight)
        weight = weight / weight.mean()
        mean = float(np.average(y, weights=weight))
        spread = float(np.sqrt(np.average((y - mean) ** 2, weights=weight))) or 1.0
        fitted.scale, fitted.shift = (mean, 0.0) if target.power else (spread, mean)
        noise = max(1.0, (spread / fitted.scale) ** 2)
        y = (y - fitted.shift) / fitted.scale
    fitted.encoder, X = _shared_encoding(
        data, train, "published" if plan.study.published else entry.view, y, outcome
    )
    shape = Shape(
        len(X), X.shape[1], len(target.classes), target.power, noise, plan.study.seed, plan.standard
    )
    fitted.estimator = entry.build(shape, **settings)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        if target.classes:
            fitted.estimator.fit(X, y)
            fitted.cutoff = None if target.rare is None else cutoff_for(_unseen(fitted, X, y)[:, target.rare])
        else:
            fitted.estimator.fit(X, y, sample_weight=weight)
            some = slice(min(BALANCING_ROWS, (entry.most_rows or 4 * len(X)) // 4))
            _balance(fitted, float(np.average(fitted.of_matrix(X[some]), weights=weight[some])))
    return fitted


def _unseen(fitted: Fit, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Chances for rows that it did not learn from. A linear model's are alike for those that it did."""
    estimator, cut = fitted.estimator, len(X) * 3 // 4
    if getattr(estimator, "unseen_", np.zeros((0, 0))).shape[1] == 2:
        return estimator.unseen_
    first = (
        estimator
        if hasattr(estimator, "coef_") or not can_learn(y[:cut])
        else clone(estimator).fit(X[:cut], y[:cut])
    )
    return probabilities(first, X[cut:][:BATCH], 2)


def _shared_encoding(
    data: Data, train: np.ndarray, view: View, y: np.ndarray, outcome: Outcome
) -> tuple[Encoder, np.ndarray]:
    """Models that take the same view of the same rows share it, while there is room."""
    sharing = sum(MODELS[model].view == view for model in data.plan.models if MODELS[model].build)
    if (kept := data.matrices) is None or sharing < 2:
        return _encode(data, train, view, y, outcome)
    if (key := (view, len(train), hash(train.tobytes()))) in kept:
        return kept[key]
    encoder, X = _encode(data, train, view, y, outcome)
    if X.nbytes + sum(own.nbytes for _, own in list(kept.values())) < SHARED_BYTES:
        kept[key] = encoder, X
    return encoder, X


def _encode(
    data: Data, train: np.ndarray, view: View, y: np.ndarray, outcome: Outcome
) -> tuple[Encoder, np.ndarray]:
    inputs = data.inputs
    if top := data.plan.top_inputs:
        values, are_classes = _take(data.values, train[:SCREENED_ROWS]), bool(data.sample.target.classes)
        inputs = most_informative(inputs, values, y[:SCREENED_ROWS], top, are_classes)
    encoder = Encoder(inputs, view)
    return encoder, encoder.fit_transform(data.values, train, outcome)


def _tuned(data: Data, model: str, train: np.ndarray, trials: int) -> Settings:
    sample = data.sample

    def learn(settings: Settings, rows: np.ndarray) -> Fit:
        prior = _prior(sample.target, sample.actual[rows], sample.weight[rows])
        return _learn(data, model, rows, settings, prior)

    def loss(fitted: Fit, rows: np.ndarray) -> float:
        losses = sample.target.losses(sample.actual[rows], fitted.predict(data.values, rows))
        return float(np.average(losses, weights=sample.weight[rows]))

    choices = {name: setting.choices for name, setting in MODELS[model].settings_for(data.plan.task).items()}
    start = data.plan.study.settings.get(model, {})
    return best_settings(learn, loss, train, start, choices, trials, data.plan.study.seed)


def _prior(target: Target, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    if target.classes:
        return np.bincount(y, minlength=len(target.classes)) / len(y)
    mean = np.average(y, weights=weight)
    # A deviance needs a prediction above zero, even if no training row had a claim.
    return np.asarray(mean if mean or not target.power else 1e-9)


def _class_outcome(target: Target, y: np.ndarray) -> Outcome:
    counts = np.bincount(y)
    common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    rated = common[1:] if len(common) == 2 else common[:MOST_RATED_CLASSES]
    centred = (y == rated[:, None]).T - counts[rated] / len(y)
    names = tuple(f"share of {target.classes[each]}" for each in rated)
    return Outcome(names, centred, np.ones(len(y)), max(1.0, 0.5 / (1 - counts.max() / len(y))))


def _amount_outcome(target: Target, rates: np.ndarray, exposure: np.ndarray) -> Outcome:
    """Encoding only has to put levels in order, and square roots keep a few large losses from doing that."""
    roots = np.sign(rates) * np.sqrt(np.abs(rates) / exposure)
    weight = exposure / exposure.mean()
    centred = (roots - np.average(roots, weights=weight)) / np.average(np.abs(roots), weights=weight)
    noise = max(1.0, float(np.average(centred**2, weights=weight)))
    return Outcome((target.name,), centred[:, None], weight, noise)


def _capped(rates: np.ndarray, weight: np.ndarray, quantile: float | None) -> np.ndarray:
    amounts = rates * weight
    if quantile is None:
        return rates
    limit = np.quantile(np.abs(amounts[amounts != 0]), quantile, method="lower")
    return amounts.clip(-limit, limit) / weight


def _balance(fitted: Fit, predicted_mean: float) -> None:
    """Load the predictions so that they add up to the true training total, before any cap."""
    if fitted.target.power:
        fitted.scale *= float(fitted.prior) / predicted_mean
    else:
        fitted.shift += float(fitted.prior) - predicted_mean


def _take(values: Values, rows: np.ndarray) -> Values:
    return {name: own[rows] for name, own in values.items()}
