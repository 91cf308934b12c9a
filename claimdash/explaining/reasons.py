"""Why a model says that about a claim: a start, plus an effect for each column, makes the prediction."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from claimdash import wording
from claimdash.book.values import draw
from claimdash.explaining.additive import Terms, terms_of
from claimdash.explaining.factors import factors, mixed, stacked, values_at
from claimdash.explaining.mentions import mentions
from claimdash.modelling.features.inputs import Values
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import Predictor, final_model, fold_model, training_data
from claimdash.table import cached
from claimdash.turns import one_thread, side_by_side

QUICK_MODELS = ("boosting", "linear", "two_stages")
SLOW_CLAIMS = 200  # How many claims the other models give reasons for unasked.
USUAL_ROWS = 1_000
BATCH_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Reasons:
    """`start` plus a row of `effects` is `prediction`: the chance of class `labels`, or an amount if None.

    `effects` and `cells` have the claims' index and a column for each factor. `mentions` has, for a column of
    text, the words to quote from each claim's cell.
    """

    start: np.ndarray
    effects: pd.DataFrame
    cells: pd.DataFrame
    prediction: np.ndarray
    labels: np.ndarray | None
    mentions: Mapping[str, np.ndarray] = field(default_factory=dict)

    def facts(self, name: str, rows: np.ndarray) -> np.ndarray:
        """What is so of these claims, as "Fault is Policy Holder"."""
        cells = self.cells[name].iloc[rows]
        if name in self.mentions:
            quotes = self.mentions[name][rows]
            vague = np.where(cells.isna(), fact(name, None, False), f"The wording of {name}")
            return np.where(quotes != "", f"{name} mentions " + quotes, vague)
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        year = wording.are_years(self.cells[name])
        return np.array([fact(name, value, year) for value in distinct.tolist()], object)[codes]

    def words(self, top: int = 3) -> pd.DataFrame:
        """Each claim's largest effects, as "Fault is Policy Holder (+4.1 points)". Slight ones stay empty."""
        effects = self.effects.to_numpy()
        least = 0.0005 if self.labels is not None else 0.002 * (np.abs(self.start) + np.abs(self.prediction))
        order = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :top]
        texts = np.full((len(effects), top), "", dtype=object)
        for factor, name in enumerate(self.effects):
            rows, places = np.nonzero((order == factor) & (np.abs(effects[:, factor]) > least)[:, None])
            is_chance = self.labels is not None
            sizes, alike = np.unique(effects[rows, factor].round(3 if is_chance else 12), return_inverse=True)
            endings = np.array([f" ({size(each, is_chance)})" for each in sizes.tolist()], object)
            texts[rows, places] = self.facts(name, rows) + endings[alike]
        return pd.DataFrame(texts, index=self.effects.index, columns=[f"Reason {n + 1}" for n in range(top)])


def size(effect: float, is_chance: bool) -> str:
    if is_chance:
        return f"{100 * effect:+.1f} points"
    text = wording.number(effect, "count") if abs(effect) >= 10 else wording.figures(effect, 2)
    return f"+{text}" if effect > 0 else text


def fact(name: str, value: object, year: bool) -> str:
    text = wording.cell(value, year)
    return f"{name} is {text if len(text) <= 60 else text[:59] + '…'}"


def reasons(
    run: Run,
    model: str,
    frame: pd.DataFrame,
    label: int | None = None,
    fold: int | None = None,
    output: np.ndarray | None = None,
) -> Reasons:
    """For claims typed as in a Table, from the final model or a fold's. Each claim stands alone.

    They explain the class `label`. By default that is the rare class if there is one, or else each claim's
    likeliest. Giving the model's `output` for them saves working it out again.
    """
    predictor = _predictor(run, model, fold)
    own = factors(run)
    width = len(own) * max(len(run.target.classes), 1)
    label = run.target.rare if label is None else label
    size = max(1, min(BATCH_CELLS // width, 10_000))

    def part(first: int) -> tuple[np.ndarray, ...]:
        values = predictor.values(frame.iloc[first : first + size])
        said = predictor.output(values) if output is None else output[first : first + size]
        said = said if run.target.classes else said[:, None]
        labels = said.argmax(axis=1) if label is None else np.full(len(said), label)
        prediction = said[np.arange(len(said)), labels]
        start, effects = _effects(run, model, fold, values, labels)
        # The mean slope is a numerical one, and amounts have a floor. Share out the little that is left.
        sizes = np.abs(effects) + 1e-300
        left = prediction - start - effects.sum(axis=1)
        return start, effects + left[:, None] * sizes / sizes.sum(axis=1, keepdims=True), prediction, labels

    with one_thread():
        parts = side_by_side(part, range(0, max(len(frame), 1), size))
    start, effects, prediction, labels = (np.concatenate(each) for each in zip(*parts, strict=True))
    if predictor.exposure:
        exposure = predictor.exposures(frame)
        start, effects, prediction = start * exposure, effects * exposure[:, None], prediction * exposure
    cells = pd.DataFrame({name: factor.cells(frame) for name, factor in own.items()})
    table = pd.DataFrame(effects, index=frame.index, columns=list(own))
    quotes = {
        name: mentions(run, each, frame, labels, table[name].to_numpy())
        for name, factor in own.items()
        for each in factor.inputs
        if each.form == "words"
    }
    return Reasons(start, table, cells, prediction, labels if run.target.classes else None, quotes)


def held_out_words(run: Run, model: str, places: np.ndarray, label: int | None) -> pd.DataFrame:
    """Reasons for these of the run's rows, each from the model that did not see it."""
    explained = places if model in QUICK_MODELS else places[:SLOW_CLAIMS]
    parts = [
        reasons(
            run, model, run.table.frame.iloc[run.rows[explained[run.fold[explained] == fold]]], label, fold
        ).words()
        for fold in np.unique(run.fold[explained]).tolist()
    ]
    return pd.concat(parts).reindex(run.rows[places], fill_value="")


def _predictor(run: Run, model: str, fold: int | None) -> Predictor:
    return final_model(run, model) if fold is None else fold_model(run, model, fold)


def _effects(
    run: Run, model: str, fold: int | None, values: Values, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    if not len(labels):
        return np.zeros(0), np.zeros((0, len(factors(run))))
    terms = _terms(run, model, fold)
    if terms is not None and terms.fit.encoder is not None:
        return terms.effects(terms.fit.encoder.transform(values), labels)
    return _shapley(run, _predictor(run, model, fold), _others(run, model, fold), values, labels)


@cached
def _usual_rows(run: Run) -> np.ndarray:
    return draw(training_data(run).sample.rows, USUAL_ROWS)


@cached
def _terms(run: Run, model: str, fold: int | None) -> Terms | None:
    fit, *others = _predictor(run, model, fold).fits.values()
    if others or fit.encoder is None:
        return None
    owner = {
        each.name: number for number, factor in enumerate(factors(run).values()) for each in factor.inputs
    }
    owners = [
        owner[feature.input.name] for feature in fit.encoder.features for _ in range(feature.coder.width)
    ]
    usual = fit.encoder.transform(values_at(run, _usual_rows(run)))
    return terms_of(fit, np.array(owners or [0]), len(factors(run)), usual)


@cached
def _others(run: Run, model: str, fold: int | None) -> Values:
    """A few claims to compare with, spread evenly over what the model predicts."""
    rows = _usual_rows(run)
    output = _predictor(run, model, fold).output(values_at(run, rows)).reshape(len(rows), -1)
    order = np.lexsort((output.max(axis=1), output.argmax(axis=1)))
    count = 2 * int(np.clip(400 // len(factors(run)), 2, 16))
    return values_at(run, rows[order[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]])


def _shapley(
    run: Run, predictor: Predictor, others: Values, values: Values, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sampled Shapley values: turn each other claim into this one a factor at a time, in fixed orders."""
    among = list(factors(run).values())
    count, width = next(iter(others.values())).shape[0], len(among)
    turns = np.random.default_rng(0).random((count // 2, width)).argsort(axis=1)
    turns = np.stack([turns, width - 1 - turns], axis=1).reshape(count, width)
    is_own = turns.T[:, None, :, None] < np.arange(width + 1)  # Factor, claim, other claim, step.
    both, starts, effects = stacked(others, values), [], []
    batches = 1 + len(labels) * is_own.size // BATCH_CELLS
    for claims in np.array_split(np.arange(len(labels)), min(batches, len(labels))):
        rows = np.where(is_own, count + claims[:, None, None], np.arange(count)[:, None])
        output = predictor.output(mixed(both, among, rows.reshape(width, -1)))
        output = output.reshape(len(claims), count, width + 1, -1)[
            np.arange(len(claims)), :, :, labels[claims]
        ]
        starts.append(output[:, :, 0].mean(axis=1))
        effects.append(np.take_along_axis(np.diff(output), turns[None], axis=2).mean(axis=1))
    return np.concatenate(starts), np.concatenate(effects)
